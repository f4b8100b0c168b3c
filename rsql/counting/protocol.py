"""The questions that a search may ask, and the shape of the answers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Attributes = tuple[int, ...]
Array = NDArray[Any]
Conditions = Mapping[int, frozenset[int]]  # for some attributes, the codes that they may have


def bits_of(attributes: Iterable[int]) -> int:
    """A set of attributes as one integer."""
    bits = 0
    for attribute in attributes:
        bits |= 1 << attribute
    return bits


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class Question(NamedTuple):
    """What would each candidate add to the base?"""

    base: Attributes
    candidates: Array


class Tally(NamedTuple):
    """What a set of attributes leaves undecided, by each measure. Less is better, and 0 is perfect."""

    dependency: int  # rows in classes with more than one decision
    discernibility: int  # pairs of rows in one class with different decisions
    gini: float  # impurity, weighted by rows
    entropy: float  # in nats; 0 unless it was asked for

    def of(self, measure: str) -> Any:
        return getattr(self, measure)


@dataclass(frozen=True)
class _Columns:
    """Arrays with an entry for each set asked about, gathered from queries that number the sets."""

    columns: dict[str, Array]

    @classmethod
    def gather(cls, count: int, answers: Sequence[pa.Table]) -> Self:
        columns: dict[str, Array] = {}
        for answer in answers:
            places = answer["question"].to_numpy()
            for name in answer.column_names[1:]:
                values = answer[name]
                huge = pa.types.is_decimal(values.type)  # pair counts past 2^63
                found = np.array([int(v) for v in values.to_pylist()], object) if huge else values.to_numpy()
                columns.setdefault(name, np.zeros(count, found.dtype))[places] = found
        return cls(columns)

    def of(self, name: str) -> Array:
        return self.columns[name]

    def split(self, questions: Sequence[Question]) -> list[Self]:
        edges = pairwise(accumulate((len(question.candidates) for question in questions), initial=0))
        return [type(self)({name: own[a:b] for name, own in self.columns.items()}) for a, b in edges]


class Tallies(_Columns):
    def __getitem__(self, place: int) -> Tally:
        return Tally(*(self.columns[measure].item(place) for measure in Tally._fields))

    def __iter__(self) -> Iterator[Tally]:
        return map(Tally._make, zip(*(self.columns[m].tolist() for m in Tally._fields), strict=True))


class Chances(_Columns):
    """A candidate's gini `gain`; its mean (`expected`) and `variance` were decisions shuffled within the
    classes of the base; and the number of `classes` once it is added."""


class Cells(NamedTuple):
    """For each class and decision of a set: the class's codes, the decision, and the rows."""

    codes: Array
    decision: Array
    n: Array


class ValueCounts(NamedTuple):
    attribute: Array
    value: Array
    decision: Array
    n: Array


class Counter(Protocol):
    rows: int
    sizes: Sequence[int]  # the number of codes of each attribute

    def tallies(self, sets: Sequence[Attributes], *, entropy: bool = False) -> Tallies: ...

    def extensions(self, questions: Sequence[Question], *, entropy: bool = False) -> list[Tallies]: ...

    def chances(self, questions: Sequence[Question]) -> list[Chances]: ...

    def alike(self, sets: Sequence[Attributes]) -> Array:
        """The pairs of rows that agree on each set, whatever their decisions."""

    def cells(self, sets: Sequence[Attributes]) -> list[Cells]: ...

    def value_counts(self, conditions: Conditions, earlier: Sequence[Conditions], rows: int) -> ValueCounts:
        """Of the rows that meet the conditions and no earlier rule. `rows` is their number, to plan by."""

    def undiscerned(
        self, sets: Sequence[Attributes], criterion: str | None, first_rows: int | None = None
    ) -> Array:
        """Some pairs of rows that these sets should tell apart and do not: for each, flags of the attributes
        that differ. `criterion` says which pairs count on a table with conflicts, and is None without.
        With `first_rows` it need look no further than so many rows."""

    def close(self) -> None: ...


class Shuffler(Protocol):
    def __call__(self, within: Attributes, random: np.random.Generator) -> Counter:
        """The same table, with its decisions shuffled inside each class of `within`."""


def exact_type(rows: int) -> str:
    """The SQL type that holds the square of a count."""
    return "BIGINT" if rows * rows < 2**63 else "DECIMAL(38, 0)"
