"""A reduct by the witness search, for any criterion and margin."""

from contextlib import ExitStack
from typing import NamedTuple

from rsql.counting.protocol import Attributes, Tally
from rsql.counting.witnesses import TableVerifier
from rsql.search.goal import Goal
from rsql.search.growth import Growth, grow_along, prune
from rsql.search.witness import WitnessSearch
from rsql.workspace import Workspace


class Witnessed(NamedTuple):
    chosen: Attributes
    tally: Tally | None  # None where no count was needed, since it keeps all that the table has
    classes: int  # at least
    passes: int
    fetched_rows: int


def by_witnesses(
    space: Workspace, goal: Goal, required: Attributes = (), *, pruned: bool = True
) -> Witnessed:
    """Witnesses are pairs of rows. What no pair can show is settled by counting the whole table."""
    with ExitStack() as resources:
        verifier = TableVerifier(space.dataset, space.seed, resources)
        witness = WitnessSearch(verifier, goal.measure.name, required, space.progress)
        chosen = witness.first_guess() if goal.has_slack else witness.run(pruned=pruned)
        # The other criteria ask less than discernibility only of a table with conflicts.
        needs_totals = (
            goal.has_slack
            or goal.exceptions is not None
            or (
                pruned
                and goal.criterion.name != "discernibility"
                and bool(space.dataset.decisions and verifier.refutation(chosen).mixed_classes)
            )
        )
    if not needs_totals:
        return Witnessed(chosen, None, witness.classes, verifier.passes, verifier.fetched_rows)
    growth = Growth(required, goal.tallies([required])[0])
    grow_along(goal, [growth], [iter(dict.fromkeys([*chosen, *goal.extremes.everything]))], space.progress)
    if pruned:
        prune(goal, [growth], keep=required, progress=space.progress)
    return Witnessed(growth.chosen, growth.tally, 0, verifier.passes, verifier.fetched_rows)
