import json
import subprocess
import sys

import pytest

from rsql.counting import layouts, packed, packing, plan, tall, wide
from rsql.engines.duckdb import DuckDBEngine
from rsql.sources import source
from tests.made import ROOT

LAYOUTS = ["masks", "cells", "wide in arrow", "tall", "tall in arrow", "tall in pieces", "no scratch"]


@pytest.fixture(params=LAYOUTS)
def layout(request, monkeypatch):
    """Sends small tables down each of the paths that only a table's shape would choose."""
    name = request.param
    monkeypatch.setattr(layouts, "is_wide", lambda *_: name in ("masks", "cells", "wide in arrow"))
    if name in ("masks", "cells"):
        monkeypatch.setattr(wide, "_FEW_CANDIDATES", 0)
        monkeypatch.setattr(wide, "_WORDS_FOR_THE_PRICE_OF_A_CELL", 10**9 if name == "masks" else 0)
    if name.endswith("in arrow"):
        monkeypatch.setattr(source, "MOST_BOUND_COLUMNS", 0)
    if name == "no scratch":
        monkeypatch.setattr(DuckDBEngine, "can_store", False)
    if name == "tall in pieces":
        monkeypatch.setattr(packing, "_WORD_BITS", 7)
        monkeypatch.setattr(packed, "_LEAST_ROWS_TO_COLLAPSE", 0)
        monkeypatch.setattr(tall, "_LEAST_ROWS_TO_NARROW", 0)
        monkeypatch.setattr(tall, "_MOST_CELLS_A_STATEMENT", 60)
        monkeypatch.setattr(plan, "_LEAST_ROWS_FOR_OWN_SCAN", 15)
    if name in ("tall", "tall in pieces", "no scratch"):
        monkeypatch.setattr(plan, "_ROWS_A_CUBE_CELL", 1)
    return name


class Command:
    def __call__(self, *arguments, code=0, **options):
        command = [sys.executable, "-m", "rsql", *map(str, arguments)]
        done = subprocess.run(command, **{"capture_output": True, "text": True, "cwd": ROOT} | options)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture(scope="session")
def cli():
    return Command()
