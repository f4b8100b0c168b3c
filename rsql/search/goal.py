"""What a search must keep, and how it ranks candidates."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from rsql.counting.protocol import Array, Attributes, Counter, Tallies, Tally
from rsql.errors import InputError, check_choice

MEASURES = Tally._fields
Margin = float | str | Decimal | Fraction
Progress = Callable[[str, int, int | None], object]

_COUNTED = ("dependency", "discernibility")
_HOLDING_TOLERANCE = 1e-12
TIE_TOLERANCE = 1e-9


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The default, for callers that do not listen."""


def exact_margin(margin: Margin) -> Fraction:
    try:
        exact = Fraction(str(margin))  # 0.1 means a tenth, not the double nearest to it
    except (ValueError, ZeroDivisionError):
        exact = Fraction(-1)
    if not 0 <= exact < 1:
        raise InputError(
            f"margin must be a number from 0 up to but not including 1, such as 0.05, not {margin}."
        )
    return exact


class Limits:
    """The tallies of no attribute and of all, which every goal on one table shares."""

    def __init__(self, attributes: int, make_counter: Callable[[], Counter]) -> None:
        self._make_counter = make_counter  # on first use, so that bad options are refused before any count
        self.everything: Attributes = tuple(range(attributes))
        self.known_full: Tally | None = None

    @cached_property
    def counter(self) -> Counter:
        return self._make_counter()

    @cached_property
    def empty(self) -> Tally:
        return self.counter.tallies([()], entropy=True)[0]

    @property
    def full(self) -> Tally:
        """The dearest count on a tall table, so searches put it off, and often never need it."""
        if self.known_full is None:
            self.known_full = self.counter.tallies([self.everything], entropy=True)[0]
        return self.known_full

    def note(self, tally: Tally) -> None:
        if not tally.discernibility:  # some attributes decide every row, so all of them do
            self.known_full = Tally(0, 0, 0.0, 0.0)

    def k(self, tally: Tally) -> float:
        self.note(tally)
        reachable = self.counter.rows - self.full.dependency
        return (self.counter.rows - tally.dependency) / reachable if reachable else 1.0


class Goal:
    def __init__(
        self, limits: Limits, criterion: str | None = None, measure: str = "gini", margin: Margin = 0
    ) -> None:
        self.limits = limits
        self.margin = exact_margin(margin)
        self.criterion = criterion or ("gini" if self.margin else "discernibility")
        self.measure = measure
        check_choice("criterion", self.criterion, MEASURES)
        check_choice("measure", measure, MEASURES)
        self.needs_entropy = "entropy" in (self.criterion, measure)
        # A set keeps all the entropy exactly when it keeps all the gini, whose sums lose no digits.
        self.kept = "gini" if self.criterion == "entropy" and not self.margin else self.criterion

    @property
    def counter(self) -> Counter:
        return self.limits.counter

    def tallies(self, sets: Sequence[Attributes]) -> list[Tally]:
        return list(self.counter.tallies(sets, entropy=self.needs_entropy)) if sets else []

    def worst(self, measure: str) -> Any:
        """What a measure's value is counted down from."""
        return self.counter.rows if measure == "dependency" else self.limits.empty.of(measure)

    def loss(self, whole: Tally, part: Tally) -> float:
        """The share of the criterion's value that is lost in going from a set to a subset."""
        worst, before, after = self.worst(self.criterion), whole.of(self.criterion), part.of(self.criterion)
        noise = 0 if self.criterion in _COUNTED else _HOLDING_TOLERANCE * worst
        return min(1.0, float((after - before) / (worst - before))) if after - before > noise else 0.0

    @property
    def _slack(self) -> Any:
        return 0 if self.kept in _COUNTED else _HOLDING_TOLERANCE * self.worst(self.kept)

    @cached_property
    def _most_left(self) -> float:
        worst, best = self.worst(self.kept), self.limits.full.of(self.kept)
        if self.kept in _COUNTED:
            return int(best + self.margin * (worst - best))
        return float(best + float(self.margin) * (worst - best) + self._slack)

    def holds(self, tally: Tally) -> bool:
        self.limits.note(tally)
        return bool(tally.of(self.kept) <= self._most_left)

    def can_tell(self, tally: Tally) -> bool:
        """Whether `holds` is free, or cannot be avoided by looking at the next round."""
        return bool(self.margin or self.limits.known_full or not tally.discernibility)

    def is_beaten(self, tally: Tally, extensions: Tallies) -> bool:
        """At margin 0, a set that some attribute improves does not hold."""
        return bool(extensions.of(self.kept).min() < tally.of(self.kept) - self._slack)

    def tied_for_best(self, tallies: Tallies, among: Array | None = None) -> Array:
        left = tallies.of(self.measure)
        places = np.arange(len(left)) if among is None else among
        tolerance = 0 if self.measure in _COUNTED else TIE_TOLERANCE * self.worst(self.measure)
        return np.asarray(places[left[places] <= left[places].min() + tolerance])


def break_tie(tied: Array, tallies: Tallies, candidates: Array) -> int:
    """More discerned pairs win, and then the earlier column."""
    pairs = tallies.of("discernibility")[tied]
    fewest = tied[pairs == pairs.min()]
    return int(fewest[candidates[fewest].argmin()])
