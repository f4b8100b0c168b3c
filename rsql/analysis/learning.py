"""Learn rules from an open table."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rsql.analysis import family
from rsql.analysis.pools import WIDENED, Narrowing
from rsql.analysis.terms import decision_codes
from rsql.analysis.workspace import Workspace
from rsql.counting.protocol import Attributes
from rsql.errors import InputError, check_at_least, check_choice, warn
from rsql.rules import model
from rsql.rules.coded import CodedRule
from rsql.rules.cover import Bounds, Cover
from rsql.rules.merging import rules_of
from rsql.search.goal import Goal, Margin, Progress
from rsql.search.probe import Probe
from rsql.search.proposers import Pool
from rsql.search.runs import search

_ROWS_A_LEAST_SUPPORT = 2_000
_MOST_RULES = 50
_LEAST_LIFT = 2.0
_ENSEMBLE_MARGIN = 0.3
# Each step sees one attribute in this many, or the root of their number if that is more.
_ENSEMBLE_SAMPLE = 20


@dataclass(frozen=True)
class Learning:
    """The options of `rules`. Each learner takes its own."""

    learner: str = "reduct"
    using: Any = None
    target: Any = None
    min_support: int | None = None
    min_confidence: float | None = None
    min_lift: float | None = None
    max_rules: int | None = None
    method: str | None = None
    criterion: str | None = None
    measure: str = "gini"
    margin: Margin | None = None
    n: int | None = None
    candidates: int | None = None
    narrowing: Narrowing = field(default_factory=Narrowing)

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Learning":
        narrowing = {name: value for name, value in options.items() if name in Narrowing.__annotations__}
        return cls(
            **{name: options[name] for name in options.keys() - narrowing}, narrowing=Narrowing(**narrowing)
        )

    def check(self) -> None:
        check_choice("learner", self.learner, model.LEARNERS)
        own = {
            "reduct": ("method", "criterion", "margin"),
            "cover": ("target", "min_support", "min_confidence", "min_lift", "max_rules"),
            "ensemble": ("method", "criterion", "margin", "n", "candidates"),
        }
        for option in (name for names in own.values() for name in names if name not in own[self.learner]):
            if getattr(self, option) is not None:
                learner = next(learner for learner, names in own.items() if option in names)
                raise InputError(
                    f"{option.replace('_', '-')} is an option of --learner {learner}, not of {self.learner}."
                )
        if self.learner == "cover":
            self.narrowing.refuse("cover")
        for option in ("min_support", "max_rules", "n", "candidates"):
            check_at_least(option, getattr(self, option), 1)
        check_at_least("min_lift", self.min_lift, 0)
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError(f"min_confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.method is not None:
            check_choice(
                "method",
                self.method,
                family.METHODS if self.learner == "ensemble" else ("greedy", "ordered", "probe"),
            )

    def run(self, space: Workspace, seed: int, progress: Progress) -> model.Model:
        self.check()
        space.need_decision("Learning rules")
        prepared = space.prepared
        runs = {
            p: bins.count
            for p in range(len(prepared.names))
            if (bins := prepared.is_binned(p) and prepared.attribute(p).bins)
        }
        sets = (
            []
            if self.learner == "cover"
            else [tuple(sorted(own)) for own in self._sets(space, seed, progress)]
        )
        overall, *projections = space.counter.cells([(), *sets])
        counts = dict(
            sorted(
                zip(overall.decision.tolist(), overall.n.tolist(), strict=True),
                key=lambda own: (-own[1], own[0]),
            )
        )
        if self.learner == "cover":
            rules = self._cover(space, runs, list(counts), progress)
        else:
            numbered = enumerate(zip(sets, projections, strict=True))
            rules = [rule for member, (own, cells) in numbered for rule in rules_of(own, cells, runs, member)]
        used = sorted({attribute for rule in rules for attribute in rule.conditions})
        found = space.counter.cells([(attribute,) for attribute in used]) if used else []
        seen = {
            attribute: np.unique(cells.codes).tolist() for attribute, cells in zip(used, found, strict=True)
        }
        return model.build(
            prepared,
            self.learner,
            rules,
            counts,
            seen,
            ignore_case=space.origin.ignore_case,
            null=space.reading.null,
        )

    def _sets(self, space: Workspace, seed: int, progress: Progress) -> list[Attributes]:
        prepared, alone = space.prepared, self.learner == "reduct"
        if self.using is not None and not alone and isinstance(self.using, family.Family):
            return [prepared.positions(reduct) for reduct in self.using]
        if self.using is not None and alone:
            return [prepared.positions(self.using)]
        margin = (0 if alone else _ENSEMBLE_MARGIN) if self.margin is None else self.margin
        goal = Goal(space.limits, self.criterion, self.measure, margin)
        method = self.method or ("greedy" if alone else "random")
        pool = self.narrowing.pool(space, method, seed, progress)
        if self.using is not None:
            pool = Pool(
                [np.intersect1d(cluster, prepared.positions(self.using)) for cluster in pool.clusters]
            )
        if method == "probe":
            return [
                Probe(goal, np.sort(pool.members), space.counters.shuffled, seed, progress).run()[0].chosen
            ]
        size = len(pool.members)
        count = 1 if alone else self.n or (100 if size > prepared.rows else 10)
        candidates = self.candidates or max(size // _ENSEMBLE_SAMPLE, math.isqrt(size) + 1)
        growths, widened = search(
            goal, [family.run(method, pool, candidates, seed, run) for run in range(count)], progress=progress
        )
        if widened:
            warn(WIDENED)
        return [growth.chosen for growth in growths]

    def _cover(
        self, space: Workspace, runs: dict[int, int], decisions: list[int], progress: Progress
    ) -> list[CodedRule]:
        prepared, target = space.prepared, None
        if self.target is not None:
            sizes = [column.size for column in prepared.decisions]
            target = int(np.ravel_multi_index(decision_codes(prepared, self.target), sizes))
        bounds = Bounds(
            self.min_support or max(min(2, prepared.rows // 10 + 1), prepared.rows // _ROWS_A_LEAST_SUPPORT),
            self.min_confidence or 0.0,
            self.min_lift if self.min_lift is not None else 0.0 if target is None else _LEAST_LIFT,
            self.max_rules or _MOST_RULES,
        )
        return Cover(space.counter, prepared.positions(self.using), runs, decisions, target, bounds).learn(
            progress
        )


def warn_of_weak_rules(learnt: model.Model, targeted: bool) -> None:
    rules = learnt.rules
    if not rules:
        warn("No rule beats chance within the bounds. Lower --min-lift, --min-confidence or --min-support.")
    elif learnt.learner == "reduct" and 2 * sum(rule.correct == 1 for rule in rules) > len(rules):
        warn(
            "Most rules rest on a single row: they describe this table, and will match few new rows. "
            "--learner cover finds rules that generalise."
        )
    elif not targeted and 10 * sum(rule.correct for rule in rules if rule.decision) < sum(learnt.counts[1:]):
        warn(
            "These rules seldom find any decision but the commonest. "
            "For a rare one, use --learner cover --target VALUE."
        )
