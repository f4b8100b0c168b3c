"""The commands that learn, apply and judge rules."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from rsql.cli.app import command, table_command
from rsql.cli.options import Candidates, Criterion, Measure, Names, Narrowing, Output, Rows, Save, Using
from rsql.cli.plain_sql import Dialect
from rsql.cli.session import Session
from rsql.errors import InputError, check_choice

Default = Annotated[
    str | None, Option(metavar="majority", help="Give unmatched rows the commonest decision, not NULL.")
]


@dataclass
class Learning:
    learner: Annotated[
        str,
        Option(
            metavar="NAME",
            help="reduct (exact), cover (short, for noisy tables) or ensemble (for wide ones).",
        ),
    ] = "reduct"
    using: Using = None
    target: Annotated[
        str | None, Option(metavar="VALUE", help="cover: find the segments rich in this decision.")
    ] = None
    min_support: Annotated[int | None, Option(metavar="ROWS", help="cover: the fewest rows for a rule.")] = (
        None
    )
    min_confidence: Annotated[float | None, Option(metavar="SHARE", help="cover: the least confidence.")] = (
        None
    )
    min_lift: Annotated[
        float | None, Option(metavar="TIMES", help="cover: the least lift (2 with --target).")
    ] = None
    max_rules: Annotated[int | None, Option(metavar="N", help="cover: the most rules (default: 50).")] = None
    method: Annotated[
        str | None, Option(metavar="NAME", help="How reducts are found, as in reduct and reducts.")
    ] = None
    criterion: Criterion = None
    measure: Measure = "gini"
    margin: Annotated[
        str | None, Option(metavar="SHARE", help="What a reduct may lose (default: 0; ensemble: 0.3).")
    ] = None
    n: Annotated[int | None, Option("-n", metavar="N", help="ensemble: how many reducts.")] = None
    candidates: Candidates = None


@table_command
def rules(
    session: Session,
    learning: Learning,
    narrowing: Narrowing,
    save: Save = None,
    format: Annotated[str, Option(metavar="text|sql", help="sql prints one CASE expression.")] = "text",
    dialect: Dialect = None,
    default: Default = None,
) -> Any:
    """Learn if-then rules, to read, to save, or to paste into a view."""
    from rsql.analysis.predictions import is_majority
    from rsql.engines.dialects import dialect_named

    check_choice("format", format, ("text", "sql"))
    dialect_named(dialect or "duckdb")
    is_majority(default)
    if format != "sql" and (dialect or default):
        raise InputError("--dialect and --default shape the SQL: add --format sql.")
    session.check_target(save)
    table = session.open()
    found = table.rules(**vars(learning), **vars(narrowing))
    if save:
        found.save(save)
    return found.to_sql(dialect or table._space.origin.dialect, default=default) if format == "sql" else found


@command(Rows, Output)
def predict(
    session: Session,
    model: Annotated[str, Argument(metavar="MODEL", help="A file from rules --save.")],
    default: Default = None,
    id: Annotated[Names, Option("--id", metavar="COLUMNS", help="Carry these columns along.")] = None,
    details: Annotated[
        bool, Option("--details", help="Add the confidence, and the rule that fired.")
    ] = False,
) -> Any:
    """Apply saved rules to new rows."""
    from rsql import stored
    from rsql.analysis.rule_set import read_rules

    found = stored.load(model, {"model": read_rules})
    return found.predict(session.source, default=default, id=id, details=details, **session.options(Rows))


@table_command
def evaluate(
    session: Session,
    learning: Learning,
    narrowing: Narrowing,
    folds: Annotated[int, Option(metavar="N", help="Bins, reducts and rules are learnt anew in each.")] = 5,
    test: Annotated[
        str | None, Option(metavar="SOURCE", help="Score on this table instead of on folds.")
    ] = None,
    test_table: Annotated[
        str | None, Option(metavar="NAME", help="Or on this table of the same database.")
    ] = None,
    default: Default = None,
) -> Any:
    """Measure how well rules predict rows that they have not seen."""
    session.protect(test)
    test = test or (session.source if test_table else None)
    return session.open().evaluate(
        folds=folds, test=test, test_table=test_table, default=default, **vars(learning), **vars(narrowing)
    )
