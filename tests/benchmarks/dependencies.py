"""Functional dependencies beside Desbordante, and checks beside hand-written SQL."""

import hashlib

import numpy as np

from tests.benchmarks.exhaustive import DESBORDANTE
from tests.benchmarks.harness import benchmark, cached, measure, report, table_path

_ORDERS = {"fewer_orders": 1_000_000, "orders": 10_000_000}
PLANTED = [
    *("zip -> city", "city -> state", "state -> region", "zip -> state", "city -> region", "zip -> region"),
    *("product -> category", "category -> department", "product -> department", "product -> brand"),
    *(
        "day -> month",
        "month -> quarter",
        "day -> quarter",
        "day -> weekday",
        "store -> zip",
        "store -> city",
    ),
    *(
        "category, region -> tax",
        "channel, quantity -> fee",
        "product, state -> tax",
        "store, channel -> fee",
    ),
]


def orders(rows):
    """Twenty columns of an order table, with four hierarchies. All of `PLANTED` hold, but for the last."""

    def write(path):
        import pyarrow as pa
        import pyarrow.parquet as pq

        random = np.random.default_rng(0)

        def derived(source, size):
            return random.integers(0, size, source.max() + 1, np.int32)[source]

        sizes = {"store": 20_000, "product": 5_000, "day": 730, "channel": 4, "quantity": 12, "paid": 5}
        columns = {"id": np.arange(rows, dtype=np.int32)}
        columns |= {name: random.integers(0, size, rows, np.int32) for name, size in sizes.items()}
        chains = [
            ("zip", "store", 8_000),
            ("city", "zip", 900),
            ("state", "city", 50),
            ("region", "state", 6),
        ]
        chains += [("category", "product", 80), ("department", "category", 9), ("brand", "product", 400)]
        for name, source, size in chains:
            columns[name] = derived(columns[source], size)
        day = columns["day"]
        columns |= {"month": day // 31, "quarter": day // 93, "weekday": day % 7}
        columns["tax"] = derived(columns["category"] * 6 + columns["region"], 10)
        columns["fee"] = derived(columns["channel"] * 12 + columns["quantity"], 8)
        columns["returned"] = (random.random(rows) < 0.03).astype(np.int32)
        pq.write_table(pa.table(columns), path)

    return cached(f"orders-{rows}.parquet", write)


def as_csv(name):
    """With each value a number, so that both tools read the same table."""

    def write(path):
        import pandas as pd
        import pyarrow as pa
        import pyarrow.csv

        frame = pd.read_parquet(orders(_ORDERS[name]) if name in _ORDERS else table_path(name))
        table = pa.table({column: pd.factorize(frame[column])[0] for column in frame})
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_header="none"))

    return cached(f"{name}-coded.csv", write)


def _digest(pairs):
    return [len(pairs), hashlib.sha256(repr(sorted(pairs)).encode()).hexdigest()]


def discovering(path, error, **opening):
    import rsql

    def work():
        with rsql.open(path, **opening) as table:
            result, place = (
                table.dependencies(error=error, min_score=0, time_limit=3600),
                table.attributes.index,
            )
            return _digest([(sorted(map(place, each.left)), place(each.right)) for each in result])

    return work


def desbordante_discovering(path, error):
    import desbordante

    def work():
        algorithm = desbordante.afd.algorithms.Pyro() if error else desbordante.fd.algorithms.HyFD()
        algorithm.load_data(table=(path, ",", True))
        algorithm.execute(threads=2, **({"error": error, "max_lhs": 2} if error else {}))
        return _digest([(sorted(each.lhs_indices), each.rhs_index) for each in algorithm.get_fds()])

    return work


def _beside_desbordante(name, error, repeats):
    options = {"path": as_csv(name), "error": error, "repeats": repeats}
    ours = measure(discovering, **options, warm=repeats > 1)
    peer = measure(desbordante_discovering, **options, warm=False, environment=DESBORDANTE)
    assert error or ours.answer == peer.answer
    counts = f"{ours.answer[0]} by g3, {peer.answer[0]} by g1" if error else f"the same {ours.answer[0]}"
    report(name, ours, peer, "Pyro" if error else "HyFD", counts)


@benchmark
def exact_dependencies():
    """every minimal one, from one CSV file"""
    for name, repeats in [("adult", 3), ("all_flights", 1)]:
        _beside_desbordante(name, 0, repeats)


@benchmark
def planted_dependencies():
    """the same of a generated table, 1M × 20. For ten times the rows, HyFD needs over 20 GB"""
    _beside_desbordante("fewer_orders", 0, 1)


@benchmark
def planted_in_little_memory():
    """10M × 20 from Parquet, and from CSV under a memory limit"""
    job = {"error": 0, "repeats": 1, "warm": False}
    parquet = measure(discovering, path=orders(10_000_000), **job)
    limited = measure(discovering, path=as_csv("orders"), memory_limit="1200MB", **job)
    assert parquet.answer == limited.answer
    report("Parquet", parquet)
    report("CSV, 1200MB", limited)


@benchmark
def approximate_dependencies():
    """error 0.01, up to two columns on the left. Pyro's error counts pairs of rows, so it finds others"""
    for name, repeats in [("adult", 3), ("all_flights", 1)]:
        _beside_desbordante(name, 0.01, repeats)


def verifying(path):
    from contextlib import ExitStack

    from rsql.dependencies.checks import CheckOptions
    from rsql.dependencies.verifying import open_checked

    def work():
        with ExitStack() as resources:  # as the command does
            checking = CheckOptions(expect=PLANTED)
            return [check.holds for check in open_checked(path, {}, resources).verify(checking).checks]

    return work


def grouping_by_hand(path):
    import duckdb

    def work():
        with duckdb.connect() as db:
            query = "SELECT count(*) FROM (SELECT 1 FROM '{}' GROUP BY {} HAVING count(DISTINCT {}) > 1)"
            return [db.sql(query.format(path, *check.split("->"))).fetchall() == [(0,)] for check in PLANTED]

    return work


@benchmark
def verify():
    """20 checks on 10M rows of Parquet; one fails"""
    ours, peer = (measure(job, path=orders(10_000_000), repeats=3) for job in (verifying, grouping_by_hand))
    assert ours.answer == peer.answer == [True] * 19 + [False]
    report("orders", ours, peer, "20 GROUP BYs")
