"""A table whose columns are chosen and coded."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rsql.data.attributes import Attribute, Binning, binnings_of
from rsql.data.roles import ColumnRoles
from rsql.errors import InputError, counted
from rsql.present.display import listed
from rsql.sources.source import Columns, Source
from rsql.sources.weights import weights_of

Array = NDArray[Any]


@dataclass(frozen=True)
class Matrix:
    codes: NDArray[np.unsignedinteger[Any]]  # a row for each attribute
    decision: NDArray[np.int64] | None
    weights: NDArray[np.int64] | None = None


class Dataset(ABC):
    """Attributes are known by their position in `names`."""

    rows: int  # with weights, all that the stored rows stand for
    stored_rows: int
    decisions: list[Attribute]
    # Measurements whose values are counted only when a question needs that, since it is dear in a large table.
    counted_on_demand: frozenset[str] = frozenset()
    constant: list[str]  # columns that binning left with one bin
    mixed_case: list[str]  # columns with values that differ only in case
    spans: dict[
        str, int
    ]  # for columns of whole numbers, where known: how many lie from the least to the greatest

    def __init__(self, source: Source, roles: ColumnRoles) -> None:
        self.source, self.roles = source, roles
        self.engine = source.engine
        self.names = roles.attributes
        self.constant, self.mixed_case, self.spans = [], [], {}

    @abstractmethod
    def attribute(self, position: int) -> Attribute: ...

    def outline(self, position: int) -> Attribute:
        """Return an attribute without counting anything. If it is counted on demand, `levels` is an upper bound."""
        return self.attribute(position)

    @cached_property
    def sizes(self) -> list[int]:
        """The number of codes of each attribute."""
        return [self.attribute(position).size for position in range(len(self.names))]

    def size_bound(self, name: str) -> int:
        """Return the size of an attribute's `outline`."""
        position = self.position_of[name]
        return self.outline(position).size if self.counted_on_demand else self.sizes[position]

    @abstractmethod
    def is_binned(self, position: int) -> bool: ...

    @abstractmethod
    def _values(self, attribute: Attribute) -> Sequence[Any]:
        """Return the values of a column that is not binned, in the order of their codes."""

    @abstractmethod
    def matrix(self) -> Matrix:
        """Fetch all codes into this process. Rows come in an order that only their values decide, or the source's."""

    @abstractmethod
    def numbers(self, positions: Sequence[int]) -> NDArray[np.float64]:
        """Return the values before binning, a row for each attribute. NULL is NaN."""

    def without(self, names: Collection[str]) -> Self:
        """Return the same rows without these attributes. Nothing is counted again."""
        kept = [position for position, name in enumerate(self.names) if name not in names]
        smaller = copy(self)
        smaller.names = self.named(kept)
        smaller.roles = replace(self.roles, attributes=smaller.names)
        smaller.sizes = [self.sizes[position] for position in kept]
        smaller.position_of = {name: position for position, name in enumerate(smaller.names)}
        smaller._keep_positions(kept)
        return smaller

    def _keep_positions(self, kept: list[int]) -> None:  # noqa: B027
        """Narrow whatever is held by position to these attributes."""

    def values(self, attribute: Attribute) -> list[Any]:
        """Return what each code stands for: a value, or the name of a bin."""
        known = attribute.labels if attribute.binning else attribute.values or self._values(attribute)
        return [*known, None] if attribute.nulls else list(known)

    @property
    def weighted(self) -> bool:
        return self.roles.weight is not None

    @cached_property
    def weights(self) -> NDArray[np.int64] | None:
        """In the order of `numbers`."""
        weight = self.roles.weight
        return None if weight is None else weights_of(self.source.to_arrow([weight]), weight)

    @property
    def decision_size(self) -> int:
        return math.prod(column.size for column in self.decisions)

    @cached_property
    def _decision_values(self) -> list[list[Any]]:
        return [self.values(column) for column in self.decisions]

    def decision_value(self, code: int) -> Any:
        """Return what a decision's code stands for: a value, or a tuple of them if it has several columns."""
        parts = []
        for values in reversed(self._decision_values):
            code, digit = divmod(code, len(values))
            parts.append(values[digit])
        return parts[0] if len(parts) == 1 else tuple(reversed(parts))

    def settled_roles(self) -> ColumnRoles:
        """Return the roles for other rows, which are to be cut by these rows' bins."""
        return replace(self.roles, method=None, methods={}, learnt=self.binnings())

    def binnings(self) -> dict[str, Binning]:
        binned = (self.attribute(p) for p in range(len(self.names)) if self.is_binned(p))
        return binnings_of([*binned, *self.decisions])

    @cached_property
    def position_of(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def positions(self, given: Columns, role: str = "attribute") -> tuple[int, ...]:
        """Return the attributes that an option names; all of them when it names none."""
        if given is None:
            return tuple(range(len(self.names)))
        names = self.source.columns(given, role)
        for name in names:
            if name not in self.position_of:
                reason = "the decision" if name in self.roles.decision else "left out of this table"
                raise InputError(f'"{name}" is not an attribute: it is {reason}.')
        return tuple(self.position_of[name] for name in names)

    def named(self, positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.names[position] for position in positions)

    def describe_sets(self, sets: Sequence[Sequence[int]]) -> list[str]:
        """Say, for a trace, which sets of attributes a statement is about."""
        shared = set(sets[0]).intersection(*sets)
        others = sorted({attribute for attributes in sets for attribute in attributes} - shared)
        differing = f"; they differ in {listed(self.named(others), 12)}" if others else ""
        common = listed(self.named(sorted(shared)), 12) if shared else "nothing"
        return [f"{counted(len(sets), 'set')} with {common} in common{differing}."]
