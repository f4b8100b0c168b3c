"""One reduct, with the record of how it was found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from rsql.counting.protocol import Tally
from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.errors import InputError, counted
from rsql.option_names import command_name, flag
from rsql.present import plots
from rsql.present.display import Grid, figure, listed, percent
from rsql.present.meanings import k_line
from rsql.present.output import StrPath
from rsql.present.results import Result
from rsql.reducts.checks import what_a_reduct_does
from rsql.search.chance import Verdict
from rsql.search.goal import Goal
from rsql.search.growth import Growth, Pick
from rsql.workspace import Workspace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND = {
    "gain": "how much of the uncertainty about the decision the attribute removes",
    "by chance": "the gain to expect if the decisions were shuffled",
    "beats chance": "whether the gain is more than the luckiest of all the attributes tried would get by chance",
    "rows a class": "the mean number of rows that agree on the attributes so far",
    "left": "how much of the uncertainty remains",
    "tied": "how many attributes would have done as well, this one included",
    "kept": "no, if later picks made it needless",
}
_STOPS = {
    "holds": "",
    "time-limit": "",
    "decided": "Every row is decided.",
    "chance": "No other attribute beats chance by enough to help on new rows.",
    "exhausted": "No attribute is left.",
}


@dataclass(frozen=True)
class RunnerUp:
    attribute: str
    gain: float


@dataclass(frozen=True)
class Step:
    """Gains are shares of the impurity that the table has before any attribute is used."""

    attribute: str
    gain: float  # by the search's measure
    left: float
    k: float
    tied: int  # candidates that scored as well, this one included
    kept: bool  # false if pruning dropped it later
    runners_up: tuple[RunnerUp, ...]
    gini_gain: float | None = None
    chance: float | None = None  # the gini gain expected were decisions shuffled
    p_value: float | None = None
    beats_chance: bool | None = None
    rows_per_class: float | None = None


@dataclass(frozen=True, repr=False)
class Reduct(Result):
    attributes: tuple[str, ...]  # in the order picked
    method: str
    criterion: str
    measure: str
    margin: float  # for `probe`, a result: the share of the criterion that it gave up
    k: float
    rows: int
    considered: int
    start: tuple[str, ...]  # the core and required attributes, which have no step
    steps: tuple[Step, ...]
    stopped: str
    pruned: bool
    all_rows: int | None = None  # after a search on a sample: the whole table's rows, and the k there
    k_all_rows: float | None = None
    proven: bool | None = None  # for `shortest`: none is smaller
    lower_bound: int | None = None

    passes: int | None = None  # for `witness`: how often it drew from the table or checked on it
    fetched_rows: int | None = None
    memorises: bool = False  # whether it leaves about one row a class
    exceptions: int | None = None  # if they were allowed: the rows that their class outvotes
    gammas: Mapping[str, float | None] | None = None  # under each meaning of NULL, if it was given one
    _explain: bool = False
    _has_decision: bool = True

    def __iter__(self) -> Iterator[str]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.attributes)

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Draw each step's gain beside chance, to choose a margin by. `path` ends in .png or .svg."""
        steps = [step for step in self.steps if step.chance is not None]
        if not steps:
            raise InputError(
                "There is nothing to plot: the plot compares each pick of the search with chance, and this "
                "search has no such picks."
            )
        gains, chances = [s.gini_gain or 0.0 for s in steps], [s.chance or 0.0 for s in steps]
        return plots.steps(
            [s.attribute for s in steps], gains, chances, [bool(s.beats_chance) for s in steps], path
        )

    def to_arrow(self) -> pa.Table:
        """Return a row for each attribute that the search took, whether or not it was kept."""
        rows = [{"attribute": name, "kept": name in self.attributes} for name in self.start]
        rows += [asdict(step) for step in self.steps]
        figures = ["gain", "left", "k", "gini_gain", "chance", "p_value", "rows_per_class"]
        fields = [
            ("attribute", pa.string()),
            ("kept", pa.bool_()),
            *((name, pa.float64()) for name in figures),
        ]
        return pa.Table.from_pylist(
            rows, pa.schema([*fields, ("beats_chance", pa.bool_()), ("tied", pa.int64())])
        )

    def _parts(self) -> list[str | Grid]:
        title = "Picked" if self.method == "probe" else "Reduct" if self.pruned else "Superreduct"
        size = f"{len(self.attributes):,} of {counted(self.considered, 'attribute')}"
        rows = counted(self.rows, "row")
        if self.method == "probe":
            share = percent(1 - self.margin)
            facts = f"On {rows}, {size} explain {share} of what all of them do (criterion {self.criterion})."
        else:
            do = "does" if len(self) == 1 else "do"
            facts = f"On {rows}, {size} {do} {what_a_reduct_does(self.criterion, self.margin)}."
        parts: list[str | Grid] = [
            f"{title}: {listed(self.attributes)}",
            f"{facts} {_STOPS[self.stopped]}".strip(),
            k_line(self.k),
        ]
        if not self._has_decision:
            parts.append(
                f"No decision was named, so this only tells the rows apart. Name the outcome with {flag('-d')}."
            )
        if title == "Superreduct":
            parts.append("The set was not pruned, so it may have attributes to spare.")
        if self.exceptions:
            parts.append(
                f"{'It explains' if len(self) == 1 else 'They explain'} all but {counted(self.exceptions, 'row')}. "
                f"{command_name('exceptions')} with {flag('--using')} lists those."
            )
        if self.proven is not None:
            unproven = f"Not proven shortest within the time limit. None has fewer than {self.lower_bound}."
            parts.append("Proven: none is shorter." if self.proven else unproven)
        if self.passes is not None:
            fetched = counted(self.fetched_rows or 0, "row")
            parts.append(f"It took {counted(self.passes, 'pass')} over the table, and fetched {fetched}.")
        if self.memorises:
            parts.append(
                "Together they identify almost every row, as an id would, so they may say nothing about new rows."
            )
        if self.memorises and self.rows >= LEAST_ROWS_TO_TEST:
            parts.append(f"{command_name('explain')} finds what holds on new rows.")
        if self.k_all_rows is not None:
            parts.append(f"That was a sample. On all {self.all_rows:,} rows, k = {self.k_all_rows:.3f}.")
        if self.start:
            parts.append(f"Started from: {listed(self.start)}")
        if self.steps:
            parts += [
                f"The {self.method} search picked them in this order:",
                *self._steps_grid().with_legend(_LEGEND),
            ]
        return parts

    def _steps_grid(self) -> Grid:
        steps = self.steps
        columns: dict[str, list[Any]] = {
            "step": list(range(1, len(steps) + 1)),
            "attribute": [step.attribute for step in steps],
            "gain": [step.gain for step in steps],
        }
        if steps[0].chance is not None:
            if self.measure != "gini":
                columns["gini gain"] = [step.gini_gain for step in steps]
            columns["by chance"] = [step.chance for step in steps]
            columns["beats chance"] = [step.beats_chance for step in steps]
            columns["rows a class"] = [step.rows_per_class for step in steps]
        columns |= {name: [getattr(step, name) for step in steps] for name in ("left", "k", "tied")}
        if not all(step.kept for step in steps):
            columns["kept"] = [step.kept for step in steps]
        if self._explain:
            columns["runners-up"] = [[f"{r.attribute} {figure(r.gain)}" for r in s.runners_up] for s in steps]
        return Grid.head(pa.table(columns), rows=100)


def steps_of(space: Workspace, goal: Goal, growth: Growth, verdicts: Sequence[Verdict]) -> tuple[Step, ...]:
    names, worst = space.dataset.names, goal.worst(goal.measure)

    def gain(pick: Pick, after: Tally) -> float:
        return max(0.0, float((pick.before[goal.measure.column] - after[goal.measure.column]) / worst))

    def beside_chance(verdict: Verdict) -> tuple[float, float, float, bool, float]:
        gini, rows = goal.extremes.empty.gini, space.dataset.rows
        shares = (verdict.gain / gini, verdict.expected / gini)
        return *shares, verdict.p_value, verdict.beats_chance, rows / verdict.classes

    return tuple(
        Step(
            names[pick.attribute],
            gain(pick, pick.after),
            max(0.0, pick.after[goal.measure.column] / worst),
            space.k(pick.after),
            pick.tied,
            pick.attribute in growth.chosen,
            tuple(RunnerUp(names[attribute], gain(pick, tally)) for attribute, tally in pick.runners_up),
            *(beside_chance(verdicts[position]) if verdicts else ()),
        )
        for position, pick in enumerate(growth.picks)
    )
