"""Search for one reduct."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rsql.clusters.pools import NARROWING, Narrowing
from rsql.counting.protocol import Attributes, Question
from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.errors import OptionError, OutOfTime, check_at_least, quoted_examples, warn
from rsql.option_names import command_name, flag
from rsql.reducts.by_witnesses import by_witnesses
from rsql.reducts.enumeration import allowed_seconds
from rsql.reducts.reduct import Reduct, steps_of
from rsql.registry import Entry, Registry
from rsql.relations.blanks import warn_if_leaning
from rsql.search import chance
from rsql.search.chance import Verdict
from rsql.search.core import core
from rsql.search.exhaustive import Shortest
from rsql.search.goal import Goal
from rsql.search.growth import Growth
from rsql.search.probe import Probe
from rsql.search.proposers import Following, Pool
from rsql.search.runs import search, seeded_run
from rsql.shares import Share
from rsql.sources.source import Columns
from rsql.workspace import Workspace

_RECORDED_RUNNERS_UP = 3
_FEW_ROWS_A_CLASS = 2
_LONG_SECONDS, MANY_ROWS = 10, 200_000  # from where the witness search pays


class Outcome(NamedTuple):
    start: Attributes
    chosen: Attributes
    figures: dict[str, Any]  # fields of the result: at least k and the steps


def _outcome(
    space: Workspace, goal: Goal, start: Attributes, growth: Growth, verdicts: list[Verdict], **more: Any
) -> Outcome:
    figures = {"k": space.k(growth.tally), "steps": steps_of(space, goal, growth, verdicts)}
    return Outcome(start, growth.chosen, figures | {"memorises": _memorises(space, growth, verdicts)} | more)


@dataclass(frozen=True, kw_only=True)
class Search(Narrowing):
    """The options of `reduct`."""

    method: str = "greedy"
    criterion: str | None = None
    measure: str | None = None
    margin: Share = 0
    exceptions: Share | None = None
    core_first: bool = False
    prune: bool = True
    explain: int | None = None
    require: Columns = None
    order: Columns = None
    time_limit: float | None = None

    def run(self, space: Workspace) -> Reduct:
        method = METHODS.choose(self.method, self)
        check_at_least("explain", self.explain, 0)
        if method.needs_equality:
            space.need_equality(flag("--method", self.method))
        goal = space.goal(self.criterion or method.criterion, self.measure, self.margin, self.exceptions)
        start, chosen, figures = method.search(self, space, goal)
        whole, figures = space.whole() if space.whole else None, dict[str, Any](stopped="holds") | figures
        figures.setdefault("margin", float(goal.margin))
        gammas = space.gammas(chosen)
        warn_if_leaning(space.dataset, chosen, gammas)
        return Reduct(
            attributes=space.dataset.named(chosen),
            method=self.method,
            criterion=goal.criterion.name,
            measure=goal.measure.name,
            gammas=gammas,
            rows=space.dataset.rows,
            considered=len(space.dataset.names),
            start=space.dataset.named(start),
            pruned=self.prune,
            all_rows=whole.dataset.rows if whole else None,
            k_all_rows=whole.k(whole.extremes.scorer.tallies([chosen])[0]) if whole else None,
            exceptions=None if self.exceptions is None else goal.tallies([chosen])[0]["exceptions"],
            _explain=bool(self.explain),
            _has_decision=bool(space.dataset.decisions),
            **figures,
        )

    def required(self, space: Workspace) -> Attributes:
        return space.dataset.positions(self.require or (), "required attribute")

    def start(self, space: Workspace, goal: Goal) -> Attributes:
        required = self.required(space)
        return tuple(dict.fromkeys((*required, *(core(goal, space.progress) if self.core_first else ()))))

    @property
    def runners_up(self) -> int:
        return _RECORDED_RUNNERS_UP if self.explain is None else self.explain


def _memorises(space: Workspace, growth: Growth, verdicts: list[Verdict]) -> bool:
    if not space.dataset.decisions or not growth.chosen or space.relation:
        return False
    enough = space.dataset.rows / _FEW_ROWS_A_CLASS
    if verdicts and (
        verdicts[-1].classes <= enough or all(pick.attribute in growth.chosen for pick in growth.picks)
    ):
        return verdicts[-1].classes > enough
    [chances] = space.counter.chances([Question(growth.chosen[:-1], np.array(growth.chosen[-1:]))])
    return bool(chances.of("classes")[0] > enough)


def _grown(options: Search, space: Workspace, goal: Goal) -> Outcome:
    order, pool = space.dataset.positions(options.order or ()), options.pool(space, options.method)
    run = seeded_run(options.method, pool, None, space.seed, 0)
    if order:  # the user's, and then the other attributes as the columns stand
        run = pool, lambda current_pool: Following(iter([*order, *np.sort(current_pool.members).tolist()]))
    start, started = options.start(space, goal), time.monotonic()
    [growth] = search(
        goal, [run], start=start, pruned=options.prune, explain=options.runners_up, progress=space.progress
    )
    seconds = time.monotonic() - started
    if seconds > _LONG_SECONDS and space.dataset.stored_rows > MANY_ROWS and not goal.has_slack:
        warn(
            "long_search",
            f"That search took {seconds:.0f} s, since it reads the rows for each attribute that it picks. "
            f"{flag('--method', 'witness')} finds a reduct in a few passes.",
        )
    verdicts = _judged(space, start, growth, [pick.candidates for pick in growth.picks])
    return _outcome(space, goal, start, growth, verdicts)


def _witnessed(options: Search, space: Workspace, goal: Goal) -> Outcome:
    required, rows = options.required(space), space.dataset.rows
    chosen, tally, classes, passes, fetched_rows = by_witnesses(space, goal, required, pruned=options.prune)
    memorises = bool(space.dataset.decisions and chosen) and classes * _FEW_ROWS_A_CLASS > rows
    figures = {"k": 1.0 if tally is None else space.k(tally), "steps": (), "memorises": memorises}
    return Outcome(required, chosen, figures | {"passes": passes, "fetched_rows": fetched_rows})


def _shortest(options: Search, space: Workspace, goal: Goal) -> Outcome:
    def greedy(among: Iterable[int], explain: int | None = None, pruned: bool = True) -> Growth:
        run = seeded_run("greedy", Pool([np.array(sorted(among), np.intp)]), None, space.seed)
        return search(goal, [run], start=required, pruned=pruned, explain=explain, progress=space.progress)[0]

    required, started, limit = options.required(space), time.monotonic(), allowed_seconds(options.time_limit)
    first, random = greedy(goal.extremes.everything, 0), np.random.default_rng(space.seed)
    if (taken := time.monotonic() - started) > limit:
        warn(
            "time_limit_passed",
            f"Finding a first reduct took {taken:.2g} s, so no time was left to look for a shorter one. "
            f"Raise {flag('--time-limit')}.",
        )
    shortest = Shortest(goal, first.chosen, required, limit, random, space.progress)
    with suppress(OutOfTime), space.engine.until(started + limit):
        shortest.run(started)
    # Its steps are those of a greedy search among its own attributes, but it was chosen among all.
    as_it_is = taken > limit and all(pick.attribute in first.chosen for pick in first.picks)
    growth = first if as_it_is else greedy(shortest.best, options.explain or 0, options.prune)
    verdicts = _judged(space, required, growth, [len(space.dataset.names)] * len(growth.picks))
    proven = len(growth.chosen) <= shortest.bound
    stopped = "holds" if proven else "time-limit"
    return _outcome(
        space, goal, required, growth, verdicts, stopped=stopped, proven=proven, lower_bound=shortest.bound
    )


def _judged(space: Workspace, start: Attributes, growth: Growth, tried: list[int]) -> list[Verdict]:
    if not space.dataset.decisions or space.relation:
        return []
    picked = [pick.attribute for pick in growth.picks]
    verdicts = chance.judge(space.counter, (*start, *picked), tried)
    if weak := [
        a
        for a, verdict in zip(picked, verdicts, strict=True)
        if a in growth.chosen and not verdict.beats_chance
    ]:
        explaining = f"{command_name('explain')} finds what holds on new rows, and "
        warn(
            "weak_picks",
            f"{len(weak)} of the {len(growth.chosen)} attributes picked added no more than the luckiest of "
            f"those tried might by chance: {quoted_examples(space.dataset.named(weak))}. "
            "They fit these rows, and may say nothing about new ones. "
            f"{explaining if space.dataset.rows >= LEAST_ROWS_TO_TEST else ''}"
            f"{flag('--method', 'probe')} keeps only the attributes that do better than chance.",
        )
    return verdicts


def _probed(options: Search, space: Workspace, goal: Goal) -> Outcome:
    space.need_decision("probe")
    if goal.margin:
        raise OptionError(
            f"{flag('--method', 'probe')} takes no {flag('--margin')}: it stops when no attribute does "
            "better than chance."
        )
    if len(space.dataset.names) > space.dataset.rows:
        space.engine.local("With more attributes than rows, probe shuffles the decisions, which")
    pool, start = np.sort(options.pool(space, "probe").members), options.start(space, goal)
    probe = Probe(goal, pool, space.counters.shuffled, space.seed, space.progress)
    growth, verdicts = probe.run(start, options.runners_up)
    if not growth.chosen and growth.tally.undiscerned_pairs:
        warn(
            "nothing_beats_chance",
            "No attribute does better than chance on its own. This method misses attributes that matter "
            f"only together: to find those, try {flag('--method', 'greedy')}.",
        )
    used_up = len(growth.picks) + len(start) >= len(pool)
    stopped = "decided" if not growth.tally.undiscerned_pairs else "exhausted" if used_up else "chance"
    margin = goal.loss(goal.extremes.full, growth.tally)
    return _outcome(space, goal, start, growth, verdicts, stopped=stopped, margin=margin)


@dataclass(frozen=True)
class SearchMethod(Entry):
    search: Callable[[Search, Workspace, Goal], Outcome]
    criterion: str | None = None  # its default, if not the usual one
    needs_equality: bool = False


METHODS = Registry(
    "method",
    SearchMethod("greedy", (*NARROWING, "exceptions", "core_first", "prune", "explain"), _grown),
    SearchMethod("witness", ("exceptions", "prune"), _witnessed, needs_equality=True),
    SearchMethod("ordered", (*NARROWING, "exceptions", "core_first", "prune", "explain", "order"), _grown),
    SearchMethod("probe", (*NARROWING, "core_first", "explain"), _probed, "gini", needs_equality=True),
    SearchMethod("shortest", ("exceptions", "explain", "time_limit"), _shortest),
    refused=(*NARROWING, "exceptions", "order", "time_limit"),
)
