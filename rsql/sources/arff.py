"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import arff
import pyarrow as pa

from rsql.engines.duckdb import LocalEngine
from rsql.errors import FileError, InputError, some, warn
from rsql.sources import cells as typing
from rsql.sources.delimited import open_text
from rsql.sources.grid import Layout, check_width
from rsql.sources.reading import Reading
from rsql.sources.source import MOST_CELLS_IN_MEMORY, Source, from_arrow

_DECLARATION = re.compile(
    r"""\s*@attribute\s+('.*?'(?=\s|\{)|".*?"(?=\s|\{)|[^\s{]+)\s*(.*?)\s*""", re.I | re.S
)
_READ_AS = {"numeric": "numeric", "string": "string", "date": "string"}


def read(engine: LocalEngine, path: Path, label: str, reading: Reading) -> Source:
    with open_text(path, label, reading.encoding) as text:
        lines = _Lines(text)
        try:
            content = arff.ArffDecoder().decode(lines, return_type=arff.DENSE_GEN)
            names = [name for name, _ in content["attributes"]]
            check_width(len(names), label)
            rows: list[list[Any]] = []
            for row in content["data"]:
                rows.append(row)
                if len(rows) * len(names) > MOST_CELLS_IN_MEMORY:
                    raise FileError(f"{label} is over the limit of {MOST_CELLS_IN_MEMORY:,} cells for ARFF.")
        except (InputError, UnicodeError):
            raise
        except (arff.ArffException, ValueError, TypeError) as error:
            cause = re.sub(r",? (at|in) line (%d|-?\d+)", "", getattr(error, "message", None) or str(error))
            raise FileError(f"{label}, line {lines.number}: not valid ARFF. {cause[:200]}") from error
    if not rows:
        raise FileError(f"{label} has no rows.")
    declared = lines.kinds
    if lines.sparse and (strings := [n for n, kind in zip(names, declared, strict=True) if kind == "string"]):
        warn(
            "sparse_text",
            f'{label}: where a sparse row leaves out the text of {some(strings)}, it is read as "0".',
        )

    columns = {
        name: _column(values, kind, reading)
        for name, kind, values in zip(names, declared, zip(*rows, strict=True), strict=True)
    }
    if dates := [name for name, kind in zip(names, declared, strict=True) if kind == "date"]:
        cells = pa.concat_arrays([columns[name] for name in dates])
        typed = typing.from_cells(engine, cells, Layout(dates, frozenset(), 0), reading, False)
        columns.update(zip(dates, typed.columns, strict=True))
    return from_arrow(engine, pa.table(columns), label)


class _Lines:
    """The library rounds `integer` values and refuses `date`, so those are declared as what it reads whole."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines
        self.number, self.sparse = 0, False
        self.kinds: list[str] = []

    def __iter__(self) -> Iterator[str]:
        for line in map(str.lstrip, self._lines):
            self.number += 1
            self.sparse |= line.startswith("{")
            if declaration := _DECLARATION.fullmatch(line):
                word = re.split(r"[\s%]", declaration[2].lower())[0]
                self.kinds.append("numeric" if word in ("real", "integer") else word)
                nominal = declaration[2][: declaration[2].rfind("}") + 1]
                yield f"@attribute {declaration[1]} {_READ_AS.get(self.kinds[-1]) or nominal or word}"
            else:
                yield "@relation table" if line.lower().startswith("@relation") else line


def _column(values: tuple[Any, ...], kind: str, reading: Reading) -> pa.Array:
    if kind != "numeric":
        return pa.array([None if value in reading.null else value for value in values], pa.large_string())
    whole = all(value is None or (value.is_integer() and abs(value) < 2**53) for value in values)
    return pa.array(values, pa.float64()).cast(pa.int64() if whole else pa.float64())
