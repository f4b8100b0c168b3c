"""Tell a real gain from what chance gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rsql.counting.protocol import Array, Attributes, Chances, Question, Scorer

LEVEL = 0.05
_NOISE = 1e-9


@dataclass(frozen=True)
class Verdict:
    """One pick beside chance, in gini."""

    gain: float
    expected: float
    p_value: float  # allowing for its being the best of many
    classes: int

    @property
    def beats_chance(self) -> bool:
        return self.p_value <= LEVEL


def p_values(chances: Chances, tried: int) -> Array:
    """From a scaled chi-square with the gain's exact mean and variance, times the candidates tried."""
    gain, mean, variance = (chances.of(name) for name in ("gain", "expected", "variance"))
    testable = (gain > mean * (1 + _NOISE)) & (variance > _NOISE * mean) & (mean > 0)
    tails = np.ones(len(gain))
    scale = variance[testable] / mean[testable]
    tails[testable] = _gamma_tail(mean[testable] / scale, gain[testable] / scale)
    return np.minimum(1.0, tails * tried)


def _gamma_tail(shape: Array, x: Array) -> Array:
    from scipy.special import gammaincc  # only here, since importing SciPy takes longer than most searches

    return np.asarray(gammaincc(shape, x))


def verdict(chances: Chances, place: int, p_value: float) -> Verdict:
    gain, expected, classes = (chances.of(name).item(place) for name in ("gain", "expected", "classes"))
    return Verdict(max(gain, 0.0), expected, float(p_value), classes)


def judge(scorer: Scorer, chosen: Attributes, tried: Sequence[int]) -> list[Verdict]:
    """Each of the last picks of `chosen`, given those before it. `tried` counts the candidates of each."""
    steps = range(len(chosen) - len(tried), len(chosen))
    questions = [Question(chosen[:step], np.array([chosen[step]])) for step in steps]
    answers = scorer.chances(questions) if questions else []
    return [
        verdict(chances, 0, p_values(chances, count)[0])
        for chances, count in zip(answers, tried, strict=True)
    ]
