"""Find the files that a path names, and hand them to the reader for their format."""

import glob
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from rsql.engines.duckdb import LocalEngine
from rsql.errors import FileError
from rsql.sources import arff, arrow_files, delimited, geo, parquet, transposing, workbook
from rsql.sources.reading import Reading
from rsql.sources.source import Origin, Source

Reader = Callable[[LocalEngine, list[Path], str, Reading], Source]

# A format is known by its first bytes where it has any of its own, and otherwise by its ending.
_SIGNATURES = {
    b"PAR1": "Parquet",
    b"ARROW1": "Arrow",
    b"\xff\xff\xff\xff": "Arrow",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b'{"': "JSON Lines",
}
_ENDINGS = {
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "Arrow"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), "workbook"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines"),
    ".arff": "ARFF",
}
_GZIP = b"\x1f\x8b"


def locate(engine: LocalEngine, path: str) -> tuple[list[Path], bytes]:
    """The files, and the first bytes of the first, which tell some formats apart."""
    try:
        paths = [_spool(engine, sys.stdin.buffer)] if path == "-" else find(path)
        if not paths[0].is_file():
            with paths[0].open("rb") as pipe:
                paths = [_spool(engine, pipe)]
        with paths[0].open("rb") as file:
            return paths, file.read(16)
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from error


def read(engine: LocalEngine, paths: list[Path], start: bytes, label: str, reading: Reading) -> Source:
    form = _format(paths[0], start, label, reading)
    if reading.sheet is not None and form != "workbook":
        raise FileError(f"--sheet is for workbooks, and {label} is not one.")
    several: dict[str, Reader] = {
        "CSV": delimited.read,
        "Parquet": parquet.read,
        "Arrow": arrow_files.read_ipc,
        "JSON Lines": arrow_files.read_json_lines,
    }
    if form in several:
        source = several[form](engine, paths, label, reading)
    elif len(paths) > 1:
        raise FileError(f"{label} names {len(paths):,} files, and {form} files are read one at a time.")
    else:
        single = {"workbook": workbook.read, "ARFF": arff.read, "GEO": geo.read}[form]
        source = single(engine, paths[0], label, reading)
    if reading.transpose and form not in ("CSV", "workbook", "GEO"):
        source = transposing.from_source(engine, source, reading)
    source.from_text = form not in ("Parquet", "Arrow")
    lasting = not paths[0].is_relative_to(engine.folder)
    source.origin = (
        Origin(table=(paths[0].name.partition(".")[0],), file=source.origin.file) if lasting else Origin()
    )
    return source


def _format(path: Path, start: bytes, label: str, reading: Reading) -> str:
    ending = (path.with_suffix("") if path.suffix in delimited.COMPRESSED else path).suffix.lower()
    known = next(
        (form for signature, form in _SIGNATURES.items() if start.startswith(signature)), _ENDINGS.get(ending)
    )
    return known or ("GEO" if geo.is_series_matrix(path, label, reading) else "CSV")


def matching(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if os.path.isdir(path):  # noqa: PTH112 (Path's own test raises on a very long name)
        return sorted(path.rglob("*.parquet"))
    matches = glob.glob(glob.escape(str(path))) or glob.glob(str(path), recursive=True)  # noqa: PTH207
    return sorted(match for match in map(Path, matches) if not match.is_dir())


def find(pattern: str) -> list[Path]:
    if paths := matching(pattern):
        return paths
    if Path(pattern).is_dir():
        raise FileError(f"{pattern} is a folder with no Parquet files. Name a file, or a glob.")
    raise FileError(f"No such file: {pattern}")


def _spool(engine: LocalEngine, stream: BinaryIO) -> Path:
    """A pipe can be read only once, and the readers look twice."""
    path = engine.folder / engine.scratch_name()
    with path.open("wb") as copy:
        copy.write(start := stream.read(2))
        shutil.copyfileobj(stream, copy)
    return path.rename(path.with_suffix(".gz")) if start == _GZIP else path
