"""PostgreSQL: the counting runs in the server, in one transaction that is rolled back at the end."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
import pyarrow as pa
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from rsql.engines.base import Capabilities, Engine, LocalEngine, Notes, Trace
from rsql.engines.cursors import CursorEngine, ResultColumn
from rsql.engines.dialects import Statement, dialect_named
from rsql.engines.duckdb import literal_path
from rsql.engines.kinds import COMPARED_AS_TEXT, Field, Kind, bindable
from rsql.engines.postgres_copy import copy_out
from rsql.engines.postgres_types import declared_digits, read_any_date, result_column
from rsql.engines.servers import MustBeCopied
from rsql.errors import InputError, QueryError, quoted_examples, warn
from rsql.option_names import flag

_CONNECT_SECONDS = 10
_LOWEST_VERSION = 120_000  # for MATERIALIZED. Redshift, which also lacks savepoints, says that it is 8.0.2
# A right, a table, a schema; a value that does not convert.
_USERS_MISTAKES = ("42501", "42P01", "3F000", "22")

_LOCAL_TYPES = {"integer": "BIGINT", "float": "DOUBLE", "real": "FLOAT"} | dict.fromkeys(
    COMPARED_AS_TEXT, "VARCHAR"
)
_VARYING_PLAN = re.compile(r"rsql_volatile|Sample Scan|Foreign Scan|Limit|Unique|WindowAgg")

# The engines of the open tables that share the transaction that rsql began on a connection.
_sharing: WeakKeyDictionary[Any, list["PostgresEngine"]] = WeakKeyDictionary()


def open_engine(given: Any, trace: Trace | None, resources: ExitStack) -> Engine:
    connection = resources.enter_context(closing(_connect(given))) if isinstance(given, str) else given
    if not connection.closed and connection.info.server_version < _LOWEST_VERSION:
        raise MustBeCopied(connection)
    return PostgresEngine(connection, trace)


def _transaction_ended() -> QueryError:
    message = "PostgreSQL: the transaction was ended while the table was open. Open it again."
    return QueryError(message, code="table_changed")


def _connect(url: str) -> psycopg.Connection[Any]:
    try:
        settings: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        settings = {"host": "@"}
    # Not the driver's words here: they would quote the URL, or a password that spilled into the host.
    if "@" in settings.get("host", "") + settings.get("dbname", "") or re.search(
        r"[^\d,]", settings.get("port", "")
    ):
        raise InputError(
            "The URL is not of the form postgresql://user:password@host:port/database. "
            "In a password, write @ as %40, / as %2F and % as %25."
        )
    defaults: dict[str, Any] = {"fallback_application_name": "rsql", "client_encoding": "utf8"}
    if "PGCONNECT_TIMEOUT" not in os.environ:
        defaults["connect_timeout"] = str(_CONNECT_SECONDS)
    try:
        return psycopg.connect(autocommit=True, **(defaults | settings))
    except psycopg.Error as error:
        cause = str(error).splitlines()[0].removeprefix("connection failed: ")
        raise InputError(
            f"Cannot connect to PostgreSQL: {' '.join(cause.split())}", code="cannot_connect"
        ) from None


class PostgresEngine(CursorEngine):
    """Scratch is kept only in a transaction of rsql's own, whose end takes it along."""

    dialect = dialect_named("postgres")
    can = Capabilities(bit_operations=True, reads_whole_rows=True)
    driver_errors = (psycopg.Error,)

    def __init__(self, connection: psycopg.Connection[Any], trace: Trace | None) -> None:
        super().__init__(trace)
        self._connection = connection
        with self._translating():
            if self._status == TransactionStatus.INERROR:
                raise InputError("The connection's transaction has failed. Roll it back first.")
            if self._status == TransactionStatus.IDLE:
                self._command(self.dialect.begin(connection.autocommit))
        [(isolation, is_ours, may_store)] = self.rows(self.dialect.snapshot())
        if is_ours:
            self.can = replace(self.can, scratch=may_store)
            _sharing.setdefault(connection, []).append(self)
            self.resources.callback(self._end)
        elif isolation in ("read committed", "read uncommitted"):
            self.rows_may_change = True

    @property
    def _status(self) -> TransactionStatus:
        return self._connection.info.transaction_status

    def _command(self, sql: str) -> None:
        with psycopg.Cursor(self._connection) as cursor:
            cursor.execute(sql.encode(), prepare=False)

    def _transaction_is_ours(self) -> bool:
        """Whether it is still open. The user may have ended it, and begun one of their own."""
        if self._status == TransactionStatus.IDLE:
            return False
        with psycopg.Cursor(self._connection, row_factory=tuple_row) as cursor:
            return bool(cursor.execute(self.dialect.snapshot().encode(), prepare=False).fetchall()[0][1])

    def _end(self) -> None:
        _sharing[self._connection].remove(self)
        if _sharing[self._connection]:
            return
        with suppress(psycopg.Error):
            if self._status == TransactionStatus.INERROR or self._transaction_is_ours():
                self._connection.rollback()

    @contextmanager
    def _savepoint(self, *, in_storage_order: bool = False) -> Iterator[None]:
        """Enclose a statement, so that our settings and any failure end with it."""
        if self._status == TransactionStatus.IDLE:
            raise _transaction_ended()
        self._command(self.dialect.enter(self._prefix, in_storage_order))
        try:
            yield
        finally:
            if not self._connection.closed:
                self._command(self.dialect.leave(self._prefix))

    @contextmanager
    def _cursor(self, sql: str, *, streamed: bool = False) -> Iterator[Any]:
        if streamed:  # a named cursor leaves the rows on the server until they are fetched
            cursor: Any = psycopg.ServerCursor(self._connection, self.scratch_name(), row_factory=tuple_row)
        else:
            cursor = psycopg.Cursor(self._connection, row_factory=tuple_row)
        with self._savepoint(), cursor:
            read_any_date(cursor)
            yield cursor.execute(sql.encode()) if streamed else cursor.execute(sql.encode(), prepare=False)

    def _described(self, cursor: Any, *, streamed: bool = False) -> list[ResultColumn]:
        return [result_column(column, streamed=streamed) for column in cursor.description]

    def _array(self, values: Sequence[Any], column: ResultColumn, streamed: bool) -> pa.Array:
        if column.kind != "text" and column.type == pa.string():
            values = [None if value is None else str(value) for value in values]
        return super()._array(values, column, streamed)

    def _columns(self, sql: str) -> list[tuple[str, Kind]]:
        columns = super()._columns(sql)
        self._command(self.dialect.lock(self._prefix, sql))  # rolling back a savepoint let its locks go
        return columns

    def _create_table(self, name: str, query: Statement, notes: Notes) -> None:
        self._change_scratch(query.rewritten(self.dialect.store(name, query)), notes)

    def _drop_table(self, name: str) -> None:
        self._change_scratch(self.dialect.drop(name), list)

    def _leave_stream(self) -> None:
        """Read any half-read stream to its end, since it holds a savepoint open."""
        self._free_connection()

    def _change_scratch(self, statement: Statement, notes: Notes) -> None:
        """Run one statement with the right to write, which the transaction lacks at all other times."""
        with self._running(statement, notes):
            for engine in _sharing[self._connection]:
                engine._leave_stream()
            if not self._transaction_is_ours():
                raise _transaction_ended()
            try:
                self._command(self.dialect.with_right_to_write(statement))
            except BaseException:
                with suppress(psycopg.Error):
                    self._command(self.dialect.after_failed_write())
                raise

    def readable(self, table: str, name_parts: Sequence[str]) -> str:
        columns = dict(self.rows(self.dialect.readable(table)))
        if all(columns.values()) or not any(columns.values()):
            return table
        warn(
            "columns_left_out",
            f"Left out {quoted_examples([name for name in columns if not columns[name]])}, which you may not read.",
        )
        fields = [self.dialect.ident(name) for name in columns if columns[name]]
        return f"(SELECT {', '.join(fields)} FROM {table}) AS readable"

    def may_vary(self, rows: Statement, users_sql: str) -> bool:
        with self._running(self.dialect.plan(self._with_definitions(rows, {}))) as sql:
            return any(map(_VARYING_PLAN.search, self._fetch(sql).column(0).to_pylist()))

    def send(self, source: str, fields: Sequence[Field], target: LocalEngine) -> str:
        """Copy by COPY. The target loads one piece while the next arrives."""
        types = [
            self._decimal_type(source, field)
            if field.kind == "decimal"
            else _LOCAL_TYPES.get(field.kind, field.kind)
            for field in fields
        ]
        path = target.folder / f"{target.scratch_name()}.csv"
        path.touch()
        columns = dict(zip(bindable([field.name for field in fields]), types, strict=True))
        piece = target.render("plumbing/source/copied", path=literal_path(path), columns=columns)
        table = target.store(piece)

        def load(rows: bytearray) -> None:
            path.write_bytes(rows)
            target.execute(target.dialect.insert(table, piece))
            path.unlink()

        with ThreadPoolExecutor(1) as loader:
            loading = loader.submit(lambda: None)

            def deliver(rows: bytearray) -> None:
                nonlocal loading
                loading.result()
                loading = loader.submit(load, rows)

            query = self._with_definitions("plumbing/source/pulled", {"source": source, "fields": fields})
            with self._running(self.dialect.copy(query)) as sql, self._savepoint(in_storage_order=True):
                copy_out(self._connection, sql, deliver)
            loading.result()
        return table

    def _decimal_type(self, source: str, field: Field) -> str:
        """Return a local type for a numeric column, which may have no declared bounds."""
        with (
            self._running(self._with_definitions(self.dialect.declared(source, field), {})) as sql,
            self._cursor(sql) as cursor,
        ):
            if digits := declared_digits(cursor.description[0]):
                return f"DECIMAL{digits}"
        [(scale, fits)] = self.rows(self.dialect.scale(source, field))
        if not fits and not self.rows(self.dialect.fits_double(source, field))[0][0]:
            message = (
                f'"{field.name}" needs over 38 digits to be copied here. Cast it to text in '
                f"{flag('--query')}, or leave it out with {flag('-x')}."
            )
            raise InputError(message, code="uncarried_value")
        return f"DECIMAL(38, {scale})" if fits else "DOUBLE"

    def _explain(self, error: Exception) -> str:
        assert isinstance(error, psycopg.Error)
        cause = error.diag.message_primary or str(error).splitlines()[0]
        if self._connection.closed:
            return f"the connection was lost ({cause})."
        if error.sqlstate == "57014" and "timeout" in cause:
            return f"{cause}. Raise statement_timeout, or use {flag('--pull')} or {flag('--sample-rows')}."
        return f"{cause}."

    def _is_bad_input(self, error: Exception) -> bool:
        return (getattr(error, "sqlstate", None) or "").startswith(_USERS_MISTAKES)
