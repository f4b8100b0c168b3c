"""The steps that `explain` and `scorecard` share: set the question up, test a learner, and judge it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from rsql.data import ids_and_codes
from rsql.data.date_parts import PARTS
from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.data.ids_and_codes import AN_ID
from rsql.data.outcomes import Measurement, Outcome, Outcomes
from rsql.errors import InputError, warn
from rsql.explanations import outcome as outcomes
from rsql.explanations.assessment import Assessment
from rsql.explanations.cautions import probed
from rsql.explanations.drivers import Driver, drivers_of_scorecard
from rsql.explanations.leaks import Suspects
from rsql.learners.preparing import prepare_rows
from rsql.learners.scorecard.fitted import FittedScorecard
from rsql.learners.task import SampleLearner
from rsql.models.signature import ClassOutcome
from rsql.option_names import flag
from rsql.present.display import listed
from rsql.validation.counting import FirstMatchModel, ModelTest
from rsql.validation.metrics import HeldOut, Scored
from rsql.validation.options import HoldoutOptions
from rsql.validation.other_table import is_copy, refusal_of_the_source, score_on_table
from rsql.validation.split import Split
from rsql.validation.trials import Trial, trials
from rsql.workspace import Workspace

_FEW_ROWS_FOR_A_CLUSTER = 1_000_000
_ONLY_SAYS_WHEN = "it only tells when a row was recorded, which does not help with later rows"


@dataclass(frozen=True)
class Tested:
    """A learner's trial, and those without the columns that may leak."""

    trial: Trial
    without: dict[frozenset[str], Trial]

    def resting_on(self, place: int) -> "Tested":
        """Let the verdict rest on the holdout at this place."""
        without = {names: replace(trial, hardest_place=place) for names, trial in self.without.items()}
        return replace(self, trial=replace(self.trial, hardest_place=place), without=without)


@dataclass(frozen=True)
class Enquiry:
    """A question that can be tested. Its scratch lasts until the engine's scope ends."""

    space: Workspace
    split: Split
    holdout: HoldoutOptions
    blank: Assessment  # all that is known before any learning
    suspects: Suspects
    may_be_luck: bool  # whether no column of a very wide table beats shuffled outcomes

    def test(self, learner: SampleLearner, *, for_leaks: bool = True, matches_rules: bool = False) -> Tested:
        variants = self.suspects.variants if for_leaks else []
        trial, *others = trials(self.split, learner, [frozenset(), *variants], matches_rules=matches_rules)
        return Tested(trial, dict(zip(variants, others, strict=True))).resting_on(trial.hardest_place)

    def score(self, trial: Trial, *, matches_rules: bool = False) -> Scored:
        """Return the test that the verdict rests on: that on the other table if there is one, or else the hardest."""
        if self.holdout.other_table is None:
            assert trial.hardest.scored is not None
            return trial.hardest.scored
        model, outcome = trial.model, self.split.task.outcome
        with self.holdout.other_table.opened(model, self.space, self.split.prepared.structure) as rows:
            if is_copy(rows.source, self.space):
                raise refusal_of_the_source()
            test = ModelTest(model, final=cast(FirstMatchModel, model) if matches_rules else None)
            scored = score_on_table(
                rows, test, outcome.target_value if isinstance(outcome, Outcomes) else None
            )
        if scored.held_out.rows < LEAST_ROWS_TO_TEST or scored.held_out.score is None:
            raise InputError(
                f"The test table cannot show whether a model holds. That takes {LEAST_ROWS_TO_TEST} rows, "
                f"with at least two values of {self.blank.decision} that were learnt.",
                code="no_rows",
            )
        return scored

    def assess(self, tested: Tested, scored: Scored) -> Assessment:
        """Give the verdict "tendency" or "nothing", and say what the test left out."""
        final = tested.trial.hardest.final
        holds = scored.held_out.beats_chance and not self.may_be_luck and bool(final and final.model.size)
        source, left_out = self.space.dataset.source, tested.trial.hardest.left_out if holds else frozenset()
        columns = [name for name in self.split.task.columns if name in left_out]
        dates = [name for name in columns if source.kinds[name] in PARTS]
        reasons = self.blank.reasons | {name: _ONLY_SAYS_WHEN for name in columns if name not in dates}
        notes = list(self.blank.notes)
        if dates:
            notes.append(
                f"Ranges of dates in {listed(dates)} are not used, since they do not hold for later rows. "
                "The hour, weekday or month may still be."
            )
        return replace(
            self.blank,
            verdict="tendency" if holds else "nothing",
            held_out=scored.held_out,
            other_tests=self._other_tests(tested.trial),
            set_aside=tuple(reasons),
            reasons=reasons,
            notes=tuple(notes),
        )

    def scorecard_drivers(self, tested: Tested) -> tuple[Driver, ...]:
        final = cast(FittedScorecard, tested.trial.hardest.final)
        return drivers_of_scorecard(final)

    def _other_tests(self, trial: Trial) -> tuple[HeldOut, ...]:
        if self.holdout.other_table and trial.hardest.scored:
            return (trial.hardest.scored.held_out, *trial.other_tests)
        return trial.other_tests

    def with_leaks(
        self, assessment: Assessment, tested: Tested, scored: Scored, *, innocent: bool = False
    ) -> Assessment:
        """Name the columns that may leak. If the strong ones are known to be `innocent`, only gaps count."""
        leaks, without = self.suspects.judge(
            scored,
            lambda names: self.score(tested.without[names]).held_out,
            is_rule=assessment.verdict == "rule",
            strong_ones_are_innocent=innocent,
        )
        return replace(
            assessment, leaks=tuple(leaks), without_leaks=without, reasons=assessment.reasons | leaks
        )


def set_up(space: Workspace, command: str, target: Any, holdout: HoldoutOptions) -> Enquiry | Assessment:
    """Return the enquiry or, if the table cannot be tested, an assessment that says why not."""
    space.need_decision(command)
    dataset, outcome = space.dataset, outcomes.outcome_to_explain(space.dataset, target)
    blank = Assessment(decision=", ".join(dataset.roles.decision), rows=dataset.rows)
    if reason := outcomes.why_not_to_try(blank, outcome):
        return replace(blank, reason=reason)
    if space.engine.can.shared_scans and dataset.stored_rows < _FEW_ROWS_FOR_A_CLUSTER:
        warn(
            "slow_server",
            f"{command} sends dozens of statements, and each has a fixed cost in "
            f"{space.engine.dialect.title}. On so few rows, {flag('--pull')} gives the same answer far "
            "sooner.",
        )
    using = dataset.positions(None)
    unusable = ids_and_codes.unusable(dataset, using)
    blank = _setting_aside(blank, outcomes.left_out_earlier(space) | unusable, dataset.roles.ids)
    no_column = f"No column can explain {blank.decision}: each is an id, or has one value."
    if len(unusable) == len(using):
        return replace(blank, reason=no_column)
    try:
        prepared = prepare_rows(space, outcome, using, holdout, unusable)
    except InputError as refusal:
        if refusal.code != "cannot_test":
            raise
        return replace(blank, reason=str(refusal))
    blank = _setting_aside(blank, blank.reasons | dict(prepared.set_aside), dataset.roles.ids)
    if not prepared.columns:
        return replace(blank, reason=no_column)
    split, units = holdout.split(prepared), prepared.structure.units
    believable, notes = probed(space, split.task)
    blank = replace(
        _with_outcome(blank, outcome), groups=None if units.are_rows else units.count, notes=tuple(notes)
    )
    return Enquiry(space, split, holdout, blank, Suspects.of(split.task), may_be_luck=not believable)


def _setting_aside(blank: Assessment, reasons: dict[str, str], given_ids: Sequence[str]) -> Assessment:
    ids = tuple(given_ids) or tuple(name for name in reasons if reasons[name] == AN_ID)[:1]
    return replace(blank, set_aside=tuple(reasons), reasons=reasons, ids=ids)


def _with_outcome(blank: Assessment, outcome: Outcome) -> Assessment:
    if isinstance(outcome, Measurement):
        return replace(blank, mean=outcome.mean)
    blank, focus = replace(blank, outcomes=len(outcome.counts)), outcomes.focus_of(outcome)
    if focus is None:
        return blank
    return replace(
        blank,
        target=replace(outcome, target=focus).target_value,
        target_share=outcome.counts[focus] / blank.rows,
        _target_text=ClassOutcome.of(outcome).describe(focus),
    )
