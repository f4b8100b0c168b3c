"""CSV and TSV. Python's reader defines what a file means; DuckDB scans large regular ones."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from rsql.engines.duckdb import LocalEngine, literal_path
from rsql.errors import FileError, InputError, RsqlError, some
from rsql.sources import cells as typing
from rsql.sources import source as sources
from rsql.sources import transposing
from rsql.sources.grid import HEAD_ROWS, Layout, Line, body, is_blank, read_layout
from rsql.sources.reading import MOST_CELL_CHARACTERS, Reading
from rsql.sources.source import Origin, Source, from_arrow

_DELIMITERS = ("\t", ";", "|", ",")
_SMALL_BYTES = 2_000_000
_SAMPLE_CHARACTERS = 2_000_000
COMPRESSED = (".gz", ".bz2", ".zst", ".lz4")


@contextmanager
def open_text(path: Path, label: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    previous_limit = csv.field_size_limit(MOST_CELL_CHARACTERS)
    try:
        with pa.input_stream(str(path), compression="detect") as stream:
            yield io.TextIOWrapper(stream, encoding=encoding or "utf-8-sig", newline="")
    except UnicodeError as error:
        raise FileError(
            f"{label} is not {encoding or 'UTF-8'} text. Name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except LookupError as error:
        raise FileError(f'encoding "{encoding}" is not known. Try cp1252, latin-1 or utf-16.') from error
    except (OSError, pa.ArrowException) as error:
        raise FileError(f"{label} cannot be read: {error}") from error
    finally:
        csv.field_size_limit(previous_limit)


def parse(text: Iterable[str], delimiter: str, label: str, skip: int = 0) -> Iterator[Line]:
    # A last line that only an open quote can swallow, since a strict reader also refuses `"a" ,b`.
    end = "\x03"
    reader = csv.reader(chain(islice(text, skip, None), [end]), delimiter=delimiter, skipinitialspace=True)
    line = skip + 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(end):
                if cells != [end]:
                    raise FileError(f"{label}, line {line}: a quote is opened and never closed.")
                return
            yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            f"{label}, line {line}: a cell is over the limit of {MOST_CELL_CHARACTERS:,} characters. "
            "Is a quote left open?"
        ) from error


class File:
    """One delimited file, with its separator and header worked out."""

    def __init__(self, path: Path, label: str, reading: Reading) -> None:
        self.path, self.label, self.encoding = path, label, reading.encoding
        self.skip = reading.skip or 0
        with open_text(path, label, self.encoding) as text:
            sample = text.readlines(_SAMPLE_CHARACTERS)[self.skip :][: 4 * HEAD_ROWS]
        if any("\0" in line for line in sample[:1]):
            raise FileError(f"{label} is not a text file, or needs --encoding, as in --encoding utf-16.")
        declared = sample[0].rstrip("\r\n").partition("sep=") if sample else ("", "", "")
        if declared[:2] == ("", "sep=") and len(declared[2]) == 1:  # Excel's own hint
            self.skip += 1
            self.delimiter = declared[2]
        else:
            self.delimiter = _named_delimiter(reading.delimiter) or _find_delimiter(sample, label, reading)

    def lines(self) -> Iterator[Line]:
        with open_text(self.path, self.label, self.encoding) as text:
            yield from parse(text, self.delimiter, self.label, self.skip)


def _named_delimiter(name: str | None) -> str | None:
    delimiter = "\t" if name in ("tab", "\\t") else name
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise FileError(f'delimiter "{name}" must be one character, or the word tab.')
    return delimiter


def _find_delimiter(sample: list[str], label: str, reading: Reading) -> str:
    """The separator that gives the most rows one width."""
    agreeing: dict[str, int] = {}
    for delimiter in _DELIMITERS:
        widths: Counter[int] = Counter()
        if any(delimiter in line for line in sample):
            with suppress(InputError):  # the sample may end inside a quote
                for _, cells in parse(sample, delimiter, label):
                    widths[len(cells)] += not is_blank(cells)
        agreeing[delimiter] = max((rows for width, rows in widths.items() if width > 1), default=0)
    best = [delimiter for delimiter, rows in agreeing.items() if rows == max(agreeing.values())]
    if not agreeing[best[0]]:
        return ","
    if len(best) > 1 and best[0] != "\t" and (reading.header or best != [";", ","]):
        raise FileError(f"{label} could be split on {some(best)} alike. Choose with --delimiter.")
    return best[0]


def read(engine: LocalEngine, paths: list[Path], label: str, reading: Reading) -> Source:
    files = [File(path, label if len(paths) == 1 else str(path), reading) for path in paths]
    if reading.transpose:
        if len(files) > 1:
            raise FileError(f"{label} names {len(files):,} files, and --transpose takes one.")
        return transposing.from_lines(engine, files[0].lines(), label, reading, files[0].delimiter != ",")
    layouts = [read_layout(file.lines(), file.label, reading)[0] for file in files]
    first, layout = files[0], layouts[0]
    for file, other in zip(files, layouts, strict=True):
        if other.names != layout.names:
            raise FileError(f"{first.path} and {file.path} do not have the same header.")
    source = _load(engine, files, layouts, label, reading)
    if list(source.kinds) == layout.names:
        context = {"paths": list(map(literal_path, paths)), "delimiter": first.delimiter, "reading": reading}
        context |= {"skip": layout.first_line - 1, "kinds": source.kinds}
        source.origin = Origin(file=partial(engine.render, "plumbing/source/csv_typed", **context))
    return source


def _load(
    engine: LocalEngine, files: list[File], layouts: list[Layout], label: str, reading: Reading
) -> Source:
    first, layout = files[0], layouts[0]
    rows = chain.from_iterable(
        body(f.lines(), its_layout, f.label) for f, its_layout in zip(files, layouts, strict=True)
    )
    commas_are_free = first.delimiter != ","

    size = sum(file.path.stat().st_size * (10 if file.path.suffix in COMPRESSED else 1) for file in files)
    wide = len(layout.names) > sources.MOST_BOUND_COLUMNS
    fits = size <= _SMALL_BYTES or (
        wide and (size <= sources.MOST_CELLS_IN_MEMORY or len(layout.names) > 4000)
    )

    def scan(path: Path, delimiter: str, skip: int) -> Source:
        text = engine.render(
            "plumbing/source/csv",
            path=literal_path(path),
            delimiter=delimiter,
            skip=skip,
            width=len(layout.names),
            tidy=path != first.path,
        )
        named = engine.define(engine.render("plumbing/source/all", source=text))
        return typing.from_relation(engine, named, layout, label, reading, commas_are_free)

    regular = len(files) == 1 and reading.encoding is None and layout.first_line <= 2
    if regular and (not fits or (engine.replayable and not wide)):  # a trace reads better by the file's name
        # Whatever DuckDB refuses is either tidied or reported, with its line, below.
        with suppress(RsqlError):
            return scan(first.path, first.delimiter, layout.first_line - 1)
    if fits:
        return from_arrow(engine, typing.from_rows(engine, rows, layout, reading, commas_are_free), label)
    tidy = engine.folder / f"{engine.scratch_name()}.csv"
    with tidy.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    try:
        return scan(tidy, ",", 0)
    finally:
        tidy.unlink()
