"""Apply a model to a table, in the engine that holds it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import Any

import pyarrow as pa

from rsql.engines.duckdb import DuckDBEngine
from rsql.errors import InputError
from rsql.rules.coded import CodedRule
from rsql.rules.model import Column, Model
from rsql.rules.writing import Writer, weight
from rsql.sources.source import Field, Source

_MOST_RULES_IN_A_CASE = 300
_MOST_JOINED_ROWS = 500_000
_FAMILIES = (("integer", "float", "real", "decimal"), ("date", "timestamp", "timestamptz"), ("text", "other"))


def as_the_model_knows(field: Field, column: Column, double: str) -> Field:
    if field.kind == column.kind or any(field.kind in own and column.kind in own for own in _FAMILIES):
        return field
    if column.kind in _FAMILIES[2] and field.kind != "nested":
        return replace(field, kind="other")  # compared as text
    if field.kind == "other":  # as a column of nothing but NULL is
        numeric = column.kind in _FAMILIES[0]
        sql = f"CAST({field.sql} AS {double if numeric else column.kind.upper()})"
        return replace(field, sql=sql, kind="float" if numeric else column.kind)
    raise InputError(
        f'Column "{field.name}" holds {field.kind} values, and the model was learnt on {column.kind}.'
    )


class Application:
    """An answer is the number of a rule or, for an ensemble, of a decision."""

    def __init__(self, model: Model, source: Source, also: Sequence[str] = ()) -> None:
        self.model, self.engine = model, source.engine
        names = [source.column(column.name, "the model's column") for column in model.columns]
        self.relation = source.relation([*names, *also])
        self._fields = [
            as_the_model_knows(self.relation.fields[name], column, self.engine.dialect.double)
            for name, column in zip(names, model.columns, strict=True)
        ]
        self.voting = model.learner == "ensemble"

    def decision_of(self, answer: int) -> int:
        return answer if self.voting else self.model.rules[answer].decision

    def query(self, carried: Sequence[str]) -> str:
        """Each row's `carried` expressions, its answer, and for an ensemble the winner's share."""
        model, engine = self.model, self.engine
        context: dict[str, Any] = {"source": self.relation.sql, "carried": carried}
        members = [list(own) for _, own in groupby(enumerate(model.rules), lambda pair: pair[1].member)]
        if isinstance(engine, DuckDBEngine) and max(map(len, members), default=0) > _MOST_RULES_IN_A_CASE:
            columns = [
                (f, c.attribute, _values(engine, c)) for f, c in zip(self._fields, model.columns, strict=True)
            ]
            tables = [_rule_table(engine, model, member) for member in members]
            return engine.render(
                "rules/looked_up", **context, columns=columns, members=tables, voting=self.voting
            )
        writer = Writer(model, engine.dialect, self._fields)
        if self.voting:
            return engine.render("rules/vote", **context, scores=writer.scores())
        return engine.render("rules/first_match", **context, rule=writer.first_match(range(len(model.rules))))

    def counts(self, carried: Sequence[str] = ()) -> list[tuple[Any, ...]]:
        """For each combination of the carried values and an answer, its rows."""
        return self.engine.rows("rules/answer_counts", query=self.query(carried), carried=len(carried))


def _values(engine: DuckDBEngine, column: Column) -> str | None:
    if column.binning:
        return None
    levels = column.attribute.levels
    return engine.register(
        pa.table({"value": column.values[:levels], "code": pa.array(range(levels), pa.int32())})
    )


def _rule_table(
    engine: DuckDBEngine, model: Model, member: list[tuple[int, CodedRule]]
) -> tuple[str, list[int], list[int]]:
    """A hash join needs equality, so rules are spelled out on the columns where that stays small."""
    used = sorted({place for _, rule in member for place in rule.conditions})

    def codes(rule: CodedRule, place: int) -> frozenset[int] | range:
        return rule.conditions.get(place) or range(-1, len(model.columns[place].values))

    def spread(place: int) -> float:
        return sum(len(codes(rule, place)) for _, rule in member) / len(model.columns[place].values)

    joined: list[int] = []
    for place in sorted(used, key=spread):
        if (
            sum(math.prod(len(codes(rule, p)) for p in (*joined, place)) for _, rule in member)
            <= _MOST_JOINED_ROWS
        ):
            joined.append(place)
    listed = [place for place in used if place not in joined]
    per_rule = {
        "rule": [n for n, _ in member],
        "decision": [r.decision for _, r in member],
        "weight": [weight(r) for _, r in member],
    }
    lists = {
        f"k{p}": pa.array([r.conditions.get(p) for _, r in member], pa.list_(pa.int32())) for p in listed
    }
    rows = [
        (row, *keys)
        for row, (_, rule) in enumerate(member)
        for keys in product(*(codes(rule, p) for p in joined))
    ]
    owners, *keys = zip(*rows, strict=True)
    table = pa.table(per_rule | lists).take(list(owners))
    for place, own in zip(joined, keys, strict=True):
        table = table.append_column(f"k{place}", pa.array(own, pa.int32()))
    return engine.register(table), joined, listed
