"""On each engine, the fast counter answers as the plain one does."""

import numpy as np

import rsql
from rsql.counting.measures import MEASURES
from rsql.counting.plain import PlainCounter
from rsql.counting.protocol import Question
from rsql.table import workspace_of
from tests.made import mixed
from tests.oracle import rounded

SETS = [(), (0,), (0, 2, 3), (1, 4)]
QUESTIONS = [Question((), np.array([0, 2])), Question((0, 1), np.array([3]))]


def answers(counter):
    columns = [measure.column for measure in MEASURES.values()]
    tallies = [
        counter.tallies(SETS, also=MEASURES.values()),
        *counter.extensions(QUESTIONS, also=MEASURES.values()),
    ]
    values = counter.value_counts({0: frozenset([0, 1, 3])}, [{2: frozenset([1])}], counter.rows)
    return [
        [[tally.of(column).tolist() for column in columns] for tally in tallies],
        [
            [c.of(name).tolist() for name in ("gain", "expected", "variance", "classes")]
            for c in counter.chances(QUESTIONS)
        ],
        counter.alike(SETS).tolist(),
        [sorted(np.column_stack(cells).tolist()) for cells in counter.cells(SETS[:3])],
        sorted(np.column_stack(values).tolist()),
    ]


def test_the_fast_counter_equals_the_plain_one(engine):
    table = mixed(600).select(['Group "by"', "Ratio", "flag", "code", "price", "Outcome"])
    options = {"decision": "Outcome", "discretize": "quantile:3", "weight": "n"}
    name = engine.load(table.append_column("n", [[1 + row % 3 for row in range(len(table))]]))
    with rsql.open(engine.connection, table=name, **options) as opened:
        space = workspace_of(opened)
        plain = PlainCounter(space.dataset)
        assert type(space.counter) is not PlainCounter
        assert answers(space.counter) == rounded(answers(plain))
        pairs = plain.undiscerned([(0, 2)], "discernibility")
    assert pairs.any(axis=1).all() and len(pairs) and not pairs[:, [0, 2]].any()
