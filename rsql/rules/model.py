"""A model: all that predicting needs, with nothing of the table it was learnt from. And its file format."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, get_args

from rsql.data.attributes import Attribute, Binning, Bins, Top
from rsql.data.dataset import Dataset
from rsql.engines.kinds import Kind
from rsql.present.display import listed, show
from rsql.present.stored import require
from rsql.rules.coded import CodedRule
from rsql.rules.learners import LEARNERS


@dataclass(frozen=True)
class ModelColumn:
    name: str
    kind: Kind
    binning: Binning | None
    values: tuple[Any, ...]  # what each code stands for: a training value, or the name of a bin

    @property
    def attribute(self) -> Attribute:
        nulls = int(self.values[-1:] == (None,))
        return Attribute(self.name, self.kind, len(self.values) - nulls, nulls, self.binning)

    def excluded(self, codes: frozenset[int]) -> list[Any] | None:
        """The values that a condition leaves out, where it reads better by those."""
        missing = len(self.values) - len(codes)
        if isinstance(self.binning, Bins) or not 0 < missing < len(codes) or (missing > 1 and len(codes) < 4):
            return None
        return [value for code, value in enumerate(self.values) if code not in codes]

    def describe(self, codes: frozenset[int]) -> str:
        values = [self.values[code] for code in sorted(codes)]
        if isinstance(self.binning, Bins) and values != [None]:
            label = self.binning.label(min(codes), max(codes), self.kind)
            return (
                f"{self.name} {'≠ NULL' if label == 'any' else f'in {label}' if label[0] in '([' else label}"
            )
        excluded = self.excluded(codes)
        shown = [show(value) for value in excluded or values]
        if len(shown) == 1:
            return f"{self.name} {'≠' if excluded else '='} {shown[0]}"
        return f"{self.name} {'not in' if excluded else 'in'} {{{listed(shown, 12)}}}"


@dataclass(frozen=True)
class Model:
    """Rules name columns, codes and decisions by their places here."""

    learner: str
    columns: tuple[ModelColumn, ...]
    decision: tuple[ModelColumn, ...]  # with no values; those are in `decisions`
    decisions: tuple[tuple[Any, ...], ...]  # from the commonest down, which is how ties go
    counts: tuple[int, ...]  # the training rows of each
    rules: tuple[CodedRule, ...]
    ignore_case: bool = False
    null: tuple[str, ...] = ()  # what a CSV writes for NULL

    @property
    def votes(self) -> bool:
        return LEARNERS[self.learner].votes

    @property
    def in_order(self) -> bool:
        return LEARNERS[self.learner].in_order

    def value(self, decision: int) -> Any:
        parts = self.decisions[decision]
        return parts[0] if len(parts) == 1 else parts


def build(
    dataset: Dataset,
    learner: str,
    rules: Sequence[CodedRule],
    counts: dict[int, int],
    seen: dict[int, list[int]],
) -> Model:
    """`counts` are the rows of each decision, from the commonest down; `seen`, the codes of the attributes used."""
    columns: list[ModelColumn] = []
    places = {}
    for position, codes in sorted(seen.items()):
        attribute = dataset.attribute(position)
        values = dataset.values(attribute)
        codes = list(range(len(values))) if attribute.binning else codes
        places[position] = (len(columns), {code: place for place, code in enumerate(codes)})
        columns.append(
            ModelColumn(
                attribute.name, attribute.kind, attribute.binning, tuple(values[code] for code in codes)
            )
        )
    ranks = {code: rank for rank, code in enumerate(counts)}
    renumbered = [
        rule._replace(
            decision=ranks[rule.decision],
            conditions={
                places[a][0]: frozenset(map(places[a][1].__getitem__, allowed))
                for a, allowed in rule.conditions.items()
            },
        )
        for rule in rules
    ]
    if not LEARNERS[
        learner
    ].in_order:  # their order is free, so long as a class's most confident rule comes first
        renumbered.sort(
            key=lambda r: (
                r.member,
                r.correct < r.matched,
                -r.correct,
                r.decision,
                [(a, min(c)) for a, c in r.conditions.items()],
            )
        )
    decision = tuple(
        ModelColumn(column.name, column.kind, column.binning, ()) for column in dataset.decisions
    )
    values = [dataset.decision_value(code) for code in counts]
    decisions = tuple(value if len(decision) > 1 else (value,) for value in values)
    return Model(learner, tuple(columns), decision, decisions, tuple(counts.values()), tuple(renumbered))


_PARSERS: dict[Kind, Callable[[Any], Any]] = {
    "integer": int,
    "float": float,
    "real": float,
    "decimal": Decimal,
    "boolean": bool,
    "date": dt.date.fromisoformat,
    "timestamp": dt.datetime.fromisoformat,
    "timestamptz": dt.datetime.fromisoformat,
    "time": dt.time.fromisoformat,
}


def _written(value: Any) -> Any:
    exact = (
        value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    )
    return value if exact else str(value)


def _parsed(value: Any, kind: Kind, is_label: object = False) -> Any:
    return None if value is None else (str if is_label else _PARSERS.get(kind, str))(value)


def _column_to_json(column: ModelColumn) -> dict[str, Any]:
    content: dict[str, Any] = {
        "name": column.name,
        "type": column.kind,
        "values": list(map(_written, column.values)),
    }
    if isinstance(column.binning, Bins):
        content |= {"cuts": column.binning.cuts, "first_cut_open": column.binning.first_open}
    elif column.binning:
        content["top"] = list(map(_written, column.binning.values))
    return content


def _column_from_json(content: dict[str, Any]) -> ModelColumn:
    kind, binning = content["type"], None
    require(kind in get_args(Kind), f"unknown type {kind}")
    if "cuts" in content:
        cuts = tuple(map(float, content["cuts"]))
        require(all(map(math.isfinite, cuts)) and list(cuts) == sorted(cuts), "cuts out of order")
        binning = Bins(cuts, bool(content["first_cut_open"]))
    top = Top(tuple(_parsed(value, kind) for value in content["top"])) if "top" in content else None
    values = tuple(_parsed(value, kind, binning or top) for value in content["values"])
    column = ModelColumn(str(content["name"]), kind, binning or top, values)
    require(
        not (values and column.binning) or column.attribute.levels == column.binning.count, "bins are missing"
    )
    return column


def to_json(model: Model) -> dict[str, Any]:
    return {
        "learner": model.learner,
        "ignore_case": model.ignore_case,
        "null": model.null,
        "columns": list(map(_column_to_json, model.columns)),
        "decision": list(map(_column_to_json, model.decision)),
        "decisions": [
            {"value": list(map(_written, v)), "rows": n}
            for v, n in zip(model.decisions, model.counts, strict=True)
        ],
        "rules": [
            r._asdict() | {"conditions": [[a, sorted(c)] for a, c in r.conditions.items()]}
            for r in model.rules
        ],
    }


def from_json(content: dict[str, Any]) -> Model:
    columns, decision = (tuple(map(_column_from_json, content[key])) for key in ("columns", "decision"))
    decisions = tuple(
        tuple(
            _parsed(part, column.kind, column.binning)
            for part, column in zip(entry["value"], decision, strict=True)
        )
        for entry in content["decisions"]
    )
    counts = tuple(int(entry["rows"]) for entry in content["decisions"])
    require(content["learner"] in LEARNERS and decision and min(counts) > 0, "no learner or no decision")
    rules = []
    for entry in content["rules"]:
        conditions = {int(column): frozenset(map(int, codes)) for column, codes in entry["conditions"]}
        rule = CodedRule(conditions, *(int(entry[name]) for name in CodedRule._fields[1:]))
        in_range = (
            a >= 0 and 0 <= min(codes) <= max(codes) < len(columns[a].values)
            for a, codes in conditions.items()
        )
        require(all(in_range) and 0 <= rule.decision < len(decisions), "a rule names what the model lacks")
        require(0 < rule.correct <= rule.matched, "a rule's counts do not fit")
        rules.append(rule)
    reading = bool(content["ignore_case"]), tuple(map(str, content["null"]))
    return Model(content["learner"], columns, decision, decisions, counts, tuple(rules), *reading)
