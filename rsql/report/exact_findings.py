"""The rough-set questions that a report asks, each sized to the table, and what their answers amount to."""

import math
from functools import cached_property
from typing import Any

from rsql.data.folds import LEAST_ROWS_TO_TEST
from rsql.errors import InputError
from rsql.explanations.explanation import Explanation
from rsql.explanations.verdict import is_the_rule
from rsql.inspection.summary import is_wide_table
from rsql.models.rule_set import RuleSet
from rsql.reducts.reduct import Reduct
from rsql.reducts.searching import MANY_ROWS
from rsql.regions.answers import Conflicts, Dependency
from rsql.report.reported_table import ReportedTable
from rsql.validation.evaluation import Evaluation

FEW_ATTRIBUTES = 30
_MOST_EXACT_RULES = 60
_MOST_CLUSTERED = 2_500
_PAIR_ROWS = 500_000_000  # pairs of attributes times rows, which take some seconds to count


class ExactFindings:
    """Each answer is found when it is first needed."""

    def __init__(self, table: ReportedTable, explanation: Explanation, holdout: dict[str, Any]) -> None:
        self.table, self.explanation, self.holdout = table, explanation, holdout
        self.ask, self._space = table.ask, table.space
        self.rows, self.attributes = self._space.dataset.rows, self._space.dataset.names
        self.is_wide = is_wide_table(self._space.dataset)

    @cached_property
    def is_clean(self) -> bool:
        """Whether some columns settle every row, and do so by more than telling single rows apart."""
        reduct = self.reduct
        if self.is_wide or self.explanation.mean is not None:  # a measurement is settled only to its quartile
            return False
        if not reduct or self.decided.positive < self.rows:
            return False
        return not reduct.memorises or (
            bool(reduct.steps) and all(s.beats_chance for s in reduct.steps if s.kept)
        )

    @cached_property
    def is_the_answer(self) -> bool:
        """Whether the page opens with the reduct.

        It does if the table is too small to test. It also does if `explain` found nothing and yet the exact rules
        hold on new rows, as when three columns matter only together.
        """
        if self.explanation.reason:
            return self.rules is not None
        if self.explanation.verdict != "nothing" or not self.is_clean:
            return False
        return self.evaluation is not None and is_the_rule(self.evaluation.held_out)

    @property
    def is_open(self) -> bool:
        """Whether the exact part is shown in full. Otherwise it is folded away, and kept short."""
        return self.is_the_answer or (self.explanation.verdict != "nothing" and self.is_clean)

    @cached_property
    def reduct(self) -> Reduct:
        return self.ask.reduct(**self.reduct_options)

    @property
    def reduct_options(self) -> dict[str, Any]:
        """A local table has been sampled. On a server, each step of a greedy search would read all the rows."""
        can = self._space.engine.can
        pays = not can.arrow and can.bit_operations and self.rows > MANY_ROWS
        return {"method": "witness"} if pays else {}

    @cached_property
    def decided(self) -> Dependency:
        return self.ask.dependency(self.reduct)

    @property
    def compared_columns(self) -> tuple[str, ...] | None:
        """None for all. Of very many, those of the reduct, which give the same regions and conflicts."""
        return self.reduct.attributes if len(self.attributes) > FEW_ATTRIBUTES else None

    @cached_property
    def conflicts(self) -> Conflicts:
        return self.ask.conflicts(self.compared_columns)

    @property
    def family_options(self) -> dict[str, Any]:
        if len(self.attributes) <= FEW_ATTRIBUTES:
            return {"method": "all", "limit": 500, "time_limit": 10}
        return {"n": 100 if self.is_wide else 20}

    @property
    def cluster_options(self) -> dict[str, Any]:
        count = len(self.attributes)
        most = _MOST_CLUSTERED
        if self.rows > 200:
            most = max(FEW_ATTRIBUTES, math.isqrt(2 * _PAIR_ROWS // self.rows) // 2)
        screen = float(f"{most / count:.2g}") if count > 1.1 * most else None
        return {"clusters": count if count <= FEW_ATTRIBUTES else 20, "screen": screen}

    @cached_property
    def rules(self) -> RuleSet | None:
        """The exact rules, if they are few and the table is clean or tiny."""
        if self.is_wide or not (self.is_clean or self.rows <= LEAST_ROWS_TO_TEST):
            return None
        if self.ask.classes(self.reduct).count > 10 * _MOST_EXACT_RULES:
            return None
        rules: RuleSet = self.ask.rules()
        return rules if len(rules) <= _MOST_EXACT_RULES else None

    @property
    def evaluation_options(self) -> dict[str, Any]:
        return {"default": "majority", **self.holdout}

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """How the exact rules do on held-out rows, if the table can be tested."""
        if self.explanation.reason:
            return None
        try:
            return self.ask.evaluate(**self.evaluation_options)
        except InputError as refusal:
            if refusal.code != "cannot_test":
                raise
            return None
