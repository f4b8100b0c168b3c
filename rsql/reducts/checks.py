"""The core, and whether a given set is a reduct."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Self

import pyarrow as pa

from rsql.errors import counted
from rsql.present.display import Grid, listed
from rsql.present.results import Result
from rsql.search import core as halving
from rsql.search.goal import Goal
from rsql.search.growth import without
from rsql.sources.source import Columns
from rsql.workspace import Workspace


def describe(criterion: str, margin: float) -> str:
    return f"criterion {criterion}" + (f", margin {margin:.4g}" if margin else "")


class Core(Result, tuple[str, ...]):
    """A tuple of names."""

    _goal: tuple[str, float]

    def __new__(cls, names: Iterable[str], criterion: str = "discernibility", margin: float = 0.0) -> Self:
        core = super().__new__(cls, names)
        core._goal = (criterion, margin)
        return core

    def _figures(self) -> dict[str, Any]:
        return {"core": tuple(self), "criterion": self._goal[0], "margin": self._goal[1]}

    def to_arrow(self) -> pa.Table:
        return pa.table({"attribute": pa.array(list(self), pa.string())})

    def _parts(self) -> list[str | Grid]:
        if not self:
            return [
                f"The core is empty: the others can stand in for any one attribute ({describe(*self._goal)})."
            ]
        return [
            f"Core: {listed(self)}",
            f"{counted(len(self), 'attribute')} in every reduct ({describe(*self._goal)}).",
        ]


def core(space: Workspace, goal: Goal) -> Core:
    return Core(
        space.dataset.named(halving.core(goal, space.progress)), goal.criterion.name, float(goal.margin)
    )


@dataclass(frozen=True, repr=False)
class Check(Result):
    attributes: tuple[str, ...]
    holds: bool
    minimal: bool  # it holds, and does not with any one attribute removed
    significance: MappingProxyType[str, float]
    redundant: tuple[str, ...]
    criterion: str
    margin: float
    k: float

    def to_arrow(self) -> pa.Table:
        return pa.table(
            {
                "attribute": pa.array(self.attributes, pa.string()),
                "significance": pa.array(self.significance.values(), pa.float64()),
                "redundant": pa.array([name in self.redundant for name in self.attributes], pa.bool_()),
            }
        )

    def _parts(self) -> list[str | Grid]:
        verdict = "Not a reduct: it does not hold."
        if self.holds:
            verdict = "A reduct: it holds, and needs every attribute."
        if self.redundant:
            verdict = f"Not a reduct: it holds, but also without any one of {listed(self.redundant, 10)}."
        return [
            verdict,
            f"k = {self.k:.3f} ({describe(self.criterion, self.margin)})",
            Grid.head(self.to_arrow()),
        ]


def check(space: Workspace, using: Columns, goal: Goal) -> Check:
    positions = space.dataset.positions(using)
    names = space.dataset.named(positions)
    whole = goal.tallies([positions])[0]
    lesser = dict(
        zip(names, goal.tallies([without(positions, position) for position in positions]), strict=True)
    )
    holds = goal.holds(whole)
    redundant = tuple(name for name, tally in lesser.items() if holds and goal.holds(tally))
    significance = MappingProxyType({name: goal.loss(whole, tally) for name, tally in lesser.items()})
    minimal = holds and not redundant
    return Check(
        names,
        holds,
        minimal,
        significance,
        redundant,
        goal.criterion.name,
        float(goal.margin),
        space.k(whole),
    )
