"""Prepare a table in the way that its shape calls for, and say what the user should know about it."""

from rsql.engines.duckdb import DuckDBEngine
from rsql.errors import InputError, counted, some
from rsql.prepare import discerning
from rsql.prepare.attributes import ORDERED
from rsql.prepare.choices import Choices
from rsql.prepare.in_arrow import InArrow
from rsql.prepare.in_engine import InEngine
from rsql.prepare.prepared import Prepared
from rsql.sources import source as sources
from rsql.sources.source import Sheet, Source


def prepare(source: Source, choices: Choices) -> tuple[Prepared, list[str]]:
    """The table without the rows whose decision is NULL, and the warnings that it deserves."""
    notes = []
    if choices.decision:
        rows, decided = source.count_rows(choices.decision)
        if rows and not decided:
            raise InputError(f"{source.label} has no rows with a decision: {some(choices.decision)} is NULL.")
        if decided < rows:
            source = source.without_nulls(choices.decision)
            notes.append(f"Left out {counted(rows - decided, 'row')} of {rows:,} whose decision is NULL.")
    prepared = code(source, discerning.with_cuts(source, choices))
    if not prepared.rows:
        raise InputError(f"{source.label} has no rows, or none that pass the filter.")
    if prepared.decision_size >= 2**62:
        raise InputError(
            "The decision's columns have too many combinations of values. Use fewer, or bin them."
        )
    return prepared, [*notes, *_notes(prepared)]


def code(source: Source, choices: Choices, *, exact: bool = False) -> Prepared:
    width = len(choices.attributes)
    wide = width > sources.MOST_BOUND_COLUMNS and isinstance(source.engine, DuckDBEngine)
    if wide and (isinstance(source, Sheet) or source.count_rows()[0] * width <= sources.MOST_CELLS_IN_MEMORY):
        return InArrow(source, choices)
    return InEngine(source, choices, exact=exact)


def nearly_identifies(distinct: int, rows: int) -> bool:
    return distinct > 5 and 2 * distinct > rows


def is_measurement(kind: str) -> bool:
    """Whether a column with a value for nearly every row wants binning, rather than leaving out."""
    return kind in ORDERED and kind != "integer"


def _notes(prepared: Prepared) -> list[str]:
    notes = []
    identifying = [
        prepared.names[position]
        for position, size in enumerate(prepared.sizes)
        if nearly_identifies(size, prepared.rows) and not prepared.is_binned(position)
    ]
    if identifying:
        kinds = {prepared.source.kinds[name] for name in identifying}
        cures = ["bin measurements with --discretize"] * any(kind in ORDERED for kind in kinds)
        cures += ["leave ids and names out with -x"] * (not all(map(is_measurement, kinds)))
        notes.append(
            f"Nearly every row has its own value of {some(identifying)}, which makes a short and "
            f"useless reduct: {', or '.join(cures)}."
        )
    uncut = [name for name, binning in prepared.choices.learnt.items() if binning.count == 1]
    if constant := prepared.constant + uncut:
        notes.append(f"Binning left a single bin in {some(constant)}.")
    if prepared.choices.method and not any(map(prepared.is_binned, range(len(prepared.names)))):
        notes.append(
            "Nothing was binned: no column of numbers, dates or times has more than 10 values. "
            "Name one as --discretize COLUMN=METHOD."
        )
    if prepared.mixed_case:
        notes.append(
            f"Some values of {some(prepared.mixed_case)} differ only in letter case, and count as different. "
            "--ignore-case merges them."
        )
    return notes
