"""SQLite files, streamed into DuckDB."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from rsql.engines.dialects import SQLITE
from rsql.engines.duckdb import DuckDBEngine
from rsql.engines.templates import render
from rsql.errors import InputError
from rsql.sources import catalog
from rsql.sources.source import Stored, bindable

_BATCH_ROWS = 50_000
_TYPES = (pa.int64(), pa.float64(), pa.string())


def read(engine: DuckDBEngine, path: Path, table: str | None, query: str | None) -> Stored:
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
            return _copy(engine, database, table, query)
    except sqlite3.Error as error:
        raise InputError(f"SQLite cannot read {path}: {error}.") from error


def _copy(engine: DuckDBEngine, database: sqlite3.Connection, table: str | None, query: str | None) -> Stored:
    def run(template: str, **context: object) -> sqlite3.Cursor:
        return database.execute(render(f"source/{template}", SQLITE, **context))

    origin = catalog.origin_of(table, query, lambda: run("tables").fetchall())
    source = catalog.relation_of(origin, SQLITE)
    names = [column[0] for column in run("head", source=source, rows=0).description]
    types = run("sqlite_types", source=source, names=names).fetchall()[0]
    schema = pa.schema(zip(bindable(names), (_TYPES[own] for own in types), strict=True))
    cursor = run("sqlite_rows", source=source, names=names, types=types)

    def batches() -> Iterator[pa.RecordBatch]:
        while rows := cursor.fetchmany(_BATCH_ROWS):
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=schema)

    with engine.lend(pa.RecordBatchReader.from_batches(schema, batches())) as rows:
        copy = Stored.of(engine, engine.store("source/all", source=rows), catalog.label_of(origin), names)
    copy.origin = replace(origin, dialect="sqlite")
    return copy
