"""From the options about clusters to the attributes that a search may pick."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from rsql import stored
from rsql.analysis.clusterer import Clusterer
from rsql.analysis.clusters import Cluster, Clustering, read_clustering
from rsql.analysis.workspace import Workspace
from rsql.display import show, to_python
from rsql.errors import InputError, check_choice, some, suggestion, warn
from rsql.search.goal import Progress
from rsql.search.proposers import NEED_CLUSTERS, Pool
from rsql.sources.opening import Access, Opener
from rsql.sources.reading import Reading

DROPS = ("largest", "weak", "garbage")
WIDENED = (
    "The attributes left after dropping or screening cannot hold, so the search went on with the others."
)

Labels = int | str | Iterable[int | str] | None


@dataclass(frozen=True)
class Narrowing:
    clusters: int | None = None
    groups: Any = None
    drop: Labels = None
    within: Labels = None
    screen: float | None = None

    def refuse(self, work: str) -> None:
        if any(option is not None for option in vars(self).values()):
            raise InputError(f"{work} takes no clusters and no screen. Choose its attributes with -a or -x.")

    def pool(self, space: Workspace, method: str, seed: int, progress: Progress) -> Pool:
        drops, within = _words(self.drop), _words(self.within)
        for name in drops:
            check_choice("drop", name, DROPS)
        clusterer = Clusterer(space, self.screen, seed, progress)
        if self.clusters is None and self.groups is None:
            if method in NEED_CLUSTERS or drops or within:
                needy = method if method in NEED_CLUSTERS else "--drop" if drops else "--within"
                raise InputError(f"{needy} needs clusters: add --clusters N or --groups FILE.")
            return Pool([clusterer.kept])
        clustering = resolve(space, clusterer, self.clusters, self.groups, medoids=False)
        chosen = [own for own in _within(clustering, within) if not _is_dropped(clustering, own, drops)]
        clusters = [np.array([space.prepared.position_of[name] for name in own.attributes]) for own in chosen]
        return Pool(
            clusters if self.screen is None else [np.intersect1d(own, clusterer.kept) for own in clusters]
        )


def _words(given: Labels) -> list[str]:
    values = [] if given is None else [given] if isinstance(given, int | str) else given
    return [str(value) for value in values]


def _within(clustering: Clustering, wanted: list[str]) -> list[Cluster]:
    by_label = {"largest": clustering.clusters[0]} | {str(own.cluster): own for own in clustering}
    labels = [
        part for word in wanted for part in ([word] if word in by_label else map(str.strip, word.split(",")))
    ]
    for label in labels:
        if label not in by_label:
            raise InputError(f'There is no cluster "{label}". {suggestion(label, by_label)}')
    named = {by_label[label].cluster for label in labels}
    return [own for own in clustering if not labels or own.cluster in named]


def _is_dropped(clustering: Clustering, cluster: Cluster, drops: list[str]) -> bool:
    return (
        ("largest" in drops and cluster is clustering.clusters[0])
        or ("weak" in drops and cluster.strength < clustering.mean_strength - 1e-12)
        or ("garbage" in drops and not cluster.beats_chance)
    )


def resolve(
    space: Workspace,
    clusterer: Clusterer,
    count: int | None,
    groups: Any,
    dissimilarity: str = "direct",
    grouping: str = "ward",
    *,
    medoids: bool,
) -> Clustering:
    """A new clustering, a saved one (cut again if there is a `count`), or the user's own table of groups."""
    if groups is None:
        count = min(10, clusterer.count) if count is None else count
        return clusterer.cluster(count, dissimilarity, grouping, medoids=medoids)
    if isinstance(groups, str | os.PathLike) and stored.is_stored(groups):
        groups = stored.load(groups, {"clustering": read_clustering})
    if isinstance(groups, Clustering):
        known = space.prepared.position_of
        if unknown := [name for own in groups for name in own.attributes if name not in known]:
            raise InputError(f"The clustering has attributes that this table does not: {some(unknown)}.")
        return groups if count is None else groups.cut(count)
    if count is not None:
        raise InputError("A table of groups cannot be cut again: give either --clusters or --groups.")
    return clusterer.given(_read_groups(space, groups), dissimilarity, medoids=medoids)


def _read_groups(space: Workspace, given: Any) -> dict[int | str, list[int]]:
    if isinstance(given, Mapping) and all(isinstance(label, int | str) for label in given.values()):
        given = {"attribute": list(given), "cluster": list(given.values())}
    with ExitStack() as resources:
        source = Opener(Access(), Reading(categorical=("attribute", "cluster")), resources).open(given)
        table = source.to_arrow(
            [source.column(name, "the groups' column") for name in ("attribute", "cluster")]
        )
    names, labels = map(to_python, table.columns)
    if None in names or None in labels or not names:
        raise InputError("Each row of the groups needs both an attribute and a cluster.")
    prepared = space.prepared
    matches = [
        [own for own in prepared.source.matches(show(name)) if own in prepared.position_of] for name in names
    ]
    if unknown := [name for name, own in zip(names, matches, strict=True) if len(own) != 1]:
        raise InputError(f"The groups name attributes that this table does not have: {some(unknown)}.")
    if repeated := [name for name, count in Counter(own[0] for own in matches).items() if count > 1]:
        raise InputError(f"The groups list {some(repeated)} more than once. An attribute has one cluster.")
    if missing := len(prepared.names) - len(names):
        warn(
            f"{missing:,} of {len(prepared.names):,} attributes are in no group, and are used only if need be."
        )
    groups: dict[int | str, list[int]] = {}
    for [name], label in zip(matches, labels, strict=True):
        groups.setdefault(label if isinstance(label, int) else show(label), []).append(
            prepared.position_of[name]
        )
    return groups
