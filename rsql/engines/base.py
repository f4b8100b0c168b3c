"""What every engine does, whichever driver is behind it."""

import secrets
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Literal, Self

import pyarrow as pa

from rsql.engines.dialects import Dialect
from rsql.engines.templates import render
from rsql.errors import InputError, QueryError, RsqlError

Trace = Callable[[str, float], object]

# "other" has no portable type (a UUID, an enum, an interval) and is compared as text.
# "nested" cannot be compared at all.
Kind = Literal[
    "integer",
    "float",
    "real",
    "decimal",
    "text",
    "boolean",
    "date",
    "timestamp",
    "timestamptz",
    "time",
    "other",
    "nested",
]


def kind_of(arrow_type: pa.DataType) -> Kind:
    types = pa.types
    if types.is_dictionary(arrow_type):
        return kind_of(arrow_type.value_type)
    if types.is_timestamp(arrow_type):
        return "timestamptz" if arrow_type.tz else "timestamp"
    tests: list[tuple[Callable[[pa.DataType], bool], Kind]] = [
        (types.is_integer, "integer"),
        (types.is_float64, "float"),
        (types.is_floating, "real"),
        (types.is_decimal, "decimal"),
        (types.is_string, "text"),
        (types.is_large_string, "text"),
        (types.is_string_view, "text"),
        (types.is_boolean, "boolean"),
        (types.is_date, "date"),
        (types.is_time, "time"),
        (types.is_nested, "nested"),
    ]
    return next((kind for test, kind in tests if test(arrow_type)), "other")


class Engine(ABC):
    dialect: Dialect
    driver_errors: tuple[type[Exception], ...]
    can_store = False  # whether it may keep scratch tables

    def __init__(self, trace: Trace | None) -> None:
        self.trace = trace
        self.resources = ExitStack()  # released on close, last in first out
        self._prefix = f"rsql_{secrets.token_hex(4)}"
        self._names_given = 0
        self._stored: set[str] = set()
        self._finish_stream: Callable[[], None] | None = None
        self._closed = False

    @abstractmethod
    def _fetch(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def _execute(self, sql: str) -> None: ...

    @abstractmethod
    def _batches(self, sql: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]: ...

    @abstractmethod
    def _explain(self, error: Exception) -> str:
        """The driver's error in a line or two, without the statement."""

    def _is_bad_input(self, error: Exception) -> bool:
        return False

    def _columns(self, sql: str) -> list[tuple[str, Kind]]:
        return [(field.name, kind_of(field.type)) for field in self._fetch(sql).schema]

    def render(self, template: str, /, **context: object) -> str:
        return render(template, self.dialect, **context)

    def query(self, template: str, /, **context: object) -> pa.Table:
        sql = self.render(template, **context)
        with self._running(template, sql):
            return self._fetch(sql)

    def rows(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        columns = self.query(template, **context).columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def execute(self, template: str, /, **context: object) -> None:
        sql = self.render(template, **context)
        with self._running(template, sql):
            self._execute(sql)

    def columns(self, source: str) -> list[tuple[str, Kind]]:
        sql = self.render("source/head", source=source, rows=0)
        with self._running("source/head", sql):
            return self._columns(sql)

    def stream(self, template: str, /, **context: object) -> pa.RecordBatchReader:
        """The result in batches. A statement run meanwhile first moves the unread ones into memory."""
        sql = self.render(template, **context)
        with self._running(template, sql):
            schema, live = self._batches(sql)
        waiting: deque[pa.RecordBatch] = deque()

        def finish() -> None:
            waiting.extend(live)

        def batches() -> Iterator[pa.RecordBatch]:
            with self._translating(template, sql):
                for batch in live:
                    self._check_open()
                    yield batch
                    self._check_open()
            yield from waiting

        self._finish_stream = finish
        return pa.RecordBatchReader.from_batches(schema, batches())

    def scratch_name(self) -> str:
        self._names_given += 1
        return f"{self._prefix}_{self._names_given}"

    def store(self, template: str, /, **context: object) -> str:
        """Keep a query's result until `drop` or `close`, and return its name."""
        name = self.scratch_name()
        self._stored.add(name)
        self.execute("engine/store", name=name, query=self.render(template, **context))
        return name

    def drop(self, name: str) -> None:
        self.execute("engine/drop", name=name)
        self._stored.discard(name)

    def close(self) -> None:
        if self._closed:
            return
        self._finish_stream = None
        with self.resources:
            try:
                self._abandon_stream()
                for name in sorted(self._stored):
                    with suppress(RsqlError):  # a lost connection has taken its scratch along
                        self.drop(name)
            finally:
                self._closed = True

    def _abandon_stream(self) -> None:  # noqa: B027
        """Free the connection of a half-read result."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise InputError("The table is closed. Read row-level results inside the `with` block.")

    def _free_connection(self) -> None:
        self._check_open()
        finish, self._finish_stream = self._finish_stream, None
        if finish:
            finish()

    @contextmanager
    def _running(self, template: str, sql: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            with self._translating(template, sql):
                self._free_connection()
                yield
        finally:
            if self.trace:
                self.trace(sql, time.perf_counter() - started)

    @contextmanager
    def _translating(self, template: str, sql: str) -> Iterator[None]:
        try:
            yield
        except RsqlError:
            raise
        except self.driver_errors as error:
            message = f"{self.dialect.title}: {self._explain(error)}"
            if self._is_bad_input(error):
                raise InputError(message) from error
            raise QueryError(message, template=template, sql=sql) from error
