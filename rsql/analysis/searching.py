"""Run the search for one reduct."""

import time
from dataclasses import dataclass, replace

import numpy as np

from rsql.analysis import family
from rsql.analysis.enumeration import seconds
from rsql.analysis.pools import WIDENED, Narrowing
from rsql.analysis.reduct import Reduct, steps_of
from rsql.analysis.workspace import Workspace
from rsql.counting.protocol import Attributes
from rsql.engines.duckdb import local
from rsql.errors import InputError, check_at_least, check_choice, some, warn
from rsql.search import chance
from rsql.search.chance import Verdict
from rsql.search.core import core
from rsql.search.exhaustive import Shortest
from rsql.search.goal import Goal, Margin, Progress
from rsql.search.growth import Growth
from rsql.search.probe import Probe
from rsql.search.proposers import Following, Pool
from rsql.search.runs import Run, search
from rsql.sources.source import Columns

METHODS = ("greedy", "ordered", "probe", "shortest")
_RECORDED_RUNNERS_UP = 3


@dataclass(frozen=True)
class Search:
    space: Workspace
    method: str
    criterion: str | None
    measure: str
    margin: Margin
    core_first: bool
    prune: bool
    explain: int | None
    require: Columns
    order: Columns
    time_limit: float | None
    narrowing: Narrowing
    seed: int
    progress: Progress

    def run(self) -> Reduct:
        check_choice("method", self.method, METHODS)
        check_at_least("explain", self.explain, 0)
        space, probing = self.space, self.method == "probe"
        required = space.prepared.positions(self.require or (), "required attribute")
        goal = Goal(space.limits, self.criterion or ("gini" if probing else None), self.measure, self.margin)
        if probing:
            self._check_probe(goal)
        if self.order is not None and self.method != "ordered":
            raise InputError("An order is only for --method ordered.")
        if self.method == "shortest":
            return self._shortest(goal, required)
        if self.time_limit is not None:
            raise InputError("A time limit is only for --method shortest.")
        order = space.prepared.positions(self.order or ())
        pool = self.narrowing.pool(space, self.method, self.seed, self.progress)
        start = tuple(dict.fromkeys((*required, *(core(goal, self.progress) if self.core_first else ()))))
        explain = _RECORDED_RUNNERS_UP if self.explain is None else self.explain
        if probing:
            found, verdicts, stopped = self._probe(goal, pool, start, explain)
        else:
            run = _in_order(pool, order) if order else family.run(self.method, pool, None, self.seed, 0)
            found, verdicts, stopped = self._exact(goal, run, start, explain)
        return self._result(goal, start, found, verdicts, stopped)

    def _shortest(self, goal: Goal, required: Attributes) -> Reduct:
        self.narrowing.refuse("shortest")
        started, limit = time.monotonic(), seconds(self.time_limit)
        greedy = family.run("greedy", Pool([np.array(goal.limits.everything)]), None, self.seed)
        [first], _ = search(goal, [greedy], start=required, progress=self.progress)
        shortest = Shortest(
            goal, first.chosen, required, limit, np.random.default_rng(self.seed), self.progress
        )
        shortest.run(started)
        # Its steps are those of a greedy search among its own attributes.
        own = family.run("greedy", Pool([np.array(sorted(shortest.best), np.intp)]), None, self.seed)
        found, verdicts, _ = self._exact(goal, own, required, self.explain or 0)
        proven = len(found.chosen) <= shortest.bound
        result = self._result(goal, required, found, verdicts, "holds" if proven else "time-limit")
        return replace(result, proven=proven, lower_bound=shortest.bound)

    def _result(
        self, goal: Goal, start: Attributes, found: Growth, verdicts: list[Verdict], stopped: str
    ) -> Reduct:
        space, probing = self.space, self.method == "probe"
        k = space.k(found.tally)
        whole = space.whole
        return Reduct(
            attributes=space.prepared.named(found.chosen),
            method=self.method,
            criterion=goal.criterion,
            measure=goal.measure,
            margin=goal.loss(goal.limits.full, found.tally) if probing else float(goal.margin),
            k=k,
            rows=space.prepared.rows,
            considered=len(space.prepared.names),
            start=space.prepared.named(start),
            steps=steps_of(space, goal, found, verdicts),
            stopped=stopped,
            pruned=self.prune,
            all_rows=whole.prepared.rows if whole else None,
            k_all_rows=whole.k(whole.counter.tallies([found.chosen])[0]) if whole else None,
            _explain=bool(self.explain),
        )

    def _exact(
        self, goal: Goal, run: Run, start: Attributes, explain: int
    ) -> tuple[Growth, list[Verdict], str]:
        [found], widened = search(
            goal, [run], start=start, pruned=self.prune, explain=explain, progress=self.progress
        )
        if widened:
            warn(WIDENED)
        grown = (*start, *(pick.attribute for pick in found.picks))
        if not self.space.prepared.decisions:
            return found, [], "holds"
        # The shortest reduct was chosen among all attributes, though its steps are replayed among its own.
        tried = [
            len(goal.counter.sizes) if self.method == "shortest" else pick.candidates for pick in found.picks
        ]
        verdicts = chance.judge(goal.counter, grown, tried)
        weak = [
            pick.attribute
            for pick, verdict in zip(found.picks, verdicts, strict=True)
            if pick.attribute in found.chosen and not verdict.beats_chance
        ]
        if weak:
            warn(
                f"{len(weak)} of {len(found.chosen)} picks did not beat chance: "
                f"{some(self.space.prepared.named(weak))}. Such a pick fits these rows, and may say nothing "
                "about others. --method probe keeps only what beats chance."
            )
        return found, verdicts, "holds"

    def _check_probe(self, goal: Goal) -> None:
        prepared = self.space.prepared
        self.space.need_decision("probe")
        if goal.margin:
            raise InputError(
                "probe takes no margin: it stops by itself, and reports the margin that it reached."
            )
        if len(prepared.names) > prepared.rows:
            local(prepared.engine, "With more attributes than rows, probe shuffles the decisions, which")

    def _probe(
        self, goal: Goal, pool: Pool, start: Attributes, explain: int
    ) -> tuple[Growth, list[Verdict], str]:
        probe = Probe(goal, np.sort(pool.members), self.space.counters.shuffled, self.seed, self.progress)
        found, verdicts = probe.run(start, explain)
        if not found.chosen and found.tally.discernibility:
            warn(
                "No attribute beats chance on its own. Attributes that matter only together, as in XOR, "
                "are invisible to probe: try --method greedy."
            )
        used_up = len(found.picks) + len(start) >= len(pool.members)
        return (
            found,
            verdicts,
            "decided" if not found.tally.discernibility else "exhausted" if used_up else "chance",
        )


def _in_order(pool: Pool, order: Attributes) -> Run:
    """The user's order, and then the other attributes as the columns stand."""
    return pool, lambda own: Following(iter([*order, *np.sort(own.members).tolist()]))
