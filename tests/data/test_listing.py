"""A table's size chooses the statements that list and count its values. All must find the same."""

import pytest

import rsql


@pytest.mark.parametrize("rows", [400, 12_000, 110_000])
@pytest.mark.parametrize("copies", [1, 3])
def test_values_that_come_only_in_the_last_rows_are_counted(rows, copies):
    columns = {}
    for copy in range(copies):
        for count in (2, 32, 33, 200):
            numbers = [0] * (rows - count) + [None, *range(1, count)]
            columns[f"text {count} {copy}"] = [None if n is None else f"v{n}" for n in numbers]
            columns[f"float {count} {copy}"] = [None if n is None else n / 4 for n in numbers]
    with rsql.open(columns) as table:
        for name, values in columns.items():
            assert table.classes([name]).count == len(set(values)), name
        assert table.classes().count == len(set(zip(*columns.values(), strict=True)))
