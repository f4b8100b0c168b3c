"""A clustering of attributes: what it says, how it is cut again, and how it is saved."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from rsql.clusters.trees import Tree
from rsql.counting.protocol import Chances
from rsql.errors import InputError, counted
from rsql.present import plots, stored
from rsql.present.display import Grid, listed
from rsql.present.output import StrPath
from rsql.present.results import Result
from rsql.search.chance import LEVEL, p_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Scores:
    """For each attribute. Gains are shares of the table's gini impurity."""

    strength: tuple[float, ...]
    gain: tuple[float, ...]
    expected: tuple[float, ...]
    variance: tuple[float, ...]

    def of(self, places: Sequence[int]) -> "Scores":
        return Scores(*(tuple(column[place] for place in places) for column in vars(self).values()))


@dataclass(frozen=True)
class Cluster:
    cluster: int | str  # its number, from the largest down, or the user's own name for it
    size: int
    medoid: str
    strength: float
    relevance: float
    beats_chance: bool
    attributes: tuple[str, ...]


Group = tuple[int | str | None, Sequence[int], int]  # a name, the places of the members, and of the medoid


def describe_groups(groups: Iterable[Group], names: Sequence[str], scores: Scores) -> tuple[Cluster, ...]:
    groups = sorted(groups, key=lambda group: (-len(group[1]), group[1][0]))
    totals = {
        name: np.array([math.fsum(column[place] for place in places) for _, places, _ in groups])
        for name, column in vars(scores).items()
    }
    real = p_values(Chances(totals), len(groups)) <= LEVEL
    return tuple(
        Cluster(
            number + 1 if label is None else label,
            len(places),
            names[medoid],
            float(totals["strength"][number] / len(places)),
            float((totals["gain"][number] - totals["expected"][number]) / len(places)),
            bool(real[number]),
            tuple(names[place] for place in places),
        )
        for number, (label, places, medoid) in enumerate(groups)
    )


def check_count(count: int, attributes: int) -> None:
    if not 1 <= count <= attributes:
        raise InputError(
            f"There can be from 1 to {attributes:,} clusters of these attributes, not {count:,}."
        )


def cut_groups(tree: Tree, count: int) -> list[Group]:
    check_count(count, tree.leaves)
    return [
        (None, leaves, tree.medoid(node) if tree.medoids else leaves[0])
        for node, leaves in tree.cut(count).items()
    ]


@dataclass(frozen=True, repr=False)
class Clustering(Result):
    clusters: tuple[Cluster, ...]
    dissimilarity: str
    grouping: str
    mean_strength: float  # of all the table's attributes
    left_out: int  # attributes in no cluster
    _names: tuple[str, ...] = field(compare=False)
    _scores: Scores = field(compare=False)
    _tree: Tree | None = None

    def __iter__(self) -> Iterator[Cluster]:
        return iter(self.clusters)

    def __len__(self) -> int:
        return len(self.clusters)

    def cut(self, clusters: int) -> "Clustering":
        """The same tree, cut into another number of clusters. Nothing is counted again."""
        if clusters == len(self):
            return self
        if self._tree is None:
            raise InputError(
                f"A {self.grouping} grouping has no tree to cut again. Cluster anew, or use ward."
            )
        return replace(
            self, clusters=describe_groups(cut_groups(self._tree, clusters), self._names, self._scores)
        )

    def to_arrow(self) -> pa.Table:
        """A row for each attribute, in the form that --groups reads."""
        rows = [
            {"attribute": name, "cluster": cluster.cluster, "medoid": name == cluster.medoid}
            for cluster in self.clusters
            for name in cluster.attributes
        ]
        return pa.Table.from_pylist(rows)

    def _parts(self) -> list[str | Grid]:
        rows = [vars(cluster) | {"attributes": listed(cluster.attributes, 4)} for cluster in self.clusters]
        table = pa.Table.from_pylist(rows).rename_columns({"beats_chance": "beats chance"})
        left_out = f" {self.left_out:,} more are in none." if self.left_out else ""
        return [
            f"{counted(len(self), 'cluster')} of {counted(len(self._names), 'attribute')} "
            f"({self.grouping}, {self.dissimilarity}).{left_out} Mean strength {self.mean_strength:.3f}.",
            Grid.head(table),
        ]

    def plot(self, path: StrPath | None = None) -> "Figure":
        """The dendrogram down to the clusters, with their sizes. `path` ends in .png or .svg."""
        title = f"{len(self._names):,} attributes in {counted(len(self), 'cluster')}"
        nodes, merges = tree_above_cut(self)
        leaves = {
            node: (f"{cluster.cluster}: {cluster.medoid}", cluster.size) for node, cluster in nodes.items()
        }
        return plots.dendrogram(leaves, merges, f"{title} ({self.grouping}, {self.dissimilarity})", path)

    def save(self, path: StrPath) -> None:
        """As JSON, for `rsql.load` and --groups."""
        tree = asdict(self._tree) if self._tree else None
        stored.save(
            path,
            "clustering",
            self.to_dict() | {"attributes": self._names, "scores": vars(self._scores), "tree": tree},
        )


def tree_above_cut(clustering: Clustering) -> tuple[dict[int, Cluster], list[plots.Merge]]:
    """Each cluster by its node, and the merges that join them."""
    if (tree := clustering._tree) is None:
        return dict(enumerate(clustering)), []
    by_first = {cluster.attributes[0]: cluster for cluster in clustering}
    nodes = {
        node: by_first[clustering._names[leaves[0]]] for node, leaves in tree.cut(len(clustering)).items()
    }
    merges = list(zip(range(tree.leaves, 2 * tree.leaves), tree.merges, tree.heights, strict=False))
    return nodes, merges[len(merges) - len(clustering) + 1 :]


def read_clustering(content: dict[str, Any]) -> Clustering:
    names = tuple(map(str, content["attributes"]))
    scores = Scores(**{name: tuple(map(float, column)) for name, column in content["scores"].items()})
    stored.require(all(len(column) == len(names) for column in vars(scores).values()), "scores are missing")
    places = {name: place for place, name in enumerate(names)}
    groups = [
        (cluster["cluster"], [places[a] for a in cluster["attributes"]], places[cluster["medoid"]])
        for cluster in content["clusters"]
    ]
    members = sorted(place for _, group, _ in groups for place in group)
    stored.require(
        names and members == list(range(len(names))), "its clusters do not hold each attribute once"
    )
    labels = {type(cluster["cluster"]) for cluster in content["clusters"]}
    stored.require(
        labels in ({int}, {str}) and all(places for _, places, _ in groups),
        "a cluster lacks its name or members",
    )
    stored.require(
        all(len(str(label)) < 19 for label, _, _ in groups if isinstance(label, int)), "a cluster's number"
    )
    stored.require(
        all(abs(score) < 1e30 for column in vars(scores).values() for score in column), "a score is too large"
    )
    tree = None
    if saved := content["tree"]:
        merges = tuple((int(one), int(other)) for one, other in saved["merges"])
        tree = Tree(
            merges, tuple(map(float, saved["heights"])), tuple(places[names[m]] for m in saved["medoids"])
        )
        stored.require(
            len(merges) == len(tree.heights) == len(tree.medoids) == len(names) - 1, "its tree is cut short"
        )
        stored.require(all(0 <= height < 1e300 for height in tree.heights), "a height does not fit")
        tree.cut(1)  # fails unless each node is merged once
    figures = (
        str(content["dissimilarity"]),
        str(content["grouping"]),
        float(content["mean_strength"]),
        int(content["left_out"]),
    )
    if tree:
        stored.require(
            sorted(tree.cut(len(groups)).values()) == sorted(places for _, places, _ in groups),
            "its tree has other clusters",
        )
    return Clustering(describe_groups(groups, names, scores), *figures, names, scores, tree)
