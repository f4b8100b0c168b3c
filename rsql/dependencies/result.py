"""Dependencies as the user sees them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from rsql.dependencies.checks import Expectation, arrow_notation, save_checks
from rsql.errors import InputError, counted
from rsql.option_names import command_name, flag
from rsql.present import hierarchy
from rsql.present.display import Grid, listed, percent
from rsql.present.output import StrPath
from rsql.present.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN = 20
_DRAWN = 25
_LEGEND = {
    "score": "how much the left side says of the right beyond chance, from 0 to 1",
    "exceptions": "the rows that break it",
    "dependency": "rows that agree on the left side agree on the right",
}


@dataclass(frozen=True)
class FunctionalDependency:
    left: tuple[str, ...]
    right: str
    error: float  # the share of the rows that are exceptions
    exceptions: int
    score: float  # tau less chance
    tau: float  # the share of the right side's gini impurity that the left removes
    chance: float
    mu_plus: float

    def __str__(self) -> str:
        return arrow_notation(self.left, self.right)


@dataclass(frozen=True, repr=False)
class Dependencies(Result):
    dependencies: tuple[FunctionalDependency, ...]  # from the highest score down to `min_score`
    constants: tuple[FunctionalDependency, ...]
    hidden: int
    stopped: str
    rows: int
    duplicate_rows: int | None  # None if the time ran out before they were counted
    error: float
    max_size: int | None
    min_score: float
    skip_null: bool
    _read_with: Mapping[str, Any]
    _of_sample: bool
    _exact_error: float | str  # a fraction, if no decimal is equal to it

    _json_properties = ("interchangeable", "complete")

    @property
    def complete(self) -> bool:
        return self.stopped == "complete"

    @property
    def interchangeable(self) -> tuple[tuple[str, str], ...]:
        """The pairs of columns that determine each other."""
        singles = {
            (each.left[0], each.right): place for place, each in enumerate(self) if len(each.left) == 1
        }
        return tuple(pair for pair, place in singles.items() if singles.get(pair[::-1], -1) > place)

    def __iter__(self) -> Iterator[FunctionalDependency]:
        return iter(self.dependencies)

    def __len__(self) -> int:
        return len(self.dependencies)

    def __getitem__(self, position: int) -> FunctionalDependency:
        return self.dependencies[position]

    def save(self, path: StrPath) -> None:
        """Write the listed dependencies and the constants, as checks for `verify`."""
        if self._of_sample:
            raise InputError(
                "Checks from a sample may fail on the whole table. Save them without "
                f"{flag('--sample-rows')}."
            )
        saved = dict.fromkeys((*self.dependencies, *self.constants))
        checks = [Expectation(each.left, each.right, self._exact_error, self.skip_null) for each in saved]
        save_checks(path, checks, self._read_with)

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Draw the highest scoring as a hierarchy, with each column to the left of those that it determines."""
        arrows = [hierarchy.Arrow(each.left, each.right, each.exceptions) for each in self if each.left]
        if not arrows:
            raise InputError("There is nothing to plot: no dependency is listed.")
        more = (
            f"The {_DRAWN} highest of {len(arrows):,} dependencies"
            if len(arrows) > _DRAWN
            else "What determines what"
        )
        return hierarchy.draw(arrows[:_DRAWN], more, path)

    def to_arrow(self) -> pa.Table:
        fields = {"left": pa.list_(pa.string()), "right": pa.string(), "exceptions": pa.int64()}
        fields |= dict.fromkeys(("error", "score", "tau", "chance", "mu_plus"), pa.float64())
        return pa.Table.from_pylist(list(map(vars, self)), pa.schema(fields))

    def _summary(self) -> list[str]:
        kind = f"for all but at most {percent(self.error)} of the rows" if self.error else "exactly"
        count = sum(bool(each.left) for each in self)
        lines = [
            f"{count:,} minimal {'dependency holds' if count == 1 else 'dependencies hold'} {kind}, "
            f"on {'a sample of ' * self._of_sample}{counted(self.rows, 'row')}."
        ]
        if self.hidden:
            lines.append(
                f"Not shown: {self.hidden:,} more with a score under {self.min_score:g}, which may be chance. "
                f"{flag('--min-score', 0)} lists them."
            )
        if self.stopped == "max-size":
            lines.append(
                f"Not complete: there may be more with over {self.max_size} columns on the left ({flag('--max-size')})."
            )
        if self.stopped == "time-limit":
            lines.append(f"Not complete: it stopped at {flag('--time-limit')}.")
        return lines

    def _parts(self) -> list[str | Grid]:
        parts: list[str | Grid] = [*self._summary()]
        if self.constants:
            names = [
                f"{c.right} (but for {counted(c.exceptions, 'row')})" if c.exceptions else c.right
                for c in self.constants
            ]
            parts.append(f"Constant: {listed(names, 20)}")
        if pairs := self.interchangeable:
            exceptions = {(*each.left, each.right): each.exceptions for each in self}
            most = [max(exceptions[pair], exceptions[pair[::-1]]) for pair in pairs]
            texts = [
                " ↔ ".join(pair) + (f" (but for {counted(count, 'row')})" if count else "")
                for pair, count in zip(pairs, most, strict=True)
            ]
            parts.append(f"Interchangeable, since each determines the other: {listed(texts, 20)}")
            parts.append(f"That makes {2 * len(pairs):,} of the dependencies.")
        apart = {*pairs, *(pair[::-1] for pair in pairs)}
        if rest := [each for each in self if each.left and (*each.left, each.right) not in apart]:
            columns: dict[str, list[Any]] = {
                "score": [each.score for each in rest],
                "exceptions": [each.exceptions for each in rest],
                "dependency": [f"{', '.join(each.left)} → {each.right}" for each in rest],
            }
            parts += Grid.head(pa.table(columns), rows=_SHOWN).with_legend(_LEGEND)
        if broken := next((each for each in self if each.exceptions), None):
            flags = flag("--expect", str(broken)) + (f" and {flag('--skip-null')}" if self.skip_null else "")
            parts.append(f"To list the rows that break one, use {command_name('exceptions')} with {flags}.")
        return parts
