"""Learn rules from an open table."""

from dataclasses import replace

import numpy as np

from rsql.errors import warn
from rsql.rules import model
from rsql.rules.learners import LEARNERS, Learning
from rsql.sources.deriving import columns_read
from rsql.workspace import Workspace


def learn(options: Learning, space: Workspace) -> model.Model:
    space.need_decision("Learning rules")
    [overall] = space.counter.cells([()])
    commonest_first = np.lexsort([overall.decision, -overall.n])
    counts = dict(
        zip(overall.decision[commonest_first].tolist(), overall.n[commonest_first].tolist(), strict=True)
    )
    rules = LEARNERS[options.learner].learn(options, space, list(counts))
    used = sorted({attribute for rule in rules for attribute in rule.conditions})
    cells = space.counter.cells([(attribute,) for attribute in used]) if used else []
    seen = {attribute: np.unique(each.codes).tolist() for attribute, each in zip(used, cells, strict=True)}
    learnt = model.build(space.dataset, options.learner, rules, counts, seen)
    names = [column.reads for column in (*learnt.columns, *learnt.decision)]
    used_too = columns_read(names, space.origin.derived, space.origin.derived)
    derived = {name: sql for name, sql in space.origin.derived.items() if name in (*names, *used_too)}
    return replace(learnt, ignore_case=space.origin.ignore_case, null=space.reading.null, derived=derived)


def warn_of_weak_rules(learnt: model.Model, targeted: bool) -> None:
    rules = learnt.rules
    if not rules:
        warn(
            "no_rules",
            "No rule beats chance within the bounds. Lower --min-lift, --min-confidence or --min-support.",
        )
    elif learnt.learner == "reduct" and 2 * sum(rule.correct == 1 for rule in rules) > len(rules):
        warn(
            "memorised",
            "Most rules rest on a single row: they describe this table, and will match few new rows. "
            "--learner cover finds rules that generalise.",
        )
    elif not targeted and 10 * sum(rule.correct for rule in rules if rule.decision) < sum(learnt.counts[1:]):
        warn(
            "only_commonest",
            "These rules seldom find any decision but the commonest. "
            "For a rare one, use --learner cover --target VALUE.",
        )
