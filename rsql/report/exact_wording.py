"""The exact figures in plain words."""

from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.errors import counted
from rsql.present.display import listed, percent
from rsql.report.exact_findings import ExactFindings
from rsql.report.page import ReportOpening
from rsql.validation.evaluation import Evaluation
from rsql.validation.wording import tested_on


def exact_opening(findings: ExactFindings) -> ReportOpening:
    """Open the page with the reduct, for a table of which `explain` could say nothing."""
    lead, facts = _reduct_sentence(findings), _settled_rows(findings)
    if findings.table.space.dataset.binnings():
        facts.append("Numbers and dates are taken by their ranges.")
    if findings.evaluation:
        facts.append("These columns matter only together, so no short rule predicts it.")
        test = [accuracy_sentence(findings.evaluation)]
    elif findings.rows < LEAST_ROWS_TO_TEST:
        test = [
            f"It was not: a test takes at least {LEAST_ROWS_TO_TEST} rows. "
            "This page describes these rows exactly, and may not hold for any other."
        ]
    else:
        test = [f"It was not. {findings.explanation.reason}"]
    return ReportOpening(
        lead=lead,
        facts=facts,
        test=test,
        attributes=findings.reduct.attributes,
        method=findings.reduct.method,
        printed=[
            lead,
            *facts,
            *(test if findings.evaluation else [f"Not tested. {findings.explanation.reason}"]),
        ],
    )


def introduction(findings: ExactFindings) -> list[str]:
    """Say what the exact part is, and how far a reader should rely on it."""
    lines = [
        "This part uses rough sets. It asks which of these rows the columns tell apart, with no error allowed. "
        "It describes these rows only."
    ]
    if findings.is_the_answer:
        return lines
    if findings.is_open:
        return [
            *lines,
            f"{_reduct_sentence(findings)} Rows that agree on them always have the same outcome.",
            "The verdict above is about new rows, and its drivers may be other columns: a few short rules can "
            "leave some rows wrong, and one column can often stand in for another.",
        ]
    if findings.explanation.reason:
        return lines
    return [
        *lines,
        "For this table it is no guide to new rows. To tell the last rows apart, it takes any column that happens "
        "to differ, whether or not that column matters. Rely on the answer above.",
    ]


def _reduct_sentence(findings: ExactFindings) -> str:
    decision, size, count = ", ".join(findings.table.decision), len(findings.reduct), len(findings.attributes)
    if not size:
        has_one_value = findings.decided.positive == findings.rows
        return (
            f"Every row has the same {decision}."
            if has_one_value
            else f"No column says anything of {decision}."
        )
    names = listed(findings.reduct.attributes)
    if size == count:
        return f"In these rows, every column adds something about {decision}: {names}."
    say = "say" if size > 1 else "says"
    return (
        f"In these rows, {size:,} of the {count:,} columns {say} as much about {decision} as all do: {names}."
    )


def _settled_rows(findings: ExactFindings) -> list[str]:
    if not findings.reduct:
        return []
    settled, unsettled = findings.decided.positive, findings.rows - findings.decided.positive
    if not unsettled:
        return [f"That settles the outcome of all {counted(findings.rows, 'row')}."]
    return [
        f"That settles the outcome of {settled:,} of the {counted(findings.rows, 'row')}.",
        f"Each of the other {unsettled:,} looks the same as a row that has a different outcome.",
    ]


def accuracy_sentence(evaluation: Evaluation) -> str:
    return (
        f"Exact rules were learnt again, and tested on {tested_on(evaluation.held_out)}. They got "
        f"{percent(evaluation.accuracy or 0)} right, against {percent(evaluation.baseline or 0)} for always "
        "guessing the commonest outcome."
    )
