"""How each engine spells a name and a value. Users' text enters SQL only through here."""

import datetime as dt
import math
from dataclasses import dataclass
from decimal import Decimal

from rsql.errors import InputError


@dataclass(frozen=True)
class Dialect:
    name: str
    title: str
    quote: str = '"'
    double: str = "DOUBLE PRECISION"
    text: str = "TEXT"
    timestamp: str = "TIMESTAMP"
    timestamptz: str = "TIMESTAMPTZ"

    def ident(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def literal(self, value: object) -> str:
        match value:
            case None:
                return "NULL"
            case bool():
                return "TRUE" if value else "FALSE"
            case str():
                return self._string(value)
            case float():
                return self._float(value)
            case Decimal():
                return format(value, "f") if value.is_finite() else self._float(float(value))
            case dt.datetime() if value.tzinfo:
                return self._typed(self.timestamptz, value.astimezone(dt.UTC).isoformat(" "))
            case dt.datetime():
                return self._typed(self.timestamp, value.isoformat(" "))
            case dt.date():
                return self._typed("DATE", value.isoformat())
            case dt.time():
                return self._typed("TIME", value.isoformat())
            case int():
                return str(value)
        raise InputError(f"A value of type {type(value).__name__} cannot be written in SQL.")

    def _string(self, text: str) -> str:
        if self.name == "spark":
            # Spark expands ${...} even inside a string, unless the brace is an escape.
            escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007B")
            return f"'{escaped}'"
        if "\0" in text:
            nul = " || char(0) || " if self.name == "sqlite" else " || chr(0) || "
            return "(" + nul.join(map(self._string, text.split("\0"))) + ")"
        quoted = "'" + text.replace("'", "''") + "'"
        if self.name == "postgres" and "\\" in text:
            return "E" + quoted.replace("\\", "\\\\")  # right whatever standard_conforming_strings says
        return quoted

    def _float(self, value: float) -> str:
        if math.isinf(value):
            sign = "-" if value < 0 else ""
            return f"{sign}9e999" if self.name == "sqlite" else f"CAST('{sign}Infinity' AS {self.double})"
        text = repr(float(value))
        # Without an exponent the literal is a decimal, which only reaches the same double when short.
        return text if "e" in text or len(text) <= 15 else f"{text}e0"

    def _typed(self, type_name: str, text: str) -> str:
        return f"'{text}'" if self.name == "sqlite" else f"{type_name} '{text}'"


DUCKDB = Dialect("duckdb", "DuckDB", double="DOUBLE")
POSTGRES = Dialect("postgres", "PostgreSQL")
SPARK = Dialect(
    "spark",
    "Spark",
    quote="`",
    double="DOUBLE",
    text="STRING",
    timestamp="TIMESTAMP_NTZ",
    timestamptz="TIMESTAMP",
)
SQLITE = Dialect("sqlite", "SQLite", double="REAL")

_BY_NAME = {dialect.name: dialect for dialect in (DUCKDB, POSTGRES, SPARK, SQLITE)}


def dialect_named(name: str) -> Dialect:
    found = _BY_NAME.get(name.lower().replace("postgresql", "postgres"))
    if found is None:
        raise InputError(f'dialect "{name}" is not one of: {", ".join(_BY_NAME)}.')
    return found
