"""Counting in PostgreSQL, Spark and a DuckDB file."""

import io
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests import servers
from tests.benchmarks import greedy, tables
from tests.benchmarks.harness import benchmark, cached, measure, report


def plain_loop(run):
    """Greedy by gini as one would write it by hand: one GROUP BY for each candidate."""
    chosen, left = [], 1
    while left:
        scores = {}
        for candidate in (f"x{i}" for i in range(30) if f"x{i}" not in chosen):
            keys = ", ".join([*chosen, candidate])
            scores[candidate] = run(
                f"""SELECT sum(n - squares / n) FROM (SELECT sum(n) AS n, sum(1e0 * n * n) AS squares FROM
                (SELECT {keys}, count(*) AS n FROM tall GROUP BY {keys}, class) AS cells GROUP BY {keys}) AS classes"""
            )
        chosen.append(min(scores, key=scores.get))
        left = round(scores[chosen[-1]], 3)
    return chosen


def load_tall(connection, name, rows, noise=0):
    import pyarrow.csv

    connection.execute(
        f"CREATE TABLE {name} ({', '.join(f'x{i} smallint' for i in range(30))}, class smallint)"
    )
    with connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv)") as copy:
        for x, y in tables.tall_chunks(rows, noise=noise):
            text = io.BytesIO()
            pyarrow.csv.write_csv(tables.batch(x, y), text, pyarrow.csv.WriteOptions(include_header=False))
            copy.write(text.getvalue())
    connection.execute(f"VACUUM ANALYZE {name}")


@contextmanager
def postgres():
    import psycopg

    with servers.postgres_server() as (owner, reader), psycopg.connect(owner, autocommit=True) as connection:
        yield connection, reader


def in_postgres(url, table, method="greedy", **options):
    import socket
    import struct

    import psycopg

    import rsql

    def work():
        with psycopg.connect(url) as connection:
            with rsql.open(connection, table=table, decision="class", **options) as opened:
                found = opened.reduct(method=method).attributes
            with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as wire:
                received = struct.unpack_from(
                    "Q", wire.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 256), 128
                )
        return sorted(found), received[0]

    return work


def postgres_loop(url):
    import psycopg

    connection = psycopg.connect(url, autocommit=True)
    return lambda: sorted(plain_loop(lambda sql: connection.execute(sql).fetchone()[0]))


@benchmark
def postgres_greedy():
    """1M × 30 in the server, as a SELECT-only role"""
    with postgres() as (connection, url):
        load_tall(connection, "tall", 1_000_000)
        load_tall(connection, "small", 100_000)
        ours = measure(in_postgres, url=url, table="tall", repeats=1, warm=False)
        loop = measure(postgres_loop, url=url, repeats=1, warm=False)
        assert ours.answer[0] == loop.answer
        report("1M × 30", ours, loop, "plain loop", f"{ours.answer[1] / 1e3:.0f} kB fetched")
        by_witnesses = measure(in_postgres, url=url, table="tall", method="witness", repeats=3, warm=False)
        assert by_witnesses.answer[0] == loop.answer
        report("witness", by_witnesses, loop, "plain loop", f"{by_witnesses.answer[1] / 1e3:.0f} kB fetched")
        load_tall(connection, "noisy", 1_000_000, 0.01)
        noisy = measure(in_postgres, url=url, table="noisy", method="witness", repeats=1, warm=False)
        report(
            "witness, noisy", noisy, note=f"{len(noisy.answer[0])} attributes, {noisy.answer[1] / 1e3:.0f} kB"
        )
        report("100k × 30", measure(in_postgres, url=url, table="small", repeats=1, warm=False))
        report("1M × 30, --pull", measure(in_postgres, url=url, table="tall", pull=True, repeats=1))


MIXED = """
CREATE TABLE mixed AS
SELECT *, random() < 0.02 + 0.1 * (plan = 'plan 0')::int + 0.1 * (COALESCE(age, 0) > 70)::int AS class FROM (
    SELECT
        CASE WHEN random() > 0.05 THEN 18 + (random() * 70)::int END AS age,
        CASE WHEN random() > 0.05 THEN random() * 100 END AS score,
        (random() * 500)::numeric(8, 2) AS spend,
        DATE '2020-01-01' + (random() * 1500)::int AS joined,
        'plan ' || (random() * 3)::int AS plan,
        CASE WHEN random() > 0.1 THEN 'region ' || (random() * 20)::int END AS region,
        (random() * 5)::int AS calls,
        random() < 0.3 AS mobile
    FROM generate_series(1, 10000000)
) AS made
"""


def bare_copy(url):
    def work():
        with tempfile.TemporaryFile() as file:
            subprocess.run(["psql", url, "-c", "COPY mixed TO STDOUT (FORMAT csv)"], stdout=file, check=True)

    return work


@benchmark
def postgres_pull():
    """10M rows of mixed types with NULLs, binned by quantile:4, probe"""
    with postgres() as (connection, url):
        connection.execute(MIXED)
        connection.execute("VACUUM ANALYZE mixed")
        job = {
            "url": url,
            "table": "mixed",
            "method": "probe",
            "discretize": "quantile:4",
            "repeats": 1,
            "warm": False,
        }
        copy = measure(bare_copy, url=url, repeats=1)
        pulled = measure(in_postgres, pull=True, **job)
        report("--pull", pulled, copy, "psql's COPY to a file")
        inside = measure(in_postgres, **job)
        assert inside.answer[0] == pulled.answer[0] == ["age", "plan"]
        report("in the server", inside)


def in_spark(path, by_hand=False, method="greedy"):
    import rsql

    session = servers.spark_session(Path(tempfile.gettempdir()), **{"spark.driver.memory": "4g"})
    frame = session.read.parquet(path)
    frame.toDF(*(name if name == "class" else f"x{name}" for name in frame.columns)).createTempView("tall")
    session.sql("SELECT x0, count(*) FROM tall GROUP BY x0").toArrow()
    tracker = session.sparkContext.statusTracker()

    def work():
        first = max(tracker.getJobIdsForGroup())
        if by_hand:
            found = plain_loop(lambda sql: session.sql(sql).first()[0])
        else:
            with rsql.open(session, table="tall", decision="class") as table:
                found = table.reduct(method=method).attributes
        return sorted(found), max(tracker.getJobIdsForGroup()) - first

    return work


@benchmark
def spark_greedy():
    """10M × 30 of Parquet, local[2], each in a new session"""
    job = {"path": tables.tall_parquet(10_000_000), "repeats": 1, "warm": False}
    loop = measure(in_spark, by_hand=True, **job)
    for method in ("greedy", "witness"):
        ours = measure(in_spark, method=method, **job)
        assert ours.answer[0] == loop.answer[0]
        report(method, ours, loop, "plain loop", f"{ours.answer[1]} jobs against {loop.answer[1]}")
    noisy = measure(in_spark, method="witness", **job | {"path": tables.tall_parquet(10_000_000, 30, 0.01)})
    report("witness, noisy", noisy, note=f"{len(noisy.answer[0])} attributes, {noisy.answer[1]} jobs")
    wider = measure(in_spark, path=tables.tall_parquet(200_000, 120), repeats=1, warm=False)
    report("200k × 120", wider, note=f"{wider.answer[1]} jobs")


@benchmark
def duckdb_file():
    """10M × 30 in a DuckDB file, beside the same table in Arrow"""
    import duckdb

    def write(path):
        with duckdb.connect(path) as connection:
            connection.execute(f"CREATE TABLE tall AS FROM '{tables.tall_parquet(10_000_000)}'")

    tables.tall_parquet(10_000_000)
    arrow = measure(greedy.ours, table=[10_000_000, 30], repeats=3)
    report("file", measure(greedy.from_file, path=cached("tall.duckdb", write), repeats=3), arrow, "Arrow")
