"""How well rules predict rows that they were not learnt from."""

from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import pyarrow as pa

from rsql.data.attributes import Attribute
from rsql.data.subsets import split_in_folds
from rsql.errors import InputError, counted, silenced, some, warn
from rsql.present.display import Grid, free_names, percent, show
from rsql.present.results import Result
from rsql.present.values import to_arrow_array
from rsql.reducts.family import Family
from rsql.reducts.reduct import Reduct
from rsql.rules.applying import Application, as_the_model_knows
from rsql.rules.learners import Learning
from rsql.rules.learning import learn
from rsql.rules.model import Model
from rsql.rules.predictions import open_for
from rsql.sources.source import Source
from rsql.sources.weights import weighed
from rsql.workspace import Workspace

_MOST_SHOWN_DECISIONS = 12


@dataclass(frozen=True)
class ClassScore:
    decision: Any
    rows: int
    precision: float | None  # None if it was never predicted
    recall: float


@dataclass(frozen=True)
class Confusion:
    actual: Any
    predicted: Any
    rows: int


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    learner: str
    folds: int | None  # None for a test table
    rows: int
    accuracy: float  # a NULL prediction is wrong
    balanced_accuracy: float
    coverage: float
    baseline: float  # of always predicting the training rows' commonest decision
    mean_rules: float
    classes: tuple[ClassScore, ...]
    confusion: tuple[Confusion, ...]

    def to_arrow(self) -> pa.Table:
        rows = [
            vars(score)
            | {"decision": show(score.decision) if isinstance(score.decision, tuple) else score.decision}
            for score in self.classes
        ]
        return pa.table({name: to_arrow_array([row[name] for row in rows]) for name in rows[0]})

    def _parts(self) -> list[str | Grid]:
        table = self.to_arrow()
        if len(self.classes) <= _MOST_SHOWN_DECISIONS:
            cells = {(cell.actual, cell.predicted): cell.rows for cell in self.confusion}
            for predicted in dict.fromkeys(
                [*(score.decision for score in self.classes), *(p for _, p in cells)]
            ):
                [name] = free_names([f"→ {show(predicted)}"], table.column_names)
                table = table.append_column(
                    name, [[cells.get((score.decision, predicted), 0) for score in self.classes]]
                )
        how = f"{self.folds} folds of" if self.folds else "a test table of"
        unmatched = []
        if any(cell.predicted is None for cell in self.confusion) and self.coverage:
            unmatched = [
                f"Where a rule matches, {percent(self.accuracy / self.coverage)} are right. "
                "The other rows count as wrong, unless you add --default majority."
            ]
        return [
            f"Accuracy {percent(self.accuracy)}, against {percent(self.baseline)} for always guessing the majority "
            f"({self.learner}, {how} {counted(self.rows, 'row')}).",
            f"Balanced accuracy {percent(self.balanced_accuracy)}; coverage {percent(self.coverage)}; "
            f"{self.mean_rules:,.1f} rules on average.",
            *unmatched,
            Grid.head(table, ["decision"]),
        ]


class Evaluator:
    def __init__(self, space: Workspace, learning: Learning, majority: bool) -> None:
        space.need_decision("Evaluating")
        self._space, self._learning, self._majority = space, learning, majority
        self._confusion: Counter[tuple[Any, Any]] = Counter()
        self._matched = self._guessed = 0
        self._rules: list[int] = []

    def on_test(self, given: Any, options: dict[str, Any]) -> Evaluation:
        model = learn(self._learning, self._space)
        with ExitStack() as resources:
            test = open_for(model, given, options, resources, with_decision=True)
            # Counts may be learnt from and raw rows tested on, so the test need not have the weight.
            weight = next(iter(test.matches(self._space.origin.weight or "")), None)
            self._score(model, test if weight is None else weighed(test, weight), weight)
        if not self._confusion:
            raise InputError("The test table has no rows with a decision.", code="no_rows")
        known = set(map(model.value, range(len(model.decisions))))
        if new := sorted({show(actual) for actual, _ in self._confusion if actual not in known}):
            warn(
                "new_decisions",
                f"The test table has decisions that were never learnt, so those rows count as wrong: {some(new)}. "
                f"The rules know {some(sorted(map(show, known)))}.",
            )
        return self._result(None)

    def on_folds(self, folds: int) -> Evaluation:
        space = self._space
        if not 2 <= folds <= space.dataset.rows:
            raise InputError(
                f"folds must be from 2 to the number of rows, {space.dataset.rows:,}, not {folds}."
            )
        if isinstance(self._learning.using, Reduct | Family) or isinstance(self._learning.groups, Result):
            warn(
                "leaked_choice",
                "The attributes or clusters were chosen with all rows in view, so this accuracy is too hopeful.",
            )
        # The whole table's warnings have been given.
        with silenced(), closing(split_in_folds(space.dataset, folds, space.seed)) as split:
            for fold, (learning_rows, held_out) in enumerate(split):
                space.progress("cross-validating", fold, folds)
                model = learn(self._learning, Workspace(learning_rows.refit(), space.seed))
                self._score(model, held_out.source, held_out.choices.weight)
        result = self._result(folds)
        if rare := [show(score.decision) for score in result.classes if score.rows < folds]:
            warn(
                "rare_decisions",
                f"Some folds lack {some(rare)}: each has fewer rows than there are folds, so its figures are rough.",
            )
        return result

    def _score(self, model: Model, source: Source, weight: str | None) -> None:
        names = [source.column(column.name, "the decision") for column in model.decision]
        application, dialect = Application(model, source, names, weight), source.engine.dialect
        columns = [
            Attribute(c.name, c.kind, c.binning.count if c.binning else 0, 0, c.binning)
            for c in model.decision
        ]
        truth = [
            dialect.expand(
                "values.level",
                as_the_model_knows(application.relation.fields[name], known, dialect),
                column,
            )
            for name, known, column in zip(names, model.decision, columns, strict=True)
        ]
        for *levels, answer, rows in application.counts(truth):
            if None in levels:
                continue
            parts = tuple(
                column.labels[level] if column.binning else level
                for column, level in zip(columns, levels, strict=True)
            )
            decided = application.decision_of(answer) if answer is not None else 0 if self._majority else None
            self._confusion[
                parts[0] if len(parts) == 1 else parts, None if decided is None else model.value(decided)
            ] += rows
            self._matched += rows * (answer is not None)
            self._guessed += rows * (parts == model.decisions[0])
        self._rules.append(len(model.rules))

    def _result(self, folds: int | None) -> Evaluation:
        cells, rows = self._confusion, self._confusion.total()
        actual: Counter[Any] = Counter()
        predicted: Counter[Any] = Counter()
        for (truth, guess), count in cells.items():
            actual[truth] += count
            predicted[guess] += count
        order = sorted(actual, key=lambda value: (-actual[value], value))
        classes = tuple(
            ClassScore(
                v, actual[v], cells[v, v] / predicted[v] if predicted[v] else None, cells[v, v] / actual[v]
            )
            for v in order
        )
        in_order = sorted(cells, key=lambda pair: (pair[0], pair[1] is None, pair[1] is not None and pair[1]))
        return Evaluation(
            self._learning.learner,
            folds,
            rows,
            sum(cells[value, value] for value in order) / rows,
            fmean(score.recall for score in classes),
            self._matched / rows,
            self._guessed / rows,
            fmean(self._rules),
            classes,
            tuple(Confusion(*pair, cells[pair]) for pair in in_order),
        )
