"""Put an explanation together."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from rsql.counting.protocol import Array
from rsql.data.attributes import TEMPORAL, Attribute, Bins
from rsql.data.choices import Choices, parse_method
from rsql.data.dataset import Dataset
from rsql.data.inspection import is_measured_outcome
from rsql.data.preparing import code, nearly_identifies, prepare
from rsql.errors import counted, silenced, some, warn
from rsql.explain import leaks
from rsql.explain.drivers import drivers
from rsql.explain.explanation import CheckedRule, Explanation
from rsql.explain.held_out import LEAST_ROWS, HeldOut, TestOpener, Trial
from rsql.explain.wording import RARE
from rsql.present.display import listed, show
from rsql.present.values import to_python
from rsql.rules.applying import Application
from rsql.rules.concise import roles
from rsql.rules.concise.learner import Concise, without_idle_rules
from rsql.rules.concise.outcomes import MOST_OUTCOMES, Outcomes
from rsql.rules.evaluation import open_test
from rsql.rules.learners import Learning
from rsql.rules.learning import with_reading
from rsql.rules.mistakes import mistakes
from rsql.rules.model import Model
from rsql.rules.rule_set import Rule, RuleSet
from rsql.rules.scores import rows_right, rule_counts
from rsql.search.goal import Goal
from rsql.search.probe import Probe
from rsql.sources.deriving import columns_read
from rsql.workspace import Workspace

_LEAST_ROWS_AN_OUTCOME = 4
# A list is the rule, and one rule is near-certain, if it errs this seldom, and this much less than a guess does.
_ERRORS_OF_A_RULE, _ERRORS_WHEN_NEAR_CERTAIN, _OF_A_GUESS = 0.06, 0.02, 0.25
_MOST_LEAKS_ALIKE = 2  # more columns than this that each settle it are measures of one cause
_EXAMPLES = 3


def explain(space: Workspace, options: Learning, test: Any, reading: dict[str, Any]) -> Explanation:
    space.need_decision("explain")
    dataset, decided = space.dataset, _with_measurements_binned(space.dataset)
    outcomes = Outcomes.of(decided, options.target)
    blank = Explanation("nothing", ", ".join(dataset.choices.decision), dataset.rows)
    if reason := _why_not_to_try(blank, outcomes):
        return replace(blank, reason=reason)
    focus = 1 if outcomes.target is None and len(outcomes.counts) == 2 else outcomes.target
    if focus is not None and outcomes.counts[focus] < RARE * dataset.rows:  # else no rule would ever name it
        outcomes = replace(outcomes, target=focus)

    with space.engine.scope(), ExitStack() as resources:
        concise = Concise(space, outcomes, dataset.positions(None), options.max_rules, options.max_conditions)
        aside = _left_out_earlier(space) | concise.set_aside
        ids = dataset.choices.ids or tuple(name for name in aside if aside[name] == roles.AN_ID)[:1]
        blank = replace(blank, set_aside=tuple(aside), reasons=aside, ids=ids)
        if not concise.usable:
            return replace(
                blank, reason=f"No column can explain {blank.decision}: each is an id, or has one value."
            )

        def opened(model: Model) -> tuple[Any, str | None]:
            return open_test(with_reading(model, space), test, reading, space, resources)

        measured = [
            c.name
            for c, plain in zip(decided.decisions, dataset.decisions, strict=True)
            if c.binning and not plain.binning
        ]
        return _Explainer(space, concise, focus, None if test is None else opened, measured).answer(blank)


def _with_measurements_binned(dataset: Dataset) -> Dataset:
    """For its decision alone."""
    measured = [column.name for column in dataset.decisions if is_measured_outcome(dataset, column)]
    if not measured:
        return dataset
    learnt = {column.name: column.binning for column in dataset.decisions if column.binning}
    methods = dict.fromkeys(measured, parse_method("quantile:4"))
    choices = Choices(
        (), dataset.choices.decision, methods=methods, learnt=learnt, weight=dataset.choices.weight
    )
    quartiles = {
        column.name: _rounded(column)
        for column in code(dataset.source, choices).decisions
        if column.name in methods
    }
    return code(dataset.source, replace(choices, methods={}, learnt=learnt | quartiles))


def _rounded(column: Attribute) -> Bins:
    """To a hundredth of the least step between its cuts."""
    cuts = column.bins.cuts if column.bins else ()
    if len(cuts) < 2 or column.kind in TEMPORAL or not math.isfinite(step := min(np.diff(cuts))):
        return Bins(cuts)
    return Bins(tuple(round(cut, 2 - math.floor(math.log10(step))) + 0.0 for cut in cuts))


def _why_not_to_try(blank: Explanation, outcomes: Outcomes) -> str | None:
    if len(outcomes.counts) == 1:
        return f"Every row has the same {blank.decision}, so there is nothing to explain."
    if blank.rows < LEAST_ROWS:
        return (
            f"With {counted(blank.rows, 'row')} there is no telling what would hold on new ones: that takes at least "
            f"{LEAST_ROWS}. `rsql rules` describes these rows exactly."
        )
    if outcomes.told_apart > min(MOST_OUTCOMES, blank.rows // _LEAST_ROWS_AN_OUTCOME):
        return (
            f"{blank.decision} has {outcomes.told_apart:,} values in {blank.rows:,} rows, too many for a few rules. "
            "Ask about one with --target, or group them with --derive or --discretize."
        )
    return None


def _left_out_earlier(space: Workspace) -> dict[str, str]:
    source, choices = space.dataset.source, space.dataset.choices
    reasons = dict.fromkeys(source.set_aside, "the file marks it as no attribute")
    reasons |= dict.fromkeys(
        columns_read(choices.decision, space.origin.derived, source.kinds), "the outcome is made from it"
    )
    used = set(choices.columns)
    return {name: reason for name, reason in reasons.items() if name not in used}


def _is_the_rule(scores: HeldOut, rules: list[CheckedRule]) -> bool:
    """A few stray rows can be many of a rare outcome's, so there it is enough that the rules themselves are right."""
    errors, rows = 1 - scores.accuracy, sum(rule.held_out_support for rule in rules)
    right = sum(rule.held_out_support * (rule.held_out_confidence or 0) for rule in rules)
    of_a_guess = 2 * _OF_A_GUESS if rows and right >= (1 - _ERRORS_OF_A_RULE) * rows else _OF_A_GUESS
    return errors <= min(_ERRORS_OF_A_RULE, of_a_guess * (1 - scores.baseline))


class _Explainer:
    def __init__(
        self,
        space: Workspace,
        concise: Concise,
        focus: int | None,
        test: TestOpener | None,
        measured: list[str],
    ) -> None:
        self._space, self._concise, self._focus, self._test, self._measured = (
            space,
            concise,
            focus,
            test,
            measured,
        )

    def answer(self, blank: Explanation) -> Explanation:
        space, focus = self._space, self._focus
        believable, notes = self._probed()
        notes += [
            f"{name} is read as a measurement, and cut at its quartiles. --categorical keeps its values apart."
            for name in self._measured
        ]
        trial = Trial(space, self._concise, focus, self._test)
        model, scores = trial.model, trial.scores()
        blank = replace(blank, held_out=scores, outcomes=len(model.decisions))
        if focus is not None:
            blank = replace(blank, target=model.value(focus), target_share=model.counts[focus] / blank.rows)
        if not believable or not trial.beats_chance():
            notes.append(
                "That may be for want of rows or of the right columns. "
                "Columns that matter only together, and not at all alone, are not seen."
            )
            guess = replace(model, columns=(), rules=(), otherwise=0)
            return replace(blank, notes=tuple(notes), _rule_set=RuleSet(with_reading(guess, space)))

        *rules, default = self._checked(model, trial.by_final_rule())
        is_rule = _is_the_rule(scores, rules)
        leaking, without_leaks = self._leaks(trial, scores, is_rule)
        self._warn_of_copies(model)
        exceptions, examples = self._exceptions(model, is_rule, blank.ids)
        return replace(
            blank,
            verdict="rule" if is_rule else "tendency",
            drivers=drivers(trial.draft),
            rules=tuple(rule for rule, coded in zip(rules, model.rules, strict=True) if any(coded.counts)),
            default=default,
            exceptions=exceptions,
            first_exceptions=examples,
            leaks=tuple(leaking),
            without_leaks=without_leaks,
            reasons=blank.reasons | leaking,
            notes=(*notes, *self._cautions(model, is_rule)),
            _rule_set=RuleSet(with_reading(without_idle_rules(model), space)),
        )

    def _probed(self) -> tuple[bool, list[str]]:
        """With more columns than rows some will fit by luck, so one must first beat shuffled outcomes."""
        space, whole = self._space, self._concise.whole
        if len(self._concise.usable) <= space.dataset.rows:
            return True, []
        space.engine.local("With more columns than rows, explain shuffles the outcomes, which")
        method = whole.choices.method or parse_method("quantile:3")
        with silenced():
            dataset = prepare(
                whole.source, replace(whole.choices, attributes=tuple(self._concise.usable), method=method)
            )
        binned, everything = Workspace(dataset), np.arange(len(dataset.names))
        goal = Goal(binned.extremes, "gini")
        best = Probe(goal, everything, binned.counters.shuffled, space.seed, space.progress).first_pick()
        wide = "With more columns than rows, some fit by luck."
        if best is None:
            return False, [
                f"{wide} By probe, none does better than the luckiest does with shuffled outcomes."
            ]
        return True, [
            f"{wide} By probe, {dataset.names[best]} does better than the luckiest does with shuffled outcomes. "
            "Other columns may well serve in place of these drivers."
        ]

    def _checked(self, model: Model, held_out: Array) -> Iterator[CheckedRule]:
        """Each rule, and then the default."""
        counts, focus, otherwise = rule_counts(model), self._focus, model.otherwise or 0
        rest = max(1, counts[-1].sum())
        confidence = float(counts[-1, otherwise] / rest)
        lift = confidence * sum(model.counts) / model.counts[otherwise]
        support = sum(model.counts) - sum(sum(rule.counts) for rule in model.rules)
        default = Rule((), model.value(otherwise), support, confidence, lift, confidence == 1, None)
        means = self._means(model)

        def share(row: Array, outcome: int | None) -> float | None:
            return float(row[outcome] / row.sum()) if outcome is not None and row.any() else None

        for place, (rule, decision) in enumerate(
            zip([*RuleSet(model), default], model.rule_decisions, strict=True)
        ):
            yield CheckedRule(
                **vars(rule),
                held_out_support=round(held_out[place].sum()),
                held_out_confidence=share(held_out[place], decision),
                target_share=share(counts[place], focus),
                held_out_target_share=share(held_out[place], focus),
                mean=means.get(place if rule.conditions else None),
            )

    def _warn_of_copies(self, model: Model) -> None:
        dataset = self._space.dataset
        sizes = {name: dataset.sizes[dataset.position_of[name]] for name in RuleSet(model).attributes}
        unique = [name for name, size in sizes.items() if nearly_identifies(size, dataset.stored_rows)]
        if unique and dataset.rows >= 2 * dataset.stored_rows:
            warn(
                "held_out_copies",
                f"Nearly every stored row has its own value of {some(unique)}, so the held-out rows are copies of "
                "those that the rules saw, and the scores are too hopeful. Leave an id out with -x. If the weights "
                "are not counts of separate rows, leave out --weight.",
            )

    def _means(self, model: Model) -> dict[int | None, float]:
        whole, [column, *others] = self._concise.whole, model.decision
        if others or column.kind in TEMPORAL or not self._concise.outcomes.columns[0].bins:
            return {}
        return Application.with_decision(model, whole.source, whole.choices.weight).means(column.name)

    def _leaks(self, trial: Trial, scores: HeldOut, is_rule: bool) -> tuple[dict[str, str], HeldOut | None]:
        model, target = trial.model, self._concise.outcomes.target
        names = [show(model.value(place)) for place in range(len(model.decisions))]
        if target is not None:
            names = [names[1 - target] if len(names) == 2 else f"not {names[target]}", names[target]]
        gaps = leaks.telling_gaps(trial.draft, names)
        settling = [
            name for name in leaks.settling(trial.draft, by_outcome=bool(self._measured)) if name not in gaps
        ]

        def without(columns: list[str]) -> Trial:
            return Trial(self._space, self._concise, self._focus, self._test, columns)

        gapless = without(list(gaps)).scores() if gaps else None
        # Among thousands of columns, many are strong and none is missed.
        wide = len(self._concise.usable) > self._space.dataset.rows
        if (
            not 0 < len(settling) <= _MOST_LEAKS_ALIKE
            or wide
            or (is_rule and leaks.others_decide_too(model, [*gaps, *settling]))
        ):
            return gaps, gapless
        rest = without([*gaps, *settling])
        # A rule of one column, of which no other knows anything, is just that.
        if not leaks.is_noisy_without(scores, rest.scores()) or (is_rule and not rest.beats_chance()):
            return gaps, gapless
        return gaps | dict.fromkeys(
            settling, "it alone nearly settles an outcome that the rest cannot"
        ), rest.scores()

    def _exceptions(self, model: Model, is_rule: bool, ids: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
        counts, dataset = rule_counts(model), self._space.dataset
        wrong = counts.sum(axis=1) - rows_right(model, counts)
        by_guessing = 1 - rows_right(model, np.tile(model.counts, (len(counts), 1))) / dataset.rows
        sure = is_rule | (
            wrong <= np.minimum(_ERRORS_WHEN_NEAR_CERTAIN, _OF_A_GUESS * by_guessing) * counts.sum(axis=1)
        )
        if not ids or not wrong[sure].any():
            return int(wrong[sure].sum()), ()
        first = mistakes(
            model, dataset.source, ids, None, of_rules=np.flatnonzero(sure).tolist(), limit=_EXAMPLES
        )
        rows = zip(*map(to_python, first.to_arrow().columns[: len(ids)]), strict=True)
        named = (
            ", ".join(f"{name} {show(value)}" for name, value in zip(ids, row, strict=True)) for row in rows
        )
        return int(wrong[sure].sum()), tuple(named)

    def _cautions(self, model: Model, is_rule: bool) -> Iterator[str]:
        if codes := self._concise.codes:
            yield f"Read as codes, without ranges: {listed(codes, 6)}."
        if is_rule and len(used := RuleSet(model).attributes) == 1:
            yield f"{used[0]} alone gives the outcome. If the outcome was made from it, leave it out with -x."
        if any(rule.decision == model.target and 2 * rule.correct < rule.matched for rule in model.rules):
            yield (
                f"Saved or as SQL, the rules say {show(model.value(model.target or 0))} for every flagged row, even "
                "where that is less likely than not. For probabilities, use predict --target or --scores."
            )
        spans = [column.name for column in model.columns if column.kind in TEMPORAL and column.kind != "time"]
        if spans and not is_rule:
            yield f"A range of {listed(spans)} tells of that period, and may say nothing of later rows."
        legend = ["Weekday 1 is Monday."] * any(
            column.part and column.part[0] == "weekday" for column in model.columns
        )
        legend += ["Times are in UTC."] * any(column.read_kind == "timestamptz" for column in model.columns)
        yield from [" ".join(legend)] * bool(legend)
