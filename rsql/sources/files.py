"""Find the files that a path names, and hand them to the reader for their ending."""

import glob
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from rsql.engines.duckdb import DuckDBEngine
from rsql.errors import InputError
from rsql.sources import delimited, parquet
from rsql.sources.reading import Reading
from rsql.sources.source import Origin, Source

Reader = Callable[[DuckDBEngine, list[Path], str, Reading], Source]

_READERS: dict[str, Reader] = {".parquet": parquet.read, ".pq": parquet.read}


def locate(engine: DuckDBEngine, path: str) -> tuple[list[Path], bytes]:
    """The files, and the first bytes of the first, which tell some formats apart."""
    try:
        paths = [_spool(engine, sys.stdin.buffer)] if path == "-" else find(path)
        if not paths[0].is_file():
            with paths[0].open("rb") as pipe:
                paths = [_spool(engine, pipe)]
        with paths[0].open("rb") as file:
            return paths, file.read(16)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read(engine: DuckDBEngine, paths: list[Path], start: bytes, label: str, reading: Reading) -> Source:
    reader = (
        parquet.read if start.startswith(b"PAR1") else _READERS.get(paths[0].suffix.lower(), delimited.read)
    )
    source = reader(engine, paths, label, reading)
    lasting = not paths[0].is_relative_to(engine.folder)
    source.origin = (
        Origin(table=(paths[0].name.partition(".")[0],), file=source.origin.file) if lasting else Origin()
    )
    return source


def matching(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path's own test raises on a very long name)
        return sorted(path.rglob("*.parquet"))
    found = glob.glob(glob.escape(str(path))) or glob.glob(str(path), recursive=True)  # noqa: PTH207
    return sorted(match for match in map(Path, found) if not match.is_dir())


def find(pattern: str) -> list[Path]:
    if paths := matching(pattern):
        return paths
    if Path(pattern).is_dir():
        raise InputError(f"{pattern} is a folder with no Parquet files. Name a file, or a glob.")
    raise InputError(f"No such file: {pattern}")


def _spool(engine: DuckDBEngine, stream: BinaryIO) -> Path:
    """A pipe can be read only once, and the readers look twice."""
    path = engine.folder / engine.scratch_name()
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path
