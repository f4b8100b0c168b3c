"""Plan the scans that count many sets of attributes.

A scan costs about the same for one attribute as for several, while its groups stay in cache. So sets
share a cube: the rows grouped by all their attributes at once. Each set's cells are summed from that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from rsql.counting.packed import Packed
from rsql.counting.packing import WORD_BITS
from rsql.counting.protocol import members

_ROWS_A_CUBE_CELL = 32
_MOST_CUBE_CELLS = 2**17
_LEAST_ROWS_FOR_OWN_SCAN = 60_000  # below this, planning a scan costs more than sharing one
_MOST_SETS_A_STATEMENT = 2_000


@dataclass(frozen=True)
class Batch:
    """Sets that have `base` in common. Each is its number among all questions, and what it adds."""

    packed: Packed
    base: int
    cells: int  # about how many cells the base has
    additions: list[tuple[int, int]]


@dataclass
class Cube:
    packed: Packed
    masks: dict[int, int]
    cells: int
    sets: list[tuple[int, dict[int, int]]] = field(default_factory=list)


class Run(NamedTuple):
    """Neighbouring bits of a word, and their place in a key without gaps."""

    word: int
    mask: int  # shifted down to bit 0
    start: int
    dense_start: int


@dataclass
class Scan:
    """One GROUP BY. Each entry of `masks` is a number and a mask for each of `words`."""

    packed: Packed
    source: str
    words: tuple[int, ...]
    masks: list[tuple[int, ...]] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        """The bits of a lone mask, side by side. Empty if there is no lone mask, or it needs over a word."""
        if len(self.masks) > 1:
            return []
        runs, used = [], 0
        for word, left in zip(self.words, self.masks[0][1:], strict=True):
            while left:
                lowest = left & -left
                run = left & ~(left + lowest)
                start = lowest.bit_length() - 1
                runs.append(Run(word, run >> start, start, used))
                left, used = left ^ run, used + run.bit_count()
        return runs if used <= WORD_BITS else []


@dataclass
class Statement:
    direct: list[Scan]  # each mask is a set
    shared: list[Scan]  # each mask is a cube
    sets_of_cubes: list[list[tuple[int, ...]]]  # for each cube, the numbers and masks of its sets
    words_of: dict[int, tuple[int, ...]]  # for each set, the words that its keys come from
    keys: int


def cubes(batch: Batch, sizes: Sequence[int]) -> Iterator[Cube]:
    packed, packing = batch.packed, batch.packed.packing
    most = min(_MOST_CUBE_CELLS, packed.rows // _ROWS_A_CUBE_CELL)
    base_masks = packing.masks(batch.base, {0: packing.decision.mask})
    cube, covered = None, 0
    for question, addition in batch.additions:
        cells = prod(sizes[a] for a in members(addition & ~covered)) * cube.cells if cube else 0
        if cube and cells <= most:
            cube.cells, cube.masks = cells, packing.masks(addition, cube.masks)
            covered |= addition
        else:
            if cube:
                yield cube
            cells = batch.cells * prod(sizes[a] for a in members(addition))
            cube, covered = Cube(packed, packing.masks(addition, base_masks), cells), addition
        cube.sets.append((question, packing.masks(addition, base_masks)))
    if cube:
        yield cube


def statements(planned: Sequence[Cube], *, most_cells: float, one_scan: bool) -> Iterator[Statement]:
    """`most_cells` bounds a statement's memory. `one_scan` is for engines that pay dearly for each."""
    start, cells, sets = 0, 0, 0
    for end, cube in enumerate(planned):
        own = min(cube.cells, cube.packed.rows)
        if end > start and (cells + own > most_cells or sets >= _MOST_SETS_A_STATEMENT):
            yield _statement(planned[start:end], one_scan)
            start, cells, sets = end, 0, 0
        cells, sets = cells + own, sets + len(cube.sets)
    yield _statement(planned[start:], one_scan)


def _statement(planned: Sequence[Cube], one_scan: bool) -> Statement:
    touched = tuple(sorted({word for cube in planned for word in cube.masks}))
    same_words = one_scan or len(touched) <= 3
    keys = len(touched) if same_words else max(len(cube.masks) for cube in planned)
    some_shared = any(len(cube.sets) > 1 for cube in planned)
    scans: dict[tuple[object, ...], Scan] = {}
    statement = Statement([], [], [], {}, keys)
    for position, cube in enumerate(planned):
        words = touched if same_words else tuple(sorted(cube.masks))
        shared = len(cube.sets) > 1 or (one_scan and some_shared)
        alone = not one_scan and cube.packed.rows >= _LEAST_ROWS_FOR_OWN_SCAN
        key = (position,) if alone else (cube.packed.name, words, shared)
        if key not in scans:
            own = cube.packed.pack_only(cube.masks) if alone and cube.packed.pack_only else None
            scans[key] = Scan(cube.packed, own or cube.packed.name, words)
            (statement.shared if shared else statement.direct).append(scans[key])
        number = len(statement.sets_of_cubes) if shared else cube.sets[0][0]
        scans[key].masks.append((number, *in_order(cube.masks, words, len(words))))
        if shared:
            statement.sets_of_cubes.append([(q, *in_order(masks, words, keys)) for q, masks in cube.sets])
        statement.words_of.update((question, words) for question, _ in cube.sets)
    return statement


def in_order(masks: dict[int, int], words: Sequence[int], keys: int) -> list[int]:
    return [masks.get(word, 0) for word in words] + [0] * (keys - len(words))
