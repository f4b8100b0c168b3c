"""Packed rows that meet some conditions and none of some earlier rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rsql.counting.packed import Packed
from rsql.counting.protocol import Conditions
from rsql.data.dataset import Dataset
from rsql.engines.dialects import Statement

_RULES_BETWEEN_COPIES = 3

Test = tuple[int, int, list[int], bool]  # a word, a mask, the masked values, and whether they are excluded


class Selector:
    """Rules only pile up during a cover, so where that is cheap the rows that they leave are kept in scratch."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._engine, self._sizes = dataset, dataset.engine, dataset.sizes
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
        stored = self._engine.can.cheap_statements and whole.query is None
        if stored and len(earlier) - len(self._applied) >= _RULES_BETWEEN_COPIES:
            name = self._engine.store(
                self._query(whole, {}, earlier), partial(whole.packing.legend, self._dataset)
            )
            self.close()
            self._remainder, self._applied = name, list(earlier)
        if not conditions and not earlier:
            return whole
        query = self._query(whole, conditions, earlier)
        return replace(whole, name="selected", rows=min(rows, whole.rows), query=query, pack_only=None)

    def _query(self, whole: Packed, conditions: Conditions, earlier: Sequence[Conditions]) -> Statement:
        source = self._remainder or (f"({whole.query}) AS packed" if whole.query else whole.name)
        excluded = [self._tests(whole, rule) for rule in earlier[len(self._applied) :]]
        return self._engine.render(
            "fast/tall/selected", source=source, tests=self._tests(whole, conditions), excluded=excluded
        )

    def _tests(self, whole: Packed, conditions: Conditions) -> list[Test]:
        tests = []
        for attribute, codes in conditions.items():
            place, size = whole.packing.places[attribute], self._sizes[attribute]
            negated = size > len(codes) > size / 2
            listed = set(range(size)) - codes if negated else codes
            tests.append((place.word, place.mask, [code << place.shift for code in sorted(listed)], negated))
        return tests
