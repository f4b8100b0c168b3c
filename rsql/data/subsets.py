"""Some of a table's rows, on the same engine."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rsql.data.choices import Choices
from rsql.data.dataset import Dataset
from rsql.data.preparing import prepare
from rsql.data.terms import term
from rsql.sources.source import Source, bound, from_arrow


@dataclass(frozen=True)
class Subset:
    source: Source
    choices: Choices

    def refit(self) -> Dataset:
        """Coded, with bins that are learnt from these rows alone."""
        return prepare(self.source, self.choices)


def fold_numbers(decisions: NDArray[Any], folds: int, seed: int) -> NDArray[np.intp]:
    """Each decision's rows are shuffled and dealt round the folds."""
    order = np.lexsort([np.random.default_rng(seed).random(len(decisions)), decisions])
    numbers = np.empty(len(decisions), np.intp)
    numbers[order] = np.arange(len(decisions)) % folds
    return numbers


class Folds:
    def __init__(self, dataset: Dataset, count: int, seed: int) -> None:
        self._engine, self._label = dataset.engine.local("Cross-validation"), dataset.source.label
        self._table = dataset.source.to_arrow([*dataset.names, *dataset.choices.decision])
        decided = bound(self._engine, self._table.select(dataset.choices.decision), self._label).relation()
        terms = [term(decided, column, self._engine.dialect) for column in dataset.decisions]
        strata = (
            self._engine.query("plumbing/strata", source=decided.sql, decision=terms).column(0).to_numpy()
        )
        self._numbers = fold_numbers(strata, count, seed)
        self._choices = replace(
            dataset.choices, learnt={c.name: c.binning for c in dataset.decisions if c.binning}
        )

    def rows(self, fold: int) -> tuple[Subset, Subset]:
        train, test = (
            self._table.take(np.flatnonzero((self._numbers == fold) == side)) for side in (False, True)
        )
        return Subset(from_arrow(self._engine, train, self._label), self._choices), Subset(
            from_arrow(self._engine, test, self._label), self._choices
        )
