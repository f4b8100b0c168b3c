"""Counting in MariaDB and Trino, and copying from other databases and from an object store."""

import sqlite3
from contextlib import closing

from tests import more_servers
from tests.benchmarks import tables
from tests.benchmarks.databases import plain_loop
from tests.benchmarks.harness import benchmark, cached, measure, report, table_path

ROWS = 1_000_000
NAMES = [*(f"x{place}" for place in range(30)), "class"]


def _connect(server, port):
    if server == "trino":
        return more_servers.Trino(port).connection
    return more_servers.MySql(server, port).connection


def in_server(server, port, table="tall", method="greedy", **options):
    import rsql

    def work():
        with rsql.open(_connect(server, port), table=table, decision="class", **options) as opened:
            return sorted(opened.reduct(method=method).attributes)

    return work


def by_hand(server, port):
    cursor = _connect(server, port).cursor()

    def run(sql):
        cursor.execute(sql)
        return cursor.fetchall()[0][0]

    return lambda: sorted(plain_loop(run))


def _beside_the_loop(server, port):
    job = {"server": server, "port": port, "repeats": 1, "warm": False}
    loop = measure(by_hand, **job)  # which also warms the server
    for method in ("witness", "greedy"):
        ours = measure(in_server, method=method, **job)
        assert ours.answer == loop.answer
        report(method, ours, loop, "plain loop")
    report("greedy, --pull", measure(in_server, pull=True, **job), loop, "plain loop")
    report("witness, noisy", measure(in_server, table="noisy", method="witness", **job))


def _rows(noise):
    for x, y in tables.tall_chunks(ROWS, noise=noise):
        yield from ([*row, decision] for row, decision in zip(x.tolist(), y.tolist(), strict=True))


@benchmark
def mariadb():
    """1M × 30 in the server, as a SELECT-only role"""
    with (
        more_servers.mysql_server("mariadb") as port,
        closing(more_servers.MySql("mariadb", port)) as server,
        server.owner.cursor() as cursor,
    ):
        for name, noise in [("tall", 0), ("noisy", 0.01)]:
            cursor.execute(f"CREATE TABLE {name} ({' TINYINT, '.join(NAMES)} TINYINT)")
            cursor.executemany(f"INSERT INTO {name} VALUES ({', '.join(['%s'] * 31)})", list(_rows(noise)))
        _beside_the_loop("mariadb", port)


@benchmark
def trino():
    """1M × 30 in its memory catalog"""
    columns = ", ".join(
        f"CAST(substr(line, {place}, 1) AS TINYINT) AS {name}" for place, name in enumerate(NAMES, 1)
    )
    with more_servers.trino_server() as port:
        server = more_servers.Trino(port)
        for name, noise in [("tall", 0), ("noisy", 0.01)]:
            lines = ["".join(map(str, row)) for row in _rows(noise)]
            server.change(f"CREATE TABLE {name} ({' TINYINT, '.join(NAMES)} TINYINT)")
            for start in range(0, ROWS, 25_000):  # a statement may have a million characters
                text = ",".join(lines[start : start + 25_000])
                server.change(
                    f"INSERT INTO {name} SELECT {columns} FROM UNNEST(split('{text}', ',')) AS t(line)"
                )
        _beside_the_loop("trino", port)
        # By now Java has compiled the statements of both sides.
        job = {"server": "trino", "port": port, "repeats": 3, "warm": False}
        again = measure(in_server, method="witness", **job)
        report("witness, again", again, measure(by_hand, **job), "plain loop")


def _sqlite(rows):
    def write(path):
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(f"CREATE TABLE tall ({' INTEGER, '.join(NAMES)} INTEGER)")
            for x, y in tables.tall_chunks(rows):
                cells = ([*row, decision] for row, decision in zip(x.tolist(), y.tolist(), strict=True))
                connection.executemany(f"INSERT INTO tall VALUES ({', '.join('?' * 31)})", cells)

    return cached(f"tall-{rows}.sqlite", write)


def _flights_in_sqlite():
    def write(path):
        import pandas as pd

        with closing(sqlite3.connect(path)) as connection:
            flights = pd.read_parquet(table_path("all_flights")).rename(columns={"carrier": "class"})
            flights.to_sql("tall", connection, index=False)

    return cached("all_flights.sqlite", write)


def copying(place):
    import rsql

    def work():
        with rsql.open(sqlite3.connect(place), table="tall", decision="class") as table:
            return table.rows

    return work


def fetching(place):
    def work():
        cursor = sqlite3.connect(place).cursor()
        cursor.execute("SELECT * FROM tall")
        return sum(map(len, iter(lambda: cursor.fetchmany(2_000), [])))

    return work


@benchmark
def any_connection():
    """opening 1M × 30 by DB-API, beside the driver's own fetch"""
    ours, peer = (measure(job, place=_sqlite(ROWS), repeats=3) for job in (copying, fetching))
    assert ours.answer == peer.answer
    report("sqlite3", ours, peer, "fetchmany")
    report("sqlite3, 4M rows", measure(copying, place=_sqlite(4 * ROWS), repeats=1, warm=False))
    ours, peer = (measure(job, place=_flights_in_sqlite(), repeats=3) for job in (copying, fetching))
    report("sqlite3, all_flights", ours, peer, "fetchmany")


@benchmark
def object_store():
    """the bytes that a greedy reduct fetches of Parquet, beside those of its columns"""
    import pyarrow.parquet as pq

    import rsql

    flights = ["carrier", "origin", "dest", "month", "hour"]
    with more_servers.s3_server() as store:
        for path, decision, attributes in [
            (tables.tall_parquet(ROWS, 30, 0.01), "class", list(map(str, range(10)))),
            (table_path("all_flights"), "distance", flights),
        ]:
            file = pq.read_metadata(path)
            chunks = (
                file.row_group(group).column(place)
                for group in range(file.num_row_groups)
                for place in range(file.num_columns)
            )
            used = sum(c.total_compressed_size for c in chunks if c.path_in_schema in (decision, *attributes))
            url, store.served = store.put(path, "table.parquet"), 0
            with rsql.open(url, decision=decision, attributes=attributes) as table:
                table.reduct()
            print(f"  {table.rows:,} rows: {store.served:,} bytes, {store.served / used:.2f}× its columns")
