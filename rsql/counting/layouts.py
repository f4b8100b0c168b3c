"""Choose the layout that suits a table's shape."""

from functools import cached_property

import numpy as np

from rsql.counting.protocol import Attributes, Counter
from rsql.counting.tall import TallCounter
from rsql.counting.wide import WideCounter
from rsql.engines.duckdb import DuckDBEngine, local
from rsql.prepare.prepared import Matrix, Prepared

_FEW_ROWS = 512


def is_wide(rows: int, attributes: int) -> bool:
    return rows <= _FEW_ROWS or rows <= 8 * attributes


class Counters:
    """The counter of one table, and counters of its shuffled copies."""

    def __init__(self, prepared: Prepared) -> None:
        self._prepared = prepared

    @cached_property
    def matrix(self) -> Matrix:
        return self._prepared.matrix()

    @cached_property
    def main(self) -> Counter:
        return self._over(self.matrix) if self._is_wide else TallCounter(self._prepared)

    @property
    def _is_wide(self) -> bool:
        prepared = self._prepared
        return isinstance(prepared.engine, DuckDBEngine) and is_wide(prepared.rows, len(prepared.names))

    def _over(self, matrix: Matrix) -> Counter:
        if self._is_wide:
            return WideCounter(local(self._prepared.engine, "This"), matrix, self._prepared.sizes)
        return TallCounter(self._prepared, matrix)

    def shuffled(self, within: Attributes, random: np.random.Generator) -> Counter:
        """The same table, with its decisions shuffled inside each class of `within`. Close it after use."""
        local(self._prepared.engine, "Shuffling the decisions")
        codes, decision = self.matrix.codes, self.matrix.decision
        assert decision is not None
        keys = list(codes[list(within)])
        # Two orders that keep each class together, one of them random inside it.
        steady, drawn = (
            np.lexsort([tie, *keys]) for tie in (np.arange(len(decision)), random.random(len(decision)))
        )
        shuffled = np.empty_like(decision)
        shuffled[steady] = decision[drawn]
        return self._over(Matrix(codes, shuffled))
