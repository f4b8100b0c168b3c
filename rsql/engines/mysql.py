"""MySQL and MariaDB: the counting runs in the server, in one read-only snapshot."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
import pymysql
from pymysql.constants import FIELD_TYPE, SERVER_STATUS

from rsql.engines.base import Capabilities, Engine, LocalEngine, Notes, Trace
from rsql.engines.cursors import CursorEngine, ResultColumn
from rsql.engines.dialects import Statement
from rsql.engines.kinds import Field, Kind
from rsql.engines.mysql_connections import connect, connect_again, dialect_of, disconnect
from rsql.engines.mysql_scratch import ScratchSession
from rsql.engines.mysql_types import MOST_DIGITS, Cursor, digits_of, result_column
from rsql.engines.waiting import Worker
from rsql.errors import InputError, QueryError, quoted_examples, warn
from rsql.option_names import flag

# A sort, and so a window, compares only this many bytes of a text. The limit is raised for a table that needs it.
_USUAL_SORT_LENGTH, _MOST_SORT_LENGTH = 16_008, 2**23
_KEYS_IN_A_SORT_BUFFER = 64
# The least that each setting must be. The defaults would cut results short, or group on disk.
_SETTINGS = {
    "max_sort_length": _USUAL_SORT_LENGTH,
    "sort_buffer_size": 2**26,
    "tmp_table_size": 2**28,
    "max_heap_table_size": 2**28,
    "sql_select_limit": 2**64 - 1,
    "sql_big_selects": 1,
    "net_write_timeout": 3_600,  # it waits for the reader of a stream
}
_DENIED_COLUMN, _DENIED_TABLE = 1143, 1142
_USERS_MISTAKES = (1044, 1046, 1049, 1146, _DENIED_TABLE, _DENIED_COLUMN)  # a right, a database or a table
_LOST = (0, 1053, 1927, 2006, 2013)
_TIMEOUTS = (1969, 3024)
_CANCELLED = 1317
_TOO_LARGE = (1038, 1114, 1116, 1117, 1118, 1153, 1436)
# The scratch session takes these from the first one, beside `_SETTINGS`.
_SHARED_SETTINGS = ("sql_mode", "time_zone", "collation_connection", "div_precision_increment")


def open_engine(given: Any, trace: Trace | None, resources: ExitStack) -> Engine:
    if isinstance(given, str):
        given = connect(given)
        resources.callback(disconnect, given)
    return MySqlEngine(given, trace)


@dataclass
class _SessionChanges:
    """What the open tables of one connection have changed there."""

    began: bool  # whether the transaction is rsql's own
    settings: dict[str, int | str]  # as they were
    tables: int = 0


_changes_by_connection: WeakKeyDictionary[Any, _SessionChanges] = WeakKeyDictionary()


class MySqlEngine(CursorEngine):
    can = Capabilities(bit_operations=True, reads_whole_rows=True)
    driver_errors = (pymysql.Error,)
    rows_may_change = True  # until a table is known to keep snapshots

    def __init__(self, connection: Any, trace: Trace | None) -> None:
        super().__init__(trace)
        self._connection, self._changes = connection, _SessionChanges(False, {})
        self.dialect = dialect_of(connection.get_server_info())
        self._running_on = connection  # for Ctrl-C
        self._scratch_session: ScratchSession | None = None
        self._stored_queries: dict[
            str, str
        ] = {}  # the definition of each scratch table, over the user's tables
        self._too_long: list[Field] = []  # texts that no sort here compares whole
        if connection.charset != "utf8mb4":
            raise InputError(
                'The connection\'s character set cannot hold all text. Open it with charset="utf8mb4".'
            )
        self._worker = self.resources.enter_context(Worker(self._cancel))
        self._changes = _changes_by_connection.get(connection) or _changes_by_connection.setdefault(
            connection, self._begin()
        )
        self._changes.tables += 1
        self.resources.callback(self._end)
        if self.dialect.name == "mariadb":  # there, this mode refuses to group by an expression
            self._leave_modes("ONLY_FULL_GROUP_BY")
        self._open_scratch()

    def _open_scratch(self) -> None:
        [[database]] = self.rows(self.dialect.database())
        [values] = self.rows(self.dialect.settings(_SHARED_SETTINGS))
        settings = _SETTINGS | dict(zip(_SHARED_SETTINGS, values, strict=True))
        if database and (
            session := ScratchSession.open(self._connection, self.dialect, self._run, database, settings)
        ):
            self._scratch_session = session
            self.resources.callback(session.close)
            self.can = replace(self.can, scratch=True, one_scratch_scan=not self.dialect.rereads_scratch)

    def _change_setting(self, name: str, before: int | str, value: int | str) -> None:
        """Change it until the connection's last table is closed."""
        self._changes.settings.setdefault(name, before)
        self.execute(statement := self.dialect.set({name: value}))
        if self._scratch_session and not self._scratch_session.attempt(statement):
            self._scratch_session.close()

    def _leave_modes(self, *unwanted: str) -> None:
        [[before]] = self.rows(self.dialect.settings(["sql_mode"]))
        modes = (before or "").split(",")
        if set(modes) & set(unwanted):
            self._change_setting("sql_mode", before, ",".join(mode for mode in modes if mode not in unwanted))

    def _begin(self) -> _SessionChanges:
        [values] = self.rows(self.dialect.settings(_SETTINGS))
        lower = {
            name: value for name, value in zip(_SETTINGS, values, strict=True) if value < _SETTINGS[name]
        }
        # The status comes with the answer to a command, not to a query.
        self.execute(self.dialect.set({name: _SETTINGS[name] for name in lower} or {"sql_big_selects": 1}))
        if self._connection.server_status & SERVER_STATUS.SERVER_STATUS_IN_TRANS:
            return _SessionChanges(False, lower)
        for statement in (self.dialect.isolate(), self.dialect.begin(), self.dialect.mark()):
            self.execute(statement)
        return _SessionChanges(True, lower)

    def _end(self) -> None:
        self._changes.tables -= 1
        if self._changes.tables:
            return
        del _changes_by_connection[self._connection]
        with suppress(pymysql.Error):
            if self._changes.settings:
                self._command(self.dialect.set(self._changes.settings))
            if self._changes.began:
                self._command(self.dialect.unmark())  # fails if the transaction is by now one of the user's
                self._connection.rollback()

    def _command(self, sql: str) -> None:
        with self._connection.cursor(pymysql.cursors.Cursor) as cursor:
            cursor.execute(str(sql))

    def _cancel(self) -> None:
        with suppress(pymysql.Error), connect_again(self._connection) as other:
            other.query(str(self.dialect.cancel(self._running_on.thread_id())))

    def _start(self, connection: Any, sql: str) -> Any:
        """Return a cursor that has run the statement, and has yet to read its rows."""
        self._running_on, cursor = connection, connection.cursor(Cursor)
        try:
            self._worker.run(lambda: cursor.execute(str(sql)))
        except BaseException:
            _close(cursor)
            raise
        return cursor

    def _run(self, connection: Any, sql: str) -> Sequence[Sequence[Any]]:
        cursor = self._start(connection, sql)
        try:
            return self._worker.run(lambda: list(cursor.fetchall()))
        finally:
            _close(cursor)

    @contextmanager
    def _cursor(self, sql: str, *, streamed: bool = False) -> Iterator[Any]:
        if self._changes.began:
            self._check_snapshot()
        over_own_tables = self._preceded_by(self._stored_queries, Statement(sql))
        cursor = self._start_on_scratch(sql) if over_own_tables != sql else None
        cursor = cursor or self._start(self._connection, over_own_tables)
        try:
            yield cursor
        except (GeneratorExit, InputError):
            self._cancel()  # or closing would read all the rest
            raise
        finally:
            _close(cursor)

    def _start_on_scratch(self, sql: str) -> Any:
        """Return None if the statement must run in the snapshot, with each scratch table's query in its place.

        That is so if it also reads the user's tables or, in MySQL, reads one temporary table twice.
        """
        assert self._scratch_session
        try:
            return self._start(self._scratch_session.connection, self._with_indexes(Statement(sql)))
        except pymysql.Error as error:
            if error.args[0] in (*_TIMEOUTS, _CANCELLED):
                raise
            return None

    def _with_indexes(self, query: Statement) -> Statement:
        """Let a query that joins read its scratch tables through copies that the server will index, if it must."""
        if not (self.dialect.joins_scratch_by_copy and re.search(r"(?<!CROSS )\bJOIN\b", query)):
            return query
        return self._preceded_by(
            {name: self.dialect.indexed_copy(name) for name in self._stored_queries}, query
        )

    def _create_table(self, name: str, query: Statement, notes: Notes) -> None:
        session, over_own_tables = self._scratch_session, self._preceded_by(self._stored_queries, query)
        assert session
        with self._running(
            query.rewritten(self.dialect.store(name, self._with_indexes(query))), notes
        ) as statement:
            reads_only_scratch = over_own_tables != query and session.attempt(statement)
            if not reads_only_scratch and not self._fill(session, name, over_own_tables):
                session.attempt(self.dialect.drop(name))
                self.can = replace(self.can, scratch=False)  # such as for a table that others keep writing to
        self._stored_queries[name] = self.dialect.definition(name, over_own_tables, True)

    def _fill(self, session: ScratchSession, name: str, query: str) -> bool:
        """Store a query of the user's tables, and return whether it gave the rows that the snapshot has."""
        rows = self.dialect.computed_once(query)
        fields = [Field(column, self.dialect.ident(column), kind) for column, kind in self.columns(rows)]
        with self._running(self.dialect.checksum(rows, fields)) as checksum:
            expected = self._run(self._connection, checksum)
        return bool(session.fill(name, query, self.dialect.checksum(name, fields)) == expected)

    def _drop_table(self, name: str) -> None:
        assert self._scratch_session
        self._stored_queries.pop(name, None)
        with self._running(self.dialect.drop(name)) as statement:
            self._scratch_session.attempt(statement)

    def _check_snapshot(self) -> None:
        try:
            self._command(self.dialect.unmark())
        except pymysql.Error as error:
            if error.args[0] in _LOST:
                raise
            message = (
                f"{self.dialect.title}: the transaction was ended while the table was open. Open it again."
            )
            raise QueryError(message, code="table_changed") from None
        self._command(self.dialect.mark())

    def _rows(self, cursor: Any, count: int) -> Sequence[Sequence[Any]]:
        return self._worker.run(lambda: list(cursor.fetchmany(count)))

    def _described(self, cursor: Any, *, streamed: bool = False) -> list[ResultColumn]:
        return [result_column(field) for field in cursor.fields]

    def _array(self, values: Sequence[Any], column: ResultColumn, streamed: bool) -> pa.Array:
        if column.kind == "time":
            values = [None if value is None else (dt.datetime.min + value).time() for value in values]
        if column.type == pa.uint64() and not streamed and max(filter(None, values), default=0) < 2**63:
            column = column._replace(type=pa.int64())  # as bits and ranks are on other engines
        return super()._array(values, column, streamed)

    def readable(self, table: str, name_parts: Sequence[str]) -> str:
        schema, name = ("", *name_parts)[-2:]
        columns = self.rows(self.dialect.readable(schema, name))
        self.rows_may_change = not (self._changes.began and columns and columns[0][1] == "InnoDB")
        try:
            self.columns(table)
        except InputError:
            if not columns:
                raise
            names = [column for column, _ in columns]
            warn(
                "columns_left_out",
                f"You may read only {quoted_examples(names)}, so any other columns are left out.",
            )
            return f"(SELECT {', '.join(map(self.dialect.ident, names))} FROM {table}) AS readable"
        return table

    def _declared(self, source: str) -> list[Any]:
        """Return the driver's description of each column."""
        head = self._with_definitions("plumbing/source/head", {"source": source})
        with self._running(head) as sql, self._cursor(sql) as cursor:
            return list(cursor.fields)

    def is_instant(self, source: str, field: Field) -> bool:
        [declared] = self._declared(f"(SELECT {field.sql} AS x FROM {source}) AS one_column")
        return bool(declared.type_code == FIELD_TYPE.TIMESTAMP)

    def true_kinds(self, source: str, fields: Sequence[Field]) -> dict[str, Kind]:
        suspects = [
            field
            for field, declared in zip(fields, self._declared(source), strict=True)
            if field.kind in ("date", "timestamp", "time")
            or (field.kind in ("text", "bytes") and 8 * declared.length > _USUAL_SORT_LENGTH)
        ]
        if not suspects:
            return {}
        [oddities] = self.rows(self.dialect.oddities(source, suspects))
        found = {field: int(oddity or 0) for field, oddity in zip(suspects, oddities, strict=True)}
        lengths = {field: found.pop(field) for field in suspects if field.kind in ("text", "bytes")}
        self._sort_whole(lengths)
        if as_text := [field.name for field, is_odd in found.items() if is_odd]:
            self._leave_modes("NO_ZERO_IN_DATE", "TRADITIONAL")  # or a subquery turns 2024-00-15 into zeros
            warn(
                "read_as_text",
                f"There are zero dates, or times outside a day, in {quoted_examples(as_text)}, which is "
                f"compared as text. To bin it, turn those values into NULL in {flag('--query')}.",
            )
        return dict.fromkeys(as_text, "other")

    def _sort_whole(self, characters: dict[Field, int]) -> None:
        """Raise the session's limits, so that a sort compares texts of these lengths to their ends."""
        key_bytes = {field: 4 * length + 8 for field, length in characters.items()}
        self._too_long += [field for field, size in key_bytes.items() if size > _MOST_SORT_LENGTH]
        longest = max((size for size in key_bytes.values() if size <= _MOST_SORT_LENGTH), default=0)
        if longest > _USUAL_SORT_LENGTH:
            needed = {"max_sort_length": longest, "sort_buffer_size": _KEYS_IN_A_SORT_BUFFER * longest}
            [current] = self.rows(self.dialect.settings(needed))
            for (name, least), before in zip(needed.items(), current, strict=True):
                if before < least:
                    self._change_setting(name, before, least)

    def _with_definitions(self, template: str, context: dict[str, Any]) -> Statement:
        statement = super()._with_definitions(template, context)
        for field in self._too_long:
            if self.dialect.expand("values.value", field) in statement and re.search(r"\bOVER \(", statement):
                raise InputError(
                    f'"{field.name}" holds values of megabytes, which {self.dialect.title} cannot compare '
                    f"whole. Add {flag('--pull')}, or leave it out with {flag('-x')}.",
                    code="needs_pull",
                )
        return statement

    def send(self, source: str, fields: Sequence[Field], target: LocalEngine) -> str:
        return super().send(source, [self._narrowed(source, field) for field in fields], target)

    def _narrowed(self, source: str, field: Field) -> Field:
        """Cast a decimal that is declared wider than the local engine's to one that holds its values."""
        if field.kind != "decimal":
            return field
        [declared] = self._declared(f"(SELECT {field.sql} FROM {source}) AS declared")
        if digits_of(declared) <= MOST_DIGITS:
            return field
        [(whole_digits, scale)] = self.rows(self.dialect.digits(source, field))
        if whole_digits + scale > MOST_DIGITS:
            message = (
                f'"{field.name}" needs over {MOST_DIGITS} digits to be copied here. Round it in '
                f"{flag('--query')}, or leave it out with {flag('-x')}."
            )
            raise InputError(message, code="uncarried_value")
        return replace(field, sql=f"CAST({field.sql} AS DECIMAL({MOST_DIGITS}, {scale}))")

    def _explain(self, error: Exception) -> str:
        number, cause = (*error.args, "")[:2]
        if number in _LOST or not isinstance(number, int):
            return f"the connection was lost{f' ({cause})' if cause else ''}."
        cure = (
            f" Use {flag('--pull')}, or {flag('--sample-rows')}, or fewer columns."
            if number in (*_TIMEOUTS, *_TOO_LARGE)
            else ""
        )
        return f"{' '.join(str(cause).split()).rstrip('.')}.{cure}"

    def _is_bad_input(self, error: Exception) -> bool:
        return error.args[0] in _USERS_MISTAKES


def _close(cursor: Any) -> None:
    with suppress(pymysql.Error, AttributeError):  # the latter comes of a socket that is gone
        cursor.close()
