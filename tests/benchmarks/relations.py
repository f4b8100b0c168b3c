"""Dependency under dominance, unknown values and neighbourhoods, beside a comparison of all pairs in NumPy."""

import numpy as np

from tests.benchmarks.harness import benchmark, measure, report, table_path

BLOCK = 64  # rows compared with all others at once; the fastest of 16 to 1,024
RADIUS = 0.05


def made(kind, rows):
    """Columns, and a noisy decision of four values. -1 stands for NULL."""
    random = np.random.default_rng(0)
    if kind in ("criteria", "unknown", "many patterns"):
        x = random.integers(
            0,
            10 if kind == "criteria" else 5,
            (5 if kind == "criteria" else 8 if kind == "unknown" else 9, rows),
        )
        x = x.astype(np.int8)
    else:
        x = random.random((5, rows))
    total = x[:5].sum(axis=0) / x.std() + random.normal(0, 0.2, rows)
    y = np.searchsorted(np.quantile(total, [0.25, 0.5, 0.75]), total).astype(np.int8)
    if kind == "unknown":
        pattern = random.choice(5, rows, p=[0.8, 0.05, 0.05, 0.05, 0.05])
        for number, blank in enumerate([[1], [6], [1, 6], [3, 7]], 1):
            x[np.ix_(blank, np.flatnonzero(pattern == number))] = -1
    if kind == "many patterns":
        x[random.random(x.shape) < 0.25] = -1
    return x, y


def relation_of(kind):
    if kind in ("unknown", "many patterns"):
        return {"missing": "any"}
    return (
        {"gain": list("01234")}
        if "criteria" in kind
        else {"radius": 0.3 if kind == "wide radius" else RADIUS}
    )


def ours(kind, rows):
    import pyarrow as pa

    import rsql

    x, y = made(kind, rows)
    table = pa.table(
        {str(place): pa.array(column, mask=column < 0) for place, column in enumerate(x)} | {"class": y}
    )

    def work():
        with rsql.open(table, decision="class", max_pairs=1e10, **relation_of(kind)) as opened:
            answer = opened.dependency()
        return [answer.positive, answer.violations or answer.confused or 0]

    return work


def all_pairs(kind, rows):
    x, y = made(kind, rows)
    relation = relation_of(kind)
    reaches, blanks = (relation.get("radius", 0) + 1e-9) * np.ptp(x, axis=1), x < 0

    def work():
        doubtful, pairs = np.zeros(rows, bool), 0
        for start in range(0, rows, BLOCK):
            block = slice(start, start + BLOCK)
            opposed = y < y[block, None] if "gain" in relation else y != y[block, None]
            for column, reach, blank in zip(x, reaches, blanks, strict=True):
                mine = column[block, None]
                if "gain" in relation:
                    opposed &= column >= mine
                elif "radius" in relation:
                    opposed &= (column >= mine - reach) & (column <= mine + reach)
                else:
                    opposed &= (
                        (column == mine) | blank | blank[block, None] if blank.any() else column == mine
                    )
            doubtful[block] |= opposed.any(axis=1)
            doubtful |= opposed.any(axis=0)
            pairs += int(np.count_nonzero(opposed))
        return [rows - int(doubtful.sum()), pairs]

    return work


def _beside_all_pairs(kind, rows, repeats=5):
    timing = measure(ours, kind=kind, rows=rows, repeats=repeats, warm=repeats > 1)
    peer = measure(all_pairs, kind=kind, rows=rows, repeats=1, warm=False)
    assert timing.answer == peer.answer
    report(f"{kind}, {rows:,} rows", timing, peer, "NumPy")


@benchmark
def relations_beside_numpy():
    """five criteria of ten levels; eight columns with five patterns of NULL; five numbers at radius 0.05"""
    for kind in ("criteria", "unknown", "numbers"):
        _beside_all_pairs(kind, 50_000)


@benchmark
def relations_at_scale():
    """the first two on more rows"""
    for kind in ("criteria", "unknown"):
        small, large = (measure(ours, kind=kind, rows=rows, repeats=3) for rows in (100_000, 1_000_000))
        report(f"{kind}, 1M rows", large, small, "100,000 rows")


@benchmark
def relations_at_worst():
    """criteria whose values all differ; hundreds of patterns of NULL; a radius of 0.3"""
    for kind in ("distinct criteria", "many patterns", "wide radius"):
        _beside_all_pairs(kind, 50_000, 1)


def of_adult(options):
    import rsql

    def work():
        with rsql.open(table_path("adult"), decision="class", **options) as table:
            return table.dependency().gamma

    return work


@benchmark
def relations_of_adult():
    """a real table"""
    table_path("adult")
    numbers = "age,education-num,capital-gain,capital-loss,hours-per-week"
    for name, options in {
        "dominance": {"attributes": numbers, "gain": numbers, "levels": "class=<=50K,>50K"},
        "unknown values": {"exclude": "fnlwgt", "missing": "any"},
        "radius": {"exclude": "fnlwgt", "radius": RADIUS},
    }.items():
        timing = measure(of_adult, options=options, repeats=3)
        report(name, timing, note=f"gamma {timing.answer:.3f}")
