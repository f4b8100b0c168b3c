"""Tables for the tests."""

import csv
import random
from pathlib import Path

import numpy as np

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
