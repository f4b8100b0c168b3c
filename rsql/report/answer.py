"""The answer in plain words."""

from statistics import median

from rsql.display import percent, show
from rsql.errors import counted
from rsql.report.findings import SHUFFLES, Findings
from rsql.report.page import Answer


def answer(found: Findings) -> Answer:
    table, chosen = found.table, found.answer
    decision, size = ", ".join(table.decision), len(chosen)
    some = f"{size:,} of {counted(len(table.attributes), 'column')}"
    if not chosen:
        one_value = found.decided.positive == table.rows
        lead = (
            f"Every row has the same {decision}."
            if one_value
            else f"No column tells anything about {decision}."
        )
    elif chosen is found.probe:
        lead = f"{some} {'bear' if size > 1 else 'bears'} on {decision} beyond chance:"
    else:
        how = "in these rows" if found.weak else "as well as all do"
        lead = f"{some} {'decide' if size > 1 else 'decides'} {decision} {how}:"
    figures = [(percent(found.decided.gamma), "of the rows decided for certain")]
    if found.scores:
        score = found.scores[0].evaluation
        figures.append(
            (percent(score.accuracy), f"right on unseen rows, against {percent(score.baseline)} by guessing")
        )
    figures.append((f"{found.conflicts.rows:,}", "rows contradict others"))
    sentences = [
        _how_well(found),
        _beside_chance(found),
        shuffles(found),
        *accuracy(found),
        _undecidable(found),
    ]
    return Answer(lead, chosen.attributes, chosen.method, [own for own in sentences if own], figures)


def _how_well(found: Findings) -> str:
    if not found.answer:
        return ""
    rows, positive = found.table.rows, found.decided.positive
    they = "They settle" if len(found.answer) > 1 else "It settles"
    certain = f"{they} {positive:,} of the {counted(rows, 'row')} for certain"
    if found.answer is found.exact:
        return f"{certain}, which is all that the whole table can."
    return f"{certain}, and in all remove {percent(found.explained)} of the uncertainty (gini impurity)."


def _beside_chance(found: Findings) -> str:
    if not found.exact:
        return ""
    if not found.weak:
        return "Each of them beats chance." if len(found.exact) > 1 else "It beats chance."
    if found.probe:
        return (
            f"An exact reduct takes {counted(len(found.exact), 'column')}, but {len(found.weak):,} of its picks "
            "did no better than chance, so this answer comes from probe, which keeps only what does."
        )
    if found.probe is None:
        return f"{len(found.weak):,} of them did no better than chance, and may say nothing about other rows."
    return (
        "But no column beats chance on its own, so take this as a description of these rows. There may be "
        "too few of them, or the columns may matter only together."
    )


def shuffles(found: Findings) -> str:
    if not (sizes := found.shuffled_sizes):
        return ""
    typical = f"With the decisions shuffled, a reduct typically has {show(float(median(sizes)))} columns"
    if found.as_short_by_chance:
        return (
            f"{typical}. The real one, with {len(found.exact)}, is no shorter than in "
            f"{found.as_short_by_chance} of {SHUFFLES} shuffles, so its shortness is no evidence."
        )
    return f"{typical}. The real one, with {len(found.exact)}, is shorter than in all {SHUFFLES} shuffles."


def accuracy(found: Findings) -> list[str]:
    sentences = []
    for _, score in found.scores:
        what = "An ensemble of reducts gets" if score.learner == "ensemble" else "The rules get"
        gain = "against" if score.accuracy > score.baseline else "which is no better than the"
        sentences.append(
            f"{what} {percent(score.accuracy)} of unseen rows right, {gain} {percent(score.baseline)} for "
            f"always guessing the commonest decision ({score.folds}-fold cross-validation)."
        )
    return sentences


def _undecidable(found: Findings) -> str:
    if not found.conflicts.count:
        return "No rows contradict each other: all the columns together decide every row."
    binned = " (as binned)" if found.table._space.prepared.binnings() else ""
    return (
        f"{counted(found.conflicts.rows, 'row')} cannot be decided at all: each agrees with another on every "
        f"column{binned}, yet has a different outcome."
    )
