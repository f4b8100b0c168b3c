"""What every engine does, whichever driver is behind it."""

import math
import re
import secrets
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from rsql.engines.dialects import Dialect, Statement
from rsql.engines.kinds import Field, Kind, bindable, kind_of
from rsql.engines.watching import RowWatch
from rsql.errors import InputError, OutOfTime, QueryError, RsqlError, printable
from rsql.option_names import flag
from rsql.present.values import to_python

Trace = Callable[[str, float], object]
Notes = Callable[[], Iterable[str]]
_NO_STATEMENT = Statement()
_UNREPEATABLE = re.compile(
    r"\b(rand\w*|\w*uuid\w*|\w*sample|shuffle|limit|nextval|now|today|current_\w+)\b", re.I
)


@dataclass(frozen=True)
class Capabilities:
    scratch: bool = False  # it may keep tables of its own
    views: bool = False  # with scratch, it may also name a query as a temporary view
    stores_draws: bool = False  # with scratch, it may store a query of the user's whose rows would not repeat
    one_scratch_scan: bool = False  # a statement should read a scratch table only once
    bit_operations: bool = False  # on 64-bit integers, so that it can count packed rows
    cheap_statements: bool = False  # so cheap that it pays to copy rows, and to split large work
    shared_scans: bool = False  # each scan is so dear to start that many counts should share one
    reads_whole_rows: bool = False  # so a scan of one column costs nearly as much as one of them all
    arrow: bool = False  # it runs in this process, and reads Arrow


class Engine(ABC):
    """A statement is given as a template and its context, or already rendered. `notes` explain it in a trace."""

    dialect: Dialect
    driver_errors: tuple[type[Exception], ...]
    can = Capabilities()
    borrowed = False  # whether it shares a connection on which the user may change or drop the table
    rows_may_change = False  # whether its tables lack a snapshot

    def __init__(self, trace: Trace | None) -> None:
        self.trace = trace
        self.recorded: list[Statement] | None = None  # set it to a list, to gather statements there
        self.resources = ExitStack()  # released on close, last in first out
        self.frame: tuple[str, list[str]] | None = None  # the view and columns of a DataFrame given as source
        self._prefix = f"rsql_{secrets.token_hex(4)}"
        self._names_given = 0
        self._scratch: dict[str, Callable[[], object]] = {}  # how to release each
        self._definitions: dict[str, str] = {}
        self._finish_stream: Callable[[], None] | None = None
        self._closed = False
        self._lock = threading.RLock()
        self._deadline = math.inf
        self._watch = RowWatch()

    @abstractmethod
    def _fetch(self, sql: str) -> pa.Table: ...

    @abstractmethod
    def _execute(self, sql: str) -> None: ...

    @abstractmethod
    def _batches(self, sql: str) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]: ...

    @abstractmethod
    def _explain(self, error: Exception) -> str:
        """Put the driver's error in a line or two, without the statement."""

    def _is_bad_input(self, error: Exception) -> bool:
        return False

    def _columns(self, sql: str) -> list[tuple[str, Kind]]:
        return [(field.name, kind_of(field.type)) for field in self._fetch(sql).schema]

    def local(self, work: str) -> "LocalEngine":
        """Return this engine if it runs in this process, and otherwise refuse the `work` that needs that."""
        raise InputError(
            f"{work} cannot run in {self.dialect.title}. Add {flag('--pull')} to read the table once and "
            "work on it on this computer.",
            code="needs_pull",
        )

    def send(self, source: str, fields: Sequence[Field], target: "LocalEngine") -> str:
        """Copy these columns to the local engine, and return the name of their table there."""
        rows = self.query("plumbing/source/pulled", source=source, fields=fields)
        return target.register(rows.rename_columns(bindable([field.name for field in fields])))

    def readable(self, table: str, name_parts: Sequence[str]) -> str:
        """Return a FROM clause with those columns of a table that the user may read."""
        return table

    def true_kinds(self, source: str, fields: Sequence[Field]) -> dict[str, Kind]:
        """Return a kind that fits, for each column whose values do not fit its declared type."""
        return {}

    def is_instant(self, source: str, field: Field) -> bool:
        """Tell whether a timestamp without a zone is really an instant, which the session shows in its own zone."""
        return False

    def may_vary(self, rows: Statement, users_sql: str) -> bool:
        """Whether a query, with this SQL of the user's in it, may give other rows each time."""
        return bool(_UNREPEATABLE.search(users_sql))

    def watch(self, table: str, state: Callable[[], object]) -> object:
        """Return the table's state. From now on, a question that reads the table fails if that has changed."""
        return self._watch.add(table, state)

    @contextmanager
    def consistent_read(self) -> Iterator[None]:
        """Enclose one question. Other threads wait, and it fails if the rows changed while it ran."""
        with self._lock:
            try:
                yield
            except Exception:
                with suppress(RsqlError):
                    self._watch.compare()
                if not self._watch.changed:  # else that is the cause
                    raise
            self._watch.compare()
            if self._watch.changed:
                raise QueryError(
                    "The table changed after it was opened. Open it again.", code="table_changed"
                )

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Within the block, a query that would start after the deadline raises `OutOfTime`.

        The local engine also interrupts one that is running then.
        """
        earlier, self._deadline = self._deadline, deadline
        try:
            yield
        finally:
            self._deadline = earlier

    def render(self, template: str, /, **context: Any) -> Statement:
        return template if isinstance(template, Statement) else self.dialect.render(template, **context)

    def _with_definitions(self, template: str, context: dict[str, Any]) -> Statement:
        """Render a query that is about to run, with the definitions of the names that it uses."""
        if time.monotonic() > self._deadline:
            raise OutOfTime
        return self._preceded_by(self._definitions, self.render(template, **context))

    def _preceded_by(self, definitions: dict[str, str], statement: Statement) -> Statement:
        used: list[str] = []
        for name, definition in reversed(definitions.items()):
            if any(re.search(rf"{name}\b", sql) for sql in (statement, *used)):
                used.insert(0, definition)
        return statement.rewritten(self.dialect.with_definitions(used, statement)) if used else statement

    def query(self, template: str, /, notes: Notes = list, **context: Any) -> pa.Table:
        with self._running(self._with_definitions(template, context), notes) as sql:
            return self._fetch(sql)

    def counts(self, template: str, /, notes: Notes = list, **context: Any) -> pa.Table:
        """Run a query whose result is plain numbers, which an engine may fetch faster than `query` does."""
        return self.query(template, notes, **context)

    def rows(self, template: str, /, notes: Notes = list, **context: Any) -> list[tuple[Any, ...]]:
        columns = self.query(template, notes, **context).columns
        return list(zip(*map(to_python, columns), strict=True))

    def lists(self, template: str, name: str, items: Sequence[Any], /, **context: Any) -> Iterator[pa.Array]:
        """Yield the values that a template lists for each of `items`, which it is given under `name`."""
        most = self.dialect.most_lists
        for start in range(0, len(items), most):
            context[name] = items[start : start + most]
            for column in self.query(template, **context).columns:
                values = column.combine_chunks()  # an engine without arrays gives one list, as rows
                yield values.flatten() if pa.types.is_list(values.type) else values

    def execute(self, template: str, /, notes: Notes = list, **context: Any) -> None:
        with self._running(self.render(template, **context), notes) as sql:
            self._execute(sql)

    def columns(self, source: str) -> list[tuple[str, Kind]]:
        with self._running(self._with_definitions("plumbing/source/head", {"source": source})) as sql:
            return self._columns(sql)

    def stream(self, template: str, /, **context: Any) -> pa.RecordBatchReader:
        """Return the result in batches. A statement run meanwhile first moves the unread ones into memory."""
        waiting: deque[pa.RecordBatch] = deque()
        with self._lock:
            with self.consistent_read():  # a check after the statement would have to read all its rows first
                sql = self._with_definitions(template, context)
                self._watch.note(sql)
            with self._running(sql):
                schema, live = self._batches(sql)
            self._finish_stream = lambda: waiting.extend(live)

        def next_batch() -> pa.RecordBatch | None:
            with self._lock, self._translating(sql):
                if waiting:
                    return waiting.popleft()
                self._check_open()
                return next(live, None)

        def batches() -> Iterator[pa.RecordBatch]:
            while (batch := next_batch()) is not None:
                yield batch
            with self.consistent_read():
                pass  # this fails if the rows changed before the last batch

        return pa.RecordBatchReader.from_batches(schema, batches())

    def scratch_name(self) -> str:
        self._names_given += 1
        return f"{self._prefix}_{self._names_given}"

    def store(self, template: str, /, notes: Notes = list, **context: Any) -> str:
        """Keep a query's result until `drop` or `close`, and return its name."""
        name, query = self.scratch_name(), self._with_definitions(template, context)
        self._scratch[name] = lambda: self._drop_table(name)
        self._create_table(name, query, notes)
        return name

    def _create_table(self, name: str, query: Statement, notes: Notes) -> None:
        self.execute(query.rewritten(self.dialect.store(name, query)), notes)

    def _drop_table(self, name: str) -> None:
        self.execute(self.dialect.drop(name))

    def define(self, query: Statement, *, costly: bool = False) -> str:
        """Return a short name for a query's rows.

        A `costly` query is stored where there is scratch, and elsewhere runs once in each statement.
        """
        if costly and self.can.scratch:
            return self.store(query)
        name = self.scratch_name()
        if self.can.scratch and self.can.views:
            self.execute(query.rewritten(self.dialect.view(name, query)))
            self._watch.add_view(name, query)
            self._scratch[name] = lambda: self.execute(self.dialect.drop_view(name))
        else:
            self._definitions[name] = self.dialect.definition(name, query, costly)
            self._scratch[name] = lambda: self._definitions.pop(name)
        return name

    def define_for_many_scans(self, query: Statement) -> str:
        """Store a query's rows. Without scratch, name it, so that each statement computes only what it reads."""
        return self.define(query, costly=self.can.scratch)

    def drop(self, name: str) -> None:
        self._scratch[name]()
        del self._scratch[name]

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Scratch that is made within the block goes at its end."""
        earlier = set(self._scratch)
        try:
            yield
        finally:
            self._drop_all_but(earlier)

    def _drop_all_but(self, kept: set[str]) -> None:
        for name in reversed([name for name in self._scratch if name not in kept]):
            with suppress(RsqlError):  # a lost connection has taken its scratch along
                self.drop(name)

    def close(self) -> None:
        if self._closed:
            return
        self._finish_stream = None
        with self._lock, self.resources:
            try:
                self._abandon_stream()
                self._drop_all_but(set())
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
            raise InputError(
                "The table is closed. A result that lists rows reads them from the table, so use it inside "
                "the `with` block."
            )

    def _free_connection(self) -> None:
        self._check_open()
        finish, self._finish_stream = self._finish_stream, None
        if finish:
            finish()

    @contextmanager
    def _running(self, statement: Statement, notes: Notes = list) -> Iterator[Statement]:
        started, failed = time.perf_counter(), True
        self._watch.note(statement)
        try:
            with self._translating(statement):
                self._free_connection()
                yield statement
            failed = False
        finally:
            if self.trace or self.recorded is not None:
                seconds, comments = time.perf_counter() - started, [*statement.heading(), *notes()]
                # What failed is all comment, so that a trace still replays.
                comments += ["This did not finish:", *statement.splitlines()] if failed else []
                lines = [f"-- {printable(line)}" for line in comments] + ([] if failed else [statement])
                explained = statement.rewritten("\n".join(lines))
                if self.recorded is not None:
                    self.recorded.append(explained)
                if self.trace:
                    self.trace(explained, seconds)

    @contextmanager
    def _translating(self, statement: Statement = _NO_STATEMENT) -> Iterator[None]:
        try:
            yield
        except RsqlError:
            raise
        except self.driver_errors as error:
            message = f"{self.dialect.title}: {self._explain(error)}"
            if self._is_bad_input(error):
                raise InputError(message) from error
            raise QueryError(message, template=statement.template, sql=str(statement)) from error


class LocalEngine(Engine):
    """The engine in this process, which reads Arrow data in place. `DuckDbEngine` is the one to start."""

    can = Capabilities(
        scratch=True, views=True, stores_draws=True, bit_operations=True, cheap_statements=True, arrow=True
    )
    folder: Path  # for files that last as long as the engine
    replayable = False  # whether the trace spells out the rows that come from Arrow

    @property
    @abstractmethod
    def memory_limit(self) -> int:
        """In bytes."""

    @property
    @abstractmethod
    def threads(self) -> int: ...

    @abstractmethod
    def register(self, data: pa.Table | pa.RecordBatchReader, batch_rows: int = ...) -> str:
        """Make Arrow data a table until `drop` or `close`, and return its name."""

    @abstractmethod
    def lend(
        self, data: pa.Table | pa.RecordBatchReader, batch_rows: int = ...
    ) -> AbstractContextManager[str]:
        """Make Arrow data a table for the length of a block."""

    @abstractmethod
    def helper(self) -> "LocalEngine":
        """Start another engine with one thread, for work that this one would not spread over its own."""

    def local(self, work: str) -> Self:
        return self
