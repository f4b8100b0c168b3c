"""Put a report together, and write it."""

from dataclasses import replace
from typing import Any

from rsql.errors import InputError, OptionError, UnknownColumnError, counted, silenced
from rsql.explanations import wording
from rsql.explanations.explanation import Explanation
from rsql.present.output import StrPath, check_target, replacing
from rsql.report.blocks import Section
from rsql.report.exact_findings import ExactFindings
from rsql.report.exact_options import choose_exact_options
from rsql.report.exact_sections import exact_part
from rsql.report.exact_wording import exact_opening
from rsql.report.page import Report
from rsql.report.reported_table import ReportedTable
from rsql.report.tested_sections import tested_opening, tested_sections

_ENDINGS = (".html", ".htm")


def write_report(table: ReportedTable, path: StrPath, holdout: dict[str, Any]) -> Report:
    """Write the page to `path`. `holdout` has the arguments of `explain` that say which rows to hold out."""
    check_target(path, _ENDINGS)
    table.space.need_decision("A report")
    with silenced():  # the warnings that matter go on the page
        report = _build(table, holdout)
    with replacing(path) as partial:
        partial.write_text(report.html(), "utf-8")
    return report


def _build(table: ReportedTable, holdout: dict[str, Any]) -> Report:
    explanation, refusals = _explain(table, holdout)
    sections = tested_sections(explanation, table, holdout)
    exact_table, choices = choose_exact_options(table, explanation.set_aside)
    findings = ExactFindings(exact_table, explanation, holdout)
    exact = exact_part(findings)

    notes = [] if findings.is_the_answer else wording.closing_lines(explanation)
    # A warning that the chosen options mend is no longer true.
    notices = [notice for notice in table.space.notices if notice in exact_table.space.notices]
    notes += [notice.message for notice in notices]
    if notes:
        sections.append(Section("notes", "Notes", [*notes]))
    return Report(
        title=f"What decides {', '.join(table.decision)}?",
        subtitle=_subtitle(table),
        opening=exact_opening(findings) if findings.is_the_answer else tested_opening(explanation),
        sections=sections,
        exact=replace(exact, choices=choices, left_out=[*refusals, *exact.left_out]),
        explanation=explanation,
        notices=notices,
        commands=table.commands("report", **holdout),
    )


def _subtitle(table: ReportedTable) -> str:
    rows = counted(table.space.dataset.rows, "row")
    return (
        f"{table.label}, {rows}" if table.space.whole is None else f"{table.label}, a random sample of {rows}"
    )


def _explain(table: ReportedTable, holdout: dict[str, Any]) -> tuple[Explanation, list[str]]:
    """Return the explanation. If the table allows none, return an empty one and the reason."""
    try:
        return table.ask.explain(**holdout), []
    except (OptionError, UnknownColumnError):
        raise
    except InputError as refusal:
        decision, rows = ", ".join(table.decision), table.space.dataset.rows
        return Explanation(decision=decision, rows=rows, reason=str(refusal)), [str(refusal)]
