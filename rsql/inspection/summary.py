"""A first look at a table, and the flags that it needs."""

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from rsql.data.attributes import ORDERED, Attribute
from rsql.data.dataset import Dataset
from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.data.ids import ids_among, nearly_identifies
from rsql.data.preparing import code, is_measurement
from rsql.data.roles import FEW_VALUES, ColumnRoles
from rsql.engines.kinds import NUMBERS
from rsql.errors import Notice, counted, quoted_examples
from rsql.option_names import command_name
from rsql.present.display import Grid, quoted, show
from rsql.present.results import Result
from rsql.sources.column_format import ColumnFormat

_MANY_CODES = 100
MOST_KEPT_CODES = 20
_LEAST_ROWS_FOR_MDL = 500
_MOST_DECISIONS, _MOST_NUMBERED_DECISIONS = 50, 20
_MOST_FLAGS = 20
_MOST_LISTED_COLUMNS = 256
_MOST_SHOWN, _SHOWN_OF_MANY = 80, 20  # columns
_ADVICE = {
    "exclude": "it identifies nearly every row, so leave it out",
    "bin": "it has many different values, so cut it into ranges",
    "top": "it has many different labels, so keep the commonest and pool the rest",
}


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: str
    role: str
    distinct: int  # before binning, and without NULL
    nulls: int
    bins: tuple[str, ...]
    advice: str  # "", "exclude", "bin" or "top"
    values: tuple[Any, ...]  # all of them, for a column that has few
    read_as: str = ""  # what was done to the cells of a text file, beyond reading them as they stand


@dataclass(frozen=True, repr=False)
class Inspection(Result):
    rows: int
    columns: tuple[ColumnSummary, ...]
    warnings: tuple[str, ...]
    flags: tuple[str, ...]  # command-line arguments that follow the advice
    notices: tuple[Notice, ...]  # the warnings, with their codes
    _narrowed: bool = False  # whether the flags keep only the columns that beat chance

    def to_arrow(self) -> pa.Table:
        texts = [
            vars(column) | {"bins": list(column.bins), "values": list(map(show, column.values))}
            for column in self.columns
        ]
        lists = dict.fromkeys(("bins", "values"), pa.list_(pa.string()))
        table = pa.Table.from_pylist(texts)
        return table.cast(
            pa.schema([(field.name, lists.get(field.name, field.type)) for field in table.schema])
        )

    def _parts(self) -> list[str | Grid]:
        first = self.columns[:_MOST_SHOWN]
        values = [
            textwrap.shorten(", ".join(map(quoted, column.values)), 60, placeholder=" ...")
            for column in first
        ]
        table = self.to_arrow().drop_columns("values")
        table = table.append_column("values", [values + [""] * (len(table) - len(values))])
        empty = [
            field
            for field in ("bins", "advice", "read_as", "values")
            if not any(getattr(column, field) for column in first)
        ]
        shown_rows = _MOST_SHOWN if len(self.columns) <= _MOST_SHOWN else _SHOWN_OF_MANY
        advised = {column.advice for column in first[:shown_rows]}
        parts: list[str | Grid] = [
            f"{counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}",
            Grid.head(table.drop_columns(empty), rows=shown_rows),
            *(f"{advice}: {meaning}." for advice, meaning in _ADVICE.items() if advice in advised),
            f"Suggested flags: {shlex.join(self.flags)}" if self.flags else "No column needs a flag.",
        ]
        if self._narrowed:
            parts.append(
                "-a keeps the columns that beat chance. With the rest, exact rules would only memorise these rows."
            )
        has_decision = any(column.role == "decision" for column in self.columns)
        if self.flags and has_decision and self.rows >= LEAST_ROWS_TO_TEST:
            parts.append(f"{command_name('explain')} needs none of these, and says what holds on new rows.")
        return parts


def inspect(dataset: Dataset, notices: Sequence[Notice]) -> Inspection:
    """Describe each column, and suggest the flags that the exact commands need."""
    source, used = dataset.source, {*dataset.roles.decision, *dataset.names, dataset.roles.weight}
    aside = [name for name in source.set_aside if name not in used and source.kinds[name] != "nested"]
    names = (*dataset.roles.decision, *dataset.names, *aside)
    raw = code(source, ColumnRoles(names, weight=dataset.roles.weight), exact=True)
    coded = [*dataset.decisions, *map(dataset.attribute, range(len(dataset.names)))]
    roles = ["decision"] * len(dataset.decisions) + ["attribute"] * len(dataset.names)
    columns = {}
    for position, name in enumerate(names):
        plain = raw.attribute(position)
        column, role = (coded[position], roles[position]) if name in used else (plain, "set aside")
        advice = _advice(dataset, plain) if role == "attribute" and not column.binning else ""
        listed = plain.levels <= FEW_VALUES and (role != "attribute" or len(names) <= _MOST_LISTED_COLUMNS)
        values = tuple(raw.values(plain)[: plain.levels]) if listed else ()
        columns[name] = ColumnSummary(
            name=name,
            type=column.kind,
            role=role,
            distinct=plain.levels,
            nulls=plain.nulls,
            bins=tuple(column.labels),
            advice=advice,
            values=values,
            read_as=_read_as(source.formats[name]) if name in source.formats else "",
        )
    in_order = tuple(columns[name] for name in dataset.source.kinds if name in columns)
    return Inspection(
        rows=dataset.rows,
        columns=in_order,
        warnings=tuple(notice.message for notice in notices),
        flags=_flags(dataset, in_order),
        notices=tuple(notices),
    )


def _read_as(chosen: ColumnFormat) -> str:
    choices = []
    if chosen.missing:
        choices.append(f"{quoted_examples(chosen.missing, 3)} missing")
    if chosen.unit and chosen.kind in NUMBERS:
        choices.append(f"in {chosen.unit}")
    if chosen.decimal == "," and chosen.kind == "float":
        choices.append("decimal comma")
    elif chosen.grouped:
        choices.append("grouped digits")
    if chosen.date_format:
        choices.append(chosen.date_format)
    if chosen.merged:
        choices.append(f"{counted(len(chosen.merged), 'variant')} merged")
    return "; ".join(choices)


def _advice(dataset: Dataset, column: Attribute) -> str:
    """Say what an attribute without bins needs, in the words of `ColumnSummary.advice`."""
    numeric = column.kind in ORDERED and column.name not in dataset.roles.categorical
    if nearly_identifies(column.size, dataset.rows):
        is_id = ids_among(dataset, [dataset.position_of[column.name]])
        return "bin" if numeric and not is_id else "exclude"
    if numeric:
        return "bin" if column.levels > FEW_VALUES else ""
    return "top" if column.levels > _MANY_CODES else ""


def is_measured_outcome(dataset: Dataset, column: Attribute) -> bool:
    """Whether a column of the decision is an amount, which must be binned to be an outcome."""
    if column.kind not in ORDERED or column.binning or column.name in dataset.roles.categorical:
        return False
    many = column.levels > _MOST_NUMBERED_DECISIONS or nearly_identifies(column.levels, dataset.rows)
    return column.levels > FEW_VALUES and (many or is_measurement(column.kind))


def is_wide_table(dataset: Dataset) -> bool:
    return len(dataset.names) > max(dataset.rows, 100)


def suggested_method(dataset: Dataset) -> str:
    if is_wide_table(dataset):
        return "sigma"
    learnable = dataset.decisions and dataset.decision_size <= _MOST_DECISIONS
    return "mdl" if learnable and dataset.rows >= _LEAST_ROWS_FOR_MDL else "quantile:4"


def _flags(dataset: Dataset, columns: tuple[ColumnSummary, ...]) -> tuple[str, ...]:
    flags = []
    for column in [column for column in columns if column.advice in ("exclude", "top")][:_MOST_FLAGS]:
        flags += (
            ["-x", column.name]
            if column.advice == "exclude"
            else ["--discretize", f"{column.name}=top:{MOST_KEPT_CODES}"]
        )
    method = suggested_method(dataset)
    to_bin = [column for column in columns if column.advice == "bin"]
    if any(column.distinct > FEW_VALUES for column in to_bin):
        flags += ["--discretize", method]
    for column in [column for column in to_bin if column.distinct <= FEW_VALUES][:_MOST_FLAGS]:
        flags += ["--discretize", f"{column.name}={method}"]
    # In a text file, case has been merged already wherever it seemed to mean nothing.
    if any(name not in dataset.source.formats for name in dataset.mixed_case):
        flags.append("--ignore-case")
    return tuple(flags)
