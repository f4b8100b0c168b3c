"""What the questions about one open table share."""

from dataclasses import replace
from functools import cached_property

from rsql.counting.layouts import Counters
from rsql.counting.protocol import Counter, Tally
from rsql.errors import InputError, warn
from rsql.prepare.prepared import Prepared
from rsql.prepare.run import prepare
from rsql.search.goal import Limits, Progress, no_progress
from rsql.sources.reading import Reading
from rsql.sources.source import Origin, Source


class Workspace:
    def __init__(self, prepared: Prepared, seed: int = 0, progress: Progress | None = None) -> None:
        self.prepared, self.engine = prepared, prepared.engine
        self.counters = Counters(prepared)
        self.notes: list[str] = []
        self.origin = Origin()
        self.reading = Reading()
        self.sampled_from: Source | None = None
        self._seed = check_seed(seed)
        self._progress = progress or no_progress

    @property
    def counter(self) -> Counter:
        return self.counters.main

    @cached_property
    def limits(self) -> Limits:
        return Limits(len(self.prepared.names), lambda: self.counter)

    def seed(self, given: int | None) -> int:
        return self._seed if given is None else check_seed(given)

    def progress(self, given: Progress | None) -> Progress:
        return given or self._progress

    def warn_once(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            warn(message)

    def k(self, tally: Tally) -> float:
        k = self.limits.k(tally)
        if self.limits.full.dependency == self.prepared.rows:
            self.warn_once("Even all attributes together decide no row, so k is 1 for every set of them.")
        return k

    @cached_property
    def whole(self) -> "Workspace | None":
        """The table that this one is a sample of, binned by the sample's cuts."""
        if self.sampled_from is None:
            return None
        choices = replace(self.prepared.choices, method=None, methods={}, learnt=self.prepared.binnings())
        return Workspace(prepare(self.sampled_from, choices)[0])

    def need_decision(self, work: str) -> None:
        if not self.prepared.decisions:
            raise InputError(
                f"{work} needs a decision: add -d COLUMN (decision=...). `rsql inspect` lists the columns."
            )


def check_seed(seed: int) -> int:
    if seed < 0 or seed != int(seed):
        raise InputError(f"seed must be a whole number from 0 up, not {seed}.")
    return int(seed)
