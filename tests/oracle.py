"""The definitions, written as naively as possible: lists of rows and pairs, and no SQL."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

MEASURES = ("dependency", "discernibility", "gini", "entropy")


def rounded(value):
    """JSON that equals the same with its floats added in another order."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, rel=1e-6, abs=1e-9) if isinstance(value, float) else value


def subsets(names):
    return [subset for size in range(len(names) + 1) for subset in combinations(names, size)]


class Oracle:
    def __init__(self, columns, decision="d"):
        def plain(value):
            return None if value != value else value

        self.names = [name for name in columns if name != decision]
        rows = [
            dict(zip(columns, map(plain, row), strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        self.rows = [row for row in rows if decision is None or row[decision] is not None]
        self.decisions = [self.key(row, [decision] if decision else self.names) for row in self.rows]
        self.pairs = [
            (self.rows[i], self.rows[j])
            for i, j in combinations(range(len(self.rows)), 2)
            if self.decisions[i] != self.decisions[j]
        ]

    @staticmethod
    def key(row, names):
        return tuple(row[name] for name in names)

    def classes(self, names):
        found = {}
        for row, decision in zip(self.rows, self.decisions, strict=True):
            found.setdefault(self.key(row, names), []).append(decision)
        return found

    def positive(self, names):
        return sum(len(members) for members in self.classes(names).values() if len(set(members)) == 1)

    def discerned(self, names):
        return sum(self.key(one, names) != self.key(other, names) for one, other in self.pairs)

    def impurity(self, names, measure):
        total = 0
        for members in self.classes(names).values():
            shares = [Fraction(count, len(members)) for count in Counter(members).values()]
            own = (
                1 - sum(p * p for p in shares) if measure == "gini" else -sum(p * math.log(p) for p in shares)
            )
            total += len(members) * own
        return total

    def value(self, names, measure):
        if measure == "dependency":
            return self.positive(names)
        if measure == "discernibility":
            return self.discerned(names)
        return self.impurity([], measure) - self.impurity(names, measure)

    def k(self, names):
        return self.positive(names) / self.positive(self.names) if self.positive(self.names) else 1

    def holds(self, names, criterion="discernibility", margin=0):
        slack = 1e-12 * self.impurity([], criterion) if criterion in ("gini", "entropy") else 0
        return self.value(names, criterion) + slack >= (1 - Fraction(str(margin))) * self.value(
            self.names, criterion
        )

    def is_reduct(self, names, *goal):
        return self.holds(names, *goal) and not any(self.holds(set(names) - {name}, *goal) for name in names)

    def reducts(self, *goal):
        return {frozenset(names) for names in subsets(self.names) if self.is_reduct(names, *goal)}

    def core(self, *goal):
        return tuple(name for name in self.names if not self.holds(set(self.names) - {name}, *goal))

    def best(self, chosen, candidates, measure="gini"):
        scores = {name: self.value([*chosen, name], measure) for name in self.names if name in candidates}
        slack = 1e-9 * self.impurity([], measure) if measure in ("gini", "entropy") else 0
        tied = [name for name, score in scores.items() if score + slack >= max(scores.values())]
        return max(tied, key=lambda name: self.discerned([*chosen, name]))

    def pruned(self, chosen, *goal):
        for name in reversed(chosen):
            if self.holds(rest := [other for other in chosen if other != name], *goal):
                chosen = rest
        return tuple(chosen)

    def greedy(self, criterion="discernibility", margin=0, measure="gini", start=()):
        chosen = list(start)
        while not self.holds(chosen, criterion, margin):
            chosen.append(self.best(chosen, set(self.names) - set(chosen), measure))
        return self.pruned(chosen, criterion, margin)

    def dissimilarity(self, a, b, name):
        exactly_one = either = 0
        for one, other in combinations(self.rows, 2) if name == "full" else self.pairs:
            weight = sum(one[c] == other[c] for c in self.names) if name == "relative" else 1
            by_a, by_b = one[a] != other[a], one[b] != other[b]
            exactly_one += weight * (by_a != by_b)
            either += weight * (by_a or by_b)
        return exactly_one / either if either else 0
