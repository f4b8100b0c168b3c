"""Packed rows that meet some conditions and none of some earlier rules."""

from collections.abc import Sequence
from dataclasses import replace

from rsql.counting.packed import Packed
from rsql.counting.protocol import Conditions
from rsql.engines.base import Engine
from rsql.engines.duckdb import DuckDBEngine

_RULES_BETWEEN_COPIES = 3

Test = tuple[int, int, list[int], bool]  # a word, a mask, the masked values, and whether they are excluded


class Selector:
    """Rules only pile up during a cover, so on DuckDB the rows that they leave are kept in scratch."""

    def __init__(self, engine: Engine, sizes: Sequence[int]) -> None:
        self._engine, self._sizes = engine, sizes
        self._remainder: str | None = None
        self._applied: list[Conditions] = []

    def close(self) -> None:
        if self._remainder:
            self._engine.drop(self._remainder)
        self._remainder, self._applied = None, []

    def select(
        self, whole: Packed, conditions: Conditions, earlier: Sequence[Conditions], rows: int
    ) -> Packed:
        if list(earlier[: len(self._applied)]) != self._applied:
            self.close()
        stored = isinstance(self._engine, DuckDBEngine) and whole.query is None
        if stored and len(earlier) - len(self._applied) >= _RULES_BETWEEN_COPIES:
            name = self._engine.store("source/query", query=self._query(whole, {}, earlier))
            self.close()
            self._remainder, self._applied = name, list(earlier)
        if not conditions and not earlier:
            return whole
        query = self._query(whole, conditions, earlier)
        return replace(whole, name="selected", rows=min(rows, whole.rows), query=query, pack_only=None)

    def _query(self, whole: Packed, conditions: Conditions, earlier: Sequence[Conditions]) -> str:
        source = self._remainder or (f"({whole.query}) AS packed" if whole.query else whole.name)
        excluded = [self._tests(whole, rule) for rule in earlier[len(self._applied) :]]
        return self._engine.render(
            "tall/selected", source=source, tests=self._tests(whole, conditions), excluded=excluded
        )

    def _tests(self, whole: Packed, conditions: Conditions) -> list[Test]:
        tests = []
        for attribute, codes in conditions.items():
            place, size = whole.packing.places[attribute], self._sizes[attribute]
            negated = size > len(codes) > size / 2
            listed = set(range(size)) - codes if negated else codes
            tests.append((place.word, place.mask, [code << place.shift for code in sorted(listed)], negated))
        return tests
