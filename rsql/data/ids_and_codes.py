"""Tell the columns that a rule may use from ids, and measurements from codes."""

from collections.abc import Iterable, Mapping

from rsql.data.dataset import Dataset
from rsql.data.ids import NAME_OF_A_CODE, ids_among
from rsql.data.subsets import Subset

AN_ID, ONE_VALUE = "a value for nearly every row", "one value only"

_FEW_VALUES = 20
_LEAST_VALUES_OF_A_CODE = 100
_ROUGH = 0.9  # by how much of a value's rows its neighbour's differ; more than 1 for most codes
_MOST_AT_FIVES = 0.3  # a fifth of codes are multiples of five, and far more of rounded measurements


def unusable(dataset: Dataset, positions: Iterable[int]) -> dict[str, str]:
    """Find the attributes that are ids or constants, each with the reason."""
    positions = list(positions)
    ids = set(ids_among(dataset, positions))
    return {
        name: AN_ID if name in ids else ONE_VALUE
        for name in dataset.named(positions)
        if name in ids or dataset.size_bound(name) < 2
    }


def codes_among(dataset: Dataset, rows: Subset) -> list[str]:
    """Find the attributes of `rows` that hold whole numbers whose order means nothing."""
    declared = rows.roles.categorical | rows.roles.numeric
    columns = (dataset.outline(dataset.position_of[name]) for name in rows.roles.attributes)
    candidates = [
        column.name
        for column in columns
        if column.kind == "integer" and not column.binning and column.name not in declared
        if column.levels > _FEW_VALUES
    ]
    codes = []
    for name, (span, n, at_fives, values, differences) in _spreads(rows, candidates).items():
        # Neighbouring values of a measurement are about as common as each other, but for chance and rounding.
        dense = values > _LEAST_VALUES_OF_A_CODE and span <= 5 * values
        rough = differences > _ROUGH * n and differences / values > 2 * (n / values) ** 0.5
        if NAME_OF_A_CODE.search(name) or (dense and rough and at_fives < _MOST_AT_FIVES * n):
            codes.append(name)
    return codes


def _spreads(rows: Subset, names: list[str]) -> Mapping[str, list[float]]:
    if not names:
        return {}
    engine, from_clause = rows.source.engine, rows.source.from_clause(rows.roles.columns)
    xs = [engine.dialect.expand("values.number", from_clause.fields[name].sql, "integer") for name in names]
    weight = from_clause.weight(rows.roles.weight)
    numbers = engine.render("plumbing/binning/numbers", source=from_clause.sql, xs=xs, weight=weight)
    spreads = sorted(engine.rows("learners/concise/roughness", numbers=numbers))
    return {names[place]: figures for place, *figures in spreads}
