"""How much each attribute matters to a family of reducts, beside what a shuffled column gets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from rsql.analysis import family
from rsql.analysis.family import Family, Member
from rsql.analysis.workspace import Workspace
from rsql.counting.protocol import Attributes
from rsql.display import Grid, Result, percent
from rsql.engines.duckdb import local
from rsql.errors import InputError
from rsql.prepare.choices import Choices
from rsql.prepare.run import code
from rsql.search.goal import Goal, Progress
from rsql.search.growth import without
from rsql.search.proposers import Pool
from rsql.search.runs import search
from rsql.sources.source import Columns, from_arrow

_LEAST_RUNS, _MOST_RUNS = 20, 200


@dataclass(frozen=True)
class Weight:
    attribute: str
    frequency: float  # the share of the reducts that have it
    significance: float  # its mean in those reducts
    shuffled_frequency: float  # the same for a shuffled copy of it
    shuffled_significance: float
    above_chance: bool  # it is more frequent than every shuffled column


@dataclass(frozen=True, repr=False)
class Importance(Result):
    attributes: tuple[Weight, ...]
    chance_frequency: float  # of the most frequent shuffled column
    chance_significance: float  # the mean over all uses of shuffled columns
    family: Family

    def to_dict(self) -> dict[str, Any]:
        chance = {"chance_frequency": self.chance_frequency, "chance_significance": self.chance_significance}
        return self.family.to_dict() | chance | {"importance": [dict(vars(own)) for own in self.attributes]}

    def to_arrow(self) -> pa.Table:
        types = (pa.string(), *[pa.float64()] * 4, pa.bool_())
        return pa.Table.from_pylist(
            [vars(own) for own in self.attributes], pa.schema(zip(Weight.__annotations__, types, strict=True))
        )

    def _parts(self) -> list[str | Grid]:
        chance = f"The luckiest shuffled column is in {percent(self.chance_frequency)} of the reducts that may use one."
        return [*self.family._heading(), chance, Grid.head(self.to_arrow())]


def _significances(goal: Goal, sets: Sequence[Attributes]) -> dict[int, list[float]]:
    trials = [(number, attribute) for number, own in enumerate(sets) for attribute in own]
    wholes, parts = goal.tallies(sets), goal.tallies([without(sets[number], a) for number, a in trials])
    found = defaultdict(list)
    for (number, attribute), part in zip(trials, parts, strict=True):
        found[attribute].append(goal.loss(wholes[number], part))
    return found


def _with_shuffled_copies(space: Workspace, seed: int) -> Workspace:
    matrix = space.counters.matrix
    columns = [*matrix.codes, *np.random.default_rng(seed).permuted(matrix.codes, axis=1)]
    names = tuple(map(str, range(len(columns))))
    table = pa.table([*columns, matrix.decision], [*names, "d"])
    return Workspace(
        code(
            from_arrow(local(space.engine, "Importance"), table, "the shuffled table"), Choices(names, ("d",))
        )
    )


def importance(space: Workspace, given: Iterable[Columns], seed: int, progress: Progress) -> Importance:
    space.need_decision("Importance")
    local(space.engine, "Importance shuffles columns, which")
    sets = [space.prepared.positions(own) for own in given]
    if not sets:
        raise InputError("The family has no reducts to weigh attributes by.")
    if not isinstance(given, Family):
        ks = tuple(map(space.k, space.counter.tallies(sets)))
        given = Family(
            tuple(Member(space.prepared.named(own)) for own in sets), "given", "discernibility", 0.0, ks
        )
    real = _significances(Goal(space.limits, given.criterion, given.measure, given.margin), sets)

    # The same kind of search, on the table with a shuffled copy beside each column.
    doubled, count = _with_shuffled_copies(space, seed), len(space.prepared.names)
    goal = Goal(doubled.limits, given.criterion, given.measure, given.margin)
    method, pool = (
        "ordered" if given.method in ("ordered", "or-dad", "all") else "random",
        Pool([np.arange(2 * count)]),
    )
    runs = [
        family.run(method, pool, given.candidates, seed, run)
        for run in range(min(max(len(sets), _LEAST_RUNS), _MOST_RUNS))
    ]
    uses = _significances(goal, [growth.chosen for growth in search(goal, runs, progress=progress)[0]])
    doubled.counter.close()
    shuffled = {attribute - count: own for attribute, own in uses.items() if attribute >= count}
    luckiest = max(map(len, shuffled.values()), default=0) / len(runs)
    weights = [
        Weight(
            space.prepared.names[attribute],
            len(own) / len(sets),
            fmean(own),
            len(shuffled.get(attribute, ())) / len(runs),
            fmean(shuffled.get(attribute, [0])),
            len(own) / len(sets) > luckiest,
        )
        for attribute, own in sorted(real.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    return Importance(
        tuple(weights), luckiest, fmean([s for own in shuffled.values() for s in own] or [0]), given
    )
