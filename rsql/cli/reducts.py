"""The commands that find and check reducts."""

from typing import Annotated, Any

from typer import Option

from rsql.cli.app import table_command
from rsql.cli.options import Holding, Names, Searching, Using
from rsql.cli.session import Session


@table_command
def reduct(
    session: Session,
    searching: Searching,
    method: Annotated[
        str, Option(metavar="NAME", help="greedy, or probe (only what beats chance).")
    ] = "greedy",
    core_first: Annotated[bool, Option("--core-first", help="Start from the core.")] = False,
    prune: Annotated[bool, Option(" /--no-prune", show_default=False, help="Keep every pick.")] = True,
    explain: Annotated[int | None, Option(metavar="N", help="Show each step's N runners-up.")] = None,
    require: Annotated[Names, Option(metavar="COLUMNS", help="Attributes that must be in.")] = None,
) -> Any:
    """Find a few columns that decide the outcome as well as all of them do."""
    return session.open().reduct(
        method=method, core_first=core_first, prune=prune, explain=explain, require=require, **vars(searching)
    )


@table_command
def core(session: Session, holding: Holding) -> Any:
    """Find the attributes that every reduct has."""
    return session.open().core(**vars(holding))


@table_command
def check(session: Session, holding: Holding, using: Using = None) -> Any:
    """Say whether some attributes are a reduct, and what each contributes."""
    return session.open().check(using, **vars(holding))
