"""Find the order of the rows in time, and the columns that only say when a row was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rsql.data.attributes import ORDERED
from rsql.data.dataset import Dataset
from rsql.data.date_parts import PARTS, part_of
from rsql.data.distinct_rows import DistinctRows
from rsql.data.folds import group_hash_sql
from rsql.data.structure.correlation import finite_sql, groupings, scattered_sql
from rsql.errors import InputError, OptionError
from rsql.option_names import flag

_SHARE_TO_LEARN_FROM = 0.8
_LEAST_VALUES, _MOST_MISSING = 3, 0.05
_NAME_OF_A_BIRTHDAY = re.compile(r"birth|born|(^|[\W_])dob($|[\W_])", re.IGNORECASE)
_ROWS_TO_COMPARE, _SLICES = 5_000, 24
_TWO_YEARS = (
    2 * 365 * 86_400
)  # in seconds. A season has to come round again before it can be told from a period
# The correlations at which a column is taken to follow the clock, the month, or the day of the month.
# The last two allow for a column in local time beside a moment in UTC.
_BY_CLOCK, _BY_MONTH, _BY_DAY = 0.97, 0.9, 0.7


@dataclass(frozen=True)
class TimeOrder:
    column: str
    start_of_latest: Any  # rows from this value on are the latest
    locators: frozenset[str]  # the features that say when a row was, and so cannot hold for later rows


def dates_of(dataset: Dataset, names: Sequence[str]) -> list[str]:
    """List the columns that may say when each row happened."""
    dates = (name for name in names if dataset.source.kinds[name] in PARTS)
    columns = (dataset.outline(dataset.position_of[name]) for name in dates)
    return [
        column.name
        for column in columns
        if column.levels >= _LEAST_VALUES and column.nulls <= _MOST_MISSING * dataset.rows
        if not _NAME_OF_A_BIRTHDAY.search(column.name)
    ]


def time_order(rows: DistinctRows, candidates: Sequence[str], attributes: Sequence[str]) -> TimeOrder:
    """Order the rows by one of the candidates. A row's own date begins later than one that looks back, as a
    customer's first day does; so it is the first that begins about as late as any."""
    ranges = _ranges(rows, [name for name in candidates if rows.fields[name].kind in ORDERED])
    column = candidates[0]
    if ranges:
        low, high = max(ranges.values())
        column = next(name for name, (start, _) in ranges.items() if start >= low - 0.1 * (high - low))
    start = _start_of_latest(rows, column)
    others = [name for name in attributes if name in rows.fields and name != column]
    locators = {
        column,
        *_columns_that_follow(rows.at_most(_ROWS_TO_COMPARE), column, others, ranges.get(column)),
    }
    for name in locators & ranges.keys():
        if ranges[name][1] - ranges[name][0] < _TWO_YEARS:
            locators = locators | {f"month({name})"}
    return TimeOrder(column, start, frozenset(locators))


def day_sql(rows: DistinctRows, column: str) -> str:
    """Write a whole number from 0 up that is the same for the rows of one day."""
    return rows.engine.dialect.expand("structure/parts.day", finite_sql(rows, column))


def _ranges(rows: DistinctRows, names: Sequence[str]) -> dict[str, tuple[float, float]]:
    if not names:
        return {}
    fields = [rows.fields[name] for name in names]
    numbers = [rows.engine.dialect.expand("values.number", field.sql, field.kind) for field in fields]
    [ends] = rows.engine.rows("structure/ranges", source=rows.sql, xs=numbers)
    ranges = zip(names, ends[::2], ends[1::2], strict=True)
    return {name: (low, high) for name, low, high in ranges if low is not None}


def _start_of_latest(rows: DistinctRows, column: str) -> Any:
    field = rows.fields[column]
    found = rows.engine.rows(
        "structure/start_of_latest", source=rows.sql, x=field.sql, share=_SHARE_TO_LEARN_FROM
    )
    if not found:
        raise InputError(
            f'"{column}" has only one value, so there are no later rows to test on.', code="cannot_test"
        )
    [(start,)] = found
    if field.kind not in ORDERED and not re.match(r"\d{4}", str(start)):
        raise OptionError(
            f'"{column}" holds values such as "{start}", whose order in time is unknown. {flag("--time")} '
            "takes dates, numbers, or text that begins with the year."
        )
    return start


def _columns_that_follow(
    rows: DistinctRows, column: str, others: Sequence[str], ends: tuple[float, float] | None
) -> list[str]:
    """List the columns that rise or fall with the time, or that restate its month or its day of the month."""
    if not others:
        return []
    dialect, field = rows.engine.dialect, rows.fields[column]
    numbers = [scattered_sql(rows, name) for name in others]
    if ends is None:
        [by_period] = groupings(rows, [group_hash_sql(rows, [column], 0)], numbers)
        return [name for name, follows in zip(others, by_period.determines(1), strict=True) if follows]
    ordered = [name for name in others if rows.fields[name].kind in ORDERED]
    numbers += [finite_sql(rows, name) for name in ordered]
    keys = [dialect.expand("structure/parts.slice", finite_sql(rows, column), *ends, _SLICES)]
    if field.kind in PARTS:
        year, month, day = (
            f"COALESCE({part_of(field, part, dialect).sql}, 0)" for part in ("year", "month", "day")
        )
        keys += [f"abs({year}) * 12 + {month}", month, day]
    by_clock, *by_calendar = groupings(rows, keys, numbers)
    follows = by_clock.correlations >= _BY_CLOCK
    follows[: len(others)] = False
    if by_calendar:
        by_month, by_season, by_day = by_calendar
        restates_month = by_month.determines(_BY_MONTH)
        if ends[1] - ends[0] >= _TWO_YEARS:
            restates_month &= ~by_season.determines(_BY_MONTH)
        follows |= restates_month
        if by_day.groups > 7:  # of fewer days, the day of the month also gives the weekday
            follows |= by_day.determines(_BY_DAY)
    return [name for name, is_locator in zip([*others, *ordered], follows, strict=True) if is_locator]
