"""Classes, approximations, conflicts and dependency."""

from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import pyarrow as pa

from rsql.analysis.terms import Listing, has_value, listing, terms_of
from rsql.analysis.workspace import Workspace
from rsql.display import Grid, Result, RowResult, free_names, jsonable, listed, percent, records, show
from rsql.errors import InputError, counted
from rsql.search.goal import Margin
from rsql.sources.source import Columns


@dataclass(frozen=True, repr=False)
class Dependency(Result):
    attributes: tuple[str, ...]
    rows: int
    positive: int
    gamma: float
    k: float
    pairs: int
    discerned: int

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(asdict(self)))

    def to_arrow(self) -> pa.Table:
        figures = {name: value for name, value in asdict(self).items() if name != "attributes"}
        if self.pairs >= 2**63:
            figures |= {"pairs": Decimal(self.pairs), "discerned": Decimal(self.discerned)}
        return pa.Table.from_pylist([figures])

    def _parts(self) -> list[str | Grid]:
        return [
            f"Attributes: {listed(self.attributes)}",
            f"They decide {self.positive:,} of {counted(self.rows, 'row')}, and discern {self.discerned:,} "
            f"of {counted(self.pairs, 'pair')} with different decisions.",
            Grid(self.to_arrow()),
        ]


def dependency(space: Workspace, using: Columns) -> Dependency:
    positions = space.prepared.positions(using)
    limits, rows = space.limits, space.prepared.rows
    tally = limits.full if len(positions) == len(limits.everything) else space.counter.tallies([positions])[0]
    positive, pairs = rows - tally.dependency, limits.empty.discernibility
    names = space.prepared.named(positions)
    return Dependency(
        names, rows, positive, positive / rows, space.k(tally), pairs, pairs - tally.discernibility
    )


@dataclass(frozen=True, repr=False)
class _Listed(RowResult):
    attributes: tuple[str, ...]
    _listing: Listing = field(compare=False)

    def stream(self) -> pa.RecordBatchReader:
        return self._listing.stream()

    def _figures(self) -> dict[str, Any]:
        return {name: jsonable(value) for name, value in vars(self).items() if not name.startswith("_")}


@dataclass(frozen=True, repr=False)
class Classes(_Listed):
    count: int
    mixed: int
    rows: int
    _by_row: bool
    _rows_key = "classes"

    def _parts(self) -> list[str | Grid]:
        mixed = f"; {self.mixed:,} with more than one decision" if self.mixed else ""
        return [
            f"{counted(self.count, 'class')} of {counted(self.rows, 'row')}{mixed}.",
            self._listing.grid(self.rows if self._by_row else self.count),
        ]


@dataclass(frozen=True, repr=False)
class Conflicts(_Listed):
    count: int
    rows: int
    _rows_key = "conflicts"

    def _parts(self) -> list[str | Grid]:
        if not self.count:
            return ["No conflicts: rows that agree on the attributes agree on the decision."]
        return [
            f"{counted(self.count, 'conflict')} among {counted(self.rows, 'row')}: "
            "equal on the attributes, with different decisions.",
            self._listing.grid(self.rows),
        ]


@dataclass(frozen=True, repr=False)
class Approximation(_Listed):
    concept: str
    beta: float
    rows: int
    inside: int
    lower: int
    upper: int
    boundary: int
    negative: int
    accuracy: float
    _rows_key = "members"

    def _parts(self) -> list[str | Grid]:
        certainly = "certainly" if self.beta == 1 else f"at least {percent(self.beta)}"
        return [
            f"{self.concept}: {self.inside:,} of {counted(self.rows, 'row')}, seen through {listed(self.attributes)}",
            f"Lower {self.lower:,} ({certainly} in), boundary {self.boundary:,}, negative {self.negative:,} "
            f"({certainly} out). Upper {self.upper:,}; accuracy {self.accuracy:.3f}.",
            self._listing.grid(self.rows),
        ]


@dataclass(frozen=True, repr=False)
class Regions(Result):
    """The approximation of each decision, in rows."""

    attributes: tuple[str, ...]
    beta: float
    _table: pa.Table
    _decision: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"attributes": list(self.attributes), "beta": self.beta, "regions": records(self._table)}

    def to_arrow(self) -> pa.Table:
        return self._table

    def _parts(self) -> list[str | Grid]:
        return [
            f"Each decision, seen through {listed(self.attributes)}",
            Grid.head(self._table, self._decision),
        ]


def _ids(space: Workspace, ids: Columns) -> list[str]:
    source = space.prepared.source
    names = list(space.prepared.choices.ids) if ids is None else source.columns(ids, "id")
    if nested := [name for name in names if source.kinds[name] == "nested"]:
        raise InputError(f'The id "{nested[0]}" holds nested values. Choose another column.')
    return names


def exact_beta(beta: Margin) -> Fraction:
    try:
        exact = Fraction(str(beta)).limit_denominator(10**6)
    except (ValueError, ZeroDivisionError):
        exact = Fraction(0)
    if not Fraction(1, 2) < exact <= 1:
        raise InputError(f"beta must be above 0.5 and at most 1, not {beta}.")
    return exact


def classes(space: Workspace, using: Columns, ids: Columns) -> Classes:
    positions, id_names = space.prepared.positions(using), _ids(space, ids)
    terms = terms_of(space.prepared, positions, id_names)
    count, mixed, _ = space.engine.rows("questions/class_counts", **terms.context())[0]
    if id_names:
        rows = listing(space.engine, "members", terms, before=["class"], after=["rows"], conflicts_only=False)
    else:
        after = ["rows", "decisions", "agreeing"] if terms.decision else ["rows"]
        rows = listing(space.engine, "classes", replace(terms, ids=[]), after=after)
    return Classes(space.prepared.named(positions), rows, count, mixed, space.prepared.rows, bool(id_names))


def conflicts(space: Workspace, using: Columns, ids: Columns) -> Conflicts:
    space.need_decision("Finding conflicts")
    positions = space.prepared.positions(using)
    terms = terms_of(space.prepared, positions, _ids(space, ids))
    _, count, involved = space.engine.rows("questions/class_counts", **terms.context())[0]
    rows = listing(space.engine, "members", terms, before=["conflict"], after=["rows"], conflicts_only=True)
    return Conflicts(space.prepared.named(positions), rows, count, involved)


def approximate(
    space: Workspace, using: Columns, value: Any, concept: str | None, ids: Columns, beta: Margin
) -> Approximation:
    if (value is None) == (concept is None):
        raise InputError("Give the set to approximate as either a value of the decision or a concept in SQL.")
    prepared, share = space.prepared, exact_beta(beta)
    positions = prepared.positions(using)
    terms = terms_of(prepared, positions, _ids(space, ids), concept)
    if concept is None:
        space.need_decision("Approximating a value")
        terms = replace(terms, inside=has_value(prepared, terms, value, space.engine.dialect))
        concept = f"{', '.join(prepared.choices.decision)} = {show(value)}"
    inside, lower, upper = space.engine.rows("questions/region_counts", **terms.context(), beta=share)[0]
    rows = listing(space.engine, "approximate", terms, after=["region"], beta=share)
    sizes = (prepared.rows, inside, lower, upper, upper - lower, prepared.rows - upper)
    return Approximation(
        prepared.named(positions), rows, concept, float(share), *sizes, lower / upper if upper else 1.0
    )


def regions(space: Workspace, using: Columns, beta: Margin) -> Regions:
    space.need_decision("Approximating each decision")
    prepared, share = space.prepared, exact_beta(beta)
    positions, decision = prepared.positions(using), prepared.choices.decision
    table = space.engine.query(
        "questions/regions", **terms_of(prepared, positions).anonymous().context(), beta=share
    )
    ours = free_names(table.column_names[len(decision) :], decision)
    return Regions(
        prepared.named(positions), float(share), table.rename_columns([*decision, *ours]), decision
    )
