"""Some of a table's rows, on the same engine."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rsql.data.choices import Choices
from rsql.data.dataset import Array, Dataset
from rsql.data.preparing import prepare
from rsql.data.terms import term
from rsql.engines.kinds import SPELLED, Field
from rsql.errors import InputError
from rsql.present.display import free_names
from rsql.sources.source import Relation, Source, Stored, bound, from_arrow
from rsql.sources.weights import draw_copies, weights_of, with_weights

_COPIES_DRAWN_SINGLY = 8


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


def split_in_folds(dataset: Dataset, folds: int, seed: int) -> Generator[tuple[Subset, Subset]]:
    """For each fold, the other rows and its own. They last until the next fold is asked for."""
    # Only the decision keeps its bins, so that every fold predicts the same thing.
    choices = replace(
        dataset.choices, ids=(), learnt={c.name: c.binning for c in dataset.decisions if c.binning}
    )
    split = _dealt if dataset.engine.can.arrow else _hashed
    with dataset.engine.scope():
        yield from split(Subset(dataset.source, choices), dataset, folds, seed)


def _dealt(whole: Subset, dataset: Dataset, folds: int, seed: int) -> Iterator[tuple[Subset, Subset]]:
    engine, label, weight = dataset.engine.local("This"), whole.source.label, whole.choices.weight
    table = whole.source.to_arrow(whole.choices.columns)
    decided = bound(engine, table.select(whole.choices.decision), label).relation()
    terms = [term(decided, column, engine.dialect) for column in dataset.decisions]
    strata = engine.query("plumbing/subsets/strata", source=decided.sql, decision=terms).column(0).to_numpy()
    if weight is None:
        numbers = fold_numbers(strata, folds, seed)
        sides = (
            [table.take(np.flatnonzero((numbers == fold) == side)) for side in (False, True)]
            for fold in range(folds)
        )
    else:
        weights = weights_of(table, weight)
        sides = (
            [with_weights(table, weight, copies) for copies in (weights - held, held)]
            for held in _dealt_copies(strata, weights, folds, seed)
        )
    for tables in sides:
        with engine.scope():
            others, held_out = (Subset(from_arrow(engine, rows, label), whole.choices) for rows in tables)
            yield others, held_out


def _dealt_copies(strata: Array, weights: Array, folds: int, seed: int) -> Iterator[Array]:
    """For each fold, its copies of each row. It has as many of each decision as `fold_numbers` would deal it."""
    random, left, order = np.random.default_rng(seed), weights.copy(), np.argsort(strata, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)
    edges = np.cumsum([0, *(weights[rows].sum() for rows in groups)])
    for fold in range(folds):
        held = np.zeros_like(weights)
        for rows, count in zip(groups, np.diff((edges + folds - 1 - fold) // folds).tolist(), strict=True):
            held[rows] = draw_copies(left[rows], count, random)
        left -= held
        yield held


def _hashed(whole: Subset, dataset: Dataset, folds: int, seed: int) -> Iterator[tuple[Subset, Subset]]:
    """A server's rows have no order to deal them in, so equal rows are merged, and split by a hash of their values."""
    engine, choices = dataset.engine, whole.choices
    relation, names = whole.source.relation(choices.columns), (*choices.attributes, *choices.decision)
    fields = [relation.fields[name] for name in names]
    context = {
        "fields": fields,
        "weight": relation.weight(choices.weight),
        "factors": hash_factors(len(names), seed),
    }
    distinct = engine.define(
        engine.render("plumbing/subsets/distinct_rows", source=relation.sql, **context), costly=True
    )
    [weight] = free_names(["copies"], names)
    renamed = {
        field.name: replace(field, sql=f"v{place}", spelled=field.kind in SPELLED)
        for place, field in enumerate(fields)
    }
    for fold in range(folds):
        with engine.scope():
            split = engine.render(
                "plumbing/subsets/split",
                source=distinct,
                columns=len(names),
                steps=_halvings(fold, folds, seed),
            )
            both = engine.define(split, costly=True)
            others, held_out = (
                Stored(
                    engine,
                    Relation(both, renamed | {weight: Field(weight, side, "integer")}),
                    whole.source.label,
                ).where(f"{side} > 0")
                for side in ("others", "n")
            )
            if not others.count_rows()[0]:
                raise InputError(
                    "There are too few rows to split in the server. Add --pull.", code="needs_pull"
                )
            yield (
                Subset(others, replace(choices, weight=weight)),
                Subset(held_out, replace(choices, weight=weight)),
            )


def hash_factors(count: int, *seed: int) -> list[int]:
    return list(np.random.default_rng(seed).integers(2**20, 2**31 - 1, count + 1).tolist())


def _halvings(fold: int, folds: int, seed: int) -> list[tuple[float, bool, list[int]]]:
    """The way to one fold: for each split its first part's share, whether to take that part, and how to draw it."""
    low, high, steps = 0, folds, []
    while high - low > 1:
        middle = (low + high) // 2
        steps.append(
            ((middle - low) / (high - low), fold < middle, hash_factors(_COPIES_DRAWN_SINGLY, seed, middle))
        )
        low, high = (low, middle) if fold < middle else (middle, high)
    return steps
