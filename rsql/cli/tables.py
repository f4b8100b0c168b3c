"""The commands that describe a table."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from rsql.cli.app import table_command
from rsql.cli.options import Using
from rsql.cli.session import Session

Value = Annotated[str | None, Option("--value", metavar="VALUE", help="A value of the decision.")]
Concept = Annotated[str | None, Option(metavar="SQL", help="Or the rows that meet a condition.")]


@dataclass
class ThresholdOptions:
    beta: Annotated[str, Option(metavar="SHARE", help="Sets --accept to this, and --reject to the rest.")] = (
        "1"
    )
    accept: Annotated[
        str | None,
        Option(metavar="SHARE", help="A class is inside from this share of its rows (default: 1)."),
    ] = None
    reject: Annotated[
        str | None, Option(metavar="SHARE", help="And outside up to this share (default: 0).")
    ] = None
    min_rows: Annotated[int, Option(metavar="N", help="A smaller class is neither.")] = 1


@table_command
def inspect(session: Session) -> Any:
    """List the columns, and suggest the flags that the table needs."""
    return session.open().inspect()


@table_command
def dependency(session: Session, using: Using = None) -> Any:
    """Measure how far some attributes decide the outcome."""
    return session.open().dependency(using)


@table_command
def classes(session: Session, using: Using = None) -> Any:
    """List the groups of rows that the attributes cannot tell apart."""
    return session.open().classes(using)


@table_command
def approximate(
    session: Session,
    thresholds: ThresholdOptions,
    using: Using = None,
    value: Value = None,
    concept: Concept = None,
) -> Any:
    """Sort rows into certainly in a set, possibly in it, and certainly not.

    With neither --value nor --concept, it sums this up for every decision.
    """
    table = session.open()
    if value is None and concept is None:
        return table.regions(using, **vars(thresholds))
    return table.approximate(using, value=value, concept=concept, **vars(thresholds))


@table_command
def conflicts(session: Session, using: Using = None) -> Any:
    """List the rows that agree on the attributes and differ in the decision."""
    return session.open().conflicts(using)
