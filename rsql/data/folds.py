"""Give each row a fold, as a column on the engine, so that one statement can count for all the folds."""

from collections.abc import Sequence
from dataclasses import dataclass

from rsql.data.distinct_rows import DistinctRows
from rsql.data.row_hash import hash_factors

LEAST_ROWS_TO_TEST = 30  # for rules to be scored on some of them
BLOCKS = 64  # groups are gathered into this many blocks, whose differences give the standard errors
_FEW_COPIES = 8
_FEW_UNITS = 5_000  # so few are dealt round the folds; chance evens out more
_HARDLY_ANY = 0.01  # if no greater share of many rows are copies, splitting them is not worth a sort


@dataclass(frozen=True)
class Units:
    """What goes to a fold whole: the rows that agree on some columns, all copies of a row, or else each copy."""

    count: int
    group: tuple[str, ...] = ()
    copies_together: bool = False

    @property
    def are_rows(self) -> bool:
        return not self.group and not self.copies_together


def group_hash_sql(rows: DistinctRows, group: Sequence[str], seed: int) -> str:
    """Write the hash of a row's group. A row that has no value in any of the columns is a group of its own."""
    fields = [rows.fields[name] for name in group]
    unknown = " AND ".join(f"{field.sql} IS NULL" for field in fields)
    return f"CASE WHEN {unknown} THEN row_hash ELSE {rows.hash_of(fields, seed, 2)} END"


def with_folds(rows: DistinctRows, units: Units, folds: int, seed: int) -> str:
    """Return a FROM clause that has the rows' fields, and the columns n, fold and block."""
    slots, most_copies = 1, max(rows.copy_counts)
    has_few_copies = rows.count >= _FEW_UNITS and rows.rows <= (1 + _HARDLY_ANY) * rows.count
    if units.are_rows and not has_few_copies:
        slots = most_copies if most_copies <= _FEW_COPIES else max(_FEW_COPIES, folds)
    query = rows.engine.render(
        "plumbing/rows/folds",
        source=rows.sql,
        columns=len(rows.fields),
        folds=folds,
        blocks=BLOCKS,
        factors=hash_factors(2, seed, 3),
        group_hash=group_hash_sql(rows, units.group, seed) if units.group else None,
        slots=slots,
        few_copies=_FEW_COPIES,
        deal=units.count < max(_FEW_UNITS, 20 * folds),
    )
    return rows.engine.define(query, costly=True)
