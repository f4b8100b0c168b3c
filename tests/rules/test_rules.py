import datetime as dt
import itertools
import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

import rsql
from tests.made import DATASETS, ROOT, awkward, mixed, noisy, sunburn
from tests.oracle import Oracle


def matches(rule, row):
    return all(row[condition.attribute] in condition.values for condition in rule.conditions)


def test_the_three_rules_of_sunburn(layout):
    with rsql.open(sunburn(george=False), decision="result", exclude="name") as table:
        rules = table.rules()
    assert set(map(str, rules)) == {
        "hair ≠ brown and lotion = no → sunburned (3)",
        "hair = blonde and lotion = yes → none (2)",
        "hair = brown → none (3)",
    }
    assert "Known values of hair: blonde, brown, red" in repr(rules)
    new = {"lotion": ["no", "no", "maybe"], "HAIR": ["red", "green", "brown"]}
    assert list(rules.predict(new)) == ["sunburned", None, "none"]
    guessed = rules.predict(new, default="majority")
    assert (list(guessed), guessed.coverage) == (["sunburned", "none", "none"], 2 / 3)


@pytest.mark.parametrize("learner", ["reduct", "cover"])
def test_one_decision_gives_one_rule_with_no_condition(learner):
    with rsql.open({"a": [1, 2], "d": [7, 7]}, decision="d") as table:
        rules = table.rules(learner=learner)
    assert (list(map(str, rules)), list(rules.predict({"b": [0]}))) == (["any row → 7 (2)"], [7])


@pytest.mark.parametrize("seed", range(40, 44))
def test_merging_keeps_every_training_rows_prediction_and_supports_are_the_oracles(layout, seed):
    columns = awkward(seed, rows=60, attributes=4)
    oracle = Oracle(columns)
    with rsql.open(columns, decision="d") as table:
        rules, covering = table.rules(using=oracle.names[:3]), table.rules(learner="cover")
    overall, classes = Counter(columns["d"]), oracle.classes(oracle.names[:3])
    for row, predicted in zip(oracle.rows, rules.predict(columns), strict=True):
        votes = Counter(decision for (decision,) in classes[oracle.key(row, oracle.names[:3])])
        assert predicted == min(votes, key=lambda value: (-votes[value], -overall[value], value))
    for rule in rules:
        decisions = [row["d"] for row in oracle.rows if matches(rule, row)]
        assert (rule.support, rule.confidence) == (
            decisions.count(rule.decision),
            rule.support / len(decisions),
        )
        assert rule.lift == pytest.approx(rule.confidence * len(oracle.rows) / overall[rule.decision])
    left = oracle.rows
    for rule in covering:
        fired, left = (
            [row["d"] for row in left if matches(rule, row)],
            [row for row in left if not matches(rule, row)],
        )
        assert (rule.support, rule.confidence) == (len(fired), fired.count(rule.decision) / len(fired))


def test_bins_merge_into_runs_only():
    columns = {"x": [*range(50), None], "d": [int(10 <= x < 30) for x in range(50)] + [0]}
    with rsql.open(columns, decision="d", discretize="cuts:9,19,29,39") as table:
        assert {rule.text for rule in table.rules()} == {"x ≤ 9", "x in (9, 29]", "x > 29", "x = NULL"}


def test_rules_that_memorise_say_so_and_cover_keeps_to_its_bounds():
    with rsql.open(DATASETS / "nursery.parquet", decision="class", sample_rows=600) as table:
        with pytest.warns(rsql.RsqlWarning, match="single row.*--learner concise"):
            table.rules()
        assert table.evaluate(learner="cover").coverage > 2 * table.evaluate().coverage
    with rsql.open(DATASETS / "nursery.parquet", decision="class") as table:
        assert len(table.rules(learner="cover", max_rules=3)) == 3
        bounded = table.rules(
            learner="cover", min_support=20, min_confidence=0.9, using="Health,Has_nurs,Parents"
        )
        assert len(bounded) > 1
        assert all(rule.support >= 20 and rule.confidence >= 0.9 for rule in bounded)
        assert set(bounded.attributes) <= {"Health", "Has_nurs", "Parents"}
        with pytest.raises(rsql.InputError, match="target is an option of --learner cover"):
            table.rules(target="priority")


def test_neighbouring_cover_rules_join_and_keep_their_counts():
    path = DATASETS / "churn.parquet"
    with rsql.open(path, decision="churned", id="customer", discretize="mdl") as table:
        rules = table.rules(learner="cover")
    shapes = [(rule.decision, [own.text.split()[0] for own in rule.conditions]) for rule in rules]
    assert not any(first == second and len(first[1]) == 1 for first, second in pairwise(shapes))
    fired = rules.predict(path, details=True).to_arrow()["rule"].to_pylist()
    assert [fired.count(number) for number in range(1, len(rules) + 1)] == [rule.support for rule in rules]


def test_target_recovers_a_planted_segment():
    columns = noisy(100_000)
    inside = (columns["plan"] == 0) & (columns["late"] == 1) & (columns["calls"] == 3)
    columns["d"] = np.random.default_rng(1).random(100_000) < np.where(inside, 0.24, 0.021)
    with rsql.open(columns, decision="d") as table:
        [rule] = table.rules(learner="cover", target=True)
        with pytest.warns(rsql.RsqlWarning, match="--target"):
            table.rules(learner="cover")
    assert {own.text for own in rule.conditions} == {"plan = 0", "late = 1", "calls = 3"}
    assert (rule.decision, rule.confidence, rule.lift) == (
        True,
        pytest.approx(0.24, abs=0.02),
        pytest.approx(8, abs=1),
    )


@pytest.mark.parametrize("learner", ["reduct", "cover", "ensemble"])
def test_a_model_comes_back_whole(tmp_path, learner):
    with rsql.open(mixed(), decision="Outcome", discretize=["day=mdl", "score=sigma", "code=top:3"]) as table:
        rules = table.rules(learner=learner, using=table.attributes if learner == "reduct" else None)
    rules.save(tmp_path / "model.json")
    assert rsql.load(tmp_path / "model.json") == rules
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


def test_a_model_of_format_1_opens_and_a_damaged_one_does_not(tmp_path):
    path = ROOT / "tests/frozen/stored/model-1.json"
    new = {
        "legs": [4, 2, 0],
        "milk": [True, False, False],
        "feathers": [False, True, False],
        "fins": [False, False, True],
    }
    assert list(rsql.load(path).predict(new)) == ["mammal", "bird", "fish"]
    text = path.read_text()
    for damaged, message in [
        (text[:-40], "damaged"),
        (json.dumps(json.loads(text) | {"columns": []}), "damaged"),
        (text.replace('"version": 1', '"version": 99'), "Upgrade rsql"),
        ("[]", "not a model"),
    ]:
        (tmp_path / "bad.json").write_text(damaged)
        with pytest.raises(rsql.InputError, match=message):
            rsql.load(tmp_path / "bad.json")


def test_a_csv_is_read_by_the_models_types(cli, tmp_path):
    (tmp_path / "train.csv").write_text("code,size,d\n007,1,1\n7,1,2\nx,?,3\n7,9,4\n007,9,1\n")
    (tmp_path / "new.csv").write_text("size,who,code\n5,=a,7\n5.5,b,7\n0,c,007\n?,d,7\n")
    model, flags = tmp_path / "model.json", ("--null", "?", "--discretize", "size=cuts:5")
    cli("rules", tmp_path / "train.csv", "-d", "d", *flags, "--save", model)
    found = cli.json("predict", model, tmp_path / "new.csv")
    assert (found["predictions"], found["coverage"]) == ([2, 4, 1, None], 0.75)
    done = cli("predict", model, tmp_path / "new.csv", "--id", "who", "--details", "-o", tmp_path / "out.csv")
    assert "cover 75%" in done.stderr
    assert (tmp_path / "out.csv").read_text().splitlines()[0] == '"who","prediction","confidence","rule"'
    for content, message in [
        ("size\n1\n", '"code" is not a column'),
        ("size,code\nbig,7\n", '"size" holds "big"'),
    ]:
        (tmp_path / "new.csv").write_text(content)
        with pytest.raises(rsql.InputError, match=message):
            rsql.load(model).predict(tmp_path / "new.csv")


@pytest.mark.parametrize("learner", ["reduct", "cover", "ensemble"])
def test_with_shuffled_decisions_nothing_leaks(learner):
    draw = np.random.default_rng(0)
    columns = {f"g{i}": draw.normal(size=90) for i in range(300)} | {"d": draw.permutation(90) % 2}
    with rsql.open(columns, decision="d", discretize="mdl") as table:
        found = table.evaluate(
            learner=learner, folds=3, default="majority", n=10 if learner == "ensemble" else None
        )
    assert found.accuracy <= found.baseline + 0.1  # two standard errors


def test_the_figures_of_an_evaluation():
    train = {"a": [*"pppqq"], "d": [*"xxxyy"]}
    test = {"a": [*"ppqqrp"], "d": [*"xyyyx", None]}
    with rsql.open(train, decision="d") as table:
        found, guessed = table.evaluate(test=test), table.evaluate(test=test, default="majority")
        with pytest.warns(rsql.RsqlWarning, match='folds lack "y"'):
            assert table.evaluate(folds=3).accuracy == 1
    figures = (found.accuracy, found.balanced_accuracy, found.coverage, found.baseline, found.mean_rules)
    assert figures == pytest.approx((3 / 5, (1 / 2 + 2 / 3) / 2, 4 / 5, 2 / 5, 2))
    assert [tuple(vars(own).values()) for own in found.classes] == [
        ("y", 3, 1, 2 / 3),
        ("x", 2, 1 / 2, 1 / 2),
    ]
    assert [tuple(vars(own).values()) for own in found.confusion] == [
        ("x", "x", 1),
        ("x", None, 1),
        ("y", "x", 1),
        ("y", "y", 2),
    ]
    assert (guessed.accuracy, guessed.coverage) == (4 / 5, 4 / 5)


def naive_mdl(rows):
    from math import log2

    def entropy(part):
        return -sum(n / len(part) * log2(n / len(part)) for n in Counter(d for _, d in part).values())

    splits = [(rows[:i], rows[i:]) for i in range(1, len(rows)) if rows[i - 1][0] < rows[i][0]]
    if not splits:
        return []
    low, high = min(splits, key=lambda sides: round(sum(len(side) * entropy(side) for side in sides), 8))
    k, k1, k2 = (len({d for _, d in part}) for part in (rows, low, high))
    gain = len(rows) * entropy(rows) - len(low) * entropy(low) - len(high) * entropy(high)
    cost = log2(len(rows) - 1) + log2(3**k - 2) - k * entropy(rows) + k1 * entropy(low) + k2 * entropy(high)
    return [*naive_mdl(low), (low[-1][0] + high[0][0]) / 2, *naive_mdl(high)] if gain > cost + 1e-9 else []


def cuts_of(table):
    return {name: list(bins.cuts) for name, bins in table._space.dataset.binnings().items()}


@pytest.mark.parametrize("layout", ["tall", "wide in arrow"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_supervised_cuts_against_naive_ones(layout, seed):
    draw = random.Random(seed)
    columns = {name: [draw.randrange(40) for _ in range(120)] for name in "abc"}
    columns["d"] = [
        draw.randrange(3) if draw.random() < 0.1 else (a > 12) + (a + b > 45)
        for a, b in zip(columns["a"], columns["b"], strict=True)
    ]
    with rsql.open(columns, decision="d", discretize="mdl") as table:
        assert cuts_of(table) == {
            name: naive_mdl(sorted(zip(columns[name], columns["d"], strict=True))) for name in "abc"
        }
        assert cuts_of(table)["a"]

    pairs, expected = Oracle(columns).pairs, {name: [] for name in "abc"}
    values = {name: sorted(set(columns[name])) for name in "abc"}
    candidates = [
        (name, (low + high) / 2) for name, own in values.items() for low, high in itertools.pairwise(own)
    ]
    while True:
        left = {
            (name, cut): [(x, y) for x, y in pairs if (x[name] < cut) == (y[name] < cut)]
            for name, cut in candidates
        }
        name, cut = min(left, key=lambda candidate: len(left[candidate]))
        if len(left[name, cut]) == len(pairs):
            break
        pairs, expected[name] = left[name, cut], sorted([*expected[name], cut])
    with rsql.open(pa.table(columns), decision="d", discretize="discernibility") as table:
        assert cuts_of(table) == expected


def test_a_model_of_format_2_opens_with_its_default_parts_and_derived_column():
    rules = rsql.load(ROOT / "tests/frozen/stored/model-2.json")
    monday, sunday = dt.date(2030, 1, 7), dt.date(2030, 1, 6)
    new = {
        "day": [sunday, sunday, monday, monday],
        "shop": ["x", "a", "a", "a"],
        "net": [1, 1, 100, 99],
        "tax": [0] * 4,
    }
    assert list(rules.predict(new)) == ["weekend", "plain", "large", "plain"]
    assert rules.predict(new, target="large").scores == pytest.approx([0, 0, 1, 0], abs=0.01)


def test_of_two_commonest_decisions_the_lesser_is_the_majority():
    with rsql.open({"a": [1, 2, 3, 4], "d": ["y", "x", "y", "x"]}, decision="d") as table:
        assert list(table.rules().predict({"a": [9]}, default="majority")) == ["x"]
