"""The ways in which a large table is read fewer times, against counts made in Python."""

import numpy as np
import pyarrow as pa
import pytest

import rsql
from rsql.data import in_engine
from rsql.data.distinct_rows import distinct_rows
from rsql.data.outcomes import Outcomes
from rsql.learners import preparing
from rsql.learners.preparing import every_row
from tests.notices import warns
from tests.oracle import rounded
from tests.servers import EVERY_ENGINE

ROWS = 3_000


@pytest.fixture(autouse=True)
def every_table_is_large(monkeypatch):
    monkeypatch.setattr(in_engine, "_FEW_ROWS", 100)


def measured(seed=0):
    random = np.random.default_rng(seed)
    amount, plan = random.random(ROWS).round(3), random.choice(["a", "b", "c"], ROWS)
    return {
        "amount": pa.array(amount, mask=random.random(ROWS) < 0.1),
        "ratio": random.random(ROWS),
        "plan": plan,
        "d": np.where(random.random(ROWS) < 0.1 + 0.5 * (amount > 0.6) + 0.3 * (plan == "a"), "yes", "no"),
    }


def test_explain_leaves_the_values_of_measurements_uncounted_until_an_exact_question_needs_them():
    columns, statements = measured(), []
    with rsql.open(pa.table(columns), decision="d", trace=lambda sql, _: statements.append(sql)) as table:
        answer = table.explain()
        assert not [sql for sql in statements if "coding/distinct.sql" in sql]
        assert table.classes(["amount"]).count == len(set(columns["amount"].to_pylist()))
        assert table._space.dataset.sizes == [len(set(columns["amount"].to_pylist())), ROWS, 3]
        assert table.explain().to_dict() == answer.to_dict()
    assert {driver.name for driver in answer.drivers} == {"amount", "plan"}


@pytest.mark.parametrize("engine", EVERY_ENGINE, indirect=True)
def test_values_that_the_first_rows_lack_are_found(engine):
    late = np.arange(ROWS) >= ROWS - 2
    columns = {
        "all_seen": np.resize(["x", "y'z"], ROWS),
        "rare": np.where(late, "Usual", "usual"),
        "blank_at_first": pa.array(np.full(ROWS, 0.5), mask=~late),
        "city": np.where(late, "CITY 1", np.resize([f"city {number}" for number in range(40)], ROWS)),
        "town": np.resize([f"town {number}" for number in range(40)], ROWS),
        "d": np.where(late, "no", "yes"),
    }
    with (
        warns("mixed_case"),
        rsql.open(engine.connection, table=engine.load(pa.table(columns)), decision="d") as table,
    ):
        dataset = table._space.dataset
        assert (dataset.sizes, dataset.mixed_case) == ([2, 2, 2, 41, 40], ["rare", "city"])
        assert dataset.values(dataset.attribute(0)) == ["x", "y'z"]
        assert dataset.values(dataset.attribute(1)) == ["Usual", "usual"]


def sampled(columns, size, seed):
    """The column `idle` of a sample."""
    with rsql.open(pa.table(columns), decision="d") as table:
        dataset = table._space.dataset
        outcome = Outcomes.of(dataset)
        whole = every_row(dataset, outcome, dataset.names)
        rows = distinct_rows(dataset, whole, outcome, carried=[], most_rows=size, seed=seed)
        return rows.as_subset().source.to_arrow(["idle"])["idle"].to_numpy()


@pytest.mark.parametrize("mostly_zero", [0, 1, 3, 12])
@pytest.mark.parametrize("seed", range(4))
def test_rows_that_agree_on_their_first_measurements_get_their_share_of_the_sample(mostly_zero, seed):
    random = np.random.default_rng(seed)
    is_idle = random.random(ROWS) < 0.4
    columns = {f"spent{number}": np.where(is_idle, 0, random.random(ROWS)) for number in range(mostly_zero)}
    columns |= {"age": random.random(ROWS), "idle": is_idle, "d": np.arange(ROWS) % 2}
    drawn = sampled(columns, 1_000, seed)
    assert len(drawn) == pytest.approx(1_000, abs=100)
    assert drawn.mean() == pytest.approx(0.4, abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_void_rows_whose_amounts_are_all_zero_are_not_missed_together(seed):
    random, count = np.random.default_rng(seed), 100_000
    is_void = random.random(count) < 0.03
    columns = {name: np.where(is_void, 0, random.random(count)) for name in ("net", "tax", "tip")}
    columns |= {"age": random.random(count), "idle": is_void, "d": np.arange(count) % 2}
    assert sampled(columns, 30_000, seed).mean() == pytest.approx(0.03, abs=0.005)


@pytest.mark.parametrize("engine", EVERY_ENGINE, indirect=True)
def test_a_sample_drawn_by_measurements_is_the_same_on_every_engine_and_all_rows_are_counted(
    engine, monkeypatch
):
    monkeypatch.setattr(preparing, "MOST_SEARCHED_ROWS", 1_500)
    rows = pa.table(measured(1)).slice(0, 2_000)
    with rsql.open(rows, decision="d") as table:
        expected = table.scorecard()
    with rsql.open(engine.connection, table=engine.load(rows), decision="d") as table:
        answer = table.scorecard()
    assert answer.to_dict() == rounded(expected.to_dict())
    [plan] = (driver for driver in answer.drivers if driver.name == "plan")
    with_a = rows.to_pandas().query("plan == 'a'")
    [segment] = (segment for segment in plan.segments if segment.text == "plan = a")
    assert (segment.rows, segment.observed) == (len(with_a), pytest.approx((with_a.d == "yes").mean()))


def test_postgres_may_count_the_whole_table_in_parallel(postgres, monkeypatch):
    monkeypatch.setattr(preparing, "MOST_SEARCHED_ROWS", 1_500)
    name, statements = postgres.load(pa.table(measured())), []
    with rsql.open(
        postgres.connection, table=name, decision="d", trace=lambda sql, _: statements.append(sql)
    ) as table:
        table.scorecard()
    final_counts = [sql for sql in statements if "by_class.sql" in sql][-1]
    with postgres.connection.transaction():
        for setting in ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"):
            postgres.connection.execute(f"SET LOCAL {setting} = 0")
        plan = postgres.connection.execute(f"EXPLAIN {final_counts}".encode()).fetchall()
    assert "Parallel Seq Scan" in str(plan)
