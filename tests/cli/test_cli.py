import csv
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.made import DATASETS

SUNBURN = ("datasets/sunburn.csv", "-d", "RESULT", "--id", "name")


def test_each_command_prints_its_json(cli):
    assert cli.json("inspect", "datasets/sunburn.csv")["flags"] == ["-x", "name"]
    found = cli.json("dependency", *SUNBURN, "--using", "hair", "--using", "lotion")
    assert [found[key] for key in ("rows", "positive", "k", "pairs", "discerned")] == [9, 7, 1, 18, 17]
    assert cli.json("core", *SUNBURN)["core"] == ["hair"]
    assert cli.json("check", *SUNBURN, "--using", "hair,lotion")["minimal"]
    assert [row["name"] for row in cli.json("conflicts", *SUNBURN)["conflicts"]] == ["George", "Emily"]
    assert cli.json("conflicts", *SUNBURN, "--filter", "name <> 'George'")["conflicts"] == []
    assert cli.json("classes", *SUNBURN, "--using", "hair")["count"] == 3
    assert cli.json("approximate", *SUNBURN, "--concept", "hair = 'red'")["lower"] == 2
    reduct = cli.json("reduct", *SUNBURN, "--core-first", "--no-prune")
    assert (reduct["attributes"], reduct["stopped"], reduct["k"]) == (["hair", "lotion"], "holds", 1)


def test_results_go_to_stdout_and_the_rest_to_stderr(cli):
    done = cli(
        "reduct",
        "-",
        *SUNBURN[1:],
        "--show-sql",
        "--explain",
        1,
        input=(DATASETS / "sunburn.csv").read_text(),
    )
    assert done.stdout.startswith("Reduct: hair, lotion\n")
    assert "runners-up" in done.stdout
    assert "GROUP BY" in done.stderr
    assert "warning:" in done.stderr


def test_output_files_keep_text_as_text_and_spare_the_input(cli, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("=name,d\n=1+1,x\n=1+1,y\n-5,x\n-5,y\n")
    cli("conflicts", source, "-d", "d", "-o", tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row[1] for row in rows] == ["'=name", "-5", "-5", "'=1+1", "'=1+1"]
    cli("conflicts", source, "-d", "d", "-o", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["=name"][3].as_py() == "=1+1"
    assert "never overwrites" in cli("core", source, "-d", "d", "-o", source, code=2).stderr
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "out.csv", "out.parquet"}


@pytest.mark.parametrize("mistake", [("--margin", "2"), ("-x", "nope"), ("-o", "x.xls"), ("--nonsense",)])
def test_a_mistake_exits_with_2(cli, mistake):
    assert cli("reduct", *SUNBURN, *mistake, code=2).stdout == ""


def test_help_imports_no_engine():
    command = [sys.executable, "-X", "importtime", "-m", "rsql", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"duckdb", "scipy", "pyarrow", "numpy"}


def test_ctrl_c_stops_a_query_and_leaves_nothing(tmp_path):
    endless = "name <> (SELECT max(hash(range))::TEXT FROM range(1000000000000))"
    command = [
        sys.executable,
        "-m",
        "rsql",
        "reduct",
        DATASETS / "sunburn.csv",
        "--filter",
        endless,
        "--show-sql",
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        cwd=tmp_path,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            next(line for line in process.stderr if "source/filtered" in line)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()
    assert list(tmp_path.iterdir()) == []


def test_long_work_shows_a_bar_on_a_terminal(tmp_path):
    columns = np.random.default_rng(0).integers(0, 2, (31, 60_000))
    pq.write_table(pa.table(list(columns), names=[*map(str, range(30)), "d"]), tmp_path / "t.parquet")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "rsql", "reduct", tmp_path / "t.parquet", "-d", "d"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):
            while True:
                shown += terminal.read(4096)
    assert process.returncode == 0
    assert b"growing" in shown
