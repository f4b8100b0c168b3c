"""The answer in plain words."""

from statistics import median

from rsql.errors import counted
from rsql.present.display import percent, show
from rsql.report.findings import SHUFFLES, Findings
from rsql.report.page import Answer
from rsql.table import workspace_of


def answer(findings: Findings) -> Answer:
    table, chosen = findings.table, findings.answer
    decision, size = ", ".join(table.decision), len(chosen)
    some = f"{size:,} of {counted(len(table.attributes), 'column')}"
    if not chosen:
        one_value = findings.decided.positive == table.rows
        lead = (
            f"Every row has the same {decision}."
            if one_value
            else f"No column tells anything about {decision}."
        )
    elif chosen is findings.probe:
        lead = f"{some} {'bear' if size > 1 else 'bears'} on {decision} beyond chance:"
    else:
        how = "in these rows" if findings.weak else "as well as all do"
        lead = f"{some} {'decide' if size > 1 else 'decides'} {decision} {how}:"
    figures = [(percent(findings.decided.gamma), "of the rows decided for certain")]
    if findings.scores:
        score = findings.scores[0].evaluation
        figures.append(
            (percent(score.accuracy), f"right on unseen rows, against {percent(score.baseline)} by guessing")
        )
    figures.append((f"{findings.conflicts.rows:,}", "rows contradict others"))
    sentences = [
        _how_well(findings),
        _beside_chance(findings),
        shuffles(findings),
        *accuracy(findings),
        _undecidable(findings),
    ]
    return Answer(
        lead, chosen.attributes, chosen.method, [sentence for sentence in sentences if sentence], figures
    )


def _how_well(findings: Findings) -> str:
    if not findings.answer:
        return ""
    rows, positive = findings.table.rows, findings.decided.positive
    they = "They settle" if len(findings.answer) > 1 else "It settles"
    certain = f"{they} {positive:,} of the {counted(rows, 'row')} for certain"
    if findings.answer is findings.exact:
        return f"{certain}, which is all that the whole table can."
    return f"{certain}, and in all remove {percent(findings.explained)} of the uncertainty (gini impurity)."


def _beside_chance(findings: Findings) -> str:
    if not findings.exact:
        return ""
    if not findings.weak:
        return "Each of them beats chance." if len(findings.exact) > 1 else "It beats chance."
    if findings.probe:
        return (
            f"An exact reduct takes {counted(len(findings.exact), 'column')}, but {len(findings.weak):,} of its picks "
            "did no better than chance, so this answer comes from probe, which keeps only what does."
        )
    if findings.probe is None:
        return (
            f"{len(findings.weak):,} of them did no better than chance, and may say nothing about other rows."
        )
    return (
        "But no column beats chance on its own, so take this as a description of these rows. There may be "
        "too few of them, or the columns may matter only together."
    )


def shuffles(findings: Findings) -> str:
    if not (sizes := findings.shuffled_sizes):
        return ""
    typical = f"With the decisions shuffled, a reduct typically has {show(float(median(sizes)))} columns"
    if findings.as_short_by_chance:
        return (
            f"{typical}. The real one, with {len(findings.exact)}, is no shorter than in "
            f"{findings.as_short_by_chance} of {SHUFFLES} shuffles, so its shortness is no evidence."
        )
    return f"{typical}. The real one, with {len(findings.exact)}, is shorter than in all {SHUFFLES} shuffles."


def accuracy(findings: Findings) -> list[str]:
    sentences = []
    for _, score in findings.scores:
        what = "An ensemble of reducts gets" if score.learner == "ensemble" else "The rules get"
        gain = "against" if score.accuracy > score.baseline else "which is no better than the"
        sentences.append(
            f"{what} {percent(score.accuracy)} of unseen rows right, {gain} {percent(score.baseline)} for "
            f"always guessing the commonest decision ({score.folds}-fold cross-validation)."
        )
    return sentences


def _undecidable(findings: Findings) -> str:
    if not findings.conflicts.count:
        return "No rows contradict each other: all the columns together decide every row."
    binned = " (as binned)" if workspace_of(findings.table).dataset.binnings() else ""
    return (
        f"{counted(findings.conflicts.rows, 'row')} cannot be decided at all: each agrees with another on every "
        f"column{binned}, yet has a different outcome."
    )
