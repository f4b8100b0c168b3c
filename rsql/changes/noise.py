"""Learn how much chance alone moves the figure: by huge values, by repeated customers, or between cells."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rsql.changes.compared_rows import ComparedRows, SearchedRows
from rsql.changes.evidence import quotient
from rsql.changes.figure import AskedFigure
from rsql.counting.protocol import Array
from rsql.data.attributes import ORDERED, Attribute
from rsql.data.dataset import Dataset
from rsql.data.folds import group_hash_sql
from rsql.data.outcomes import Measurement
from rsql.data.structure.copies import are_copies
from rsql.data.structure.correlation import finite_sql, groupings, scattered_sql
from rsql.data.structure.design_effects import design_effect_of_copies
from rsql.data.structure.groups import GroupFinder
from rsql.engines.kinds import Field
from rsql.present.display import free_names
from rsql.sources import source as sources

_LEAST_CAPPED_ROWS, _ROWS_FOR_ONE_CAPPED = 3, 500
_NEARLY_ALL = 0.98
_LEAST_CELLS, _LEAST_EVENTS_IN_A_CELL = 6, 5
_LEAST_REPEATS = 10
_MEDIAN_SQUARE = 0.455  # of a standard normal variable
_LEAST_DISPERSION = 1e-6
_LEAST_ALIKE = 0.02  # even this correlation raises the variance of a change by half, in groups of 25 rows


@dataclass(frozen=True, kw_only=True)
class RowNoise:
    """How a row's y and d become the moments of `evidence.py`. See `sql/changes/parts.sql`."""

    is_ratio: bool = False
    caps: tuple[float, float, float] | None = None  # the least y, the greatest y and the greatest d
    # In a table of cells' totals, y has the variance `y_dispersion` times |y| to the `power`.
    power: int | None = None
    y_dispersion: float = 1.0
    d_dispersion: float = 1.0
    # Columns whose values vary within a cell. A segment made of them would hold other cells in each period, and
    # the lasting differences between cells would pass for a change.
    unsteady: tuple[str, ...] = ()


def row_noise(
    dataset: Dataset,
    figure: AskedFigure,
    compared: ComparedRows,
    searched: SearchedRows,
    usable: Sequence[int],
) -> RowNoise:
    """Tell a table of totals from one of single events, and cap the few hugest values of the latter."""
    is_ratio = figure.kind == "ratio"
    if figure.outcomes and not is_ratio:
        return RowNoise()
    may_be_cells = figure.kind != "mean" and not dataset.weighted and not searched.distinct.is_thinned
    if may_be_cells and (noise := _of_cells(dataset, figure, compared, searched, usable)):
        return noise
    events = sum(its.rows for its in compared.strata if its.number % 2) / searched.most_stood_for
    most = max(_LEAST_CAPPED_ROWS, int(events // _ROWS_FOR_ONE_CAPPED))
    if events < 10 * most:
        return RowNoise(is_ratio=is_ratio)
    highest, lowest, highest_d = (
        x for _, x in sorted(dataset.engine.rows("changes/caps", source=searched.sql, rows=most))
    )
    return RowNoise(is_ratio=is_ratio, caps=(-lowest, highest, highest_d))


def _of_cells(
    dataset: Dataset,
    figure: AskedFigure,
    compared: ComparedRows,
    searched: SearchedRows,
    usable: Sequence[int],
) -> RowNoise | None:
    """The rows are cells if a period has one for each combination of values, and the other has the same ones.

    Cells differ from each other for good, so the noise is read from how much the typical cell moved.
    """
    rows = [sum(its.rows for its in compared.strata if its.period == period) for period in (0, 1)]
    features = [(place, searched.features[place]) for place in usable]
    keys = [
        place
        for place, its in features
        if its.values or (its.kind == "integer" and dataset.size_bound(its.column) <= min(rows) / 2)
    ]
    if not keys:
        return None
    counted = dataset.engine.rows("changes/cells", source=searched.sql, keys=keys)
    cells = np.nan_to_num(np.array(counted, float))
    n, y, d, squares = cells.reshape(-1, 4, 2).transpose(1, 2, 0)
    if not any(len(cells) >= rows[its] / 2 and (n[its] == 1).mean() >= _NEARLY_ALL for its in (0, 1)):
        return None
    kinds = dataset.source.kinds
    counts_events = figure.per is not None and kinds[figure.column] in ("integer", "boolean")
    if not counts_events and len(cells) < _LEAST_CELLS:
        return None
    if counts_events:
        rate = y.sum() / d.sum() if d.sum() else 0.0
        between, within = _dispersion(y, d, power=1), _dispersion_within(n, y, d, squares)
        y_dispersion = max(
            between if within is None else within, 1 - rate if (y <= d).all() else 1, _LEAST_DISPERSION
        )
    else:
        y_dispersion = max(_dispersion(y, d, power=2), _LEAST_DISPERSION)
    is_counted = figure.per is None or kinds[figure.per] == "integer"
    return RowNoise(
        is_ratio=figure.per is not None,
        power=1 if counts_events else 2,
        y_dispersion=float(f"{y_dispersion:.4g}"),
        d_dispersion=float(f"{max(_dispersion(d, n, power=1), 1 if is_counted else _LEAST_DISPERSION):.4g}"),
        unsteady=_unsteady(dataset, searched, keys, usable),
    )


def _unsteady(
    dataset: Dataset, searched: SearchedRows, keys: Sequence[int], usable: Sequence[int]
) -> tuple[str, ...]:
    """Return the columns whose values vary within a cell. The features at `keys` name the cells."""
    others = [place for place in usable if place not in keys and not searched.features[place].part]
    if not others:
        return ()
    [varies] = dataset.engine.rows("changes/unsteady", source=searched.sql, keys=keys, others=others)
    return tuple(searched.features[place].column for place, its in zip(others, varies, strict=True) if its)


def _dispersion_within(n: Array, y: Array, d: Array, squares: Array) -> float | None:
    """Return Pearson's dispersion of counts between the rows of one cell and period, if there are enough such."""
    repeated = (n > 1) & (y > 0) & (d > 0)
    if (freedom := (n - 1)[repeated].sum()) < _LEAST_REPEATS:
        return None
    y, d, squares = y[repeated], d[repeated], squares[repeated]
    return float((squares * d / y - y).sum() / freedom)


def _dispersion(x: Array, exposure: Array, *, power: int) -> float:
    """Return the variance of x over |x| to a power, from the median cell. The arrays are by period and cell."""
    # Cells are chosen by the earlier period alone, or those that changed would be chosen more often.
    expected_later = quotient(np.abs(x[0]) * exposure[1], exposure[0])
    telling = expected_later > (_LEAST_EVENTS_IN_A_CELL if power == 1 else 0)
    if telling.sum() < _LEAST_CELLS:
        return 0.0
    x, exposure = np.abs(x[:, telling]), exposure[:, telling]

    def median_square(factor: float) -> float:
        scaled = exposure * np.array([[1], [factor]])
        expected = scaled * x.sum(axis=0) / scaled.sum(axis=0)
        difference = x[1] / scaled[1] - x[0] / scaled[0]
        return float(np.median(difference**2 / (expected**power / scaled**2).sum(axis=0)))

    typical_factor = float(np.median(x[1] / expected_later[telling]))
    return min(median_square(1.0), median_square(typical_factor or 1.0)) / _MEDIAN_SQUARE


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """Design effects by column, where rows come in groups. A column that is not listed has the `overall` one."""

    group: tuple[str, ...] = ()
    overall: float = 1.0
    of_rates: Mapping[str, float] = field(default_factory=dict)
    of_shares: Mapping[str, float] = field(default_factory=dict)


def repeats_of(
    dataset: Dataset,
    compared: ComparedRows,
    searched: SearchedRows,
    names: Sequence[str],
    *,
    given: Collection[str],
    noise: RowNoise,
    rate: float,
) -> Repeats:
    """Find rows that belong together, by the `given` columns if any, and say how much less evidence they are.

    What counts is how alike a group's rows are in their influence on the change, which is y less `rate` times d,
    with the sign of the period. So customers who buy in both periods cost little: what is peculiar to each
    cancels out. The effects are Moulton's.
    """
    rows, dialect = searched.distinct, dataset.engine.dialect
    y, d, stratum = (rows.fields[name].sql for name in compared.own_names[:3])
    later = sum(its.rows for its in compared.strata if its.period) / compared.rows
    side = dialect.expand("changes/parts.side", stratum, round(later, 4))
    [name] = free_names(["influence"], rows.fields)
    sql = dialect.expand("changes/parts.influence", side, y, d, noise, rate)
    rows = replace(rows, fields={**rows.fields, name: Field(name, sql, "float")})
    sizes = rows.sizes(dataset, names[: sources.MOST_BOUND_COLUMNS])
    outcome = Measurement(Attribute(name, "float", 0, 0), compared.rows, 0.0, 0.0, 0.0, 0.0)
    group = tuple(given) or GroupFinder(rows, outcome, sizes, searched.codes, least_alike=_LEAST_ALIKE).find()
    if not group:
        if not sizes or not are_copies(rows, sizes):
            return Repeats()
        return Repeats(overall=design_effect_of_copies(rows))
    ordered = [its for its in sizes if rows.fields[its].kind in ORDERED]
    numbers = [
        sql,
        side,
        *(scattered_sql(rows, its) for its in sizes),
        *(finite_sql(rows, its) for its in ordered),
    ]
    [grouping] = groupings(rows, [group_hash_sql(rows, group, 0)], numbers, with_copies=True)
    of_influence, of_side, *of_columns = grouping.correlations.tolist()
    alike = dict(zip(sizes, of_columns, strict=False))
    for its, by_size in zip(ordered, of_columns[len(sizes) :], strict=True):
        alike[its] = max(alike[its], by_size)
    others = grouping.typical_size - 1
    return Repeats(
        group=group,
        overall=round(1 + others * of_influence, 3),
        of_rates={its: round(1 + others * of_influence * alike[its], 3) for its in alike},
        of_shares={its: round(1 + others * of_side * alike[its], 3) for its in alike},
    )
