"""All reducts, and all minimal keys."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from rsql.analysis import family
from rsql.analysis.family import STOPS, Family, Member
from rsql.analysis.workspace import Workspace
from rsql.counting.protocol import Attributes
from rsql.display import Grid, Result
from rsql.errors import InputError, check_at_least, counted
from rsql.prepare.run import prepare
from rsql.search.exhaustive import AllReducts
from rsql.search.goal import Goal, Progress
from rsql.search.growth import Growth
from rsql.search.proposers import Pool
from rsql.search.runs import search

TIME_LIMIT = 60.0


def seconds(time_limit: float | None) -> float:
    if time_limit is not None and not 0 < time_limit < float("inf"):
        raise InputError(f"time_limit must be a number of seconds above 0, not {time_limit}.")
    return TIME_LIMIT if time_limit is None else time_limit


@dataclass(frozen=True)
class Enumeration:
    limit: int | None
    max_size: int | None
    time_limit: float | None
    found: Callable[[Member], object] | None  # told of each reduct at once

    def reducts(self, space: Workspace, goal: Goal, progress: Progress) -> Family:
        check_at_least("limit", self.limit, 1)
        check_at_least("max_size", self.max_size, 0)
        deadline = time.monotonic() + seconds(self.time_limit)
        everything = Pool([np.array(goal.limits.everything)])

        def greedy() -> Growth:
            return search(goal, [family.run("greedy", everything, None, 0)], progress=progress)[0][0]

        reducts = AllReducts(goal, greedy, self.max_size, deadline, progress)
        members: list[tuple[Attributes, float]] = []
        for attributes, tally in reducts:
            if len(members) == self.limit:  # only one past the limit shows that the list is not complete
                break
            members.append((attributes, space.k(tally)))
            if self.found:
                self.found(Member(space.prepared.named(attributes)))
        members.sort(key=lambda own: (len(own[0]), own[0]))
        named = tuple(Member(space.prepared.named(attributes)) for attributes, _ in members)
        ks = tuple(k for _, k in members)
        return Family(
            named, "all", goal.criterion, float(goal.margin), ks, goal.measure, stopped=reducts.stopped
        )

    def keys(self, space: Workspace, progress: Progress) -> "Keys":
        if space.prepared.decisions:
            prepared = space.prepared
            choices = replace(
                prepared.choices, decision=(), method=None, methods={}, learnt=prepared.binnings()
            )
            space = Workspace(prepare(prepared.source, choices)[0])
        found = self.reducts(space, Goal(space.limits), progress)
        rows = space.prepared.rows
        return Keys(
            found.reducts, rows * (rows - 1) // 2 - space.limits.empty.discernibility, found.stopped or ""
        )


@dataclass(frozen=True, repr=False)
class Keys(Result):
    keys: tuple[Member, ...]
    duplicate_pairs: int  # pairs of equal rows; if there are any, no set of columns is a true key
    stopped: str

    @property
    def complete(self) -> bool:
        return self.stopped == "complete"

    def __iter__(self) -> Iterator[Member]:
        return iter(self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"keys": list(map(list, self.keys)), "complete": self.complete}

    def to_arrow(self) -> pa.Table:
        sizes, names = (
            pa.array(map(len, self.keys), pa.int64()),
            pa.array(map(list, self.keys), pa.list_(pa.string())),
        )
        return pa.table(
            {"key": pa.array(range(1, len(self) + 1), pa.int64()), "size": sizes, "attributes": names}
        )

    def _heading(self) -> list[str]:
        lines = [f"{counted(len(self), 'minimal key')}. {STOPS[self.stopped]}"]
        if self.duplicate_pairs:
            lines.append(
                f"None is a true key, because of duplicate rows ({counted(self.duplicate_pairs, 'equal pair')}). "
                "They identify the distinct rows."
            )
        return lines

    def _parts(self) -> list[str | Grid]:
        return [*self._heading(), Grid.head(self.to_arrow())]
