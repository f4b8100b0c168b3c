"""Janusz and Ślęzak's study on the user's table: do clusters make reducts shorter?"""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from statistics import fmean, median, stdev
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rsql import plots
from rsql.analysis import family
from rsql.analysis.clusterer import Clusterer
from rsql.analysis.pools import WIDENED
from rsql.analysis.workspace import Workspace
from rsql.clustering import flat
from rsql.clustering.dissimilarities import COUNTED, NUMERIC
from rsql.counting.protocol import Array
from rsql.display import Grid, Result, jsonable
from rsql.errors import InputError, check_at_least, check_choice
from rsql.output import StrPath
from rsql.search import overlap
from rsql.search.goal import Goal, Progress
from rsql.search.proposers import NEED_CLUSTERS, SAMPLING, Pool
from rsql.search.runs import search

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNCLUSTERED = {"or-dad": "ordered", "rr-das": "random", "or-das": "random"}
_LEAST_TO_SCALE = 20

Several = int | str | Iterable[int | str] | None


@dataclass(frozen=True)
class Trial:
    method: str
    candidates: int | None  # None: one for the ordered methods, the root of the unused for the others
    seconds: float  # for one family
    mean_size: float
    deviation: float | None  # of the repeats' mean sizes
    least_size: int
    overlap: float | None
    union_overlap: float | None
    common: int
    frequent: float
    frequent_overlap: float | None
    grouping: str | None = None
    clusters: int | None = None
    without_largest: bool = False
    largest_cluster: int | None = None
    median_cluster: float | None = None
    smallest_cluster: int | None = None
    difference: float | None = None  # in mean size, from the same method without clusters
    p_value: float | None = None  # of that difference, by Welch's t-test


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    trials: tuple[Trial, ...]
    reducts: int  # in each family
    repeats: int

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(asdict(self)))

    def to_arrow(self) -> pa.Table:
        table = pa.Table.from_pylist([vars(trial) for trial in self.trials])
        first = ["method", "grouping", "clusters", "without_largest"]
        return table.select(first + [name for name in table.column_names if name not in first])

    def _parts(self) -> list[str | Grid]:
        shown = ["method", "candidates", "grouping", "clusters", "without_largest", "mean_size", "difference"]
        table = self.to_arrow().select([*shown, "p_value", "least_size", "overlap", "seconds"])
        table = table.select([name for name in table.column_names if table[name].null_count < len(table)])
        return [
            f"{self.repeats} families of {self.reducts} reducts for each line. "
            "-o and --json add stability and cluster sizes.",
            Grid.head(table.rename_columns([n.replace("_", " ") for n in table.column_names]), rows=200),
        ]

    def plot(self, path: StrPath | None = None) -> "Figure":
        """Mean size against the number of clusters, a panel for each method."""
        panels: dict[str, plots.Panel] = {}
        plain = {(t.method, t.candidates): t.mean_size for t in self.trials if t.clusters is None}
        for trial in self.trials:
            if trial.clusters and trial.grouping:
                title = trial.method + (f", {trial.candidates} candidates" if trial.candidates else "")
                other = _UNCLUSTERED[trial.method]
                panel = panels.setdefault(title, plots.Panel(other, plain[other, trial.candidates], {}))
                points = panel.lines.setdefault((trial.grouping, trial.without_largest), [])
                points.append((trial.clusters, trial.mean_size, trial.deviation or 0.0))
        if not panels:
            raise InputError("There is nothing to plot: no method with clusters was compared.")
        return plots.comparison(panels, path)


def _words(given: Several) -> list[str]:
    values = [] if given is None else [given] if isinstance(given, int | str) else given
    return list(dict.fromkeys(part.strip() for value in values for part in str(value).split(",")))


def _numbers(option: str, given: Several) -> list[int]:
    if not all(word.isdecimal() and int(word) for word in _words(given)):
        raise InputError(f"{option} takes whole numbers from 1 up, as in 10,100.")
    return sorted(map(int, _words(given)))


def _parse_grouping(text: str) -> tuple[str, str]:
    """A dissimilarity (with ward), a grouping (with direct), or both, as in full:average."""
    if ":" in text:
        dissimilarity, _, grouping = text.partition(":")
        return dissimilarity, grouping
    return (text, "ward") if text in (*COUNTED, *NUMERIC) else ("direct", text)


@dataclass
class Study:
    space: Workspace
    goal: Goal
    clusterer: Clusterer
    reducts: int
    repeats: int
    seed: int
    progress: Progress

    def run(self, groupings: Several, clusters: Several, methods: Several, candidates: Several) -> Comparison:
        check_at_least("the number of reducts", self.reducts, 1)
        check_at_least("repeats", self.repeats, 1)
        named = {text: _parse_grouping(text) for text in _words(groupings) or ("direct", "random")}
        counts = _numbers("clusters", clusters) or self._default_counts()
        wanted = _words(methods) or list(family.METHODS)
        for method in wanted:
            check_choice("method", method, family.METHODS)
        for count, (dissimilarity, grouping) in product(counts, named.values()):
            self.clusterer.check(count, dissimilarity, grouping)
        sizes: Sequence[int | None] = _numbers("candidates", candidates) or [None]
        clustered = [
            (m, c) for m in wanted if m in NEED_CLUSTERS for c in (sizes if m in SAMPLING else [None])
        ]
        plain = dict.fromkeys(
            (_UNCLUSTERED.get(m, m), c) for m in wanted for c in (sizes if m in SAMPLING else [None])
        )

        total = len(plain) + len(clustered) * len(named) * sum(1 + (count > 1) for count in counts)
        trials: list[Trial] = []
        means = {}
        for method, size in plain:
            self.progress("comparing methods", len(trials), total)
            trial, means[method, size] = self._trial(
                method, size, [Pool([self.clusterer.kept])] * self.repeats, 0
            )
            trials.append(trial)
        for text, partitions in self._partitions(named if clustered else {}, counts):
            lengths = [len(cluster) for cluster in partitions[0]]
            for skipped, (method, size) in product(range(min(2, len(lengths))), clustered):
                self.progress("comparing methods", len(trials), total)
                pools = [Pool(partition[skipped:]) for partition in partitions]
                trial, own = self._trial(method, size, pools * (self.repeats // len(pools)), len(trials))
                baseline = means[_UNCLUSTERED[method], size]
                trial = replace(trial, grouping=text, clusters=len(lengths), without_largest=bool(skipped))
                trial = replace(
                    trial,
                    largest_cluster=lengths[0],
                    median_cluster=float(median(lengths)),
                    smallest_cluster=lengths[-1],
                )
                trials.append(
                    replace(
                        trial, difference=trial.mean_size - fmean(baseline), p_value=_welch(own, baseline)
                    )
                )
        order = ("ordered", "or-dad", "random", "rr-das", "or-das")
        trials.sort(
            key=lambda trial: (trial.method in SAMPLING, trial.candidates or 0, order.index(trial.method))
        )
        return Comparison(tuple(trials), self.reducts, self.repeats)

    def _default_counts(self) -> list[int]:
        attributes = self.clusterer.count
        if attributes < _LEAST_TO_SCALE:
            return [max(1, attributes // 3)]
        return [count for count in (10, 100) if 2 * count <= attributes]

    def _partitions(
        self, named: dict[str, tuple[str, str]], counts: list[int]
    ) -> Iterator[tuple[str, list[list[Array]]]]:
        """Each grouping at each count, largest cluster first. A random one is drawn anew for each repeat."""
        clusterer, position = self.clusterer, self.space.prepared.position_of
        # In order of dissimilarity, so that each is counted once.
        for text, (dissimilarity, grouping) in sorted(named.items(), key=lambda item: item[1][0]):
            clustering = None
            for count in counts:
                if grouping == "random":
                    draws = (
                        np.random.default_rng([self.seed, count, repeat]) for repeat in range(self.repeats)
                    )
                    yield (
                        text,
                        [
                            [clusterer.kept[own] for own in flat.at_random(clusterer.count, count, d)]
                            for d in draws
                        ],
                    )
                    continue
                if clustering is None or grouping == "kmeans":
                    clustering = clusterer.cluster(count, dissimilarity, grouping, medoids=False)
                yield (
                    text,
                    [[np.array([position[a] for a in own.attributes]) for own in clustering.cut(count)]],
                )

    def _trial(
        self, method: str, size: int | None, pools: list[Pool], number: int
    ) -> tuple[Trial, list[float]]:
        started = time.perf_counter()
        runs = [
            family.run(method, pool, size, self.seed, number, repeat, run)
            for repeat, pool in enumerate(pools)
            for run in range(self.reducts)
        ]
        growths, widened = search(self.goal, runs)
        seconds = (time.perf_counter() - started) / self.repeats
        if widened:
            self.space.warn_once(WIDENED)
        families = [
            [g.chosen for g in growths[low : low + self.reducts]] for low in range(0, len(runs), self.reducts)
        ]
        means = [fmean(map(len, own)) for own in families]
        overlaps = [found for own in families if (found := overlap.average_maximal_overlap(own)) is not None]
        trial = Trial(
            method,
            size,
            seconds,
            mean_size=fmean(means),
            deviation=stdev(means) if self.repeats > 1 else None,
            least_size=min(len(g.chosen) for g in growths),
            overlap=fmean(overlaps) if overlaps else None,
            **overlap.stability(families)._asdict(),
        )
        return trial, means


def _welch(one: list[float], other: list[float]) -> float | None:
    from scipy.stats import ttest_ind

    with warnings.catch_warnings(action="ignore"):  # of samples that never vary
        p = float(ttest_ind(one, other, equal_var=False).pvalue)
    return None if np.isnan(p) else p
