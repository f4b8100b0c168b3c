"""The SQL that --show-sql prints explains itself, and replays."""

import re

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rsql
from tests.made import DATASETS, mixed, planted


def traced(cli, *arguments):
    lines = cli(*arguments, "--show-sql").stderr.splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith("warning:"))


@pytest.mark.parametrize(
    "command",
    [
        "reduct datasets/sunburn.csv -d result --id name",
        "cluster datasets/zoo.parquet -d class",
        "evaluate datasets/churn.parquet -d churned -x customer --discretize mdl --learner cover --folds 2",
    ],
)
def test_each_statement_says_what_it_asks_and_the_whole_replays(cli, command):
    trace = traced(cli, *command.split())
    statements = trace.split(";\n\n")[:-1]
    assert all(re.match(r"-- [A-Z].*\n-- sql/\w+/", statement) for statement in statements)
    assert trace.count(command.split()[1]) == 1
    assert all(
        re.search(r"^-- .*w0", sql, re.M)
        for sql in statements
        if re.search(r"\bw0\b", sql) and "spelled_out" not in sql
    )
    with duckdb.connect() as replay:
        answers = [replay.execute(statement).fetchall() for statement in statements]
    assert any(answers)


@pytest.mark.parametrize("columns", [mixed(), planted(20) | {f"more{i}": [i] * 20 for i in range(300)}])
def test_a_replay_counts_what_rsql_counted(tmp_path, columns):
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    decision, sent = "d" if isinstance(columns, dict) else "Outcome", []
    with rsql.open(tmp_path / "t.parquet", decision=decision, trace=lambda sql, _: sent.append(sql)) as table:
        pairs = table.dependency([]).pairs
    with duckdb.connect() as replay:
        answers = [replay.execute(sql).to_arrow_table() for sql in sent]
    assert pairs in [
        a["undiscerned_pairs"][0].as_py() for a in answers if "undiscerned_pairs" in a.column_names
    ]


def test_the_legend_names_the_bits_and_a_server_names_its_query_once(postgres):
    name, sent = postgres.load(pq.read_table(DATASETS / "zoo.parquet")), []
    options = {"query": f'SELECT * FROM "{name}"', "attributes": "legs,milk", "decision": "class"}
    with rsql.open(postgres.connection, trace=lambda sql, _: sent.append(sql), **options) as table:
        table.reduct()
    assert {sql.count(name) for sql in sent} == {0, 1}
    assert any("-- In w0: class = bits 0-2, milk = bit 3, legs = bits 4-7." in sql for sql in sent)
