"""All answers about an open table come from the same rows, or rsql says that the table changed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rsql
from tests.made import DATASETS
from tests.servers import PASSWORD

CLEAN, CLASHING = ({"a": [0, 1] * 400, "d": decisions} for decisions in ([0, 1] * 400, [0, 0, 1, 1] * 200))
NUMBERS = "SELECT i % 7 AS a, i % 5 AS d FROM generate_series(1, 2000) AS numbers(i)"


def changed():
    return pytest.raises(rsql.RsqlError, check=lambda error: error.code == "table_changed")


@pytest.mark.parametrize("kind", ["TABLE", "MATERIALIZED VIEW"])
def test_nobody_reloads_or_swaps_a_table_while_it_is_open(postgres, kind):
    name = f"held_{len(kind)}"
    postgres.change(f"CREATE {kind} {name} AS {NUMBERS}; SET lock_timeout = 100")
    reload = f"TRUNCATE {name}" if kind == "TABLE" else f"REFRESH {kind} {name}"
    with rsql.open(postgres.url, table=name, decision="d") as table:
        for change in (reload, f"ALTER {kind} {name} RENAME TO swapped"):
            with pytest.raises(psycopg.errors.LockNotAvailable):
                postgres.change(change)
        assert table.conflicts().rows == 2000
    postgres.change(reload)


def test_after_pulling_no_transaction_stays_open(postgres):
    name = postgres.load(CLEAN)
    with rsql.open(postgres.url, table=name, decision="d", pull=True) as table:
        assert postgres.run("SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction'") == []
        postgres.change(f'DROP TABLE "{name}"')
        assert table.dependency().positive == 800


@pytest.mark.parametrize(
    "rows", ["{} TABLESAMPLE BERNOULLI (50)", "{} ORDER BY random() LIMIT 99", "{}_view"]
)
def test_a_random_query_must_be_pulled_from_a_server_without_scratch(postgres, rows):
    name = postgres.keep(NUMBERS)
    postgres.change(f"CREATE VIEW {name}_view AS SELECT * FROM {name} WHERE random() < 0.5")
    options = {"query": f"SELECT * FROM {rows.format(name)}", "decision": "d"}
    with changed():
        rsql.open(postgres.url, **options)
    with rsql.open(postgres.url, pull=True, **options) as table:
        assert table.conflicts().rows == table.conflicts().rows
    with rsql.open(postgres.url, query=f"SELECT * FROM {name} ORDER BY a, d LIMIT 99") as table:
        assert table.classes().rows == 99


@pytest.mark.parametrize("engine", ["duck", pytest.param("spark", marks=pytest.mark.spark)], indirect=True)
def test_a_random_filter_is_drawn_once(engine):
    with rsql.open(
        engine.connection, table=engine.load(CLASHING), decision="d", filter="random() < 0.5"
    ) as table:
        assert {table.conflicts().rows for _ in range(3)} == {table.rows}


def test_an_overwritten_file(tmp_path):
    pq.write_table(pa.table(CLEAN), tmp_path / "t.parquet")
    with rsql.open(tmp_path / "t.parquet", decision="d", filter="a >= 0") as table:
        classes = table.classes()
        pq.write_table(pa.table(CLASHING), tmp_path / "t.parquet")
        for question in (table.conflicts, table.dependency, classes.to_arrow, classes.__repr__):
            with changed():
                question()


def test_an_updated_table(duck):
    name = duck.load(CLEAN)
    with rsql.open(duck.connection, table=name, decision="d") as table:
        duck.change(f'UPDATE "{name}" SET d = 1 WHERE rowid = 0')
        assert table.dependency().positive == 800
        with changed():
            table.conflicts()


@pytest.mark.parametrize("make", [pd.DataFrame, lambda columns: {n: np.array(c) for n, c in columns.items()}])
def test_a_frame_changed_in_place(make):
    frame = make(CLEAN)
    with rsql.open(frame, decision="d") as table:
        if isinstance(frame, dict):
            frame["d"][:] = CLASHING["d"]
        else:
            frame.loc[:, "d"] = CLASHING["d"]
        assert (table.conflicts().rows, table.dependency().positive) == (0, 800)


def test_threads_take_turns(postgres):
    rows = pq.read_table(DATASETS / "nursery.parquet").slice(0, 1500)
    for source, name in [(rows, None), (postgres.url, postgres.load(rows))]:
        with rsql.open(source, table=name, decision="class") as table, ThreadPoolExecutor(4) as pool:
            questions = [table.core, table.reduct, lambda: table.classes(table.attributes[:3]), table.rules]
            expected = [
                question().to_dict()["attributes" if i else "core"] for i, question in enumerate(questions)
            ]
            answers = pool.map(lambda question: question().to_dict(), questions * 3)
            assert [answer.get("core") or answer["attributes"] for answer in answers] == expected * 3


def test_a_role_that_may_read_some_columns_and_an_address_of_pairs(postgres):
    name = postgres.load(CLEAN | {"secret": [0] * 800})
    postgres.change(f'REVOKE SELECT ON "{name}" FROM reader; GRANT SELECT (a, d) ON "{name}" TO reader')
    with rsql.open(
        psycopg.conninfo.make_conninfo(postgres.url, password=PASSWORD), table=name, decision="d"
    ) as table:
        assert table.reduct().attributes == ("a",)
