"""Find the columns that say which rows belong to one customer, patient or other repeated entity."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rsql.data.attributes import ORDERED, TEMPORAL
from rsql.data.dataset import Dataset
from rsql.data.distinct_rows import DistinctRows
from rsql.data.folds import group_hash_sql
from rsql.data.outcomes import Outcome
from rsql.data.structure.correlation import Grouping, finite_sql, groupings, outcome_numbers, scattered_sql

LEAST_GROUPS = 10

_LEAST_UNNAMED_GROUPS = 20
_MOST_CANDIDATES, _MOST_PARTNERS, _MOST_KEY_COLUMNS, _MOST_CONFIRMED = 12, 5, 3, 4
_REPEATS_OF_A_GIVEN_ID, _REPEATS_OF_A_FOUND_KEY = 0.01, 0.1  # the least shares of the rows
_DETERMINED, _DETERMINED_BY_SEVERAL = 0.9, 0.98  # not 1, since two customers may share an income
_ALIKE, _MOSTLY_ALIKE, _NEARLY_EQUAL = 0.1, 0.4, 0.8  # correlations of the outcome within a group
_LEAST_SIZE, _SMALL_SIZE, _MOST_SIZE = 1.8, 30, 400  # the mean rows of a group
_UNEVEN = 3  # the typical group's size, in mean sizes
_SPARSE = 10  # whole numbers whose range is this many times their count are amounts, not a scale
_UNEXPLAINED = 0.3  # the least share of the outcome's correlation that the key's own order must leave

# The rows cannot tell a customer whose outcome was a coin toss from a product whose outcome is its own. Names can.
_ID = r"[\W_]?(id|no|nr|num|number|key|code|name|uuid|guid)"
_PEOPLE = "cust|customer|client|user|person|patient|member|employee|subject|student|household|participant|respondent"
_CATEGORIES = (
    "store|shop|branch|outlet|product|item|sku|brand|model|category|city|county|state|country|region|zip"
)
_NAME_OF_AN_ENTITY = re.compile(
    rf"^({_PEOPLE})$|(^|[\W_])({_PEOPLE}|subscriber|visitor|player|account|device){_ID}$", re.IGNORECASE
)
_NAME_OF_A_CATEGORY = re.compile(rf"(^|[\W_])({_CATEGORIES}|date|day|week|month)({_ID})?$", re.IGNORECASE)

Key = tuple[str, ...]


def repeating_id(dataset: Dataset, found_ids: Collection[str]) -> str | None:
    """Pick the id that has the most values, of those whose values repeat. An id that the user gave comes first."""
    given = dataset.roles.ids
    repeating = (name for name in found_ids if dataset.size_bound(name) < dataset.rows)
    names = list(dict.fromkeys([*given, *repeating]))
    if not names:
        return None
    weight = dataset.roles.weight
    from_clause = dataset.source.from_clause([*names, *filter(None, [weight])])
    [counts] = dataset.engine.rows(
        "structure/distinct_ids",
        source=from_clause.sql,
        fields=[from_clause.fields[name] for name in names],
        weight=from_clause.weight(weight),
    )
    candidates = []
    for name, rows, values in zip(names, counts[::2], counts[1::2], strict=True):
        least_repeats = _REPEATS_OF_A_GIVEN_ID if name in given else _REPEATS_OF_A_FOUND_KEY
        is_only_a_label = values < LEAST_GROUPS and given != (name,)
        if rows - values >= least_repeats * dataset.rows and not is_only_a_label:
            candidates.append((name in given, values, name))
    return max(candidates, key=lambda candidate: candidate[:2])[2] if candidates else None


@dataclass(frozen=True)
class _CandidateKey:
    key: Key
    grouping: Grouping
    outcome_correlation: float
    outcome_variance: float
    correlations: Mapping[str, float]  # of the other columns, where chance does not explain them
    determined: int  # the number of other columns that the key determines

    @property
    def promise(self) -> float:
        return sum(sorted(self.correlations.values())[-2:]) + self.outcome_correlation


class GroupFinder:
    """Looks for a key that determines other columns, and within which the outcome is alike.

    The key is an id that nobody named, or else up to three columns that together stand in for a dropped one.
    """

    def __init__(
        self,
        rows: DistinctRows,
        outcome: Outcome,
        sizes: Mapping[str, int],
        codes: Collection[str],
        *,
        least_alike: float = _ALIKE,
    ) -> None:
        """`sizes` has the number of values that each attribute has in the rows.

        `least_alike` is the correlation of the outcome that small groups need, if their key looks like an id.
        """
        self._least_alike = least_alike
        self._rows, self._sizes, self._codes = rows, sizes, codes
        self._outcome = outcome_numbers(rows, outcome)[0]

    def find(self) -> Key:
        """Return the key, or no columns if the rows are not in groups."""
        keys: list[Key] = [(name,) for name in self._single_columns()]
        determined_before: set[str] = set()
        while keys:
            candidates = self._measured(keys, determined_before)
            if confirmed := self._confirmed(list(filter(self._looks_like_an_entity, candidates))):
                return confirmed
            best = max(candidates, key=lambda each: each.promise)
            determined_before.update(name for name, x in best.correlations.items() if x >= _DETERMINED)
            keys = self._widened(best)
        return ()

    def _single_columns(self) -> list[str]:
        def is_candidate(name: str) -> bool:
            least = LEAST_GROUPS if is_name_of_an_entity(name) else _LEAST_UNNAMED_GROUPS
            repeats = self._sizes[name] <= (1 - _REPEATS_OF_A_FOUND_KEY) * self._rows.count
            return self._sizes[name] >= least and repeats and not self._is_category(name)

        def rank(name: str) -> tuple[bool, bool, bool, int]:
            repeats_often = 2 * self._sizes[name] <= self._rows.count
            return is_name_of_an_entity(name), self._is_label(name), repeats_often, self._sizes[name]

        return sorted(filter(is_candidate, self._sizes), key=rank, reverse=True)[:_MOST_CANDIDATES]

    def _is_category(self, name: str) -> bool:
        """Rows of one day are no group either: the test on later rows holds those out."""
        return self._rows.fields[name].kind in TEMPORAL or bool(_NAME_OF_A_CATEGORY.search(name))

    def _is_label(self, name: str) -> bool:
        return name in self._codes or self._rows.fields[name].kind not in ORDERED

    def _widened(self, best: _CandidateKey) -> list[Key]:
        """Add a column to a key on which other columns agree more often than by chance, but not always."""
        if len(best.key) == _MOST_KEY_COLUMNS or best.outcome_correlation < 3 * best.grouping.standard_error:
            return []
        partners = [
            name for name, correlation in best.correlations.items() if correlation < _DETERMINED_BY_SEVERAL
        ]
        # The columns that a customer's rows share are all about as alike within the key, and the outcome not far less.
        if len(partners) < 2 or best.outcome_correlation < _MOSTLY_ALIKE * min(best.correlations.values()):
            return []
        partners.sort(key=self._sizes.__getitem__, reverse=True)
        return [(*best.key, name) for name in partners[:_MOST_PARTNERS] if not self._is_category(name)]

    def _measured(self, keys: Sequence[Key], passed_over: Collection[str]) -> list[_CandidateKey]:
        """A wider key gets no credit for the columns that a part of it determines, which are `passed_over`."""
        rows, names = self._rows, [name for name in self._sizes if name not in passed_over]
        numbers = [*(scattered_sql(rows, name) for name in names), self._outcome]
        found = groupings(rows, [group_hash_sql(rows, key, 0) for key in keys], numbers)
        candidates = []
        for key, grouping in zip(keys, found, strict=True):
            is_other = np.array([name not in key for name in names] + [False])
            least = _DETERMINED if len(key) == 1 else _DETERMINED_BY_SEVERAL
            is_real = is_other & grouping.determines(max(0.01, 4 * grouping.standard_error))
            candidates.append(
                _CandidateKey(
                    key=key,
                    grouping=grouping,
                    outcome_correlation=grouping.correlations[-1],
                    outcome_variance=grouping.variances[-1],
                    correlations={
                        names[place]: grouping.correlations[place] for place in np.flatnonzero(is_real)
                    },
                    determined=int((is_other & grouping.determines(least)).sum()),
                )
            )
        return candidates

    def _looks_like_an_entity(self, candidate: _CandidateKey) -> bool:
        grouping, correlation, [first, *others] = (
            candidate.grouping,
            candidate.outcome_correlation,
            candidate.key,
        )
        if (
            grouping.repeats < _REPEATS_OF_A_FOUND_KEY * grouping.rows
            or correlation < 3 * grouping.standard_error
        ):
            return False
        if not others and is_name_of_an_entity(first):
            return True
        size = self._rows.rows / grouping.groups
        if not _LEAST_SIZE <= size <= _MOST_SIZE:
            return False
        if (
            others and grouping.typical_size > _UNEVEN * grouping.rows / grouping.groups
        ):  # as when many rows have zeros
            return False
        # The less the key looks like an id, the more alike the outcome must be.
        is_label = not others and self._is_label(first)
        if candidate.determined >= 2:
            return correlation >= (self._least_alike if not others and size <= _SMALL_SIZE else _MOSTLY_ALIKE)
        if candidate.determined == 1:
            return size <= _SMALL_SIZE and correlation >= (_MOSTLY_ALIKE if is_label else _NEARLY_EQUAL)
        return not others and not is_label and correlation >= _NEARLY_EQUAL

    def _confirmed(self, candidates: Sequence[_CandidateKey]) -> Key:
        """Rule out a number whose real effect is why its rows are alike: then neighbouring values are alike too."""
        candidates = sorted(
            candidates,
            key=lambda each: (
                is_name_of_an_entity(each.key[0]),
                each.determined,
                self._is_label(each.key[0]),
            ),
            reverse=True,
        )[:_MOST_CONFIRMED]
        if not candidates:
            return ()
        if is_name_of_an_entity(candidates[0].key[0]):
            return candidates[0].key
        rows = self._rows
        ways = [(group_hash_sql(rows, each.key, 0), self._order_sql(each.key[0])) for each in candidates]
        neighbours = rows.engine.rows(
            "structure/neighbouring_groups", source=rows.sql, ways=ways, y=self._outcome
        )
        for candidate, (_, difference, by_chance, span) in zip(candidates, sorted(neighbours), strict=True):
            correlation = candidate.outcome_correlation
            unexplained = (difference / candidate.outcome_variance - (1 - correlation) * by_chance) / 2
            is_scale = (
                rows.fields[candidate.key[0]].kind == "integer" and span < _SPARSE * candidate.grouping.groups
            )
            if round(unexplained, 4) >= _UNEXPLAINED * correlation and (candidate.determined or not is_scale):
                return candidate.key
        return ()

    def _order_sql(self, name: str) -> str:
        return scattered_sql(self._rows, name) if self._is_label(name) else finite_sql(self._rows, name)


def is_name_of_an_entity(name: str) -> bool:
    return bool(_NAME_OF_AN_ENTITY.search(name))
