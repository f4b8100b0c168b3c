"""Tables whose outcome is a known list of rules, with some rows overridden."""

import datetime as dt

import duckdb
import numpy as np
import pyarrow as pa

LEGACY = """CASE WHEN country IN ('k2', 'k5', 'k7') AND product IN ('k1', 'k3') THEN 'reject'
    WHEN amount > 5000 AND tenure < 12 THEN 'review'
    WHEN score < 400 THEN 'reject'
    WHEN applied >= DATE '2023-07-01' AND score < 450 THEN 'reject'
    WHEN amount > 20000 THEN 'review'
    ELSE 'approve' END"""


def applications(rows, seed, idle=8):
    """An id, ten columns that a rule may use, and `idle` that none does."""
    draw = np.random.default_rng(seed)

    def codes(count):
        return pa.array([f"k{code}" for code in range(count)]).take(draw.integers(0, count, rows))

    columns = {
        "app_id": np.arange(rows),
        "amount": draw.lognormal(8.2, 0.9, rows).round(2),
        "tenure": draw.integers(0, 60, rows),
        "score": draw.integers(300, 851, rows),
        "ratio": draw.random(rows),
        "income": pa.array(draw.normal(50_000, 15_000, rows).round(), mask=draw.random(rows) < 0.15),
        "applied": np.datetime64(dt.date(2022, 1, 1)) + draw.integers(0, 1095, rows),
        "country": codes(15),
        "product": codes(5),
        "children": draw.integers(0, 5, rows),
        "member": draw.random(rows) < 0.3,
    }
    for i in range(idle):
        columns[f"idle{i}"] = (
            codes((2, 6, 30, 200)[i // 2 % 4]) if i % 2 else draw.normal(100, 20, rows).round(1)
        )
    return pa.table(columns)


def decided(table, case, seed, noise=0.01):
    """The table with the outcome `d`, and which of its rows were overridden."""
    draw = np.random.default_rng([seed, 1])
    values, codes = np.unique(evaluated(case, table), return_inverse=True)
    overridden = draw.random(len(table)) < noise
    codes = (codes + overridden * draw.integers(1, len(values), len(table))) % len(values)
    return table.append_column("d", pa.array(values).take(codes)), overridden


def evaluated(expression, table):
    with duckdb.connect() as connection:
        connection.register("rows", table)
        connection.execute("SET disabled_optimizers = 'in_clause'")
        return connection.sql(f"SELECT {expression} FROM rows").to_arrow_table().column(0).to_pylist()


def random_list(table, seed):
    """A CASE in which every condition matters to at least 0.4% of the rows; its rules, and their columns."""
    draw = np.random.default_rng([seed, 2])

    def one(*choices):
        return choices[draw.integers(len(choices))]

    def among(count, most):
        return ", ".join(
            f"'k{code}'" for code in draw.choice(count, draw.integers(1, most + 1), replace=False)
        )

    forms = {
        "amount": lambda: f"{one('>', '<=')} {one(1500, 2500, 8000, 10000)}",
        "tenure": lambda: one("< 12", ">= 36", "< 24", "> 50", "BETWEEN 10 AND 30"),
        "score": lambda: f"{one('<', '>=')} {one(400, 500, 650, 750)}",
        "ratio": lambda: f"{one('<', '>')} {one(0.2, 0.35, 0.8)}",
        "income": lambda: one("IS NULL", "> 60000", "< 40000"),
        "applied": lambda: f"{one('<', '>=')} DATE '{one('2022-10-01', '2024-01-01', '2024-03-15')}'",
        "country": lambda: f"{one('IN', 'IN', 'NOT IN')} ({among(15, 5)})",
        "product": lambda: f"IN ({among(5, 2)})",
        "children": lambda: one("= 0", "= 2", ">= 3"),
        "member": lambda: one("= TRUE", "= FALSE"),
    }

    def case(rules):
        branches = (f"WHEN {' AND '.join(tests.values()) or 'FALSE'} THEN '{then}'" for tests, then in rules)
        return f"CASE {' '.join(branches)} ELSE 'a' END"

    head = table.slice(0, 5_000)
    while True:
        outcomes = one("b", "bc", "bcd", "abc")
        rules = [
            (
                {
                    name: f"{name} {forms[name]()}"
                    for name in draw.choice(list(forms), draw.integers(1, 4), False)
                },
                one(*outcomes),
            )
            for _ in range(draw.integers(2, 7))
        ]
        lesser = [
            [*rules[:place], ({n: test for n, test in tests.items() if n != name}, then), *rules[place + 1 :]]
            for place, (tests, then) in enumerate(rules)
            for name in tests
        ] + [rules[:place] + rules[place + 1 :] for place in range(len(rules))]
        answers = np.array(evaluated(f"[{', '.join(map(case, [rules, *lesser]))}]", head))
        if (answers[:, 1:] != answers[:, :1]).mean(axis=0).min() >= 0.004 and 0.2 < (
            answers[:, 0] == "a"
        ).mean() < 0.97:
            return case(rules), len(rules), {str(name) for tests, _ in rules for name in tests}
