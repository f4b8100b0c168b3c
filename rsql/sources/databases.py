"""Tables in DuckDB, PostgreSQL and Spark, which are counted where they are."""

from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rsql.engines.base import Engine, Trace
from rsql.engines.duckdb import DuckDBEngine
from rsql.errors import InputError, RsqlError, optional_module
from rsql.sources import catalog
from rsql.sources.source import Stored, bindable, users_sql

POSTGRES_SCHEMES = ("postgresql://", "postgres://")
SPARK_SCHEME = "sc://"


def attach(engine: DuckDBEngine, path: Path) -> None:
    # Under its usual name, which its views may mention.
    name = path.name.partition(".")[0]
    name = name if name.lower() not in ("", "memory", "main", "temp", "system") else engine.scratch_name()
    try:
        engine.execute("source/attach", path=str(path.absolute()), name=name)
    except RsqlError as error:
        raise InputError(f"{path} cannot be opened. {error}") from error


def postgres(given: Any, trace: Trace | None, resources: ExitStack) -> Engine:
    optional_module("psycopg", package="'psycopg[binary]'", purpose="PostgreSQL")
    from rsql.engines.postgres import PostgresEngine, connect

    if isinstance(given, str):
        given = connect(given)
        resources.callback(given.close)
    return resources.enter_context(PostgresEngine(given, trace))


def spark(
    given: Any, table: str | None, query: str | None, trace: Trace | None, resources: ExitStack
) -> Stored:
    optional_module(
        "pyspark.sql.connect.session" if isinstance(given, str) else "pyspark",
        package="'pyspark[connect]'",
        purpose="Spark",
    )
    from rsql.engines.spark import SparkEngine, connect

    if isinstance(given, str):
        given = connect(given)
        resources.callback(_leave, given)
    if not hasattr(given, "sparkSession"):
        return stored(resources.enter_context(SparkEngine(given, trace)), table, query)
    if table or query:
        raise InputError("A DataFrame is the table already. Pass the session to use table= or query=.")
    engine = resources.enter_context(SparkEngine(given.sparkSession, trace))
    return Stored.of(engine, engine.view(given, bindable(given.columns)), "the DataFrame", given.columns)


def _leave(session: Any) -> None:
    with suppress(Exception):  # the server may be gone
        session.stop()


def stored(engine: Engine, table: str | None, query: str | None) -> Stored:
    is_spark = engine.dialect.name == "spark"
    origin = catalog.origin_of(table, query, None if is_spark else lambda: engine.rows("source/tables"))
    sql = catalog.relation_of(origin, engine.dialect)
    with users_sql("The query") if query else nullcontext():
        names = [name for name, _ in engine.columns(sql)]
        if query and isinstance(engine, DuckDBEngine):  # once, since it may be slow or not repeat
            sql = engine.store("source/all", source=sql)
    if is_spark and bindable(names) != names:
        sql = engine.render("source/renamed", source=sql, names=bindable(names))
    source = Stored.of(engine, sql, catalog.label_of(origin), names)
    source.origin = replace(origin, dialect=engine.dialect.name)
    return source
