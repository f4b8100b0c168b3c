"""Apply a model to a table, in the engine that holds it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rsql.engines.dialects import Dialect, Statement
from rsql.engines.kinds import SPELLED, Field
from rsql.errors import InputError
from rsql.rules import lookup
from rsql.rules.model import Model, ModelColumn
from rsql.rules.writing import Writer
from rsql.sources.reading import texts
from rsql.sources.source import Source

_MOST_RULES_IN_A_CASE = 300
_MOST_VALUES_IN_A_CASE = 5_000
_FAMILIES = (("integer", "float", "real", "decimal"), ("date", "timestamp", "timestamptz"), ("text", "other"))


def as_the_model_knows(field: Field, column: ModelColumn, dialect: Dialect) -> Field:
    double = dialect.double
    if column.kind == "real" and field.kind in ("float", "decimal"):  # 0.1 has other digits as a double
        return replace(field, sql=f"CAST({field.sql} AS {dialect.real})", kind="real")
    if field.kind == "real" and column.kind in ("float", "decimal"):
        return replace(field, sql=f"CAST(CAST({field.sql} AS {dialect.text}) AS {double})", kind="float")
    if field.kind == "text" and column.kind in SPELLED:
        return field
    if field.kind == column.kind or any(
        field.kind in family and column.kind in family for family in _FAMILIES
    ):
        return field
    if column.kind in _FAMILIES[2] and field.kind != "nested":
        return replace(field, kind="other")  # compared as text
    if field.kind == "other":  # as a column of nothing but NULL is
        numeric = column.kind in _FAMILIES[0]
        sql = f"CAST({field.sql} AS {double if numeric else column.kind.upper()})"
        if column.kind in SPELLED:
            return field
        return replace(field, sql=sql, kind="float" if numeric else column.kind)
    raise InputError(
        f'Column "{field.name}" holds {field.kind} values, and the model was learnt on {column.kind}.'
    )


class Application:
    """An answer is the number of a rule or, for an ensemble, of a decision."""

    def __init__(
        self, model: Model, source: Source, also: Sequence[str] = (), weight: str | None = None
    ) -> None:
        self.model, self.engine = model, source.engine
        names = [source.column(column.reads, "the model's column") for column in model.columns]
        self.relation = source.relation([*names, *also, *texts(weight)])
        self.weight = self.relation.weight(weight)
        self._fields = [
            as_the_model_knows(
                column.of(self.relation.fields[name], self.engine.dialect), column, self.engine.dialect
            )
            for name, column in zip(names, model.columns, strict=True)
        ]
        self.voting = model.votes

    def decision_of(self, answer: int) -> int:
        return answer if self.voting else self.model.rules[answer].decision

    def query(self, carried: Sequence[str]) -> Statement:
        """Each row's `carried` expressions, its answer, and for an ensemble the winner's share."""
        model, engine = self.model, self.engine
        context: dict[str, Any] = {"source": self.relation.sql, "carried": carried}
        listed = sum(len(codes) for rule in model.rules for codes in rule.conditions.values())
        large = len(model.rules) > _MOST_RULES_IN_A_CASE or listed > _MOST_VALUES_IN_A_CASE
        # On a user's connection DuckDB may reorder the rows of a CASE; the lookup numbers them.
        if engine.can.arrow and model.columns and (large or engine.borrowed):
            context |= lookup.tables(engine.local("This"), model, self._fields)
            return engine.render("fast/looked_up", **context, voting=self.voting)
        writer = Writer(model, engine.dialect, self._fields)
        if self.voting:
            return engine.render("algorithms/rules/vote", **context, scores=writer.scores())
        return engine.render(
            "algorithms/rules/first_match", **context, rule=writer.first_match(range(len(model.rules)))
        )

    def counts(self, carried: Sequence[str] = ()) -> list[tuple[Any, ...]]:
        """For each combination of the carried values and an answer, its rows."""
        query = self.query([*carried, *texts(self.weight)])
        return self.engine.rows(
            "algorithms/rules/answer_counts", query=query, carried=len(carried), weighted=bool(self.weight)
        )
