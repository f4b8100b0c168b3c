"""Arrow IPC and JSON Lines, which Arrow reads whole."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from rsql.engines.duckdb import LocalEngine
from rsql.errors import FileError
from rsql.sources import cells as typing
from rsql.sources.delimited import open_text
from rsql.sources.grid import Layout, check_width
from rsql.sources.reading import Reading
from rsql.sources.source import Source, from_arrow

_JSON_BLOCK_BYTES = 2**26  # a line may be as long


def read_ipc(engine: LocalEngine, paths: list[Path], label: str, reading: Reading) -> Source:
    def one(path: Path) -> pa.Table:
        data = pa.memory_map(str(path)).read_buffer()
        table = (pa.ipc.open_file if data[:6] == b"ARROW1" else pa.ipc.open_stream)(data).read_all()
        table.validate(full=True)
        return table

    return from_arrow(engine, _joined(one, paths, label, "Arrow IPC"), label)


def read_json_lines(engine: LocalEngine, paths: list[Path], label: str, reading: Reading) -> Source:
    spelled: dict[str, None] = {}

    def one(path: Path) -> pa.Table:
        with open_text(path, label, reading.encoding) as text:
            data = text.read().encode()

        def parse(schema: pa.Schema | None) -> pa.Table:
            blocks = pyarrow.json.ReadOptions(block_size=_JSON_BLOCK_BYTES)
            return pyarrow.json.read_json(pa.BufferReader(data), blocks, pyarrow.json.ParseOptions(schema))

        table = parse(None)
        # Arrow takes every date for a timestamp, and drops time zones. They are read as a CSV file's are.
        dates = [field.name for field in table.schema if pa.types.is_timestamp(field.type)]
        spelled.update(dict.fromkeys(dates))
        return (
            parse(pa.schema(dict.fromkeys(dates, pa.string()))).select(table.column_names) if dates else table
        )

    table = _joined(one, paths, label, "JSON Lines (an object on each line, and one type in each column)")
    markers = pa.array(reading.null, pa.string())
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, column in columns.items():
        if name in spelled:
            cells = column.cast(pa.large_string()).combine_chunks()
            columns[name] = typing.from_cells(engine, cells, Layout([name], frozenset(), 0), reading, False)[
                0
            ]
        elif reading.null and pa.types.is_string(column.type):
            columns[name] = pc.if_else(pc.is_in(column, markers), None, column)
    return from_arrow(engine, pa.table(columns), label)


def _joined(read: Callable[[Path], pa.Table], paths: list[Path], label: str, form: str) -> pa.Table:
    try:
        table = pa.concat_tables(map(read, paths), promote_options="permissive")
    except (pa.ArrowException, OSError) as error:
        raise FileError(f"{label} cannot be read as {form}: {error}") from error
    check_width(table.num_columns, label)
    return table
