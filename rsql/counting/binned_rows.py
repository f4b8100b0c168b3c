"""Finely binned rows, and the sums over them that the learners share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rsql.counting.protocol import Array
from rsql.counting.sums import Key, PairSums, in_whole_units, sum_by_class, sum_by_pair
from rsql.data.binning.coarse_bins import coarse_codes
from rsql.data.binning.features import Feature, with_fine_bins
from rsql.data.outcomes import Measurement, Outcome
from rsql.data.subsets import Subset
from rsql.engines.base import Engine
from rsql.sources.read_options import texts

_MOST_PAIRS_OF_CELLS = 4_000_000  # that one statement should form, over all its rows
_LEAST_ROWS_FOR_PAIRS, _MOST_ROWS_FOR_PAIRS = 4_000, 20_000
_MOST_OUTCOMES_IN_PAIRS = 5
# The coarse bins of all features together. A small table cannot fill many, and should be quick to solve for.
_COARSE_CELLS, _COARSE_CELLS_OF_MANY_ROWS, _MANY_ROWS = 700, 1_200, 20_000
_LEAST_COARSE_BINS = 8
_MOST_FEATURES_SHARING_THE_ROOM = 50  # a learner keeps only some features of a wider table
_PRIME = 1_000_003


@dataclass(frozen=True, kw_only=True)
class BinnedRows:
    """A relation with each feature's value as x0, x1, ... and its code as c0, c1, ...; then y, n and part.

    y is the number of the row's outcome, or its measurement as a double. n is the row's weight.
    """

    engine: Engine
    sql: str
    features: Sequence[Feature]
    outcome: Outcome
    parts: int = 1

    @classmethod
    def of(
        cls,
        rows: Subset,
        features: Sequence[Feature],
        outcome: Outcome,
        *,
        part: str | None = None,
        parts: int = 1,
        for_many_scans: bool,
    ) -> "BinnedRows":
        """Code some rows by features that were learnt before. They last until the engine's scope ends.

        Rows that are for only one scan may lack x0, x1, ...
        """
        engine, roles = rows.source.engine, rows.roles
        columns = [feature.column for feature in features]
        from_clause = rows.source.from_clause([*columns, *roles.decision, *texts(roles.weight), *texts(part)])
        query = engine.render(
            "plumbing/binning/binned",
            source=from_clause.sql,
            features={place: (f, f.sql(from_clause, engine.dialect)) for place, f in enumerate(features)},
            carried={
                "y": outcome.sql(from_clause, engine.dialect),
                "n": from_clause.weight(roles.weight) or f"CAST(1 AS {engine.dialect.bigint})",
                "part": "0" if part is None else from_clause.fields[part].sql,
            },
        )
        sql = f"({query}\n{engine.dialect.unmerged}) AS binned"
        if for_many_scans:
            sql = engine.define_for_many_scans(query)
        elif _are_coded_alike(features, outcome):
            sql = engine.render("plumbing/binning/merged", source=sql, features=len(features))
        return cls(engine=engine, sql=sql, features=features, outcome=outcome, parts=parts)

    def with_numbers(self, numbers: Sequence[tuple[Feature, str]]) -> "BinnedRows":
        """Bin more ordered features, each with its SQL for a double over x0, x1, ... They take the next places."""
        added = with_fine_bins(self.engine, numbers, source=self.sql, weight="n", total=self.most_rows)
        known = len(self.features)
        carried = [*(f"{letter}{place}" for place in range(known) for letter in "xc"), "y", "n", "part"]
        query = self.engine.render(
            "plumbing/binning/binned",
            source=self.sql,
            features={known + number: (added[number], sql) for number, (_, sql) in enumerate(numbers)},
            carried={name: name for name in carried},
        )
        return replace(self, sql=self.engine.define_for_many_scans(query), features=[*self.features, *added])

    @property
    def most_rows(self) -> int:
        """The rows of the whole table, counting every copy. No sum of n is larger."""
        return sum(self.outcome.stratum_sizes)

    @property
    def by_part(self) -> Key:
        return Key("part", self.parts)

    def key(self, place: int) -> Key:
        """Class the rows by the code of one feature."""
        return Key(f"c{place}", self.features[place].size)

    def legend(self) -> Iterator[str]:
        """Tell the reader of a trace what the columns are."""
        yield ", ".join(f"c{place} = {feature.name}" for place, feature in enumerate(self.features)) + "."

    def units_for(self, largest: float) -> float:
        """Return how many whole units make 1, so that n times a number up to `largest` can be summed safely."""
        units = min(2**40, 2**61 // self.most_rows) / max(largest, 1e-280)
        return float(2.0 ** math.floor(math.log2(units)))

    @cached_property
    def outcome_sums(self) -> list[Array]:
        """For each feature, an array by part and code, whose last axis has the rows of each outcome.

        For a measurement that axis has the rows, and the sum of the measurement less the table's mean.
        """
        keys = [self.key(place) for place in range(len(self.features))]
        if isinstance(self.outcome, Measurement):
            deviation, units = self.deviation(self.outcome)
            sums = ["n", f"n * {deviation}"]
            each = sum_by_class(self.engine, self.sql, keys, sums, by=self.by_part, notes=self.legend)
            return [its / [1, units] for its in each]
        outcomes = self.outcome.told_apart
        by = self.by_part.crossed(Key("y", outcomes))
        each = sum_by_class(self.engine, self.sql, keys, ["n"], by=by, notes=self.legend)
        return [its.reshape(self.parts, outcomes, -1).transpose(0, 2, 1) for its in each]

    @cached_property
    def rows_by_code(self) -> list[Array]:
        """For each feature, the rows by part and code."""
        if isinstance(self.outcome, Measurement):
            return [sums[:, :, 0] for sums in self.outcome_sums]
        return [sums.sum(axis=2) for sums in self.outcome_sums]

    @cached_property
    def rows(self) -> float:
        return float(self.rows_by_code[0].sum())

    @cached_property
    def coarse(self) -> list[Array]:
        """For each feature, the coarse bin of each code. The more features there are, the fewer bins each has."""
        counts = [rows.sum(axis=0) for rows in self.rows_by_code]
        room = _COARSE_CELLS if self.rows < _MANY_ROWS else _COARSE_CELLS_OF_MANY_ROWS
        sizes = np.array([np.count_nonzero(rows) for rows in counts])
        room *= max(1, len(counts) // _MOST_FEATURES_SHARING_THE_ROOM)
        fitting = [bins for bins in range(_LEAST_COARSE_BINS, 100) if np.minimum(sizes, bins).sum() <= room]
        bins = max(fitting, default=_LEAST_COARSE_BINS)
        return [
            coarse_codes(feature, rows, bins if feature.cuts else 2 * bins)
            for feature, rows in zip(self.features, counts, strict=True)
        ]

    def coarse_key(self, place: int) -> Key:
        return self.key(place).merged(self.coarse[place], self.engine.dialect)

    @cached_property
    def pair_sums(self) -> PairSums:
        """The sums of `pair_sums_of`, for all the features."""
        return self.pair_sums_of(range(len(self.features)))

    def pair_sums_of(self, places: Sequence[int]) -> PairSums:
        """For every two features' coarse bins, by part: the rows, and then those of the outcomes 1, 2, ... 5.

        For a measurement, the second sum is that of the measurement less the table's mean.
        Of many rows only some are read: see `share_for_pairs`.
        """
        keys = [self.coarse_key(place) for place in places]
        source = self.drawn(self.share_for_pairs(len(keys)))
        if isinstance(self.outcome, Measurement):
            deviation, units = self.deviation(self.outcome)
            sums = [f"n * {deviation}"]
        else:
            outcomes = range(1, min(self.outcome.told_apart, _MOST_OUTCOMES_IN_PAIRS + 1))
            sums, units = [f"CASE WHEN y = {outcome} THEN n ELSE 0 END" for outcome in outcomes], 1.0
        pairs = sum_by_pair(self.engine, source, keys, ["n", *sums], by=self.by_part, notes=self.legend)
        pairs.sums[1:] /= units
        return pairs

    def share_for_pairs(self, features: int) -> float:
        """Return the share of the rows on which the pairs of this many features are counted."""
        pairs = max(features * (features - 1) // 2, 1)
        return self.share_of(
            np.clip(_MOST_PAIRS_OF_CELLS / pairs, _LEAST_ROWS_FOR_PAIRS, _MOST_ROWS_FOR_PAIRS)
        )

    def share_of(self, rows: float) -> float:
        """Return the share to draw for about this many rows. It is 1 where drawing would save little."""
        return float(f"{rows / self.rows:.3g}") if rows < 0.7 * self.rows else 1.0

    def drawn(self, share: float) -> str:
        """Return a relation with this share of the rows, without x0, x1, ... Every copy has the same chance."""
        if share == 1:
            return self.sql
        return self.engine.render(
            "plumbing/binning/drawn",
            source=self.sql,
            whole_y=self.deviation(self.outcome)[0] if isinstance(self.outcome, Measurement) else "y",
            factors=np.random.default_rng(0).integers(1, _PRIME, len(self.features) + 2).tolist(),
            prime=_PRIME,
            share=share,
        )

    def deviation(self, measurement: Measurement) -> tuple[str, float]:
        """Write a row's measurement less the table's mean as a whole number, and return its units too."""
        dialect, units = self.engine.dialect, self.units_for(measurement.highest - measurement.lowest)
        return in_whole_units(f"y - ({dialect.literal(measurement.mean)})", units, dialect), units


def _are_coded_alike(features: Sequence[Feature], outcome: Outcome) -> bool:
    """Whether so many rows must share their codes and outcome that it pays to merge them before any other work."""
    if isinstance(outcome, Measurement):
        return False
    combinations = outcome.told_apart * math.prod(feature.other_code for feature in features)
    return 2 * combinations <= sum(outcome.stratum_sizes)
