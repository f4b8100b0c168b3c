"""The one test of whether a column is an id. It reads only what opening the table has counted."""

import re
from collections.abc import Iterable

from rsql.data.attributes import ORDERED
from rsql.data.dataset import Dataset
from rsql.sources import source as sources

NAME_OF_A_CODE = re.compile(
    r"(^|[\W_])(?i:id|code|key|no|nr|number|zip|zipcode|postcode)$|[a-z](Id|ID|Code)$"
)
# Among so few rows, a measurement too may seldom repeat a value, or never.
_FEW_ROWS, _VERY_FEW_ROWS = 50, 20


def nearly_identifies(distinct: int, rows: int) -> bool:
    return distinct > 5 and 2 * distinct > rows


def nearly_unique(dataset: Dataset, positions: Iterable[int]) -> list[int]:
    """Return the attributes without bins in which most rows have a value of their own."""
    return [
        position
        for position in positions
        if nearly_identifies(dataset.sizes[position], dataset.rows) and not dataset.is_binned(position)
    ]


def ids_among(dataset: Dataset, positions: Iterable[int]) -> list[str]:
    """Return the names of the attributes that name rows, and do not measure them."""
    return [
        dataset.names[position]
        for position in positions
        if nearly_identifies(dataset.size_bound(dataset.names[position]), dataset.rows)
        if not dataset.is_binned(position) and _is_id(dataset, position)
    ]


def _is_id(dataset: Dataset, position: int) -> bool:
    """Judge a column that may be nearly unique."""
    name, roles = dataset.names[position], dataset.roles
    kind = dataset.source.kinds[name]
    if name in roles.numeric:
        return False
    if name in roles.categorical or kind not in (*ORDERED, "interval"):
        return True
    if kind != "integer":
        return False
    distinct, rows = dataset.attribute(position).levels, dataset.rows
    is_unique = distinct >= 0.9 * rows if rows > _FEW_ROWS else distinct == rows
    # Numbers that are given out in turn leave few gaps.
    is_dense = rows > _VERY_FEW_ROWS and name in dataset.spans and dataset.spans[name] <= 2 * distinct
    # Among thousands of columns of counts, such as genes, some would be dense by chance.
    is_dense = is_dense and len(dataset.names) <= sources.MOST_BOUND_COLUMNS
    return is_unique and (is_dense or bool(NAME_OF_A_CODE.search(name)))
