"""The commands that learn, apply and judge rules."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from rsql.cli.app import command, table_command
from rsql.cli.options import (
    CandidatesOption,
    ClusterOptions,
    Criterion,
    MeasureOption,
    Names,
    Output,
    Save,
    SourceOptions,
    Using,
)
from rsql.cli.plain_sql import DialectOption
from rsql.cli.session import Session
from rsql.errors import OptionError, check_choice

Default = Annotated[
    str | None, Option(metavar="majority", help="Give unmatched rows the commonest decision, not NULL.")
]


@dataclass
class LearningOptions:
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
    measure: MeasureOption = "gini"
    margin: Annotated[
        str | None, Option(metavar="SHARE", help="What a reduct may lose (default: 0; ensemble: 0.3).")
    ] = None
    n: Annotated[int | None, Option("-n", metavar="N", help="ensemble: how many reducts.")] = None
    candidates: CandidatesOption = None


@table_command
def rules(
    session: Session,
    learning: LearningOptions,
    narrowing: ClusterOptions,
    save: Save = None,
    format: Annotated[str, Option(metavar="text|sql", help="sql prints one CASE expression.")] = "text",
    dialect: DialectOption = None,
    default: Default = None,
) -> Any:
    """Learn if-then rules, to read, to save, or to paste into a view."""
    from rsql.engines.dialects import dialect_named
    from rsql.rules.predictions import is_majority
    from rsql.table import workspace_of

    check_choice("format", format, ("text", "sql"))
    dialect_named(dialect)
    is_majority(default)
    if format != "sql" and (dialect or default):
        raise OptionError("--dialect and --default shape the SQL: add --format sql.")
    table = session.open()
    rule_set = table.rules(**vars(learning), **vars(narrowing))
    if save:
        rule_set.save(save)
    return (
        rule_set.to_sql(dialect or workspace_of(table).origin.dialect or "duckdb", default=default)
        if format == "sql"
        else rule_set
    )


@command(SourceOptions, Output)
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
    from rsql.present import stored
    from rsql.rules.rule_set import read_rules

    rule_set = stored.load(model, {"model": read_rules})
    return rule_set.predict(
        session.source, default=default, id=id, details=details, **session.options(SourceOptions)
    )


@table_command
def evaluate(
    session: Session,
    learning: LearningOptions,
    narrowing: ClusterOptions,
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
    test = test or (session.source if test_table else None)
    return session.open().evaluate(
        folds=folds, test=test, test_table=test_table, default=default, **vars(learning), **vars(narrowing)
    )
