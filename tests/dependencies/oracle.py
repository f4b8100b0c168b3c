"""Functional dependencies by their definition, on lists of rows."""

from collections import Counter
from fractions import Fraction

from tests.oracle import Oracle, subsets


class DependencyOracle:
    def __init__(self, columns, skip_null=False):
        self.names, self.rows, self.skip_null = list(columns), Oracle(columns, None).rows, skip_null

    def classes(self, left):
        groups = {}
        for number, row in enumerate(self.rows):
            key = tuple(row[name] for name in left)
            groups.setdefault(number if self.skip_null and None in key else key, []).append(number)
        return list(groups.values())

    def votes(self, members, right):
        return Counter(self.rows[number][right] for number in members)

    def exceptions(self, left, right):
        """Their row numbers."""
        overall, wrong = self.votes(range(len(self.rows)), right), []
        for members in self.classes(left):
            votes = self.votes(members, right)
            winner = min(votes, key=lambda v: (-votes[v], -overall[v], v is None, v is not None and v))
            wrong += [number for number in members if self.rows[number][right] != winner]
        return sorted(wrong)

    def score(self, left, right):
        def gini(names):
            return sum(
                len(members) - Fraction(sum(n * n for n in self.votes(members, right).values()), len(members))
                for members in self.classes(names)
            )

        if not gini(()):
            return 0.0
        chance = Fraction(len(self.classes(left)) - 1, len(self.rows) - 1)
        return float(max(0, 1 - gini(left) / gini(()) - chance))

    def minimal(self, error=0, max_size=99):
        """Each left and right side, with its exceptions and score."""
        holding = {}
        for right in self.names:
            for left in subsets([name for name in self.names if name != right]):
                count = len(self.exceptions(left, right))
                has_subset = any(other == right and set(less) < set(left) for less, other in holding)
                if (
                    count <= Fraction(str(error)) * len(self.rows)
                    and not has_subset
                    and len(left) <= max_size
                ):
                    holding[left, right] = [count, self.score(left, right)]
        return holding
