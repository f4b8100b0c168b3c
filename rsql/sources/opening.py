"""From whatever the user passed to a source on an engine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rsql.engines.base import Trace
from rsql.engines.duckdb import DuckDBEngine
from rsql.sources import files, frames
from rsql.sources.reading import Reading
from rsql.sources.source import Source, from_arrow


@dataclass(frozen=True)
class Access:
    """Which rows to take, and what the engine may use."""

    filter: str | None = None
    ignore_case: bool = False
    memory_limit: str | None = None
    threads: int | None = None
    trace: Trace | None = None

    def local_engine(self) -> DuckDBEngine:
        return DuckDBEngine(memory_limit=self.memory_limit, threads=self.threads, trace=self.trace)


@contextmanager
def opened(given: Any, access: Access, reading: Reading) -> Iterator[Source]:
    with access.local_engine() as engine:
        if isinstance(given, str | os.PathLike):
            source = files.read(engine, os.fspath(given), reading)
        else:
            source = from_arrow(engine, frames.to_arrow(given), "the table")
        if access.filter:
            source = source.where(access.filter)
        yield source.in_lower_case() if access.ignore_case else source
