"""All that a release showed to programs is still there. More may have been added."""

import json
from pathlib import Path

import pytest

from tests.frozen import observe

RECORDS = {path.stem: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.json"))}


def assert_kept(now, then, where):
    if isinstance(then, dict):
        assert then.keys() <= now.keys(), where
        for key in then:
            assert_kept(now[key], then[key], f"{where} > {key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, items in enumerate(zip(now, then, strict=True)):
            assert_kept(*items, f"{where} > {place}")
    else:
        assert type(now) is type(then), where
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then), where


@pytest.mark.parametrize("release", RECORDS)
@pytest.mark.parametrize("part", [observe.signatures, observe.results, observe.flags, observe.files])
def test_names_arguments_flags_and_stored_files(release, part):
    assert_kept(part(), RECORDS[release][part.__name__], part.__name__)


@pytest.mark.parametrize("release", RECORDS)
@pytest.mark.parametrize("command", observe.COMMANDS + observe.MISTAKES, ids=observe.name_of)
def test_answers_and_exit_codes(release, command):
    assert_kept(observe.run(command), RECORDS[release][observe.name_of(command)], command)
