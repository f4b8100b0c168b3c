"""The commands that find and check reducts."""

from typing import Annotated, Any

from typer import Option

from rsql.cli.app import table_command
from rsql.cli.options import Candidates, Holding, Names, Narrowing, Plot, Searching, Using
from rsql.cli.session import Session


@table_command
def reduct(
    session: Session,
    searching: Searching,
    narrowing: Narrowing,
    method: Annotated[
        str, Option(metavar="NAME", help="greedy, ordered, or probe (only what beats chance).")
    ] = "greedy",
    core_first: Annotated[bool, Option("--core-first", help="Start from the core.")] = False,
    prune: Annotated[bool, Option(" /--no-prune", show_default=False, help="Keep every pick.")] = True,
    explain: Annotated[int | None, Option(metavar="N", help="Show each step's N runners-up.")] = None,
    require: Annotated[Names, Option(metavar="COLUMNS", help="Attributes that must be in.")] = None,
    order: Annotated[
        Names, Option(metavar="COLUMNS", help="For ordered: the order (default: random).")
    ] = None,
    plot: Plot = None,
) -> Any:
    """Find a few columns that decide the outcome as well as all of them do."""
    session.check_picture(plot)
    found = session.open().reduct(
        method=method,
        core_first=core_first,
        prune=prune,
        explain=explain,
        require=require,
        order=order,
        **vars(searching),
        **vars(narrowing),
    )
    if plot:
        found.plot(plot)
    return found


@table_command
def reducts(
    session: Session,
    searching: Searching,
    narrowing: Narrowing,
    method: Annotated[
        str, Option(metavar="NAME", help="random, ordered, or-dad, rr-das or or-das.")
    ] = "random",
    n: Annotated[int, Option("-n", metavar="N", help="How many runs.")] = 10,
    candidates: Candidates = None,
) -> Any:
    """Find many different reducts, and the attributes that keep coming back."""
    return session.open().reducts(
        n, method=method, candidates=candidates, **vars(searching), **vars(narrowing)
    )


@table_command
def core(session: Session, holding: Holding) -> Any:
    """Find the attributes that every reduct has."""
    return session.open().core(**vars(holding))


@table_command
def check(session: Session, holding: Holding, using: Using = None) -> Any:
    """Say whether some attributes are a reduct, and what each contributes."""
    return session.open().check(using, **vars(holding))
