"""The segments that `changes` finds, and those that it must not."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from rsql.changes.findings import BROKE, RESTATES
from tests.changes.made_changes import (
    NOISES,
    SHAPES,
    changes_of,
    counting_statements,
    finds_exactly,
    is_only_segment,
    multiplied,
    orders,
    planted,
    selected,
    shaped,
    table_of,
    unchanged,
    words,
)


def test_planted_segments_are_found_exactly():
    for table, wheres in map(planted, range(3)):
        assert finds_exactly(table, wheres, changes_of(table)), wheres


@pytest.mark.parametrize("seed", [2, 4, 9, 19])
def test_a_rate_that_multiplied_is_one_segment_although_its_cells_moved_by_different_amounts(seed):
    table, cause = multiplied(seed)
    assert is_only_segment(cause, changes_of(table, per="requests"))


def test_a_rise_and_a_fall_in_neighbouring_ranges_are_both_kept():
    random = np.random.default_rng(0)
    month, day, hour = (random.integers(1, end, 30_000) for end in (3, 31, 25))
    moved = np.select([day >= 25, day >= 19], [np.where(hour > 12, 0.45, 0.15), -0.15], 0.1)
    y = random.random(30_000) < 0.25 + np.where(month == 2, moved, 0)
    answer = changes_of(pa.table({"month": month, "day": day, "hour": hour, "y": y}))
    assert words(answer) == ["day ≥ 25 and hour ≥ 13", "19 ≤ day < 25"]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_shape_of_a_change_is_named(shape):
    answer = changes_of(shaped(shape, 0))
    assert (answer.verdict, answer.pattern) == ("changed", shape.split()[0])
    expected = {"mix": ["category = shoes"], "cancel": ["country = DE", "country = FR"]}
    assert sorted(words(answer)) == expected.get(shape.replace("simpson", "mix"), [])


def test_noise_gives_nothing():
    tables = [unchanged(seed, noise, rows=4_000) for noise in NOISES for seed in range(2)]
    assert {changes_of(table, **asked).verdict for table, asked in tables} == {"nothing"}


def test_customers_are_found_although_their_rows_are_only_a_little_alike():
    answer = changes_of(unchanged(3, "unnamed customers")[0])
    assert (answer.verdict, list(answer.set_aside)) == ("nothing", ["ref"])


def test_a_column_that_shifted_does_not_pair_up_with_one_that_predicts():
    random = np.random.default_rng(0)
    columns, _ = orders(random, 20_000)
    columns["channel"] = np.where(
        (columns["month"] == 2) & (random.random(20_000) < 0.5), "app", columns["channel"]
    )
    answer = changes_of(
        table_of(columns | {"y": random.random(20_000) < np.where(columns["gift"], 0.4, 0.1)})
    )
    assert (answer.verdict, [its.name for its in answer.shifted]) == ("nothing", ["channel"])


def test_a_column_that_broke_is_not_said_to_restate_the_period():
    columns, _ = orders(np.random.default_rng(0), 1_000)
    columns["price"] = np.where(columns["month"] == 2, np.nan, columns["price"])
    answer = changes_of(table_of(columns | {"quarter": columns["month"] + 2, "y": columns["age"] % 2}))
    assert (answer.set_aside["price"], answer.set_aside["quarter"]) == (BROKE, RESTATES)
    assert [its.name for its in answer.shifted] == ["price"]


def messy_orders(seed):
    """Return orders whose changes overlap, with NULLs, NaN, a new country, weights and some zero denominators."""
    random = np.random.default_rng(seed)
    columns, _ = orders(random, 4_000)
    later = columns["month"] == 2
    columns["country"] = np.where(later & (random.random(4_000) < 0.15), "it's new", columns["country"])
    columns["price"] = np.where(random.random(4_000) < 0.2, np.nan, columns["price"])
    chance = 0.1 + 0.4 * (columns["country"] == "it's new")
    chance += later * (0.3 * ~(columns["price"] >= 30) + 0.2 * (columns["channel"] == "app"))
    items = random.integers(0, 4, 4_000)
    amount = (random.gamma(4, 25 * chance) - 5).round(2)
    own = {
        "flag": random.random(4_000) < chance,
        "amount": amount,
        "items": items,
        "n": random.integers(1, 4, 4_000),
    }
    return table_of(columns | own)


FIGURES = {
    "share": ("flag", {}),
    "mean": ("amount", {}),
    "sum": ("amount", {"total": True}),
    "ratio": ("amount", {"per": "items"}),
}


@pytest.mark.parametrize(
    ("seed", "kind"), [(0, "share"), (1, "share"), (0, "mean"), (1, "sum"), (1, "ratio")]
)
def test_the_parts_select_their_rows_and_add_up(seed, kind):
    table, (decision, asked) = messy_orders(seed), FIGURES[kind]
    opening = {
        "exclude": [its for its in ("flag", "amount") if its != decision],
        "weight": "n" if seed else None,
    }
    answer, records = changes_of(table, decision, opening, **asked), table.to_pylist()

    def sums(met, month):
        rows = [(its, its["n"] if seed else 1) for its, is_met in zip(records, met, strict=True) if is_met]
        rows = [(its, n) for its, n in rows if its["month"] == month]
        d = sum(n * (its["items"] if kind == "ratio" else 1) for its, n in rows)
        return sum(n for _, n in rows), sum(n * its[decision] for its, n in rows), d

    (_, all_y0, all_d0), (_, all_y1, all_d1) = (sums([True] * len(records), month) for month in (1, 2))
    whole = (all_y0, all_y1) if kind == "sum" else (all_y0 / all_d0, all_y1 / all_d1)
    assert (answer.kind, answer.before, answer.after) == (kind, *map(pytest.approx, whole))
    assert len(answer.segments) >= 2
    assert any(its.without for its in answer.segments)
    memberships = [selected(table, part.where) for part in answer.parts]
    assert (np.sum(memberships, axis=0) == 1).all()
    for part, met in zip(answer.parts, memberships, strict=True):
        (rows0, y0, d0), (rows1, y1, d1) = sums(met, 1), sums(met, 2)
        r1 = y1 / d1
        r0 = y0 / d0 if d0 else r1
        if kind == "sum":
            mix, rate = (d1 - d0) * (r0 + r1) / 2, (d0 + d1) / 2 * (r1 - r0)
        else:
            w0, w1 = d0 / all_d0, d1 / all_d1
            mix, rate = (w1 - w0) * (r0 + r1 - sum(whole)) / 2, (w0 + w1) / 2 * (r1 - r0)
            assert part.before == (pytest.approx(r0) if d0 else None)
        assert len(part.conditions) <= 3
        assert (part.rows_before, part.rows_after) == (rows0, rows1)
        assert (part.mix, part.rate, part.contribution) == pytest.approx((mix, rate, mix + rate), abs=1e-7)
    assert sum(part.contribution for part in answer.parts) == pytest.approx(whole[1] - whole[0], rel=1e-9)


def test_a_table_of_totals_gives_the_answer_of_its_rows():
    rows = duckdb.from_arrow(shaped("cancel", 1, rows=40_000))
    keys = "month, country, channel, category"
    cells = rows.aggregate(f"{keys}, count(*) FILTER (y) AS y, count(*) AS sold", keys).to_arrow_table()
    counts = rows.aggregate(f"{keys}, y, count(*) AS n", f"{keys}, y").to_arrow_table()
    for answer in (changes_of(cells, per="sold"), changes_of(counts, opening={"weight": "n"})):
        assert sorted(words(answer)) == ["country = DE", "country = FR"]


def test_a_sum_over_cells_that_differ_widely():
    random = np.random.default_rng(0)
    cells = [(store, line) for store in "ABCDEFGH" for line in "uvwxyz"]
    usual = np.tile(random.lognormal(8, 1, len(cells)), 2) * random.normal(1, 0.03, 2 * len(cells))
    columns = {
        "month": [1] * 48 + [2] * 48,
        "store": [its for its, _ in cells] * 2,
        "line": [its for _, its in cells] * 2,
    }
    assert changes_of(pa.table(columns | {"y": usual}), total=True).verdict == "nothing"
    fallen = np.where((np.array(columns["month"]) == 2) & (np.array(columns["store"]) == "C"), 0.6, 1)
    assert words(changes_of(pa.table(columns | {"y": usual * fallen}), total=True)) == ["store = C"]


def test_a_measurement_that_varies_within_cells_makes_no_segment(engine):
    random = np.random.default_rng(0)
    stores = [f"{town}{number}" for town in "ABCDEFGH" for number in "uvw"]
    cells = [(store, line) for store in stores for line in "xyz"] * 2
    area = np.tile(random.uniform(10, 90, 72), 2)
    columns = {
        "month": [1] * 72 + [2] * 72,
        "store": [its for its, _ in cells],
        "line": [its for _, its in cells],
        "area": area,
        "stock": random.uniform(0, 9, 144),
        "y": np.tile(random.lognormal(8, 1, 72), 2) * random.normal(1, 0.03, 144),
    }
    answer = changes_of(engine.connection, "y", {"table": engine.load(pa.table(columns))}, total=True)
    assert (answer.verdict, list(answer.set_aside)) == ("nothing", ["stock"])


@pytest.mark.parametrize("has_twin_columns", [False, True])
def test_a_large_table_is_searched_in_a_sample_and_counted_whole(monkeypatch, has_twin_columns):
    """The sample is drawn by the most varied columns, unless they are twins that do not tell the rows apart."""
    monkeypatch.setattr("rsql.changes.compared_rows._MOST_SEARCHED_ROWS", 1)
    table, wheres = planted(3, rows=50_000)
    if has_twin_columns:
        table = table.append_column("gross", table["price"]).append_column("net", table["price"])
    answer, statements = counting_statements(table, period="month")
    assert statements <= 25
    assert finds_exactly(table, wheres, answer)
    assert [its.rows_before + its.rows_after for its in answer.parts] == [
        selected(table, its.where).sum() for its in answer.parts
    ]


def test_no_more_segments_than_were_asked_for():
    assert len(changes_of(shaped("cancel", 0), max_segments=1).segments) == 1


def test_every_engine_gives_one_answer_with_clauses_that_it_can_run(engine):
    table = messy_orders(0).slice(0, 1_500).drop_columns(["zip", "flag", "age"])
    table = table.set_column(4, "price", pa.array(table["price"].to_numpy(), from_pandas=True))
    name = engine.load(table)
    opening = {"derive": {"dear": "price - 30"}, "exclude": "price", "filter": "n < 3", "weight": "n"}
    there = changes_of(engine.connection, "amount", opening | {"table": name}, per="items")
    here = changes_of(table, "amount", opening, per="items")
    assert words(there) == words(here) != []
    assert [its.contribution for its in there.parts] == pytest.approx(
        [its.contribution for its in here.parts]
    )
    assert [its.name for its in there.shifted] == [its.name for its in here.shifted] != []
    for part in there.parts:
        later = f"{part.where} AND {there.periods[1].where} AND n < 3"
        [row] = engine.run(f"SELECT sum(n) AS n FROM {engine.dialect.ident(name)} WHERE {later}")
        assert row["n"] == part.rows_after

    earlier = engine.load(table.filter(selected(table, "month = 1")))
    opening = {"table": engine.load(table.filter(selected(table, "month = 2")))}
    two_tables = changes_of(engine.connection, None, opening, against_table=earlier)
    assert [its.name for its in two_tables.shifted] == ["amount", "country"]
