"""When a class counts as inside a set, and when as outside."""

from dataclasses import dataclass
from fractions import Fraction

from rsql.errors import OptionError, check_at_least
from rsql.search.goal import Margin


@dataclass(frozen=True)
class Thresholds:
    """A class is accepted from the share `accept` up, and rejected up to `reject`. Others are deferred."""

    accept: Fraction = Fraction(1)
    reject: Fraction = Fraction(0)
    min_rows: int = 1  # a smaller class is deferred

    @property
    def are_exact(self) -> bool:
        return self == Thresholds()


def _fraction(share: Margin) -> Fraction:
    try:
        return Fraction(str(share)).limit_denominator(10**6)
    except (ValueError, ZeroDivisionError):
        return Fraction(-1)


def thresholds_of(beta: Margin, accept: Margin | None, reject: Margin | None, min_rows: int) -> Thresholds:
    check_at_least("min_rows", min_rows, 1)
    if not Fraction(1, 2) < (share := _fraction(beta)) <= 1:
        raise OptionError(f"beta must be above 0.5 and at most 1, not {beta}.")
    if accept is None and reject is None:
        return Thresholds(share, 1 - share, int(min_rows))
    if share != 1:
        raise OptionError("beta sets both accept and reject. Give either it or them.")
    accept, reject = 1 if accept is None else accept, 0 if reject is None else reject
    if not 0 <= _fraction(reject) < _fraction(accept) <= 1:
        raise OptionError(
            f"The shares must have 0 ≤ reject < accept ≤ 1, not reject {reject} and accept {accept}."
        )
    return Thresholds(_fraction(accept), _fraction(reject), int(min_rows))
