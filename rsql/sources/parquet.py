"""Parquet files."""

from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from rsql.engines.duckdb import LocalEngine, literal_path
from rsql.engines.kinds import bindable
from rsql.errors import FileError, some
from rsql.sources import source as sources
from rsql.sources.reading import Reading
from rsql.sources.source import Origin, Source, Stored, check_names, from_arrow

_MOST_SCANNED_COLUMNS = 4_000  # binding more takes DuckDB longer than reading them whole


def read(engine: LocalEngine, paths: list[Path], label: str, reading: Reading) -> Source:
    names: list[str] = []
    rows = 0
    for path in paths:
        try:
            with pq.ParquetFile(path) as file:
                its_names, rows = file.schema_arrow.names, rows + file.metadata.num_rows
        except (pa.ArrowException, OSError) as error:
            raise FileError(f"{path} is damaged, or is not a Parquet file: {error}") from error
        names = names or its_names
        if odd := sorted(set(its_names) ^ set(names)):
            raise FileError(f"{paths[0]} and {path} do not have the same columns: {some(odd)}.")
    check_names(names, label)

    fits = rows * len(names) <= sources.MOST_CELLS_IN_MEMORY or len(names) > _MOST_SCANNED_COLUMNS
    partitioned = len({path.parent for path in paths}) > 1 and "=" in paths[0].parent.name
    scan = partial(
        engine.render, "plumbing/source/parquet", paths=list(map(literal_path, paths)), hive=partitioned
    )
    if len(names) > sources.MOST_BOUND_COLUMNS and fits:
        source = from_arrow(engine, _read_whole(paths, label), label)
    else:
        source = Stored.of(
            engine,
            engine.define(engine.render("plumbing/source/all", source=scan(names=bindable(names)))),
            label,
            names,
        )
    source.origin = Origin(file=lambda: scan(names=[]))
    return source


def _read_whole(paths: list[Path], label: str) -> pa.Table:
    try:
        # Threads cost more than they save on thousands of short columns.
        tables = [pq.ParquetFile(path).read(use_threads=False) for path in paths]
        return tables[0] if len(tables) == 1 else pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowException, OSError) as error:
        raise FileError(f"{label} cannot be read: {error}") from error
