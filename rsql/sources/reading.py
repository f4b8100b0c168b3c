"""The options that say how to read a file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rsql.engines.base import Kind
from rsql.errors import check_at_least

MOST_COLUMNS = 500_000
MOST_CELL_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    header: bool = True
    skip: int | None = None
    null: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()  # kept as typed
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # known from a model, so not guessed

    def __post_init__(self) -> None:
        check_at_least("skip", self.skip, 0)


def texts(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))
