"""What the questions about one open table share."""

from collections.abc import Callable
from copy import copy
from functools import cache

from rsql.counting.counters import Counters
from rsql.counting.protocol import EqualityCounter, Tally
from rsql.data.dataset import Dataset
from rsql.data.preparing import prepare
from rsql.errors import InputError, Notice, OptionError, silenced, warn
from rsql.search.goal import Extremes, Goal, Margin, Progress, no_progress
from rsql.sources.reading import Reading
from rsql.sources.source import Origin, Source


class Workspace:
    def __init__(self, dataset: Dataset, seed: int = 0, progress: Progress | None = None) -> None:
        self.dataset, self.engine = dataset, dataset.engine
        self.origin_engine = self.engine  # for a sample, where the whole table lives
        self.seed, self.progress = check_seed(seed), progress or no_progress
        self.counters = counters = Counters(dataset)
        self.extremes = Extremes(len(dataset.names), lambda: counters.main)
        self.notices: list[Notice] = []
        self.origin, self.reading = Origin(), Reading()
        self.every_row = dataset.source  # with those that lack a decision
        self.whole: Callable[[], Workspace] | None = None  # the table that this one is a sample of

    @property
    def counter(self) -> EqualityCounter:
        return self.counters.main

    def goal(
        self,
        criterion: str | None = None,
        measure: str = "gini",
        margin: Margin = 0,
        exceptions: Margin | None = None,
    ) -> Goal:
        goal = Goal(self.extremes, criterion, measure, margin, exceptions)
        if exceptions is not None:
            self.need_decision("--exceptions")
            if goal.holds(self.extremes.empty):
                warn(
                    "empty_reduct",
                    "No attribute is needed: the commonest decision alone leaves so few exceptions. "
                    "Lower --exceptions.",
                )
        return goal

    def asked_with(self, seed: int | None, progress: Progress | None) -> "Workspace":
        """For one question. It shares all that has been counted."""
        space = copy(self)
        space.seed, space.progress = (
            self.seed if seed is None else check_seed(seed),
            progress or self.progress,
        )
        return space

    def is_sample_of(self, source: Source) -> None:
        self.origin_engine = source.engine
        self.whole = cache(silenced()(lambda: Workspace(prepare(source, self.dataset.settled_choices()))))

    def warn_once(self, code: str, message: str) -> None:
        if Notice(code, message) not in self.notices:
            self.notices.append(Notice(code, message))
            warn(code, message)

    def k(self, tally: Tally) -> float:
        k = self.extremes.k(tally)
        if self.extremes.full.undecided_rows == self.dataset.rows:
            self.warn_once(
                "nothing_decided",
                "Even all attributes together decide no row, so k is 1 for every set of them.",
            )
        return k

    def need_decision(self, work: str) -> None:
        if not self.dataset.decisions:
            hint = "add -d COLUMN (decision=...). `rsql inspect` lists the columns"
            raise InputError(f"{work} needs a decision: {hint}.", code="no_decision")


def check_seed(seed: int) -> int:
    if seed < 0 or seed != int(seed):
        raise OptionError(f"seed must be a whole number from 0 up, not {seed}.")
    return int(seed)
