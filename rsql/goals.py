"""What a search must keep where rows are alike by a relation other than equality."""

from rsql.counting.measures import MEASURES
from rsql.data.likeness import Likeness
from rsql.errors import check_choice
from rsql.registry import NotGiven
from rsql.search.goal import Extremes, Goal, Margin, exact_share


def goal_under(
    likeness: Likeness,
    extremes: Extremes,
    criterion: str | None,
    measure: str,
    margin: Margin,
    exceptions: Margin | None,
) -> Goal:
    if exceptions is not None:
        raise likeness.refuse("--exceptions", "only a class of equal rows has a vote")
    by_rows = likeness.is_dominance or exact_share(margin)
    criterion = criterion or ("dependency" if by_rows else "discernibility")
    measure = "discernibility" if isinstance(measure, NotGiven) else measure
    for option, name in (("criterion", criterion), ("measure", measure)):
        check_choice(option, name, list(MEASURES))
        if not MEASURES[name].by_pairs:
            raise likeness.refuse(
                f"--{option} {name}", "it needs classes of equal rows. Use dependency or discernibility"
            )
    goal = Goal(extremes, criterion, measure, margin)
    goal.has_slack = True  # which pairs matter depends on the relation, so a search asks only for tallies
    return goal
