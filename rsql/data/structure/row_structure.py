"""The structure of a table's rows: what the user says of it, and what is found."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rsql.data.dataset import Dataset
from rsql.data.date_parts import PARTS
from rsql.data.distinct_rows import DistinctRows
from rsql.data.folds import Units, group_hash_sql
from rsql.data.outcomes import Outcome
from rsql.data.structure.copies import are_copies
from rsql.data.structure.design_effects import design_effect_of_copies, within_groups
from rsql.data.structure.groups import LEAST_GROUPS, GroupFinder, repeating_id
from rsql.data.structure.time_order import TimeOrder, dates_of, day_sql, time_order
from rsql.errors import InputError, OptionError, counted, quoted_examples
from rsql.option_names import flag
from rsql.sources.read_options import texts
from rsql.sources.source import Columns

_ROWS_TO_COMPARE_DAYS = 10_000


@dataclass(frozen=True, kw_only=True)
class StructureOptions:
    """The flags that overrule what would be found."""

    group: Columns = None
    time: str | None = None
    independent: bool = False

    def __post_init__(self) -> None:
        if self.independent and (self.group or self.time):
            raise OptionError(
                f"{flag('--independent')} cannot be combined with {flag('--group')} or {flag('--time')}."
            )


@dataclass(frozen=True, kw_only=True)
class RowStructure:
    units: Units
    time: TimeOrder | None = None
    design_effects: Mapping[str, float] = field(default_factory=dict)  # see LearningTask.design_effect
    constant_in_units: tuple[str, ...] = ()  # the attributes that all rows of a unit share


class StructureFinder:
    """Works in two steps, since it needs some columns to be carried along when the rows are merged."""

    def __init__(
        self,
        dataset: Dataset,
        options: StructureOptions,
        attributes: Sequence[str],
        found_ids: Collection[str],
    ) -> None:
        self._dataset, self._options, self._attributes = dataset, options, attributes
        self._group = tuple(self._named(options.group, "group column"))
        self._dates = self._named(options.time, "time column")
        if len(self._dates) > 1:
            raise OptionError(f"{flag('--time')} takes one column.")
        if not options.independent and not self._group:
            self._group = tuple(filter(None, [repeating_id(dataset, found_ids)]))
        if not (options.independent or options.group or options.time):
            self._dates = dates_of(dataset, attributes)

    def _named(self, given: Columns, role: str) -> list[str]:
        if unread := self._dataset.source.origin.unread.intersection(texts(given)):
            raise OptionError(
                f"The {role} {quoted_examples(sorted(unread))} was left out, and so was not copied here. "
                "Keep it among the attributes: rsql sets it aside if it must."
            )
        names = self._dataset.source.columns(given, role)
        for name in names:
            if name in self._dataset.roles.decision or self._dataset.source.kinds[name] == "nested":
                raise OptionError(
                    f'"{name}" cannot be the {role}: it is the decision, or holds nested values.'
                )
        return names

    @property
    def carried(self) -> list[str]:
        return [*self._group, *self._dates]

    def find(self, rows: DistinctRows, outcome: Outcome, codes: Collection[str]) -> RowStructure:
        if self._options.independent:
            return RowStructure(units=Units(rows.rows))
        time = time_order(rows, self._dates, self._attributes) if self._dates else None
        structure = self._units(rows, outcome, codes)
        if time is None or rows.fields[time.column].kind not in PARTS:
            return replace(structure, time=time)
        # The rows of one day share its weather and its news, so they are no independent evidence for what they share.
        shared = [name for name in self._attributes if name not in time.locators]
        some_rows = rows.at_most(_ROWS_TO_COMPARE_DAYS)
        by_day = within_groups(some_rows, outcome, day_sql(rows, time.column), shared).design_effects(
            rows.rows
        )
        effects = {
            name: max(by_day.get(name, 1), structure.design_effects.get(name, 1)) for name in self._attributes
        }
        return replace(structure, time=time, design_effects=effects)

    def _units(self, rows: DistinctRows, outcome: Outcome, codes: Collection[str]) -> RowStructure:
        if self._group:
            return self._in_groups(rows, outcome, self._group)
        attributes = self._attributes
        sizes = rows.sizes(self._dataset, [name for name in attributes if name in rows.fields])
        if group := GroupFinder(rows, outcome, sizes, codes).find():
            return self._in_groups(rows, outcome, group)
        if not are_copies(rows, sizes):
            return RowStructure(units=Units(rows.rows))
        return RowStructure(
            units=Units(rows.count, copies_together=True),
            design_effects=dict.fromkeys(attributes, design_effect_of_copies(rows)),
            constant_in_units=tuple(sizes),
        )

    def _in_groups(self, rows: DistinctRows, outcome: Outcome, group: tuple[str, ...]) -> RowStructure:
        alike = within_groups(rows, outcome, group_hash_sql(rows, group, 0), self._attributes)
        if (groups := alike.grouping.groups) < LEAST_GROUPS:
            raise InputError(
                f"The rows fall into only {counted(groups, 'group')} by {quoted_examples(group)}. That is "
                f"too few to tell what holds for new ones, which takes at least {LEAST_GROUPS}. If the rows "
                f"are independent, add {flag('--independent')}.",
                code="cannot_test",
            )
        return RowStructure(
            units=Units(groups, group=group),
            design_effects=alike.design_effects(rows.rows),
            constant_in_units=alike.constant,
        )
