"""An explanation in words that need no rough sets, and no statistics."""

import shlex
from typing import TYPE_CHECKING

import pyarrow as pa

from rsql.errors import counted
from rsql.explain.held_out import HeldOut
from rsql.present.display import Grid, free_names, listed, percent, show

if TYPE_CHECKING:
    from rsql.explain.explanation import CheckedRule, Explanation

RARE = 0.1
HOW_TO_READ = "Read from the top: the first rule that fits a row takes it."
_WEAK_AUC = 0.6


def lead(answer: "Explanation") -> str:
    if answer.reason:
        return answer.reason
    rules, several = counted(len(answer.rules), "rule"), len(answer.rules) > 1
    one_of_many = answer.target_share is not None and answer.outcomes != 2
    subject = f"whether {answer.decision} = {show(answer.target)}" if one_of_many else answer.decision
    if answer.verdict == "nothing" or not answer.held_out:
        return f"Nothing found: no rule predicts {subject} better than guessing, on rows that it never saw."
    if answer.verdict == "rule":
        but = f", except in {counted(answer.exceptions, 'row')} of {answer.rows:,}" * bool(answer.exceptions)
        return f"A rule: {subject} follows {rules}{but}."
    weak = "weak " * ((answer.held_out.auc or 1) < _WEAK_AUC)
    verbs = ("predict", "do") if several else ("predicts", "does")
    return (
        f"A {weak}tendency: {rules} {verbs[0]} {subject} better than guessing, but {verbs[1]} not settle it."
    )


def opening(answer: "Explanation") -> list[str]:
    if answer.verdict == "nothing" or not answer.held_out:
        return [lead(answer)]
    drivers = [f"{d.name} {f'{d.share:.0%}' if d.share >= 0.005 else '<1%'}" for d in answer.drivers]
    return [
        lead(answer),
        *_leaks(answer),
        *_scores(answer, answer.held_out),
        f"Drivers, by their share of what is explained: {listed(drivers, 7)}.",
    ]


def is_rare(answer: "Explanation") -> bool:
    return answer.target_share is not None and answer.target_share < RARE


def _scores(answer: "Explanation", held_out: HeldOut) -> list[str]:
    where = {
        "holdout": f"On {held_out.rows:,} rows that the rules never saw",
        "cross-validation": "On rows that the rules never saw (cross-validated)",
        "test": f"On the {counted(held_out.rows, 'row')} of the test table",
    }[held_out.how]
    right = f"{percent(held_out.accuracy)} are right, against {percent(held_out.baseline)} by guessing the commonest"
    auc = "" if held_out.auc is None else f" AUC {held_out.auc:.2f} (0.5 is a coin toss, 1 is perfect)."
    if (
        held_out.flagged is None
        or held_out.recall is None
        or (answer.verdict == "rule" and not is_rare(answer))
    ):
        if held_out.accuracy <= held_out.baseline:
            return [
                f"{where}, they tell which outcomes are likelier, but a single guess is no more often right.{auc}"
            ]
        return [f"{where}, {right}.{auc}"]
    picked = (
        f"above the table's {percent(answer.target_share or 0)} flag {percent(held_out.flagged)} of the rows, "
        f"which hold {percent(held_out.recall)} of all {answer.decision} = {show(answer.target)}: "
        f"a lift of {held_out.lift:.1f} over random picks"
    )
    # Accuracy says nothing of a rare outcome, nor of rules that never make it likelier than not.
    if is_rare(answer) or held_out.accuracy <= held_out.baseline:
        return [f"{where}, the rules {picked}.{auc}"]
    return [f"{where}, {right}.{auc}", f"The rules {picked}."]


def _leaks(answer: "Explanation") -> list[str]:
    if not answer.without_leaks:
        return []
    flags, scores = shlex.join(word for name in answer.leaks for word in ("-x", name)), answer.without_leaks
    it = "they" if answer.leaks[1:] else "it"
    return [
        *(f"Possible leak: {name}, because {answer.reasons[name]}." for name in answer.leaks[:5]),
        f"If {it} cannot be known beforehand, add {flags}: the AUC is then {scores.auc or 0.5:.2f}. "
        f"If {it} can, this may be the real rule.",
    ]


def closing(answer: "Explanation") -> list[str]:
    lines = []
    if answer.exceptions:
        example = f", such as {'; '.join(answer.first_exceptions)}" * bool(answer.first_exceptions)
        which, first = ("the rules", "") if answer.verdict == "rule" else ("a near-certain rule", " first")
        lines.append(
            f"Exceptions: {counted(answer.exceptions, 'row')} against {which}{example}. "
            f"After --save FILE, `rsql exceptions --model FILE` lists them{first}."
        )
    by_reason: dict[str, list[str]] = {}
    for name in answer.set_aside:
        by_reason.setdefault(answer.reasons[name], []).append(name)
    if by_reason:
        lines.append(
            f"Set aside: {'; '.join(f'{listed(names, 6)} ({why})' for why, names in by_reason.items())}."
        )
    return [*lines, *answer.notes]


def with_default(answer: "Explanation") -> list["CheckedRule"]:
    return [*answer.rules, answer.default] if answer.rules and answer.default else []


def shows_target(answer: "Explanation") -> bool:
    """A tendency's rules mostly share one likeliest outcome, and differ in how common the other is."""
    return answer.target_share is not None and (answer.verdict == "tendency" or answer.outcomes != 2)


def grid(answer: "Explanation") -> Grid:
    rules = with_default(answer)

    def percents(name: str) -> list[str]:
        return ["" if (share := getattr(rule, name)) is None else percent(share) for rule in rules]

    columns: dict[str, list[str]] = {
        "rule": [*map(str, range(1, len(rules))), ""],
        "rows": [f"{rule.support:,}" for rule in rules],
    }
    if shows_target(answer):
        columns[f"{answer.decision} = {show(answer.target)}"] = percents("target_share")
        columns["held out"] = percents("held_out_target_share")
    else:
        [outcome] = free_names([answer.decision], [*columns, "right", "held out", "mean", "if"])
        columns[outcome] = [show(rule.decision) for rule in rules]
        columns |= {"right": percents("confidence"), "held out": percents("held_out_confidence")}
    if any(rule.mean is not None for rule in rules):
        columns["mean"] = [
            "" if r.mean is None else format(r.mean, ",.0f" if abs(r.mean) >= 100 else ".3g") for r in rules
        ]
    columns["if"] = [*(rule.text for rule in answer.rules), "any other row"]
    shown = Grid(pa.table(columns))
    shown.numeric = [
        name != "if" and (shows_target(answer) or place != 2) for place, name in enumerate(columns)
    ]
    return shown
