"""Each distinct row of a table once, with the number of its copies. A large table is thinned on the way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rsql.data import thinning
from rsql.data.dataset import Array, Dataset
from rsql.data.in_arrow import ArrowDataset
from rsql.data.outcomes import MOST_OUTCOMES, Outcome
from rsql.data.roles import ColumnRoles
from rsql.data.row_hash import KnownTexts, hash_factors, known_texts, row_hash_sql
from rsql.data.subsets import Subset, value_fields
from rsql.engines.base import Engine, LocalEngine
from rsql.engines.kinds import Field
from rsql.present.display import free_names
from rsql.sources import source as sources
from rsql.sources.source import FromClause, Source, Stored, from_arrow

_MANY_VALUES = 20  # a sample may lack some of them


@dataclass(frozen=True)
class HashedRows:
    """The rows that the statements of `sql/plumbing/rows/` read. `hash` is written over v0, v1, ..."""

    source: str
    fields: Sequence[Field]
    weight: str | None
    stratum: str
    hash: str


@dataclass(frozen=True)
class DistinctRows:
    """Rows are copies if they agree on the attributes, the decision and the columns that are carried along."""

    whole: Subset
    engine: Engine
    sql: str  # a FROM clause with the `fields`, stratum, row_hash and n
    fields: Mapping[str, Field]
    known_texts: KnownTexts
    rates: Sequence[float] | None  # the share of each stratum's rows that was kept, or None for all
    # The attributes of a table too wide to bind stay here. The first field is then a place in this table.
    wide_attributes: pa.Table | None = None

    @property
    def is_thinned(self) -> bool:
        return self.rates is not None

    @cached_property
    def copy_counts(self) -> dict[int, int]:
        """For each number of copies, how many distinct rows have it."""
        counts: dict[int, int] = defaultdict(int)
        for _, copies, rows in self.engine.rows("plumbing/rows/copy_counts", source=self.sql):
            counts[copies] += rows
        return dict(sorted(counts.items()))

    @property
    def count(self) -> int:
        return sum(self.copy_counts.values())

    @property
    def rows(self) -> int:
        """The number of rows, counting every copy."""
        return sum(copies * rows for copies, rows in self.copy_counts.items())

    def at_most(self, count: int) -> "DistinctRows":
        """Keep about so many of the distinct rows, chosen at random."""
        if self.count <= count:
            return self
        every = -(-self.count // count)
        return replace(self, sql=self.engine.render("plumbing/rows/one_in", source=self.sql, every=every))

    def sizes(self, dataset: Dataset, names: Sequence[str]) -> dict[str, int]:
        """Return the number of values that some attributes of the dataset have in these rows, with NULL as one."""
        columns = [dataset.outline(dataset.position_of[name]) for name in names]
        sizes = {column.name: column.size for column in columns}
        unknown = [
            column.name
            for column in columns
            if column.name in dataset.counted_on_demand or (self.is_thinned and column.size > _MANY_VALUES)
            if not column.binning
        ]
        if unknown:
            xs = [self.fields[name].sql for name in unknown]
            [counts] = self.engine.rows("plumbing/rows/sizes", source=self.sql, xs=xs)
            sizes.update(zip(unknown, map(int, counts), strict=True))
        return sizes

    def hash_of(self, values: Sequence[Field], *seed: int) -> str:
        return row_hash_sql(self.engine.dialect, values, self.known_texts, *seed)

    def as_subset(self, sql: str | None = None, added: Sequence[Field] = ()) -> Subset:
        """Give these rows their own names back. `sql` may be a FROM clause made from them, with `added` fields."""
        engine, label = self.engine, self.whole.source.label
        [weight] = free_names(["copies"], [*self.whole.names, *self.fields])
        fields = {
            field.name: field for field in (*self.fields.values(), *added, Field(weight, "n", "integer"))
        }
        source: Source = Stored(engine, FromClause(sql or self.sql, fields, engine.dialect), label)
        if self.wide_attributes is not None:
            narrow = source.to_arrow(list(fields))
            wide = self.wide_attributes.take(narrow.column(0))
            others = narrow.select(
                [name for name in list(fields)[1:] if name not in self.whole.roles.attributes]
            )
            table = pa.table([*wide.columns, *others.columns], [*wide.column_names, *others.column_names])
            source = from_arrow(engine.local("A table this wide"), table, label)
        return Subset(source, replace(self.whole.roles, weight=weight))


def distinct_rows(
    dataset: Dataset,
    whole: Subset,
    outcome: Outcome,
    *,
    carried: Sequence[str],
    most_rows: int | None,
    seed: int,
    pull_to: LocalEngine | None = None,
) -> DistinctRows:
    """Merge the copies in `whole`, which has some columns of `dataset`, and keep about `most_rows` at most.

    Rare outcomes are kept whole for as long as there is room. With `pull_to`, the rows are copied to that engine.
    They last until their engine's scope ends.
    """
    source, hashed_names, wide_attributes = whole.source, whole.names, None
    if len(whole.roles.attributes) > sources.MOST_BOUND_COLUMNS and source.engine.can.arrow:
        source, place, wide_attributes = _narrowed(whole, carried)
        hashed_names = (place, *whole.roles.decision)
    engine, names = source.engine, list(dict.fromkeys([*hashed_names, *carried]))
    from_clause = source.from_clause([*names, *filter(None, [whole.roles.weight])])
    fields = value_fields(source, names)
    known = known_texts(dataset, () if wide_attributes is not None else whole.roles.attributes)
    sizes = outcome.stratum_sizes if len(outcome.stratum_sizes) <= MOST_OUTCOMES else [dataset.rows]
    rows = HashedRows(
        source=from_clause.sql,
        fields=[from_clause.fields[name] for name in names],
        weight=from_clause.weight(whole.roles.weight),
        stratum=outcome.sql(from_clause, engine.dialect) if len(sizes) > 1 else "0",
        hash=row_hash_sql(engine.dialect, list(fields.values()), known, seed),
    )
    [factor] = hash_factors(0, seed, 1)

    def merged(
        rates: Sequence[float] | None = None, *, by_hash: str | None = None, short_hash: str | None = None
    ) -> DistinctRows:
        query = engine.render(
            "plumbing/rows/distinct_rows",
            rows=rows,
            rates=rates,
            factor=factor,
            by_hash=by_hash,
            short_hash=short_hash,
            expected=most_rows,
        )
        sql = engine.define(query, costly=pull_to is None or engine.can.scratch)
        if pull_to is not None:
            counters = (Field(name, name, "integer") for name in ("stratum", "row_hash", "n"))
            sql = engine.send(sql, [*(replace(f, name=f.sql) for f in fields.values()), *counters], pull_to)
        return DistinctRows(whole, pull_to or engine, sql, fields, known, rates, wide_attributes)

    if most_rows is None or dataset.stored_rows <= most_rows:
        return merged()
    rates = thinning.rates_for([(stratum, 1, count) for stratum, count in enumerate(sizes)], most_rows)
    if rates is None:
        return merged()
    # Hashing every column of every row is slow. If a few columns tell the rows apart, their hash draws as well.
    for varied in thinning.varied_columns(
        dataset, [name for name in whole.roles.attributes if name in fields]
    ):
        hashed = [fields[name] for name in varied]
        drawn = merged(rates, short_hash=row_hash_sql(engine.dialect, hashed, known, seed))
        if thinning.is_fair_draw(drawn.engine, drawn.sql, [field.sql for field in hashed], most_rows):
            return drawn
    by_hash = engine.define(engine.render("plumbing/rows/copies_by_hash", rows=rows), costly=True)
    copy_counts = engine.rows("plumbing/rows/copy_counts", source=by_hash)
    return merged(thinning.rates_for(copy_counts, most_rows), by_hash=by_hash)


def places_in_order_of_values(source: Source, names: Sequence[str]) -> tuple[Array, Array]:
    """For a table too wide to hash: the first copy of each distinct row, and each row's place among those."""
    codes = np.ascontiguousarray(ArrowDataset(source, ColumnRoles(tuple(names))).matrix().codes.T)
    rows = codes.view(f"V{codes.shape[1] * codes.itemsize}").ravel()
    _, first_copies, places = np.unique(rows, return_index=True, return_inverse=True)
    return first_copies, places


def _narrowed(whole: Subset, carried: Sequence[str]) -> tuple[Source, str, pa.Table]:
    """Put one number in place of the attributes. Return that table, the number's name, and what it stands for."""
    source, roles = whole.source, whole.roles
    first_copies, places = places_in_order_of_values(source, roles.attributes)
    kept = list(dict.fromkeys([*roles.decision, *carried, *filter(None, [roles.weight])]))
    [place] = free_names(["place"], list(source.kinds))
    table = source.to_arrow(kept).append_column(place, [places])
    narrow = from_arrow(source.engine.local("A table this wide"), table, source.label)
    return narrow, place, source.to_arrow(roles.attributes).take(first_copies)
