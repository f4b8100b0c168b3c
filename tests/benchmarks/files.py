"""Opening CSV files."""

import compileall
import subprocess
import sys

import numpy as np

from tests.benchmarks import explain, greedy, tables
from tests.benchmarks.harness import ROOT, benchmark, cached, measure, report, table_path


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


def duckdb_load(path, types):
    import duckdb

    load = f"CREATE TABLE loaded AS FROM read_csv('{path}', header = true, auto_detect = false, columns = {types})"
    return lambda: duckdb.connect().execute(load).fetchone()[0]


@benchmark
def open_tall_csv():
    """as far as `open` goes, beside DuckDB's own load with the types given"""
    import duckdb

    for name, rows in [
        ("3M × 30 of digits", f"FROM '{tables.tall_parquet(3_000_000)}'"),
        ("1M × 30 of mixed types", f"SELECT * RENAME (d AS class) FROM '{explain.noisy_mixed(1_000_000)}'"),
        ("kddcup99_10pct", f"FROM '{table_path('kddcup99_10pct')}'"),
    ]:
        path = cached(f"{name}.csv", lambda path, rows=rows: duckdb.execute(f"COPY ({rows}) TO '{path}'"))
        found = duckdb.read_csv(path, sample_size=-1)
        types = dict(zip(found.columns, map(str, found.types), strict=True))
        ours, peer = (
            measure(opening, path=path, repeats=3),
            measure(duckdb_load, path=path, types=types, repeats=3),
        )
        report(name, ours, peer, "DuckDB")


def process(words):
    return lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True).returncode


@benchmark
def whole_command():
    """from the shell, with compiled bytecode"""
    compileall.compile_dir(ROOT / "rsql", quiet=1)
    imports = measure(process, words=["-c", "import duckdb, pyarrow, numpy"], repeats=9)
    for name, flags in [("zoo", []), ("all_leukemia", ["--discretize", "sigma"])]:
        words = ["-m", "rsql", "reduct", table_path(name), "-d", "class", *flags]
        report(name, measure(process, words=words, repeats=9), imports, "importing duckdb, pyarrow and numpy")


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
