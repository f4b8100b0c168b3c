"""The packed rows that the tall layout scans."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from rsql.counting.packing import Packing
from rsql.counting.protocol import members
from rsql.engines.duckdb import DuckDBEngine, local
from rsql.errors import QueryError
from rsql.prepare.in_engine import InEngine
from rsql.prepare.prepared import Matrix, Prepared

_LEAST_ROWS_TO_COLLAPSE = 2_000
_WORTH_COLLAPSING = 0.7  # at most this share of the rows is distinct


@dataclass(frozen=True)
class Packed:
    """A relation of words w0, w1, ... With `weighted`, n says how many rows each stands for."""

    name: str
    packing: Packing
    rows: int
    weight: int  # the rows that it stands for
    weighted: bool = False
    base: int = 0  # the rows that these attributes decide are gone, so only supersets may be asked about
    query: str | None = None  # where there is no scratch, each statement defines `name` by this
    # Or a scan packs just the bits that it masks, which lets PostgreSQL run it in parallel.
    pack_only: Callable[[Mapping[int, int]], str | None] | None = None


def _packing(prepared: Prepared, attributes: int) -> Packing:
    sizes = {attribute: prepared.sizes[attribute] for attribute in members(attributes)}
    return Packing(sizes, prepared.decision_size if prepared.decisions else prepared.rows + 1)


def _query(prepared: InEngine, packing: Packing, masks: Mapping[int, int] | None = None) -> str:
    words = packing.fields(masks)
    coded = prepared.coded([attribute for fields in words for attribute, _ in fields])
    return prepared.engine.render("tall/pack", coded=coded, words=words)


def _own_relation(prepared: InEngine, packing: Packing, masks: Mapping[int, int]) -> str | None:
    """None if it would take a join, which is better made once for all scans."""
    columns = [prepared.attribute(attribute) for fields in packing.fields(masks) for attribute, _ in fields]
    if any(not column.binning and column.values is None for column in (*columns, *prepared.decisions)):
        return None
    return f"({_query(prepared, packing, masks)}) AS packed"


def _with_own_decisions(prepared: Prepared, source: str, packing: Packing) -> str:
    """Without a decision, each distinct row is its own."""
    return prepared.engine.render("tall/collapse", source=source, words=packing.words, number_rows=True)


def on_the_fly(prepared: InEngine, attributes: int) -> Packed:
    """Only these attributes, packed anew by the statement that needs them."""
    packing = _packing(prepared, attributes if prepared.decisions else (1 << len(prepared.names)) - 1)
    packed = Packed("packed", packing, prepared.rows, prepared.rows, query=_query(prepared, packing))
    if prepared.decisions:
        return replace(packed, pack_only=partial(_own_relation, prepared, packing))
    return replace(
        packed, weighted=True, query=_with_own_decisions(prepared, f"({packed.query}) AS words", packing)
    )


def stored(prepared: Prepared, matrix: Matrix | None = None) -> Packed:
    """Every attribute, packed once into scratch. A `matrix` stands in for the table's own codes."""
    engine = prepared.engine
    packing = _packing(prepared, (1 << len(prepared.names)) - 1)
    with ExitStack() as lent:
        if isinstance(prepared, InEngine) and matrix is None:
            query = _query(prepared, packing)
        else:
            words = packing.pack(matrix or prepared.matrix())
            query = engine.render("source/all", source=lent.enter_context(local(engine, "This").lend(words)))
        if not prepared.decisions:
            query = _with_own_decisions(prepared, f"({query}) AS words", packing)
        name = engine.store("source/query", query=query)
    packed = Packed(name, packing, prepared.rows, prepared.rows, weighted=not prepared.decisions)
    return _collapsed(engine, packed) if isinstance(engine, DuckDBEngine) else packed


def _collapsed(engine: DuckDBEngine, packed: Packed) -> Packed:
    rows, distinct = size_of(engine, packed.name, packed.packing)
    if packed.weighted:
        return replace(packed, rows=rows)
    if rows != packed.rows:
        raise QueryError("The table changed while it was being read. Open it again.")
    if rows < _LEAST_ROWS_TO_COLLAPSE or distinct > _WORTH_COLLAPSING * rows:
        return packed
    name = engine.store("tall/collapse", source=packed.name, words=packed.packing.words, number_rows=False)
    engine.drop(packed.name)
    return replace(packed, name=name, rows=size_of(engine, name, packed.packing)[0], weighted=True)


def size_of(engine: DuckDBEngine, name: str, packing: Packing) -> tuple[int, int]:
    """The rows, and about how many are distinct."""
    rows, distinct = engine.rows("tall/size", source=name, words=packing.words)[0]
    return rows, distinct
