"""The errors and the warning that rsql raises."""

import difflib
import importlib
import inspect
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType


class RsqlError(Exception):
    """The base of every error that rsql raises."""


class InputError(RsqlError, ValueError):
    """A source, a column or an option cannot be used as given."""


class UnknownColumnError(InputError):
    """A name is not a column of the table."""


class QueryError(RsqlError):
    """The engine failed. The driver's own error is the cause."""

    def __init__(self, message: str, *, template: str = "", sql: str = "") -> None:
        super().__init__(message)
        self.template = template
        self.sql = sql


class RsqlWarning(UserWarning):
    """Something about the table or the result that changes how to read it."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str) -> None:
    if (notes := _collected.get()) is not None:
        notes.append(message)
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("rsql", "contextlib")):
        level, frame = level + 1, frame.f_back  # point at the user's own line
    warnings.warn(message, RsqlWarning, stacklevel=level)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """The warnings that a block gives. They are still raised."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def printable(text: str) -> str:
    """The user's text with its control characters spelled out, so that it cannot drive a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda m: repr(m[0])[1:-1], text)


def some(names: Sequence[object], most: int = 5) -> str:
    """The first few of a list that may hold thousands, for a message."""
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def suggestion(name: str, known: Iterable[str]) -> str:
    known = list(known)
    if close := difflib.get_close_matches(name, known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"There are {some(known, 12)}." if known else "There are none."


def check_choice(option: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f'{option} "{value}" is not one of: {", ".join(choices)}.')


def check_at_least(option: str, value: float | None, least: float) -> None:
    if value is not None and not value >= least:
        raise InputError(f"{option} must be at least {least}, not {value}.")


def optional_module(module: str, *, package: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"{purpose} needs a package that is not installed: pip install {package}") from error
