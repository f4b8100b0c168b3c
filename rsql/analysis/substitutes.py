"""What can stand in for each attribute of a reduct."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from rsql.analysis.checks import describe
from rsql.analysis.workspace import Workspace
from rsql.clustering.dissimilarities import of_counts
from rsql.counting.protocol import Attributes, Question
from rsql.display import Grid, Result, listed
from rsql.errors import warn
from rsql.search.goal import Goal
from rsql.search.growth import without


@dataclass(frozen=True)
class Substitute:
    attribute: str
    substitute: str
    dissimilarity: float
    replaces: bool  # the set still holds with the substitute in the attribute's place
    k: float


@dataclass(frozen=True, repr=False)
class Substitutes(Result):
    attributes: tuple[str, ...]
    substitutes: tuple[Substitute, ...]
    criterion: str
    margin: float

    def to_dict(self) -> dict[str, Any]:
        lists = {
            "attributes": list(self.attributes),
            "substitutes": [dict(vars(own)) for own in self.substitutes],
        }
        return vars(self) | lists

    def to_arrow(self) -> pa.Table:
        types = (pa.string(), pa.string(), pa.float64(), pa.bool_(), pa.float64())
        schema = pa.schema(zip(Substitute.__annotations__, types, strict=True))
        return pa.Table.from_pylist([vars(own) for own in self.substitutes], schema)

    def _parts(self) -> list[str | Grid]:
        heading = (
            f"Nearest stand-ins within {listed(self.attributes)} ({describe(self.criterion, self.margin)})"
        )
        return [heading, Grid.head(self.to_arrow(), rows=100)]


def substitutes(space: Workspace, goal: Goal, chosen: Attributes, count: int) -> Substitutes:
    """The `count` nearest by the direct dissimilarity, and the nearest that can replace, if none of those can."""
    names, counter, found = space.prepared.names, goal.counter, []
    if not goal.holds(goal.tallies([chosen])[0]):
        warn(
            "These attributes do not hold, so they are not a reduct; `replaces` says where a swap makes them hold."
        )
    others = np.delete(np.arange(len(names)), chosen)
    if chosen and len(others):
        pairs = goal.limits.empty.discernibility
        alone = pairs - counter.extensions([Question((), np.arange(len(names)))])[0].of("discernibility")
        joint = counter.extensions([Question((attribute,), others) for attribute in chosen])
        swaps = counter.extensions(
            [Question(without(chosen, a), others) for a in chosen], entropy=goal.needs_entropy
        )
        for attribute, together, swapped in zip(chosen, joint, swaps, strict=True):
            shared = alone[attribute] - (pairs - together.of("discernibility")) + alone[others]
            distances = of_counts(alone[attribute], alone[others], shared)
            order = np.argsort(distances, kind="stable").tolist()
            working = next(([place] for place in order if goal.holds(swapped[place])), [])
            for place in dict.fromkeys(order[:count] + working):
                verdict = (goal.holds(swapped[place]), space.k(swapped[place]))
                found.append(
                    Substitute(names[attribute], names[others[place]], float(distances[place]), *verdict)
                )
    return Substitutes(space.prepared.named(chosen), tuple(found), goal.criterion, float(goal.margin))
