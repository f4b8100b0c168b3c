"""The commands about clusters of attributes."""

from typing import Annotated, Any

from typer import Option

from rsql.cli.app import table_command
from rsql.cli.options import (
    Clusters,
    Groups,
    Holding,
    Names,
    Plot,
    Save,
    Screen,
    Searching,
)
from rsql.cli.session import Session


@table_command
def cluster(
    session: Session,
    clusters: Clusters = None,
    dissimilarity: Annotated[
        str, Option(metavar="NAME", help="direct, relative, full, correlation or euclidean.")
    ] = "direct",
    grouping: Annotated[
        str, Option(metavar="NAME", help="ward, average, complete, kmeans, random or worst.")
    ] = "ward",
    groups: Groups = None,
    screen: Screen = None,
    save: Save = None,
    plot: Plot = None,
) -> Any:
    """Group the attributes that can stand in for each other (by default, in 10 clusters).

    SOURCE may also be a saved clustering, to cut it again without the table.
    """
    from rsql.clusters.clustering import read_clustering
    from rsql.present import stored

    if stored.is_stored(session.source):
        clustering = stored.load(session.source, {"clustering": read_clustering})
        clustering = clustering if clusters is None else clustering.cut(clusters)
    else:
        clustering = session.open().cluster(
            clusters, dissimilarity=dissimilarity, grouping=grouping, groups=groups, screen=screen
        )
    if save:
        clustering.save(save)
    if plot:
        clustering.plot(plot)
    return clustering


@table_command
def substitutes(
    session: Session,
    holding: Holding,
    using: Annotated[
        Names, Option("--using", metavar="COLUMNS", help="A reduct (default: the greedy one).")
    ] = None,
    n: Annotated[int, Option("-n", metavar="N", help="Stand-ins to list for each attribute.")] = 3,
) -> Any:
    """List each attribute's nearest stand-ins, and whether they can really replace it."""
    return session.open().substitutes(using, n=n, **vars(holding))


@table_command
def compare(
    session: Session,
    searching: Searching,
    grouping: Annotated[
        Names,
        Option(
            metavar="NAMES",
            help="Dissimilarities, groupings, or both as full:average (default: direct,random).",
        ),
    ] = None,
    clusters: Annotated[
        Names, Option(metavar="COUNTS", help="Numbers of clusters (default: 10,100).")
    ] = None,
    method: Annotated[
        Names, Option(metavar="NAMES", help="Of or-dad, rr-das and or-das (default: all).")
    ] = None,
    candidates: Annotated[
        Names, Option(metavar="COUNTS", help="Sample sizes (default: the root of the unused).")
    ] = None,
    n: Annotated[int, Option("-n", metavar="N", help="Reducts in a family.")] = 10,
    repeats: Annotated[int, Option(metavar="N", help="Families for each setting.")] = 5,
    screen: Screen = None,
    plot: Plot = None,
) -> Any:
    """Test whether clusters make this table's reducts shorter, as Janusz and Ślęzak did."""
    comparison = session.open().compare(
        grouping=grouping,
        clusters=clusters,
        method=method,
        candidates=candidates,
        n=n,
        repeats=repeats,
        screen=screen,
        **vars(searching),
    )
    if plot:
        comparison.plot(plot)
    return comparison
