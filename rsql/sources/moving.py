"""Bring a table, or a sample of it, into the local engine."""

from collections.abc import Iterable

import numpy as np

from rsql.engines.duckdb import LocalEngine
from rsql.sources.source import Relation, Sheet, Source, Stored


def sample(source: Source, rows: int, seed: int) -> Source:
    random = np.random.default_rng(seed)
    if isinstance(source, Sheet):
        return source.take(np.sort(random.permutation(source.table.num_rows)[:rows]))
    relation, engine = source.relation(source.kinds), source.engine
    factors = random.integers(2**20, 2**29, 2).tolist()
    query = engine.render("plumbing/source/sample", source=relation.sql, rows=rows, factors=factors)
    sql = engine.define(query, costly=engine.can.arrow)  # a server's is read once, to be pulled
    return Stored(engine, Relation(sql, relation.fields), source.label, source.set_aside)


def pull(source: Source, wanted: Iterable[str], engine: LocalEngine) -> Source:
    """Only the `wanted` columns leave the server."""
    chosen = set(wanted)
    names = [name for name in source.kinds if name in chosen]
    relation = source.relation(names)
    copy = source.engine.send(relation.sql, [relation.fields[name] for name in names], engine)
    return Stored.of(engine, copy, source.label, names)
