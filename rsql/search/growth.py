"""Grow sets until they hold, then prune them. Many searches advance in lock-step, a batch a round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rsql.counting.protocol import Array, Attributes, Question, Tallies, Tally
from rsql.search.goal import Goal, Progress, break_tie, no_progress

# Given the picks so far, the candidates for the next. Empty only when every attribute is picked.
Proposer = Callable[[Attributes], Array]


@dataclass(frozen=True)
class Pick:
    attribute: int
    before: Tally
    after: Tally
    candidates: int
    tied: int
    runners_up: tuple[tuple[int, Tally], ...] = ()


@dataclass
class Growth:
    chosen: Attributes
    tally: Tally
    picks: list[Pick] = field(default_factory=list)

    def add(self, pick: Pick) -> None:
        self.chosen, self.tally = (*self.chosen, pick.attribute), pick.after
        self.picks.append(pick)


def grow(
    goal: Goal,
    proposers: Sequence[Proposer],
    *,
    start: Attributes = (),
    explain: int = 0,
    progress: Progress = no_progress,
) -> list[Growth]:
    first = goal.tallies([start])[0] if start else goal.limits.empty
    growths = [Growth(start, first) for _ in proposers]
    running = list(zip(growths, proposers, strict=True))
    rounds = 0
    while running := [(g, p) for g, p in running if not (goal.can_tell(g.tally) and goal.holds(g.tally))]:
        progress(
            "growing", *((rounds, None) if len(growths) == 1 else (len(growths) - len(running), len(growths)))
        )
        rounds += 1
        asked = [(g, p, Question(g.chosen, p(g.chosen))) for g, p in running]
        asked = [
            (growth, proposer, question) for growth, proposer, question in asked if len(question.candidates)
        ]
        if not asked:
            break
        answers = goal.counter.extensions([question for *_, question in asked], entropy=goal.needs_entropy)
        running = []
        for (growth, proposer, question), tallies in zip(asked, answers, strict=True):
            unsure = not goal.can_tell(growth.tally) or len(growths) > 1
            if unsure and not goal.is_beaten(growth.tally, tallies) and goal.holds(growth.tally):
                continue
            growth.add(_best(goal, growth.tally, question.candidates, tallies, explain))
            running.append((growth, proposer))
    return growths


def _best(goal: Goal, before: Tally, candidates: Array, tallies: Tallies, explain: int) -> Pick:
    if len(candidates) == 1:
        return Pick(int(candidates[0]), before, tallies[0], 1, 1)
    tied = goal.tied_for_best(tallies)
    ranked = [break_tie(tied, tallies, candidates)]
    while len(ranked) <= min(explain, len(candidates) - 1):
        rest = np.delete(np.arange(len(candidates)), ranked)
        ranked.append(break_tie(goal.tied_for_best(tallies, rest), tallies, candidates))
    winner, *others = [(int(candidates[place]), tallies[place]) for place in ranked]
    return Pick(winner[0], before, winner[1], len(candidates), len(tied), tuple(others))


def without(attributes: Attributes, unwanted: int) -> Attributes:
    return tuple(attribute for attribute in attributes if attribute != unwanted)


def prune(
    goal: Goal, growths: Sequence[Growth], *, keep: Attributes = (), progress: Progress = no_progress
) -> None:
    """From the last pick to the first, drop each attribute that the rest can do without.

    An attribute that a set needs is needed by its subsets too. So each round tries every doubtful
    attribute at once, drops the last that can go, and doubts only the others that could.
    """
    # The last pick of a grown set is needed: the set did not hold before it.
    doubtful = [
        [a for a in (growth.chosen[:-1] if growth.picks else growth.chosen) if a not in keep]
        for growth in growths
    ]
    while trials := [(run, a) for run, attributes in enumerate(doubtful) for a in attributes]:
        progress("pruning", sum(not attributes for attributes in doubtful), len(growths))
        tallies = goal.tallies([without(growths[run].chosen, attribute) for run, attribute in trials])
        spare: dict[int, list[tuple[int, Tally]]] = {}
        for (run, attribute), tally in zip(trials, tallies, strict=True):
            if goal.holds(tally):
                spare.setdefault(run, []).append((attribute, tally))
        doubtful = [[] for _ in growths]
        for run, (*others, (dropped, tally)) in spare.items():
            growths[run].chosen, growths[run].tally = without(growths[run].chosen, dropped), tally
            doubtful[run] = [attribute for attribute, _ in others]
