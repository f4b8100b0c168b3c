"""One greedy reduct, and the core."""

import numpy as np

from tests.benchmarks import tables
from tests.benchmarks.harness import SCIKIT_ROUGH, benchmark, measure, report, table_path


def greedy_of(source, method="greedy", **options):
    import rsql

    def work():
        with rsql.open(source, decision="class", **options) as table:
            return table.reduct(method=method).attributes

    return work


def ours(table):
    return greedy_of(tables.as_arrow(table))


def from_file(path, **options):
    return greedy_of(path, **options)


def scikit_rough(table, candidates=None, count=1):
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as search
    from skrough.disorder_measures import gini_impurity

    x, y = tables.as_numpy(table)
    search(x[:100, :30], y[:100], gini_impurity, 0.0)  # compiles its kernels

    def work():
        found = search(x, y, gini_impurity, 0.0, candidates_count=candidates, n_reducts=count, seed=0)
        return [[int(attribute) for attribute in reduct.attrs] for reduct in found]

    return work


def beside_peer(label, table, repeats=5, peer_repeats=3):
    x, y = tables.as_numpy(table)
    mine = measure(ours, table=table, repeats=repeats)
    peer = measure(scikit_rough, table=table, repeats=peer_repeats, warm=False, environment=SCIKIT_ROUGH)
    assert tables.is_reduct(x, y, [int(name) for name in mine.answer]), mine.answer
    assert tables.is_reduct(x, y, peer.answer[0]), peer.answer
    report(label, mine, peer, "scikit-rough", "both are reducts")


@benchmark
def greedy_wide():
    """all_leukemia, binned beforehand"""
    beside_peer("128 × 12,625", "all_leukemia", repeats=9, peer_repeats=5)


@benchmark
def greedy_tall():
    """the generated table"""
    beside_peer("1M × 30", [1_000_000, 30])
    beside_peer("10M × 30", [10_000_000, 30], repeats=3, peer_repeats=1)


@benchmark
def greedy_real():
    """public tables, coded beforehand for both"""
    for name in ("adult", "connect4", "kddcup99_10pct"):
        tables.coded(name)  # the peer's environment could not make the file
        mine = measure(ours, table=name)
        repeats = 1 if name == "kddcup99_10pct" else 3  # that one takes it a minute
        peer = measure(scikit_rough, table=name, repeats=repeats, warm=False, environment=SCIKIT_ROUGH)
        report(
            name, mine, peer, "scikit-rough", f"{len(mine.answer)} attributes against {len(peer.answer[0])}"
        )


@benchmark
def scaling():
    """ten times the rows, or the columns"""
    for small, large in [
        ([1_000_000, 30], [10_000_000, 30]),
        ([100_000, 30], [100_000, 300]),
        ([128, 5_000], [128, 50_000]),
    ]:
        base = measure(ours, table=small, repeats=3)
        report(
            "{:,} × {:,}".format(*large),
            measure(ours, table=large, repeats=3),
            base,
            "{:,} × {:,}".format(*small),
        )


def awkward(shape):
    import pyarrow as pa

    x, y = tables.as_numpy([1_000_000, 30])
    table = pa.Table.from_batches([tables.batch(x, y)])
    if shape == "decisions":
        return greedy_of(table.set_column(30, "class", [x[:, :5].astype(int) @ 4 ** np.arange(5) % 1000]))
    return greedy_of(table.append_column("code", [np.random.default_rng(1).permutation(len(y)).astype(str)]))


@benchmark
def shapes():
    """shapes that could be cliffs"""
    for rows, columns in [(5_000, 5_000), (100_000, 1_000)]:
        report(f"{rows:,} × {columns:,}", measure(ours, table=[rows, columns], repeats=3))
    report("1M × 30, 1,000 decisions", measure(awkward, shape="decisions", repeats=3))
    report("1M × 31, a column of a million values", measure(awkward, shape="values", repeats=3))


def core_of(path):
    import rsql

    def work():
        with rsql.open(path, decision="class") as table:
            return table.core()

    return work


@benchmark
def core():
    """the core beside the greedy reduct, each from a new open"""
    for name in ("connect4", "kddcup99_10pct"):
        path = table_path(name)
        report(
            name, measure(core_of, path=path, repeats=3), measure(from_file, path=path, repeats=3), "greedy"
        )


@benchmark
def out_of_core():
    """100M × 30 from Parquet, with --memory-limit 4GB"""
    job = {"path": tables.tall_parquet(100_000_000), "memory_limit": "4GB", "repeats": 1, "warm": False}
    for method in ("greedy", "witness"):
        timing = measure(from_file, method=method, **job)
        assert sorted(timing.answer) == list("012345")
        report(method, timing)
