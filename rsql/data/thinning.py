"""Plan the sample of a large table: the share of each stratum to keep, and the columns to draw by."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from rsql.data.dataset import Array, Dataset
from rsql.engines.base import Engine

_NEARLY_ALL = 0.95  # where some columns tell this share of the rows apart, hardly a row has a copy
_COLUMNS_TO_TRY = (4, 12)  # in turn
_COMBINATIONS_FOR_A_ROW = 100
_STANDARD_ERRORS = 3


def rates_for(copy_counts: Sequence[tuple[int, int, int]], most_rows: int) -> list[float] | None:
    """Share the room among the strata, the smallest first. Return None if all the rows fit."""
    strata = defaultdict(list)
    for stratum, copies, rows in sorted(copy_counts):
        strata[stratum].append((copies, rows))
    sizes = {stratum: sum(rows for _, rows in counts) for stratum, counts in strata.items()}
    if sum(sizes.values()) <= most_rows:
        return None
    rates, room = [1.0] * (max(strata) + 1), float(most_rows)
    for done, stratum in enumerate(sorted(sizes, key=sizes.__getitem__)):
        kept = min(sizes[stratum], room / (len(sizes) - done))
        if kept < sizes[stratum]:
            rates[stratum] = _rate_that_keeps(kept, *np.array(strata[stratum], float).T)
        room -= kept
    return rates


def _rate_that_keeps(wanted: float, copies: Array, rows: Array) -> float:
    """A distinct row is kept if any copy is, so the rate is found by raising it until enough are."""
    rate = wanted / (copies @ rows)
    for _ in range(50):
        rate *= wanted / (np.minimum(1, copies * rate) @ rows)
    return float(f"{min(rate, 1):.6g}")


def varied_columns(dataset: Dataset, names: Sequence[str]) -> Iterator[list[str]]:
    """Yield a few columns that may tell nearly all rows apart, and then some more.

    At most half are measurements, since the rows that lack one measurement often lack the others too.
    """
    if dataset.stored_rows < _NEARLY_ALL * dataset.rows:  # the weights stand for copies
        return
    by_size = sorted(names, key=dataset.size_bound, reverse=True)
    measured = [name for name in by_size if name in dataset.counted_on_demand]
    others = [name for name in by_size if name not in dataset.counted_on_demand]
    for columns in dict.fromkeys((*measured[: count // 2], *others)[:count] for count in _COLUMNS_TO_TRY):
        sizes = list(map(dataset.size_bound, columns))
        if (
            max(sizes, default=0) >= _NEARLY_ALL * dataset.rows
            or math.prod(sizes) >= _COMBINATIONS_FOR_A_ROW * dataset.rows
        ):
            yield list(columns)


def is_fair_draw(engine: Engine, source: str, columns: Sequence[str], expected: int) -> bool:
    """Judge the rows that the hash of some columns drew. Both are given as SQL.

    Rows that agree on the columns are drawn or missed together. A large set of them shows in the sample's size.
    """
    [(rows, combinations)] = engine.rows("plumbing/rows/combinations", source=source, xs=columns)
    has_its_size = abs(rows - expected) <= _STANDARD_ERRORS * math.sqrt(expected)
    return bool(has_its_size and combinations >= _NEARLY_ALL * rows)
