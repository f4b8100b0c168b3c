"""All reducts, minimal keys, and the shortest reduct."""

import numpy as np

from tests.benchmarks import greedy, tables
from tests.benchmarks.harness import benchmark, cached, measure, report, table_path

DESBORDANTE = ("desbordante", "numpy")


def distinct_rows(name):
    """As CSV, with each value a number, so that both tools read the same table."""

    def write(path):
        import pandas as pd

        frame = pd.read_parquet(table_path(name)).apply(lambda column: pd.factorize(column)[0])
        frame.drop_duplicates().to_csv(path, index=False)

    return cached(f"{name}-distinct.csv", write)


def our_keys(path):
    import pyarrow.csv

    import rsql

    def work():
        with rsql.open(pyarrow.csv.read_csv(path)) as table:
            return sorted(
                [table.attributes.index(name) for name in key] for key in table.keys(time_limit=3600)
            )

    return work


def hyucc(path):
    import desbordante

    def work():
        algorithm = desbordante.ucc.algorithms.HyUCC()
        algorithm.load_data(table=(path, ",", True))
        algorithm.execute(threads=2)
        return sorted(sorted(key.indices) for key in algorithm.get_uccs())

    return work


@benchmark
def keys():
    """minimal keys of the distinct rows, from one CSV file"""
    for name in ("mushroom", "adult", "kddcup99_10pct"):
        path = distinct_rows(name)
        ours, peer = (
            measure(our_keys, path=path, repeats=3),
            measure(hyucc, path=path, repeats=3, warm=False, environment=DESBORDANTE),
        )
        assert ours.answer == peer.answer
        report(name, ours, peer, "HyUCC", f"the same {len(ours.answer)} keys")


def searching(name, everything):
    import pyarrow.parquet as pq

    import rsql

    if name == "copies":
        x, y = tables.as_numpy([1_000_000, 30])
        source = tables.batch(np.hstack([x[:, :12], x[:, :2]]), y)
    else:
        source = pq.read_table(table_path(name))

    def work():
        with rsql.open(source, decision="class") as table:
            return len(table.reducts(method="all"))

    return work if everything else greedy.greedy_of(source)


@benchmark
def all_reducts():
    """beside one greedy reduct; `copies` is 1M × 12 of the generated table, and copies of its first two columns"""
    for name, count in [("mushroom", 292), ("lymphography", 424), ("copies", 4)]:
        if name != "copies":
            table_path(name)
        ours = measure(searching, name=name, everything=True)
        assert ours.answer == count
        report(f"{name}, {count} reducts", ours, measure(searching, name=name, everything=False), "greedy")


def shortest_of(path, discretize):
    import rsql

    def work():
        with rsql.open(path, decision="class", discretize=discretize) as table:
            found = table.reduct(method="shortest")
        return f"{len(found)} attributes, {'proven' if found.proven else 'not proven'}"

    return work


@benchmark
def shortest():
    """within the default time limit"""
    for name in ("mushroom", "zoo", "lymphography", "vote", "audiology", "nakayama"):
        found = measure(
            shortest_of,
            path=table_path(name),
            discretize="sigma" if name == "nakayama" else None,
            repeats=1,
            warm=False,
        )
        report(name, found, note=found.answer)
