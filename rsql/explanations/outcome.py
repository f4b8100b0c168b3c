"""What the outcome is taken to be, and whether it can be explained at all."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from rsql.data.attributes import TEMPORAL, Attribute, Bins, binnings_of
from rsql.data.dataset import Dataset
from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.data.outcomes import MOST_OUTCOMES, Measurement, Outcome, Outcomes
from rsql.data.preparing import code
from rsql.data.roles import ColumnRoles, parse_method
from rsql.errors import counted
from rsql.explanations.assessment import RARE, Assessment
from rsql.inspection.summary import is_measured_outcome
from rsql.learners.preparing import outcome_for
from rsql.option_names import command_name, flag
from rsql.sources.formulas.formula import outcome_giveaways
from rsql.workspace import Workspace

_LEAST_ROWS_AN_OUTCOME = 4


def outcome_to_explain(dataset: Dataset, target: Any) -> Outcome:
    """A rare one of two outcomes is made the target, or else no rule might ever name it."""
    outcome = outcome_for(dataset, target)
    if isinstance(outcome, Measurement):
        return outcome
    if (binned := _with_quartiles(dataset)) is not dataset and target is None:
        outcome = Outcomes.of(binned)
    focus = focus_of(outcome)
    if focus is not None and outcome.counts[focus] < RARE * dataset.rows:
        return replace(outcome, target=focus)
    return outcome


def focus_of(outcomes: Outcomes) -> int | None:
    """Return the place of the outcome that the figures are about: the target, or the rarer of two."""
    return 1 if outcomes.target is None and len(outcomes.counts) == 2 else outcomes.target


def _with_quartiles(dataset: Dataset) -> Dataset:
    """Cut at their quartiles the measurements that have no mean to explain: dates, and parts of a joint decision."""
    measured = [column.name for column in dataset.decisions if is_measured_outcome(dataset, column)]
    if not measured:
        return dataset
    learnt = binnings_of(dataset.decisions)
    methods = dict.fromkeys(measured, parse_method("quantile:4"))
    roles = ColumnRoles(
        (), dataset.roles.decision, methods=methods, learnt=learnt, weight=dataset.roles.weight
    )
    quartiles = {
        column.name: _rounded(column)
        for column in code(dataset.source, roles).decisions
        if column.name in methods
    }
    return code(dataset.source, replace(roles, methods={}, learnt=learnt | quartiles))


def _rounded(column: Attribute) -> Bins:
    """Round a column's cuts to a hundredth of the least step between them."""
    cuts = column.bins.cuts if column.bins else ()
    if len(cuts) < 2 or column.kind in TEMPORAL or not math.isfinite(step := min(np.diff(cuts))):
        return Bins(cuts)
    return Bins(tuple(round(cut, 2 - math.floor(math.log10(step))) + 0.0 for cut in cuts))


def why_not_to_try(blank: Assessment, outcome: Outcome) -> str | None:
    if outcome.is_constant:
        return f"Every row has the same {blank.decision}, so there is nothing to explain."
    if blank.rows < LEAST_ROWS_TO_TEST:
        return (
            f"With {counted(blank.rows, 'row')} rsql cannot test what would hold on new rows: that takes at least "
            f"{LEAST_ROWS_TO_TEST}. {command_name('rules')} describes these rows exactly."
        )
    if isinstance(outcome, Outcomes) and outcome.told_apart > min(
        MOST_OUTCOMES, blank.rows // _LEAST_ROWS_AN_OUTCOME
    ):
        return (
            f"{blank.decision} has {outcome.told_apart:,} values in {blank.rows:,} rows, too many for a few rules. "
            f"Ask about one with {flag('--target')}, or group them with {flag('--derive')} or {flag('--discretize')}."
        )
    return None


def left_out_earlier(space: Workspace) -> dict[str, str]:
    """List the columns that opening the table left out unasked, each with the reason."""
    source, roles = space.dataset.source, space.dataset.roles
    reasons = dict.fromkeys(source.set_aside, "the file marks it as no attribute")
    reasons |= outcome_giveaways(roles.decision, space.origin.derived)
    used = set(roles.columns)
    return {name: reason for name, reason in reasons.items() if name not in used}
