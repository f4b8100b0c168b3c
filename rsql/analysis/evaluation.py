"""How well rules predict rows that they were not learnt from."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa

from rsql.analysis.family import Family
from rsql.analysis.learning import Learning
from rsql.analysis.predictions import open_for
from rsql.analysis.reduct import Reduct
from rsql.analysis.terms import term
from rsql.analysis.workspace import Workspace
from rsql.counting.protocol import Array
from rsql.display import Grid, Result, free_names, jsonable, percent, show
from rsql.engines.duckdb import DuckDBEngine, local
from rsql.engines.templates import expand
from rsql.errors import InputError, RsqlWarning, counted, some, warn
from rsql.prepare.attributes import Attribute
from rsql.prepare.run import prepare
from rsql.rules.applying import Application, as_the_model_knows
from rsql.rules.model import Model
from rsql.search.goal import Progress, no_progress
from rsql.sources.source import Source, bound, from_arrow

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

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(asdict(self)))

    def to_arrow(self) -> pa.Table:
        rows = [
            vars(own) | {"decision": show(own.decision) if isinstance(own.decision, tuple) else own.decision}
            for own in self.classes
        ]
        return pa.Table.from_pylist(rows)

    def _parts(self) -> list[str | Grid]:
        table = self.to_arrow()
        if len(self.classes) <= _MOST_SHOWN_DECISIONS:
            cells = {(own.actual, own.predicted): own.rows for own in self.confusion}
            for predicted in dict.fromkeys([*(own.decision for own in self.classes), *(p for _, p in cells)]):
                [name] = free_names([f"→ {show(predicted)}"], table.column_names)
                table = table.append_column(
                    name, [[cells.get((own.decision, predicted), 0) for own in self.classes]]
                )
        how = f"{self.folds} folds of" if self.folds else "a test table of"
        unmatched = []
        if any(own.predicted is None for own in self.confusion) and self.coverage:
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


def fold_numbers(decisions: Array, folds: int, seed: int) -> Array:
    """Each decision's rows are shuffled and dealt round the folds."""
    order = np.lexsort([np.random.default_rng(seed).random(len(decisions)), decisions])
    numbers = np.empty(len(decisions), np.intp)
    numbers[order] = np.arange(len(decisions)) % folds
    return numbers


class Evaluator:
    def __init__(
        self, space: Workspace, learning: Learning, majority: bool, seed: int, progress: Progress
    ) -> None:
        learning.check()
        space.need_decision("Evaluating")
        self._space, self._learning, self._majority = space, learning, majority
        self._seed, self._progress = seed, progress
        self._confusion: Counter[tuple[Any, Any]] = Counter()
        self._matched = self._guessed = 0
        self._rules: list[int] = []

    def on_test(self, given: Any, options: dict[str, Any]) -> Evaluation:
        model = self._learning.run(self._space, self._seed, self._progress)
        with ExitStack() as resources:
            self._score(model, open_for(model, given, options, resources, with_decision=True))
        if not self._confusion:
            raise InputError("The test table has no rows with a decision.")
        return self._result(None)

    def on_folds(self, folds: int) -> Evaluation:
        space = self._space
        if not 2 <= folds <= space.prepared.rows:
            raise InputError(
                f"folds must be from 2 to the number of rows, {space.prepared.rows:,}, not {folds}."
            )
        local(space.engine, "Cross-validation")
        if isinstance(self._learning.using, Reduct | Family) or isinstance(
            self._learning.narrowing.groups, Result
        ):
            warn(
                "The attributes or clusters were chosen with all rows in view, so this accuracy is too hopeful."
            )
        for fold, (trained, held_out) in enumerate(self._folds(folds)):
            self._progress("cross-validating", fold, folds)
            # The whole table's warnings have been given.
            with warnings.catch_warnings(action="ignore", category=RsqlWarning):
                self._score(self._learning.run(trained, self._seed, no_progress), held_out)
        result = self._result(folds)
        if rare := [show(own.decision) for own in result.classes if own.rows < folds]:
            warn(
                f"Some folds lack {some(rare)}: each has fewer rows than there are folds, so its figures are rough."
            )
        return result

    def _folds(self, folds: int) -> Iterator[tuple[Workspace, Source]]:
        space, prepared = self._space, self._space.prepared
        engine, source = local(space.engine, "Cross-validation"), prepared.source
        table = source.to_arrow([*prepared.names, *prepared.choices.decision])
        decided = bound(engine, table.select(prepared.choices.decision), source.label).relation()
        terms = [term(decided, column, engine.dialect) for column in prepared.decisions]
        strata = engine.query("rules/strata", source=decided.sql, decision=terms).column(0).to_numpy()
        numbers = fold_numbers(strata, folds, self._seed)
        # Only the decision keeps its bins, so that every fold predicts the same thing.
        choices = replace(
            prepared.choices, learnt={own.name: own.binning for own in prepared.decisions if own.binning}
        )
        for fold in range(folds):
            with DuckDBEngine(
                memory_limit=f"{engine.memory_limit}B", threads=engine.threads, trace=engine.trace
            ) as own:
                train, test = (
                    table.take(np.flatnonzero((numbers == fold) == side)) for side in (False, True)
                )
                with warnings.catch_warnings(action="ignore", category=RsqlWarning):
                    trained = Workspace(prepare(from_arrow(own, train, source.label), choices)[0])
                yield trained, from_arrow(own, test, source.label)

    def _score(self, model: Model, source: Source) -> None:
        names = [source.column(column.name, "the decision") for column in model.decision]
        application, dialect = Application(model, source, names), source.engine.dialect
        columns = [
            Attribute(c.name, c.kind, c.binning.count if c.binning else 0, 0, c.binning)
            for c in model.decision
        ]
        truth = [
            expand(
                "values.level",
                dialect,
                as_the_model_knows(application.relation.fields[name], own, dialect.double),
                column,
            )
            for name, own, column in zip(names, model.decision, columns, strict=True)
        ]
        for *levels, answer, rows in application.counts(truth):
            if None in levels:
                continue
            parts = tuple(
                own.labels[level] if own.binning else level
                for own, level in zip(columns, levels, strict=True)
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
            fmean(own.recall for own in classes),
            self._matched / rows,
            self._guessed / rows,
            fmean(self._rules),
            classes,
            tuple(Confusion(*pair, cells[pair]) for pair in in_order),
        )
