"""A series matrix of NCBI's GEO: lines that describe the samples, then a row for each probe."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from rsql.engines.duckdb import LocalEngine
from rsql.errors import FileError, counted
from rsql.sources import cells as typing
from rsql.sources import transposing
from rsql.sources.delimited import open_text, parse
from rsql.sources.grid import Layout, Line
from rsql.sources.reading import Reading
from rsql.sources.source import Source, from_arrow

_DESCRIBING = re.compile(r"!Sample_(title|description|source_name_ch\d|characteristics_ch\d)")


def is_series_matrix(path: Path, label: str, reading: Reading) -> bool:
    with open_text(path, label, reading.encoding) as text:
        return text.read(200).lstrip('\r\n\t "').startswith(("!Series_", "!Sample_"))


def read(engine: LocalEngine, path: Path, label: str, reading: Reading) -> Source:
    reading = replace(reading, header=True, skip=0, transpose=True, null=(*reading.null, "null", "NA"))
    described: list[Line] = []
    with open_text(path, label, reading.encoding) as text:
        for number, line in enumerate(text, 1):
            if line.lstrip('"').startswith("!series_matrix_table_begin"):
                break
            if _DESCRIBING.match(line.lstrip('"')):  # the other lines are free text, with stray quotes
                described.append((number, [cell.strip('" \r\n') for cell in line.split("\t")]))
        else:
            raise FileError(f"{label} has no line !series_matrix_table_begin. Is it cut short?")
        rows = ((number + line, cells) for line, cells in parse(text, "\t", label))
        probes = transposing.to_table(engine, _up_to_the_end(rows, label), label, reading, False)
    about = _characteristics(described, probes.num_rows, label)
    columns = [probes.column(0), *probes.columns[1:]]
    if about:
        cells = pa.array(list(about.values()), pa.list_(pa.large_string())).flatten()
        columns[1:1] = typing.from_cells(
            engine, cells, Layout([*about], frozenset(), 0), reading, False
        ).columns
    sample, *names = probes.column_names
    return from_arrow(engine, pa.table(columns, names=[sample, *about, *names]), label, (sample, *about))


def _up_to_the_end(rows: Iterator[Line], label: str) -> Iterator[Line]:
    for count, (line, cells) in enumerate(rows):
        if cells and cells[0].startswith("!series_matrix_table_end"):
            if count < 2:
                raise FileError(
                    f"{label} has no values. GEO keeps those of this series in a supplementary file."
                )
            return
        yield line, cells
    raise FileError(f"{label} has no line !series_matrix_table_end. Is it cut short?")


def _characteristics(lines: list[Line], samples: int, label: str) -> dict[str, list[str]]:
    """A cell "sex: male" goes to the column sex, whichever line it is on. Others are named by their line."""
    columns: dict[str, list[str]] = {}
    uses: Counter[str] = Counter()
    for line, (tag, *cells) in lines:
        if len(cells) < samples or any(cells[samples:]):
            raise FileError(f"{label}, line {line}: {counted(len(cells), 'value')} for {samples:,} samples.")
        tag = tag.removeprefix("!Sample_")
        line_name = f"{tag}.{uses[tag]}" if uses[tag] else tag
        uses[tag] += 1
        keyed = tag.startswith("characteristics") and all(":" in cell for cell in cells if cell)
        for sample, cell in enumerate(cells):
            if cell:
                key, _, value = map(str.strip, cell.partition(":")) if keyed else (line_name, "", cell)
                column = columns.setdefault(key or line_name, [""] * samples)
                column[sample] = f"{column[sample]}; {value}" if column[sample] else value
    return columns
