"""explain inside PostgreSQL, Trino and Spark."""

import io
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests import more_servers, servers
from tests.benchmarks.against_release import beside_release
from tests.benchmarks.explain import noisy_mixed
from tests.benchmarks.harness import benchmark, measure, report, table_path

ONCE = {"repeats": 1, "warm": False}
_PATIENCE = 4.2  # how many times as long as this code the release may take, before it is stopped
_POSTGRES_TYPES = {"int64": "bigint", "double": "float8", "bool": "boolean", "date32[day]": "date"}


@contextmanager
def postgres_with(path):
    """Yield the URLs of the owner and of a role that may only SELECT, for a server with this file as `learnt`."""
    import psycopg
    import pyarrow.csv
    import pyarrow.parquet as pq

    with servers.postgres_server() as urls, psycopg.connect(urls[0], autocommit=True) as connection:
        file = pq.ParquetFile(path)
        types = {
            field.name: "integer"
            if str(field.type) in ("int8", "int16", "int32")
            else _POSTGRES_TYPES.get(str(field.type), "text")
            for field in file.schema_arrow
        }
        columns = ", ".join(f'"{name}" {kind}' for name, kind in types.items())
        connection.execute(f"CREATE TABLE learnt ({columns})")
        with connection.cursor().copy("COPY learnt FROM STDIN (FORMAT csv)") as copy:
            for batch in file.iter_batches():
                text = io.BytesIO()
                pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
                copy.write(text.getvalue())
        connection.execute("VACUUM ANALYZE learnt")
        yield urls


def at_url(url, table, decision="class", most_seconds=None, **options):
    """The work gives the AUC, or None if it was stopped after `most_seconds`."""
    import rsql

    def work():
        started = time.monotonic()

        def stop_if_late(*_):
            if time.monotonic() - started > most_seconds:
                raise TimeoutError

        trace = most_seconds and stop_if_late
        with (
            suppress(TimeoutError),
            rsql.open(url, table=table, decision=decision, trace=trace, **options) as opened,
        ):
            return round(opened.explain().held_out.auc, 3)

    return work


def _beside_a_slow_release(job, **arguments):
    ours = measure(job, **arguments, **ONCE)
    released = measure(job, released=True, most_seconds=_PATIENCE * ours.seconds, **arguments, **ONCE)
    report("adult", ours, released, "release" if released.answer else "release, stopped unfinished after")


@benchmark
def explain_in_postgres():
    """adult, with a temporary table and with SELECT alone"""
    with postgres_with(table_path("adult")) as (owner, reader):
        _, released = beside_release("with a temporary table", at_url, url=owner, table="learnt", **ONCE)
        for label, options in (("SELECT alone", {}), ("--pull", {"pull": True})):
            report(label, measure(at_url, url=reader, table="learnt", **options, **ONCE), released, "release")


@benchmark
def explain_huge_in_postgres():
    """10M × 30, beside copying the table out and explaining the copy"""
    with postgres_with(noisy_mixed(10_000_000)) as (owner, _):
        job = {"url": owner, "table": "learnt", "decision": "d", **ONCE}
        copied = measure(at_url, pull=True, **job)
        for label, options in (("only the sample pulled", {"pull": "sample"}), ("in the server", {})):
            report(label, measure(at_url, **options, **job), copied, "the copy")


@contextmanager
def trino_with(path):
    """Yield the URL of a server with this file of whole numbers and text as `learnt`.

    The rows go as one text that the server splits, since it takes minutes to plan as many VALUES.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pq.read_table(path)
    columns = ", ".join(
        f"CAST(NULLIF(split_part(line, '|', {place}), '') AS "
        f'{"BIGINT" if pa.types.is_integer(field.type) else "VARCHAR"}) AS "{field.name}"'
        for place, field in enumerate(table.schema, 1)
    )
    lines = [
        "|".join("" if cell is None else str(cell) for cell in row.values()) for row in table.to_pylist()
    ]
    with more_servers.trino_server() as port:
        server = more_servers.Trino(port)
        for start in range(0, len(lines), 5_000):  # a statement may have a million characters
            text = server.dialect.literal(";".join(lines[start : start + 5_000]))
            verb = "INSERT INTO learnt" if start else "CREATE TABLE learnt AS"
            server.change(f"{verb} SELECT {columns} FROM UNNEST(split({text}, ';')) AS t(line)")
        yield server.url


@benchmark
def explain_in_trino():
    """adult in its memory catalog; this code runs first, on a new server"""
    with trino_with(table_path("adult")) as url:
        _beside_a_slow_release(at_url, url=url, table="learnt")


def in_spark(path, most_seconds=None):
    session = servers.spark_session(Path(tempfile.gettempdir()), **{"spark.driver.memory": "4g"})
    session.read.parquet(path).createTempView("learnt")
    session.sql("SELECT count(*) FROM learnt").toArrow()
    return at_url(session, "learnt", most_seconds=most_seconds)


@benchmark
def explain_in_spark():
    """adult as Parquet, local[2], each in a new session"""
    _beside_a_slow_release(in_spark, path=table_path("adult"))
