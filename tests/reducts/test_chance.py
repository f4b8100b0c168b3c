import warnings

import numpy as np
import pytest
from scipy.special import gammaincc

import rsql
from rsql.search import chance
from tests.made import awkward, noisy, of_rows
from tests.notices import warns
from tests.oracle import Oracle


def test_probe_finds_exactly_the_three_causes_where_a_margin_does_not():
    with rsql.open(noisy(), decision="d") as table:
        found = table.reduct(method="probe")
        assert set(found.attributes) == {"plan", "late", "calls"}
        assert found.stopped == "chance"
        assert all(step.beats_chance and step.gini_gain > step.chance for step in found.steps)
        assert table.check(found.attributes, criterion="gini", margin=found.margin + 1e-9).holds
        with warns("weak_picks", 'method="probe"'):
            assert "code" in table.reduct(margin=0.9).attributes


def test_a_table_too_small_to_test_is_not_sent_to_explain():
    rows = of_rows(*[(row % 4, row // 4, row * row % 7 % 2) for row in range(20)])
    with rsql.open(rows, decision="d") as table, warns("weak_picks", 'new ones. method="probe" keeps'):
        assert "explain" not in str(table.reduct())


def test_probe_cannot_see_xor_and_says_so():
    xor = of_rows(*[(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)] * 50)
    with rsql.open(xor, decision="d") as table, warns("nothing_beats_chance"):
        assert table.reduct(method="probe").attributes == ()


def test_probe_drops_a_pick_that_later_ones_explain():
    draw = np.random.default_rng(0)
    a, b = draw.integers(0, 2, (2, 4000))
    proxy = np.where(draw.random(4000) < 0.8, a + b, draw.integers(0, 3, 4000))
    decision = draw.random(4000) < 0.05 + 0.45 * (a + b)
    with rsql.open({"proxy": proxy, "a": a, "b": b, "d": decision}, decision="d") as table:
        found = table.reduct(method="probe")
    assert set(found.attributes) == {"a", "b"}
    assert (found.steps[0].attribute, found.steps[0].kept) == ("proxy", False)


def test_on_a_wide_table_probe_keeps_the_planted_gene_alone():
    draw = np.random.default_rng(1)
    genes = draw.integers(0, 3, (600, 60))
    decision = np.where(draw.random(60) < 0.9, genes[123] > 0, draw.integers(0, 2, 60))
    with rsql.open({f"g{i}": gene for i, gene in enumerate(genes)} | {"d": decision}, decision="d") as table:
        assert table.reduct(method="probe").attributes == ("g123",)
        assert len(table.reduct().attributes) > 1


def test_pure_noise_seldom_beats_chance():
    picked = 0
    for seed in range(30):
        draw = np.random.default_rng(seed)
        columns = {f"a{i}": draw.integers(0, 2 + 5 * i, 400) for i in range(8)}
        with rsql.open(columns | {"d": draw.random(400) < 0.2}, decision="d") as table:
            picked += bool(table.reduct(method="probe").attributes)
    assert picked <= 4


def test_a_real_cause_gives_no_warning_and_a_full_record():
    columns = {"a": [0, 1] * 50, "copy": [0, 1] * 50, "b": [0, 0, 1, 1] * 25, "d": [0, 1] * 50}
    with warnings.catch_warnings(action="error"), rsql.open(columns, decision="d") as table:
        [step] = table.reduct().steps
    assert (step.attribute, step.gain, step.left, step.tied, step.rows_per_class) == ("a", 1, 0, 2, 50)
    assert step.chance == pytest.approx(1 / 99)
    assert [(other.attribute, other.gain) for other in step.runners_up] == [("copy", 1), ("b", 0)]


def test_one_tail_is_worked_out_as_scipy_does():
    for shape in np.geomspace(0.01, 9_000, 25):
        for x in shape + np.array([1e-6, 0.3, 2, 9]) * max(shape, 1) ** 0.5:
            assert chance._gamma_tail(np.array([shape]), np.array([x])) == pytest.approx(
                gammaincc(shape, x), rel=1e-9
            )


def test_the_best_of_many_needs_more_to_beat_chance():
    columns = {"a": [0] * 50 + [1] * 50, "d": [0] * 32 + [1] * 18 + [0] * 18 + [1] * 32}
    p_values = []
    for rivals in (0, 4):
        constants = {f"same{i}": [0] * 100 for i in range(rivals)}
        with rsql.open(columns | constants, decision="d") as table:
            p_values.append(table.reduct().steps[0].p_value)
    assert p_values[1] == pytest.approx(5 * p_values[0])


@pytest.mark.parametrize("seed", range(3))
def test_rows_a_class_are_those_of_each_steps_attributes(layout, seed):
    columns = awkward(seed + 20, rows=60, attributes=9)
    naive = Oracle(columns)
    with rsql.open(columns, decision="d") as table:
        steps = table.reduct().steps
    picked = [step.attribute for step in steps]
    classes = [len(naive.classes(picked[: place + 1])) for place in range(len(steps))]
    assert [step.rows_per_class for step in steps] == pytest.approx([len(naive.rows) / n for n in classes])
