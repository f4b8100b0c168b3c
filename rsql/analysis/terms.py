"""The user's columns as the templates of `sql/questions/` take them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from rsql.counting.protocol import Attributes
from rsql.counting.wide import keys_of
from rsql.display import SHOWN_ROWS, Grid, free_names, show
from rsql.engines.base import Engine
from rsql.engines.dialects import Dialect
from rsql.engines.duckdb import local
from rsql.engines.templates import expand
from rsql.errors import InputError, suggestion
from rsql.prepare.attributes import Attribute
from rsql.prepare.in_arrow import InArrow
from rsql.prepare.prepared import Prepared
from rsql.sources import source as sources
from rsql.sources.source import Relation, bound, users_sql


@dataclass(frozen=True)
class Term:
    name: str
    sql: str  # what rows are grouped by: the value, or the number of its bin
    labels: Sequence[str] = ()  # the names of those bins


@dataclass(frozen=True)
class Terms:
    source: str
    keys: list[Term]
    decision: list[Term]
    ids: list[Term]
    inside: str | None = None  # the condition that puts a row in the set to approximate

    def context(self) -> dict[str, Any]:
        return dict(vars(self))

    def anonymous(self) -> "Terms":
        """With names that every engine returns intact. Python puts the user's own back."""
        return replace(
            self, keys=_numbered(self.keys), decision=_numbered(self.decision), ids=_numbered(self.ids)
        )


def _numbered(terms: list[Term]) -> list[Term]:
    return [replace(term, name=f"column{position}") for position, term in enumerate(terms)]


def term(relation: Relation, attribute: Attribute, dialect: Dialect) -> Term:
    sql = expand("values.level", dialect, relation.fields[attribute.name], attribute)
    return Term(attribute.name, sql, attribute.labels)


def terms_of(
    prepared: Prepared, using: Attributes, ids: Sequence[str] = (), concept: str | None = None
) -> Terms:
    source, dialect = prepared.source, prepared.engine.dialect
    ids = [name for name in ids if name not in (*prepared.named(using), *prepared.choices.decision)]
    if isinstance(prepared, InArrow) and len(using) > sources.MOST_BOUND_COLUMNS:
        relation, keys, ids, concept = _by_first_row(prepared, using, ids, concept)
    else:
        relation = source.relation([*ids, *prepared.named(using), *prepared.choices.decision], concept or "")
        keys = [term(relation, prepared.attribute(position), dialect) for position in using]
        if concept:
            with users_sql("The concept"):
                prepared.engine.columns(
                    prepared.engine.render("source/filtered", source=relation.sql, condition=concept)
                )
    return Terms(
        relation.sql,
        keys,
        [term(relation, column, dialect) for column in prepared.decisions],
        [Term(name, expand("values.value", dialect, relation.fields[name])) for name in ids],
        concept,
    )


def _by_first_row(
    prepared: InArrow, using: Attributes, ids: Sequence[str], concept: str | None
) -> tuple[Relation, list[Term], list[str], str | None]:
    """Thousands of values cannot name a class, so the number of its first row does."""
    engine = local(prepared.engine, "A table this wide")
    numbers = np.arange(1, prepared.rows + 1)
    keyed = pa.table({"base": numbers * 0, "key": keys_of(prepared.matrix().codes, [using]), "row": numbers})
    with engine.lend(keyed) as rows:
        first_rows = engine.query("wide/classes", rows=rows, mixed_only=False)["class"]
    theirs = [*ids, *prepared.choices.decision]
    row, first_row, inside = free_names(["row", "first row", "inside"], theirs)
    columns = {row: numbers, first_row: first_rows}
    columns.update(zip(theirs, prepared.source.to_arrow(theirs).columns if theirs else [], strict=True))
    if concept:
        columns[inside] = prepared.source.holds(concept, "The concept")
    relation = bound(engine, pa.table(columns), prepared.source.label).relation()
    key = Term(first_row, relation.fields[first_row].sql)
    return relation, [key], list(ids) or [row], concept and relation.fields[inside].sql


def decision_codes(prepared: Prepared, value: Any) -> list[int]:
    """The code, in each column of the decision, of a value that the user gave or typed."""
    columns = prepared.decisions
    given = [value]
    if len(columns) > 1:
        given = [part.strip() for part in value.split(",")] if isinstance(value, str) else list(value)
    if len(given) != len(columns):
        raise InputError(f"The decision has {len(columns)} columns, so a value needs as many parts.")
    return [
        _code(column.name, prepared.values(column), own) for column, own in zip(columns, given, strict=True)
    ]


def _code(name: str, values: list[Any], given: Any) -> int:
    texts = [show(value) for value in values]
    typed = given if isinstance(given, str) else show(given)
    for matches in (
        [code for code, value in enumerate(values) if value == given or texts[code] == typed],
        [
            code
            for code, text in enumerate(texts)
            if text.casefold() == typed.casefold() or f"{text}.0" == typed
        ],
    ):
        if len(matches) == 1:
            return matches[0]
    raise InputError(f'"{typed}" is not a value of "{name}". {suggestion(typed, texts)}')


def has_value(prepared: Prepared, terms: Terms, value: Any, dialect: Dialect) -> str:
    levels = [
        code if column.binning else prepared.values(column)[code]
        for column, code in zip(prepared.decisions, decision_codes(prepared, value), strict=True)
    ]
    return expand("questions.equal", dialect, terms.decision, levels)


@dataclass(frozen=True)
class Listing:
    """A row-level query that has not run yet."""

    engine: Engine
    template: str
    context: dict[str, Any]
    names: list[str]  # of its columns
    theirs: list[str]  # those that hold the user's values

    def stream(self) -> pa.RecordBatchReader:
        rows = self.engine.stream(self.template, **self.context, limit=None)
        schema = rows.schema.empty_table().rename_columns(self.names).schema
        return pa.RecordBatchReader.from_batches(schema, (batch.rename_columns(self.names) for batch in rows))

    def grid(self, total: int, rows: int = SHOWN_ROWS, leading: Sequence[str] = ()) -> Grid:
        """The `leading` columns move up to follow the first."""
        head = self.engine.query(self.template, **self.context, limit=rows).rename_columns(self.names)
        return Grid(
            head.select(list(dict.fromkeys([self.names[0], *leading, *self.names]))), self.theirs, total
        )


def listing(
    engine: Engine,
    template: str,
    terms: Terms,
    *,
    before: Sequence[str] = (),
    after: Sequence[str] = (),
    **context: Any,
) -> Listing:
    """Its columns are `before`, the ids, the keys, the decision, and `after`."""
    theirs = [term.name for term in (*terms.ids, *terms.keys, *terms.decision)]
    names = [*free_names(before, theirs), *theirs, *free_names(after, theirs)]
    return Listing(engine, f"questions/{template}", terms.anonymous().context() | context, names, theirs)
