"""The commands that print SQL."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Argument, Option

from rsql.cli.app import command
from rsql.cli.options import ColumnOptions, DialectOption, Names, SourceOptions, Using
from rsql.cli.session import Session
from rsql.cli.tables import Beta, Concept, Value
from rsql.errors import InputError


@command(ColumnOptions, SourceOptions)
def sql(
    session: Session,
    question: Annotated[
        str, Argument(help="classes, approximate, conflicts, dependency, pairs, core or votes.")
    ],
    source: Annotated[
        str | None, Argument(help="The table, for its types and bins. Or only name it: --table.")
    ] = None,
    using: Using = None,
    value: Value = None,
    concept: Concept = None,
    beta: Beta = "1",
    dialect: DialectOption = None,
) -> Any:
    """Print a query that answers a question without rsql."""
    asked: dict[str, Any] = {"value": value, "concept": concept, "beta": beta, "dialect": dialect}
    if source:
        return session.open().sql(question, using=using, **asked)

    from rsql.regions.plain_sql import of_names
    from rsql.sources.catalog import origin_of
    from rsql.sources.deriving import parse_derive

    given = session.options(ColumnOptions, SourceOptions)
    keys, everything = _split(using or given["attributes"]), _split(given["attributes"])
    if not keys or given["discretize"] or given["exclude"] or given["ignore_case"]:
        raise InputError(
            "Without a SOURCE, name the attributes with --using or -a, and neither bin nor exclude."
        )
    if question == "dependency" and not everything:
        raise InputError("k compares with all attributes: name them with -a, or give a SOURCE.")
    origin = replace(
        origin_of(given["table"], given["query"], None),
        filter=given["filter"],
        weight=given["weight"],
        derived=parse_derive(given["derive"]),
    )
    return of_names(
        origin, question, [keys, _split(given["decision"]), _split(given["id"]), everything], **asked
    )


def _split(names: Names) -> list[str]:
    return [part.strip() for name in names or () for part in name.split(",")]


@command()
def macros(
    session: Session, dialect: Annotated[str, Option(metavar="NAME", help="duckdb.")] = "duckdb"
) -> Any:
    """Print DuckDB table macros, such as rs_dependency, that answer those questions."""
    from rsql.regions import plain_sql

    if dialect.lower() != "duckdb":
        raise InputError("Only DuckDB has table macros. For other engines, see: rsql sql --help")
    return plain_sql.macros()
