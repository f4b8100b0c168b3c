"""Tables for the tests."""

import csv
import datetime as dt
import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa

ROOT = Path(__file__).resolve().parent.parent
DATASETS = ROOT / "datasets"

_DOMAINS = [
    [0, 1],
    [0, 1, 2, None],
    [-5, 7, 10**12],
    ["a", "A", "", None, "it's \\ 100%"],
    ["x y", "x", "é", "e\u0301"],
    [0.0, -0.0, 1.5, float("nan"), None],
    [True, False, None],
    ["same"],
    list(range(0, 400, 3)),
]


def awkward(seed, rows=None, attributes=None):
    """A small table with NULLs, conflicts, duplicate rows, and constant and copied columns."""
    draw = random.Random(seed)
    rows = rows or draw.randint(2, 40)
    columns = {}
    for position in range(attributes or draw.randint(1, 6)):
        copy = columns and draw.random() < 0.15
        fresh = draw.choice(_DOMAINS)
        columns[f"a{position}"] = (
            list(draw.choice(list(columns.values()))) if copy else draw.choices(fresh, k=rows)
        )
    outcomes, causes, noise = (
        "wxyz"[: draw.randint(1, 4)],
        list(columns.values())[:2],
        draw.choice([0, 0.2, 1]),
    )
    rule = {}
    columns["d"] = [
        draw.choice(outcomes) if draw.random() < noise else rule.setdefault(repr(key), draw.choice(outcomes))
        for key in zip(*causes, strict=True)
    ]
    order = [*range(rows), *draw.choices(range(rows), k=draw.choice([0, rows // 2]))]
    return {name: [column[row] for row in order] for name, column in columns.items()}


def sunburn(george=True):
    with (DATASETS / "sunburn.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if george or row["name"] != "George"]
    return {name: [row[name] for row in rows] for name in rows[0]}


def of_rows(*rows):
    return dict(zip("abd", map(list, zip(*rows, strict=True)), strict=True))


def noisy(rows=400_000, seed=0):
    """Three causes, twelve columns of noise, a code of 8,000 values, and 3% positives."""
    draw = np.random.default_rng(seed)
    columns = {f"noise{i}": draw.integers(0, 2 + i % 5, rows) for i in range(12)}
    columns["code"] = draw.integers(0, 8000, rows)
    plan, late, calls = draw.integers(0, 3, rows), draw.integers(0, 2, rows), draw.integers(0, 4, rows)
    risk = 0.008 * (1 + 2 * (plan == 0)) * (1 + late) * (1 + 2 * (calls == 3))
    return columns | {"plan": plan, "late": late, "calls": calls, "d": draw.random(rows) < risk}


def mixed(rows=120, seed=0):
    """Every type, under names and values that engines are apt to treat differently."""
    draw = random.Random(seed)

    def some(*values):
        return draw.choices(values, k=rows)

    start = dt.datetime(2024, 3, 30, 12)
    columns = {
        'Group "by"': some("a", "A", "", None, "é", "Z"),
        "100% `sure`": some("it's", "back\\slash", "${x}", "two\nlines"),
        "Ratio": some(0.0, -0.0, 0.1, 1 / 3, float("nan"), None),
        "price": some(*(Decimal(cents) / 100 for cents in range(101, 900, 7)), None),
        "day": some(*(start.date() + dt.timedelta(days) for days in range(40)), None),
        "seen": some(*(start + dt.timedelta(minutes=97 * i) for i in range(30))),
        "sent": some(*(start.replace(tzinfo=dt.UTC) + dt.timedelta(hours=i) for i in range(30))),
        "score": pa.array(some(*(draw.gauss(0, 1) for _ in range(50)), float("nan")), pa.float32()),
        "code": some(*(f"{'cC'[i % 2]}{i // 2}" for i in range(44)), None),
        "flag": some(True, False, None),
    }
    group, flag = columns['Group "by"'], columns["flag"]
    columns["Outcome"] = [
        draw.choice(["yes", "Yes", "no", None]) if draw.random() < 0.1 else "yes" if g == "a" or f else "no"
        for g, f in zip(group, flag, strict=True)
    ]
    table = pa.table(columns)
    again = table.slice(0, 6).set_column(10, "Outcome", [["no"] * 6])  # conflicts
    return pa.concat_tables([table, again])


def planted(rows=200):
    """Three causes, each in six near-copies, and twenty columns of noise."""
    draw = np.random.default_rng(0)
    causes = dict(zip("xyz", draw.integers(0, 2, (3, rows)), strict=True))
    columns = {
        f"{name}{i:02}": cause ^ (draw.random(rows) < 0.02)
        for name, cause in causes.items()
        for i in range(6)
    }
    columns |= {f"noise{i:02}": draw.integers(0, 2, rows) for i in range(20)}
    return {name: column.tolist() for name, column in (columns | {"d": sum(causes.values())}).items()}


def repeated(columns, weights):
    """The table with each row as often as its weight says."""
    return pa.table(columns).take(np.repeat(np.arange(len(weights)), weights))
