import sqlite3
from contextlib import closing

import duckdb
import pytest

import rsql
from rsql.present.display import jsonable
from tests.made import DATASETS, sunburn


def test_a_duckdb_file_is_read_and_left_unchanged(tmp_path):
    path = tmp_path / "clinic.db"
    with duckdb.connect(path) as connection:
        connection.execute(
            f"""CREATE SCHEMA old; CREATE TABLE old.visits AS FROM '{DATASETS}/zoo.parquet';
            CREATE VIEW legless AS FROM clinic.old.visits WHERE legs = 0"""
        )
    before = path.read_bytes()
    for options, rows in [
        ({"table": "OLD.visits"}, 101),
        ({"table": "legless"}, 23),
        ({"query": "FROM legless"}, 23),
    ]:
        with rsql.open(path, decision="class", **options) as table:
            assert (table.rows, table.reduct().k) == (rows, 1)
    with pytest.raises(rsql.InputError, match=r'Tables: "legless", "old.visits"'):
        rsql.open(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_two_tables_on_one_connection_and_a_table_opened_again(duck):
    duck.connection.execute(
        "CREATE TEMP TABLE t AS SELECT range % 3 AS a, range % 2 AS b, b AS d FROM range(900)"
    )
    duck.connection.execute("BEGIN")
    with rsql.open(duck.connection, table="t", decision="d") as old:
        duck.connection.execute("UPDATE t SET d = a")
        with rsql.open(duck.connection, table="t", decision="d") as new:
            assert (old.core(), new.core()) == (("b",), ("a",))
    duck.connection.execute("ROLLBACK")
    assert duck.relations() == [{"table_name": "t"}]


def test_sqlite_columns_of_mixed_types_and_its_printed_sql(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a?b.sqlite")) as database:
        database.execute('CREATE TABLE "my rows" (number, anything, word TEXT COLLATE NOCASE, d)')
        rows = [(1, 1, "a", 0), (1.5, "x", "A", 1), (None, b"\1", "a", 0), (1, None, "b", 1)]
        database.executemany('INSERT INTO "my rows" VALUES (?, ?, ?, ?)', rows)
        database.commit()
        with rsql.open(tmp_path / "a?b.sqlite", decision="d") as table:
            columns = table.inspect().columns
            assert [(c.type, c.distinct) for c in columns] == [
                ("float", 2),
                ("text", 3),
                ("text", 3),
                ("integer", 2),
            ]
            found = table.dependency("word")
            assert database.execute(table.sql("dependency", using="word")).fetchall() == [
                (4, found.positive, 1, 1, found.pairs, found.discerned)
            ]


def test_sql_for_a_file_and_for_a_table_that_is_only_named(cli, duck):
    printed = cli("sql", "core", "datasets/sunburn.csv", "-d", "result", "-x", "name").stdout
    assert duck.run(printed) == [{"core": "hair"}]
    assert len(duck.run(cli("sql", "core", "datasets/zoo.parquet", "-d", "class").stdout)) == 2
    name = duck.load(sunburn())
    printed = cli("sql", "pairs", "--table", name, "-d", "result", "--using", "hair,lotion").stdout
    assert duck.run(printed) == [{"pairs": 18, "discerned": 17}]


def test_macros_give_what_the_commands_give(cli, duck):
    duck.connection.execute(cli("macros").stdout)
    columns = sunburn() | {"a/b~": [0.0, -0.0, float("nan"), None, 1, 1, 1, 1, 2]}
    columns["result"][8] = None
    duck.connection.execute(f'CREATE VIEW visits AS FROM "{duck.load(columns)}"')
    using = ["hair", "a/b~"]

    def run(macro, attributes=using, more=""):
        return jsonable(duck.run(f"FROM rs_{macro}('visits', {attributes}, 'result'{more})"))

    with rsql.open(columns, decision="result", exclude="name") as table:
        figures = table.dependency(using).to_dict()
        assert run("dependency", more=", excluding := ['name']") == [
            {k: v for k, v in figures.items() if k != "attributes"}
        ]
        assert run("pairs") == [{key: figures[key] for key in ("pairs", "discerned")}]
        assert run("classes") == table.classes(using).to_dict()["classes"]
        assert run("conflicts") == table.conflicts(using).to_dict()["conflicts"]
        assert (
            run("approximate", more=", 'none'") == table.approximate(using, value="none").to_dict()["members"]
        )
        assert sum(row["votes"] for row in run("votes")) == 8
    for attributes in (using, ["lotion", "hair", "height", "weight"]):
        with rsql.open(columns, decision="result", attributes=attributes) as table:
            assert {row["core"] for row in run("core", attributes)} == set(table.core()) != set()
    with pytest.raises(duckdb.Error, match="hare"):
        run("classes", ["hare", "lotion"])
