"""Find the segments and the shifted columns, in a sample if the table is large."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rsql.changes.compared_rows import ComparedRows, SearchedRows, compared_rows, searched_rows
from rsql.changes.counter import SegmentCounter, Stem, rows_by_class
from rsql.changes.evidence import ChangeEvidence, DesignEffect
from rsql.changes.figure import AskedFigure
from rsql.changes.noise import Repeats, RowNoise, repeats_of, row_noise
from rsql.changes.options import MOST_SEGMENTS, ChangeOptions
from rsql.changes.periods import Periods
from rsql.changes.search import SegmentSearch
from rsql.changes.shifts import names_periods, separates_periods, shifts
from rsql.counting.protocol import Array
from rsql.data import ids_and_codes
from rsql.data.dataset import Dataset
from rsql.data.structure.groups import LEAST_GROUPS, is_name_of_an_entity, repeating_id
from rsql.learners.concise.conditions import CandidateConditions, Conjunction, FeatureCondition
from rsql.search.goal import Progress
from rsql.sources.formulas.formula import outcome_giveaways

RESTATES, NAMES_GROUPS = "it restates the period", "it names the groups that the rows come in"
BROKE = "nearly all its values differ between the periods"
UNSTEADY = "a measurement that varies, in a table of totals"
_STEPS = 3


@dataclass(frozen=True, kw_only=True)
class ChangeFindings:
    compared: ComparedRows
    candidates: CandidateConditions
    noise: RowNoise
    design_effect: float  # of the change in the whole table
    segments: list[Conjunction]
    shifted: list[FeatureCondition]
    set_aside: Mapping[str, str]  # attributes that no segment may use, each with the reason


def evidence_for(
    figure: AskedFigure, compared: ComparedRows, noise: RowNoise, totals: Array
) -> ChangeEvidence:
    return ChangeEvidence(
        is_sum=figure.kind == "sum",
        is_share=figure.kind == "share",
        is_positive=all(stratum.lowest_y >= 0 for stratum in compared.strata),
        is_aggregated=noise.power is not None,
        totals=totals,
    )


def find(
    dataset: Dataset,
    figure: AskedFigure | None,
    periods: Periods,
    options: ChangeOptions,
    *,
    seed: int,
    progress: Progress,
) -> ChangeFindings:
    """Its scratch lasts until the engine's scope ends."""
    names, set_aside, group = _columns(dataset, figure, periods, options)
    progress("comparing the periods", 0, _STEPS)
    compared = compared_rows(dataset, list(dict.fromkeys([*names, *group])), figure, periods)
    searched = searched_rows(dataset, compared, names, seed)
    features, by_class = searched.features, rows_by_class(compared, searched)

    separating = [p for p, its in enumerate(features) if separates_periods(its, by_class[p][0])]
    whole_columns = [place for place in separating if not features[place].part]
    broken = [place for place in whole_columns if not names_periods(features[place], by_class[place][0])]
    set_aside |= {features[place].column: BROKE if place in broken else RESTATES for place in whole_columns}
    usable = [p for p, its in enumerate(features) if p not in separating and its.column not in set_aside]
    progress("comparing the periods", 1, _STEPS)
    noise = row_noise(dataset, figure, compared, searched, usable) if figure else RowNoise()
    repeats = Repeats()
    if not options.independent and not noise.power:
        columns = [name for name in names if name not in set_aside]
        rate = _usual_rate(figure, compared)
        repeats = repeats_of(dataset, compared, searched, columns, given=group, noise=noise, rate=rate)
    if len(repeats.group) == 1:
        [name] = repeats.group
        if is_name_of_an_entity(name) or not any(its.cuts for its in features if its.column == name):
            set_aside |= {name: NAMES_GROUPS} if name in names else {}
    usable = [place for place in usable if features[place].column not in set_aside]
    effects = DesignEffect(
        rate=np.array([repeats.of_rates.get(its.column, repeats.overall) for its in features]),
        share=np.array([repeats.of_shares.get(its.column, repeats.overall) for its in features]),
    )
    candidates = CandidateConditions(
        features=features,
        class_rows=[sums[0].sum(axis=0) for sums in by_class],
        design_effects=effects.rate.tolist(),
        rivals=max(2, len(usable)),
        strictness=1.0,
    )

    progress("comparing the periods", 2, _STEPS)
    segments = []
    set_aside = dict.fromkeys(noise.unsteady, UNSTEADY) | set_aside
    for_segments = [place for place in usable if features[place].column not in noise.unsteady]
    if figure and for_segments:
        counter = SegmentCounter(compared, searched, noise)
        first_sums = counter.by_class([Stem(())], for_segments)
        segments = SegmentSearch(
            counter=counter,
            candidates=candidates,
            places=for_segments,
            evidence=evidence_for(figure, compared, noise, first_sums[0].sum(axis=(1, 2))),
            effects=effects,
            most_segments=options.max_segments or MOST_SEGMENTS,
        ).run(first_sums)
    if not figure:  # a column that broke is then a part of the answer
        set_aside = {name: why for name, why in set_aside.items() if why != BROKE}
    return ChangeFindings(
        compared=compared,
        candidates=candidates,
        noise=noise,
        design_effect=_in_whole_table(repeats, compared, searched),
        segments=segments,
        shifted=shifts(candidates, by_class, sorted([*usable, *broken]), effects.share),
        set_aside=set_aside,
    )


def _columns(
    dataset: Dataset, figure: AskedFigure | None, periods: Periods, options: ChangeOptions
) -> tuple[list[str], dict[str, str], list[str]]:
    """Return the attributes to search, the others with their reasons, and the columns that name groups of rows."""
    own = [*periods.columns, *([figure.per] if figure and figure.per else [])]
    own += outcome_giveaways(own, dataset.source.origin.derived)
    places = [place for place, name in enumerate(dataset.names) if name not in own]
    set_aside = ids_and_codes.unusable(dataset, places)
    group = dataset.source.columns(options.group, "group column")
    if not group and not options.independent:
        # One customer's luck is no cause, so a column that names them is not searched.
        entities = [
            dataset.names[place]
            for place in places
            if is_name_of_an_entity(dataset.names[place])
            and dataset.size_bound(dataset.names[place]) > 2 * LEAST_GROUPS
        ]
        set_aside = dict.fromkeys(entities, NAMES_GROUPS) | set_aside
        ids = [name for name, reason in set_aside.items() if reason != ids_and_codes.ONE_VALUE]
        group = list(filter(None, [repeating_id(dataset, ids)]))
    return [name for name in dataset.named(places) if name not in set_aside], set_aside, group


def _usual_rate(figure: AskedFigure | None, compared: ComparedRows) -> float:
    """Return the y for each d at which a row leaves the figure as it is. With no figure, every row counts alike."""
    if figure is None:
        return -1.0
    (y_before, d_before), (y_after, d_after) = compared.totals(0), compared.totals(1)
    return 0.0 if figure.kind == "sum" else float(f"{(y_before + y_after) / (d_before + d_after):.6g}")


def _in_whole_table(repeats: Repeats, compared: ComparedRows, searched: SearchedRows) -> float:
    """A group has more rows in the whole table than in the sample."""
    if repeats.overall == 1:
        return 1.0
    return 1 + (repeats.overall - 1) * compared.rows / searched.distinct.rows
