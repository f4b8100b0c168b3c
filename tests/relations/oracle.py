"""Dominance, unknown values and neighbourhoods by their definitions, comparing every row with every other."""

from fractions import Fraction

from tests.oracle import subsets


class RelationOracle:
    """Options are dicts by column, but for `gain` and `cost`. Rows are known by their numbers."""

    def __init__(self, columns, missing=None, radius=None, gain=(), cost=(), epsilon=0):
        self.columns, self.d = columns, columns["d"]
        self.names = [name for name in columns if name != "d"]
        self.missing, self.radius, self.gain, self.cost = missing or {}, radius or {}, gain, cost
        self.epsilon, self.ordered, self.rows = Fraction(str(epsilon)), bool(gain or cost), range(len(self.d))

    def _within(self, name, x, y):
        a, b, meaning = self.columns[name][x], self.columns[name][y], self.missing.get(name, "value")
        if a is None or b is None:
            return a == b or meaning == "any" or (meaning == "lost" and a is None)
        if self.radius.get(name):
            known = [value for value in self.columns[name] if value is not None]
            return abs(a - b) <= (self.radius[name] + 1e-9) * (max(known) - min(known))
        return b >= a if name in self.gain else b <= a if name in self.cost else a == b

    def alike(self, names):
        """The pairs (x, y) with y in the granule of x; under dominance, with y at least as good."""
        return {
            (x, y) for x in self.rows for y in self.rows if all(self._within(name, x, y) for name in names)
        }

    def opposed(self, names):
        d = self.d
        return {(x, y) for x, y in self.alike(names) if (d[y] < d[x] if self.ordered else d[y] != d[x])}

    def lower(self, names, members, downwards=False):
        alike, outside = self.alike(names), set(self.rows) - members
        return {
            x
            for x in members
            if sum(((y, x) if downwards else (x, y)) in alike for y in outside) <= self.epsilon * len(outside)
        }

    def regions(self, names, sign, value):
        """The lower and the upper approximation."""
        test = {"=": lambda d: d == value, "≥": lambda d: d >= value, "≤": lambda d: d <= value}[sign]
        members, everything = {x for x in self.rows if test(self.d[x])}, set(self.rows)
        return self.lower(names, members, sign == "≤"), everything - self.lower(
            names, everything - members, sign == "≥"
        )

    def sets(self):
        values = sorted(set(self.d))
        if not self.ordered:
            return [("=", value) for value in values]
        return [("≥", value) for value in values[1:]] + [("≤", value) for value in values[:-1]]

    def positive(self, names):
        doubtful = set()
        for sign, value in self.sets():
            lower, upper = self.regions(names, sign, value)
            doubtful |= {x for x in upper - lower if self.ordered or self.d[x] == value}
        return set(self.rows) - doubtful

    def reducts(self, criterion):
        kept = self.positive if criterion == "dependency" else self.opposed
        full = kept(self.names)
        holding = [set(names) for names in subsets(self.names) if kept(names) == full]
        return {frozenset(names) for names in holding if not any(other < names for other in holding)}
