"""Prepare a table where it lives, by SQL alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rsql.data.attributes import Attribute, Binning, Top, in_order
from rsql.data.binning import cuts
from rsql.data.dataset import Dataset, Matrix
from rsql.data.roles import FEW_VALUES, BinningMethod, ColumnRoles
from rsql.engines.dialects import Statement
from rsql.engines.kinds import COMPARED_AS_TEXT, Field
from rsql.present.values import beyond_python, to_python
from rsql.sources.read_options import texts
from rsql.sources.source import Source

_MOST_LISTED = 32  # more values are coded by a join, not by a CASE
_LISTED_KINDS = ("integer", "float", "decimal", "text", "boolean", "date", *COMPARED_AS_TEXT)
_MEASURED_KINDS = ("float", "real", "decimal", "timestamp", "timestamptz", "time")
_LONGEST_RANGE = 1_000
_FEW_ROWS = 10_000
_ROWS_FOR_ONE_IN_THE_HEAD = 50
_COLUMNS_A_STATEMENT = 400  # PostgreSQL selects at most 1,664 expressions
_NUMBERS_A_STATEMENT = 20_000_000  # DuckDB keeps a quantile's values in memory
_MOST_CHECKED_FOR_CASE = 10_000


def _chunks(fields: Sequence[Field], size: int = _COLUMNS_A_STATEMENT) -> Iterator[Sequence[Field]]:
    return (fields[start : start + size] for start in range(0, len(fields), size))


def _can_be_listed(field: Field, values: pa.Array) -> bool:
    return len(values) <= _MOST_LISTED and field.kind in _LISTED_KINDS and not beyond_python(values)


class SqlDataset(Dataset):
    def __init__(self, source: Source, roles: ColumnRoles, *, exact: bool = False) -> None:
        """`exact` makes `levels` the number of distinct values, where an upper bound would do for coding."""
        super().__init__(source, roles)
        self.from_clause = source.from_clause(roles.columns)
        self._weight = self.from_clause.weight(roles.weight)
        fields = [self.from_clause.fields[name] for name in (*roles.decision, *roles.attributes)]
        self._ranges: dict[str, range] = {}  # of whole numbers that may have no gaps
        self._columns = self._summarise(fields, exact)
        self._counted_later: dict[str, Attribute] = {}
        if self.rows:
            self._list_values([field for field in fields if self._columns[field.name].values is None])
            self._bin(fields)
            self._count_values(fields)
            self._find_mixed_case(fields)
        self.decisions = [self._columns[name] for name in roles.decision]

    def outline(self, position: int) -> Attribute:
        return self._columns[self.names[position]]

    def attribute(self, position: int) -> Attribute:
        name = self.names[position]
        if name not in self.counted_on_demand:
            return self._columns[name]
        if not self._counted_later:
            fields = [
                field for field in self.from_clause.fields.values() if field.name in self.counted_on_demand
            ]
            for field, count in zip(fields, self._distinct(fields), strict=True):
                self._counted_later[field.name] = replace(self._columns[field.name], levels=count)
        return self._counted_later[name]

    def is_binned(self, position: int) -> bool:
        return self.outline(position).binning is not None

    @property
    def _is_small(self) -> bool:
        """Whether setting up a scan for each column would cost more than the rows do. Width makes it dearer."""
        return self.stored_rows <= _FEW_ROWS * min(5, 1 + len(self.names) // 50)

    def _update(self, name: str, **changes: Any) -> None:
        self._columns[name] = replace(self._columns[name], **changes)

    def _summarise(self, fields: list[Field], exact: bool) -> dict[str, Attribute]:
        columns = {}
        for chunk in _chunks(fields):
            [(self.stored_rows, self.rows, *figures)] = self.engine.rows(
                "plumbing/coding/summary", source=self.from_clause.sql, fields=chunk, weight=self._weight
            )
            # A short range of integers needs no list: it is too small to bin or to identify rows.
            short = 0 if exact else min(FEW_VALUES, max(5, self.rows // 2) - 1)
            for position, field in enumerate(chunk):
                known, low, high = figures[3 * position : 3 * position + 3]
                values: tuple[int, ...] | None = None if known else ()
                if low is not None:
                    self.spans[field.name] = int(high - low) + 1
                if low is not None and high - low < short:
                    values = tuple(range(int(low), int(high) + 1))
                elif low is not None and high - low < _LONGEST_RANGE:
                    self._ranges[field.name] = range(int(low), int(high) + 1)
                levels = _MOST_LISTED + 1 if values is None else len(values)
                columns[field.name] = Attribute(
                    field.name, field.kind, levels, self.rows - known, None, values
                )
        return columns

    def _list_values(self, fields: Sequence[Field]) -> None:
        in_head = {} if self._is_small else self._values_in_the_head(fields)
        many = {field for field, seen in in_head.items() if len(seen) > _MOST_LISTED}
        listed = {field: in_head[field] for field in self._without_other_values(in_head)}
        listed.update(
            self._few_values([field for field in fields if field not in many and field not in listed])
        )
        for field, distinct in listed.items():
            if _can_be_listed(field, distinct):
                values = in_order(distinct)
                self._update(field.name, levels=len(values), values=values)
            elif len(distinct) <= _MOST_LISTED:
                self._update(field.name, levels=len(distinct))

    def _values_in_the_head(self, fields: Sequence[Field]) -> dict[Field, pa.Array]:
        """List some values from the first rows, which show cheaply that a column has too many."""
        if self.stored_rows <= 10 * _FEW_ROWS:  # the look then pays only where many values are the rule
            fields = [field for field in fields if field.kind in ("float", "real", "decimal")]
        head = min(_FEW_ROWS, self.stored_rows // _ROWS_FOR_ONE_IN_THE_HEAD + 1)
        return dict(self._few_values(fields, head))

    def _without_other_values(self, seen: Mapping[Field, pa.Array]) -> Iterator[Field]:
        """Find the columns whose few values have all been seen, where listing each would read the whole table."""
        if not self.engine.can.reads_whole_rows:
            return
        fields = [field for field, values in seen.items() if len(values) and _can_be_listed(field, values)]
        for chunk in _chunks(fields):
            [others] = self.engine.rows(
                "plumbing/coding/other_values",
                source=self.from_clause.sql,
                columns=[(field, in_order(seen[field])) for field in chunk],
            )
            yield from (field for field, rows in zip(chunk, others, strict=True) if not rows)

    def _few_values(
        self, fields: Sequence[Field], rows: int | None = None
    ) -> Iterator[tuple[Field, pa.Array]]:
        context = {
            "source": self.from_clause.sql,
            "rows": rows,
            "is_small": self._is_small,
            "most": _MOST_LISTED + 1,
        }
        return zip(
            fields, self.engine.lists("plumbing/coding/few_values", "fields", fields, **context), strict=True
        )

    def _bin(self, fields: list[Field]) -> None:
        waiting: dict[BinningMethod, list[Field]] = {}
        for field in sorted(fields, key=lambda field: field.name not in self.roles.decision):
            method = self.roles.method_for(field.name, field.kind, self._columns[field.name].levels)
            if field.name in self.roles.learnt:
                self._set_binning(field.name, self.roles.learnt[field.name])
            elif method and method.name == "top":
                self._set_binning(field.name, commonest(self, field.name, method.bins))
            elif method and field.name in self.roles.decision:  # supervised cuts must see its bins
                self._learn([field], method)
            elif method:
                waiting.setdefault(method, []).append(field)
        in_memory = self.engine.can.cheap_statements
        for method, members in waiting.items():
            size = max(1, _NUMBERS_A_STATEMENT // self.stored_rows) if in_memory else _COLUMNS_A_STATEMENT
            for chunk in _chunks(members, min(size, _COLUMNS_A_STATEMENT)):
                self._learn(chunk, method)

    def _learn(self, fields: Sequence[Field], method: BinningMethod) -> None:
        decisions = self._pairs([self._columns[name] for name in self.roles.decision])
        numbers = self.engine.render(
            "plumbing/coding/numbers",
            source=self.from_clause.sql,
            fields=fields,
            decisions=decisions if method.is_supervised else [],
            weight=self._weight,
        )
        learnt = cuts.learn_cuts(
            self.engine, numbers, method, len(decisions), self.weighted, [field.name for field in fields]
        )
        for position, field in enumerate(fields):
            outcome = learnt.get(position, cuts.NO_NUMBERS)
            self._set_binning(field.name, outcome.bins)
            if outcome.is_constant:
                self.constant.append(field.name)

    def _set_binning(self, name: str, binning: Binning) -> None:
        self._update(name, binning=binning, levels=binning.count, values=None)

    def _count_values(self, fields: list[Field]) -> None:
        plain = [field for field in fields if not self._columns[field.name].binning]
        many = [field for field in plain if self._columns[field.name].levels > _MOST_LISTED]
        if not self._is_small:
            measured = frozenset(field.name for field in many if field.kind in _MEASURED_KINDS)
            self.counted_on_demand = measured.difference(self.roles.decision, self.roles.categorical)
        for name in self.counted_on_demand:
            self._update(name, levels=min(self.stored_rows, self.rows - self._columns[name].nulls))
        many = [field for field in many if field.name not in self.counted_on_demand]
        for field, count in zip(many, self._distinct(many), strict=True):
            whole = self._ranges.get(field.name, ())  # without gaps a subtraction codes it, not a join
            self._update(field.name, levels=count, values=tuple(whole) if count == len(whole) else None)

    def _find_mixed_case(self, fields: list[Field]) -> None:
        texts = [field for field in fields if field.kind == "text" and not self._columns[field.name].binning]
        unlisted = [f for f in texts if _MOST_LISTED < self._columns[f.name].levels <= _MOST_CHECKED_FOR_CASE]
        folded: dict[Field, int] = {}
        for chunk in _chunks(unlisted, self.engine.dialect.most_lists):
            [counts] = self.engine.rows(
                "plumbing/coding/distinct_in_lower_case", source=self.from_clause.sql, fields=chunk
            )
            folded.update(zip(chunk, counts, strict=True))
        for field in texts:
            column = self._columns[field.name]
            count = len({value.lower() for value in column.values}) if column.values else folded.get(field, 0)
            if count and count < column.levels:
                self.mixed_case.append(field.name)

    def _distinct(self, fields: list[Field]) -> list[int]:
        counts: list[int] = []
        for chunk in _chunks(fields, self.engine.dialect.most_lists):
            counts += self.engine.rows(
                "plumbing/coding/distinct", source=self.from_clause.sql, fields=chunk, is_small=self._is_small
            )[0]
        return counts

    def _pairs(self, columns: Sequence[Attribute]) -> list[tuple[Field, Attribute]]:
        return [(self.from_clause.fields[column.name], column) for column in columns]

    def _values(self, attribute: Attribute) -> Sequence[Any]:
        field = self.from_clause.fields[attribute.name]
        return to_python(
            self.engine.query("plumbing/coding/values", source=self.from_clause.sql, field=field).column(0)
        )

    def coded(
        self, positions: Sequence[int], *, ordered: bool = False, carried: Sequence[str] = ()
    ) -> Statement:
        """Select the codes of these attributes, as c0, c1, ...

        by position; the decision, as d; any weight, as n; and the `carried` expressions, as t0, t1, ...
        """
        columns = self._pairs([self.attribute(position) for position in positions])
        return self.engine.render(
            "plumbing/coding/coded",
            source=self.from_clause.sql,
            attributes=dict(zip(positions, columns, strict=True)),
            decisions=self._pairs(self.decisions),
            ordered=ordered,
            carried=carried,
            weight=self._weight,
        )

    def matrix(self) -> Matrix:
        engine = self.engine.local("This work")
        table = engine.query(self.coded(range(len(self.names)), ordered=True))
        codes = np.empty((len(self.names), self.stored_rows), np.min_scalar_type(max(self.sizes)))
        for position in range(len(self.names)):
            codes[position] = table.column(position).to_numpy()
        decision = table["d"].cast(pa.int64()).to_numpy() if self.decisions else None
        return Matrix(codes, decision, table["n"].to_numpy() if self.weighted else None)

    def numbers(self, positions: Sequence[int]) -> NDArray[np.float64]:
        fields = [self.from_clause.fields[self.names[position]] for position in positions]
        table = self.engine.query("plumbing/coding/as_numbers", source=self.from_clause.sql, fields=fields)
        return np.array([column.to_numpy() for column in table.columns], np.float64)


def commonest(dataset: Dataset, name: str, count: int) -> Top:
    weight = dataset.roles.weight
    from_clause = dataset.source.from_clause([name, *texts(weight)])
    context: dict[str, Any] = {
        "field": from_clause.fields[name],
        "count": count,
        "weight": from_clause.weight(weight),
    }
    return Top(
        in_order(dataset.engine.query("algorithms/bins/top", source=from_clause.sql, **context).column(0))
    )
