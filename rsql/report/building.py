"""Put a report together."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from rsql.engines.base import Engine
from rsql.errors import InputError, RsqlWarning, counted
from rsql.report.answer import answer
from rsql.report.commands import command_line
from rsql.report.findings import Findings
from rsql.report.fitting import fit
from rsql.report.page import Part, Report
from rsql.report.parts import Parts
from rsql.table import DecisionTable

_TITLES = {
    "regions": "What is certain",
    "conflicts": "Rows that contradict each other",
    "core": "The core",
    "reduct": "The reduct, step by step",
    "alternatives": "Other reducts",
    "dendrogram": "Columns that are alike",
    "rules": "Rules",
}
_MOST_SQL = 8_000


def build(table: DecisionTable, source: str, options: dict[str, Any]) -> Report:
    """`source` and `options` are those that opened the table. The warnings go on the page."""
    table._space.need_decision("A report")
    with warnings.catch_warnings(action="ignore", category=RsqlWarning):
        fitted = fit(table, options)
        space, found = fitted.table._space, Findings(fitted.table)
        label = Path(source).name if Path(source).is_file() else space.prepared.source.label
        if not (space.origin.table or space.origin.query):
            space.origin = replace(space.origin, table=("my_table",))
        parts = Parts(found, lambda name, **own: command_line(name, source, fitted.options | own))
        made, left_out = [], []
        for key, title in _TITLES.items():
            part = Part(key, title)
            try:
                with _statements(space.engine) as statements:
                    getattr(parts, key)(part)
            except InputError as refusal:
                left_out.append(f"{title}: {refusal}")
                continue
            _attach_sql(
                part, statements, space.origin.file is not None or not space.prepared.source.from_text
            )
            made.append(part)
        if not found.local:
            left_out.append("Cross-validation and shuffles need the rows here: add --pull or --sample-rows.")
        counts = f"{counted(found.table.rows, 'row')}, {counted(len(found.table.attributes), 'column')}"
        return Report(
            f"What decides {', '.join(found.table.decision)}",
            f"{label}: {counts}",
            answer(found),
            list(space.notes),
            fitted.choices,
            left_out,
            made,
            command_line("report", source, options),
        )


@contextmanager
def _statements(engine: Engine) -> Iterator[list[str]]:
    statements: list[str] = []
    earlier = engine.trace

    def trace(sql: str, seconds: float) -> None:
        statements.append(sql)
        if earlier:
            earlier(sql, seconds)

    engine.trace = trace
    try:
        yield statements
    finally:
        engine.trace = earlier


def _attach_sql(part: Part, statements: list[str], stands_alone: bool) -> None:
    counting = [own for own in statements if "GROUP BY" in own or "bit_count" in own] or statements
    if part.sql and not part.sql_note:
        part.sql_note = "It runs as it stands." if stands_alone else "It runs once the rows are in a table."
    elif not part.sql and counting:
        sql = max([own for own in counting if len(own) <= _MOST_SQL] or counting[:1], key=len)
        part.sql = sql if len(sql) <= _MOST_SQL else f"{sql[:_MOST_SQL]}\n-- cut short"
        part.sql_note = "One of the statements that rsql ran, on its coded rows. --show-sql prints them all."
    # A page that is handed on should not tell where its author keeps their files.
    part.sql = part.sql.replace(f"'{Path.cwd()}/", "'")
