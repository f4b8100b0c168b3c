"""Opening CSV files."""

import numpy as np

from tests.benchmarks import greedy, tables
from tests.benchmarks.harness import benchmark, cached, measure, report


def opening(path):
    import rsql

    def work():
        with rsql.open(path, decision="class") as table:
            return len(table.attributes)

    return work


def arrow_alone(path):
    import pyarrow.csv

    blocks = pyarrow.csv.ReadOptions(block_size=2**26)  # its default block is shorter than a line
    return lambda: pyarrow.csv.read_csv(path, blocks).num_columns - 1


@benchmark
def wide_csv():
    """100 × 50,000, as far as `open` goes"""
    draw = np.random.default_rng(0)
    header = ",".join([*(f"g{i}" for i in range(50_000)), "class"])
    for kind, form, values in [
        ("measurements", "%.4f", draw.normal(8, 2, (100, 50_001))),
        ("levels", "%d", draw.integers(0, 3, (100, 50_001))),
    ]:
        values[:, -1] = np.arange(100) % 2

        def write(path, values=values, form=form):
            np.savetxt(path, values, form, ",", header=header, comments="")

        path = cached(f"wide-{kind}.csv", write)
        ours, peer = measure(opening, path=path, repeats=3), measure(arrow_alone, path=path, repeats=3)
        assert ours.answer == peer.answer
        report(kind, ours, peer, "pyarrow.csv")


@benchmark
def tall_csv():
    """one greedy reduct of 10M × 30, with --memory-limit 500MB"""
    import duckdb

    parquet = tables.tall_parquet(10_000_000)
    path = cached("tall.csv", lambda path: duckdb.execute(f"COPY (FROM '{parquet}') TO '{path}'"))
    once = {"memory_limit": "500MB", "repeats": 1, "warm": False}
    ours, peer = (measure(greedy.from_file, path=own, **once) for own in (path, parquet))
    assert ours.answer == peer.answer
    report("CSV of 620 MB", ours, peer, "Parquet")
