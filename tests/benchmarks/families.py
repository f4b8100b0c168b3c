"""Families of reducts, and clustering."""

import subprocess
import sys

import numpy as np

from tests.benchmarks import greedy, tables
from tests.benchmarks.harness import SCIKIT_ROUGH, benchmark, cached, measure, report, table_path


def family(method, candidates=None, groups=None):
    import rsql

    source, groups = tables.as_arrow("all_leukemia"), groups and rsql.load(groups)

    def work():
        with rsql.open(source, decision="class") as table:
            return table.reducts(100, method=method, candidates=candidates, groups=groups).reducts

    return work


@benchmark
def families():
    """100 reducts of all_leukemia"""
    import rsql

    def write(path):
        with rsql.open(tables.as_arrow("all_leukemia"), decision="class") as table:
            table.cluster(10).save(path)

    x, y = tables.as_numpy("all_leukemia")
    for method, candidates, clustered in [("ordered", 1, ["or-dad"]), ("random", 100, ["rr-das", "or-das"])]:
        ours = measure(family, method=method, candidates=candidates)
        once = {"repeats": 1, "warm": False, "environment": SCIKIT_ROUGH}
        peer = measure(greedy.scikit_rough, table="all_leukemia", candidates=candidates, count=100, **once)
        assert all(tables.is_reduct(x, y, list(map(int, reduct))) for reduct in ours.answer)
        report(
            method,
            ours,
            peer,
            "scikit-rough",
            f"mean sizes {np.mean([*map(len, ours.answer)])}, {np.mean([*map(len, peer.answer)])}",
        )
        for name in clustered:
            groups = cached("leukemia-clusters.json", write)
            report(name, measure(family, method=name, candidates=candidates, groups=groups), ours, method)


def dissimilarities(name, attributes):
    import rsql
    from rsql.clusters.clusterer import Clusterer

    space = rsql.open(tables.as_arrow("all_leukemia"), decision="class")._space
    return lambda: Clusterer(space, None).condensed(name, np.arange(attributes))[:999].tolist()


def jaccard(attributes):
    from scipy.spatial.distance import pdist

    x, y = tables.as_numpy("all_leukemia")
    one, other = np.nonzero(y[:, None] < y)
    vectors = np.ascontiguousarray((x[one, :attributes] != x[other, :attributes]).T)
    return lambda: pdist(vectors, "jaccard")[:999].tolist()


@benchmark
def dissimilarity():
    """nanoseconds for two attributes of all_leukemia"""

    def per_pair(job, attributes, **arguments):
        timing = measure(job, attributes=attributes, repeats=1, warm=False, **arguments)
        return timing.seconds / (attributes * (attributes - 1) / 2) * 1e9, timing.answer

    direct, answer = per_pair(dissimilarities, 12_625, name="direct")
    relative, _ = per_pair(dissimilarities, 5_000, name="relative")
    peer, expected = per_pair(jaccard, 1_500)
    assert np.allclose(answer, expected)
    print(f"  direct {direct:.0f} | pdist {peer:.0f} | {peer / direct:.1f}× faster")
    print(f"  relative {relative:.0f} | {relative / direct:.1f}× the cost of direct")


def command(path):
    import resource

    def work():
        arguments = ["cluster", path, "-d", "class", "--discretize", "sigma", "--clusters", "10"]
        subprocess.run([sys.executable, "-m", "rsql", *arguments], check=True, stdout=subprocess.DEVNULL)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6

    return work


def linkage():
    from scipy.cluster import hierarchy

    import rsql
    from rsql.clusters.clusterer import Clusterer

    with rsql.open(tables.as_arrow("nakayama"), decision="class") as table:
        clusterer = Clusterer(table._space, None)
        condensed = clusterer.condensed("direct", clusterer.kept)
    return lambda: len(hierarchy.linkage(condensed, "ward"))


@benchmark
def clustering():
    """nakayama's 22,283 attributes into 10 clusters"""
    ours = measure(command, path=table_path("nakayama"), repeats=1, warm=False)
    ours.megabytes = ours.answer
    report("whole command", ours, measure(linkage, repeats=1, warm=False), "SciPy's linkage alone")
