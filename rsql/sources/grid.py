"""Find the table in rows of text cells, as people lay it out: titles, blank rows, spare columns."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from rsql.errors import FileError, counted, some, warn
from rsql.sources.reading import MOST_COLUMNS, Reading

Line = tuple[int, list[str]]  # the line on which a row starts, and its cells

SPACE = " \t\xa0"
HEAD_ROWS = 50


@dataclass(frozen=True)
class Layout:
    names: list[str]
    unnamed: frozenset[str]  # columns that the header left blank
    first_line: int  # rows from this line on are data


def is_blank(cells: list[str]) -> bool:
    return not any(cell.strip(SPACE) for cell in cells)


def check_width(columns: int, label: str) -> None:
    if columns > MOST_COLUMNS:
        raise FileError(f"{label} is over the limit of {MOST_COLUMNS:,} columns.")


def read_layout(lines: Iterable[Line], label: str, reading: Reading) -> tuple[Layout, Iterator[Line]]:
    """The layout that the first rows show, and all the rows."""
    head: list[Line] = []
    rest = iter(lines)
    for line in rest:
        if not is_blank(line[1]):
            head.append(line)
        if len(head) >= (HEAD_ROWS if len(line[1]) < 1000 else 5):
            break
    return _find_layout(head, label, reading), chain(head, rest)


def _find_layout(head: list[Line], label: str, reading: Reading) -> Layout:
    titles = 0 if reading.skip is not None or not reading.header else _count_titles(head)
    if titles >= len(head):
        raise FileError(f"{label} has no rows.")
    line, cells = head[titles]
    if titles:
        warn(
            "title_skipped",
            f"{label}: the header is taken from line {line}, below a title of {counted(titles, 'row')}. "
            "--skip N sets the number of lines above the header.",
        )
    check_width(len(cells), label)
    if (
        reading.transpose
        and reading.header
        and {len(row) for _, row in head[titles + 1 :]} == {len(cells) + 1}
    ):
        cells = ["", *cells]  # R writes no heading above the names of its rows
    if not reading.header:
        return Layout([str(position) for position in range(1, len(cells) + 1)], frozenset(), line)

    given = [cell.strip(SPACE) for cell in cells]
    names = [name or f"column {position}" for position, name in enumerate(given, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FileError(
            f"{label}, line {line}: the header repeats {some(repeated)}. "
            "Rename one of each, or add --no-header if the line is data."
        )
    if (
        len(names) > 1
        and not reading.transpose
        and all(name.lstrip("-").replace(".", "", 1).isdigit() for name in names)
    ):
        warn(
            "header_looks_like_data",
            f"{label}, line {line}: the header holds only numbers. Add --no-header if the line is data.",
        )
    return Layout(names, frozenset(names) - frozenset(given), line + 1)


def _count_titles(head: list[Line]) -> int:
    filled = [[bool(cell.strip(SPACE)) for cell in cells] for _, cells in head]
    if not filled:
        return 0
    width = Counter(map(len, reversed(filled))).most_common(1)[0][0]
    used = max(sum(row) for row in filled if len(row) == width)
    for position, row in enumerate(filled[:-1]):
        alone = sum(row) == 1 and used > 1 and not (len(row) == width and row[-1])
        if not alone and not (used > 3 and sum(row) <= used // 2):
            return position
    return len(filled) - 1


def body(lines: Iterable[Line], layout: Layout, label: str) -> Iterator[list[str]]:
    return (cells for _, cells in numbered_body(lines, layout, label))


def numbered_body(lines: Iterable[Line], layout: Layout, label: str) -> Iterator[Line]:
    """The rows of data, each as wide as the header."""
    width = len(layout.names)
    for line, cells in lines:
        if line < layout.first_line or is_blank(cells):
            continue
        if len(cells) < width and layout.unnamed.issuperset(layout.names[len(cells) :]):
            cells = cells + [""] * (width - len(cells))
        if len(cells) < width or not is_blank(cells[width:]):
            raise FileError(
                f"{label}, line {line}: {counted(len(cells), 'cell')}, where the table has "
                f"{counted(width, 'column')}. Mend the line, or check --delimiter and --skip."
            )
        yield line, cells[:width]
