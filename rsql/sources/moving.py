"""Bring a table, or a sample of it, into the local DuckDB."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, cast

import numpy as np

from rsql.engines.duckdb import DuckDBEngine
from rsql.sources.parquet import literal_path
from rsql.sources.source import Field, Relation, Sheet, Source, Stored, bindable, from_arrow

if TYPE_CHECKING:
    from rsql.engines.postgres import PostgresEngine

_DUCKDB_TYPES = {
    "integer": "BIGINT",
    "float": "DOUBLE",
    "real": "FLOAT",
    "text": "VARCHAR",
    "other": "VARCHAR",
}


def sample(source: Source, rows: int, seed: int) -> Source:
    random = np.random.default_rng(seed)
    if isinstance(source, Sheet):
        return source.take(np.sort(random.permutation(source.table.num_rows)[:rows]))
    relation, engine = source.relation(source.kinds), source.engine
    factors = random.integers(2**20, 2**29, 2).tolist()
    sql = engine.render("source/sample", source=relation.sql, rows=rows, factors=factors)
    if isinstance(engine, DuckDBEngine):
        sql = engine.store("source/all", source=sql)
    return Stored(engine, Relation(sql, relation.fields), source.label, source.set_aside)


def pull(source: Source, wanted: Sequence[str], engine: DuckDBEngine) -> Source:
    """Only the `wanted` columns leave the server."""
    chosen = set(wanted)
    names = [name for name in source.kinds if name in chosen]
    relation = source.relation(names)
    fields = [relation.fields[name] for name in names]
    if source.engine.dialect.name != "postgres":
        table = source.engine.query("source/pulled", source=relation.sql, fields=fields)
        return from_arrow(engine, table.rename_columns(names), source.label)
    server = cast("PostgresEngine", source.engine)
    decimals = _decimal_types(server, relation, [field for field in fields if field.kind == "decimal"])
    types = [
        decimals.get(field.name) or _DUCKDB_TYPES.get(field.kind, field.kind.upper()) for field in fields
    ]
    query = server.render("source/pulled", source=relation.sql, fields=fields)
    copy = _copy(server, query, engine, dict(zip(bindable(names), types, strict=True)))
    return Stored.of(engine, copy, source.label, names)


def _copy(server: "PostgresEngine", query: str, engine: DuckDBEngine, columns: dict[str, str]) -> str:
    """DuckDB loads one piece while the next arrives."""
    path = engine.folder / f"{engine.scratch_name()}.csv"
    piece = {"path": literal_path(path), "columns": columns}
    path.touch()
    table = engine.store("source/copied", into=None, **piece)

    def load(rows: bytearray) -> None:
        path.write_bytes(rows)
        engine.execute("source/copied", into=table, **piece)
        path.unlink()

    with ThreadPoolExecutor(1) as loader:
        loading = loader.submit(lambda: None)

        def deliver(rows: bytearray) -> None:
            nonlocal loading
            loading.result()
            loading = loader.submit(load, rows)

        server.copy(query, deliver)
        loading.result()
    return table


def _decimal_types(server: "PostgresEngine", relation: Relation, fields: list[Field]) -> dict[str, str]:
    """PostgreSQL's numeric has no bounds, and DuckDB's decimal needs them."""
    if not fields:
        return {}
    declared = server.declared_digits("source/columns", source=relation.sql, fields=fields)
    types = {f.name: f"DECIMAL({d[0]}, {d[1]})" for f, d in zip(fields, declared, strict=True) if d}
    if free := [field for field in fields if field.name not in types]:
        scales = server.rows("source/scales", source=relation.sql, fields=free)[0]
        types |= {
            f.name: "DOUBLE" if s is None else f"DECIMAL(38, {s})" for f, s in zip(free, scales, strict=True)
        }
    return types
