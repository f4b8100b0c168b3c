"""A first look at a table, and the flags that it needs."""

import shlex
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from rsql.analysis.workspace import Workspace
from rsql.display import Grid, Result, jsonable
from rsql.errors import counted
from rsql.prepare.attributes import ORDERED, Attribute
from rsql.prepare.choices import FEW_VALUES, Choices
from rsql.prepare.prepared import Prepared
from rsql.prepare.run import code, is_measurement, nearly_identifies

_MANY_CODES = 100
_MOST_FLAGS = 20


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    role: str
    distinct: int  # before binning, and without NULL
    nulls: int
    bins: tuple[str, ...]
    advice: str  # "", "exclude", "bin" or "top"


@dataclass(frozen=True, repr=False)
class Inspection(Result):
    rows: int
    columns: tuple[Column, ...]
    warnings: tuple[str, ...]
    flags: tuple[str, ...]  # command-line arguments that follow the advice

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(asdict(self)))

    def to_arrow(self) -> pa.Table:
        table = pa.Table.from_pylist([vars(column) for column in self.columns])
        return table.set_column(
            table.column_names.index("bins"), "bins", table["bins"].cast(pa.list_(pa.string()))
        )

    def _parts(self) -> list[str | Grid]:
        table = self.to_arrow()
        unused = [name for name in ("bins", "advice") if not any(getattr(c, name) for c in self.columns)]
        return [
            f"{counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}",
            Grid.head(table.drop_columns(unused), rows=80 if len(self.columns) <= 80 else 20),
            f"Suggested flags: {shlex.join(self.flags)}" if self.flags else "No column needs a flag.",
        ]


def inspect(space: Workspace) -> Inspection:
    prepared = space.prepared
    names = (*prepared.choices.decision, *prepared.names)
    raw = code(prepared.source, Choices(names), exact=True)
    coded = [*prepared.decisions, *map(prepared.attribute, range(len(prepared.names)))]
    columns = {}
    for position, own in enumerate(coded):
        role = "decision" if position < len(prepared.decisions) else "attribute"
        plain = raw.attribute(position)
        advice = "" if own.binning or role == "decision" else _advice(prepared, plain)
        columns[own.name] = Column(
            own.name, own.kind, role, plain.levels, plain.nulls, tuple(own.labels), advice
        )
    in_order = tuple(columns[name] for name in prepared.source.kinds if name in columns)
    return Inspection(prepared.rows, in_order, tuple(space.notes), _flags(prepared, in_order))


def _advice(prepared: Prepared, column: Attribute) -> str:
    numeric = column.kind in ORDERED and column.name not in prepared.choices.categorical
    if nearly_identifies(column.size, prepared.rows):
        # Counts and years can be nearly unique too, but on a wide table none of them is an id.
        measured = (
            is_measurement(column.kind) or column.levels < 0.9 * prepared.rows or is_wide_table(prepared)
        )
        return "bin" if numeric and measured else "exclude"
    if numeric:
        return "bin" if column.levels > FEW_VALUES else ""
    return "top" if column.levels > _MANY_CODES else ""


def is_wide_table(prepared: Prepared) -> bool:
    return len(prepared.names) > max(prepared.rows, 100)


def suggested_method(prepared: Prepared) -> str:
    return "sigma" if is_wide_table(prepared) else "quantile:4"


def _flags(prepared: Prepared, columns: tuple[Column, ...]) -> tuple[str, ...]:
    flags = []
    for column in [column for column in columns if column.advice in ("exclude", "top")][:_MOST_FLAGS]:
        flags += (
            ["-x", column.name] if column.advice == "exclude" else ["--discretize", f"{column.name}=top:20"]
        )
    method = suggested_method(prepared)
    to_bin = [column for column in columns if column.advice == "bin"]
    if any(column.distinct > FEW_VALUES for column in to_bin):
        flags += ["--discretize", method]
    for column in [column for column in to_bin if column.distinct <= FEW_VALUES][:_MOST_FLAGS]:
        flags += ["--discretize", f"{column.name}={method}"]
    return (*flags, *["--ignore-case"] * bool(prepared.mixed_case))
