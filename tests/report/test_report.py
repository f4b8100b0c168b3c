"""The report, as a browser shows it."""

import csv
import json
import shlex
import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import sync_playwright

from rsql.report.commands import without_secrets
from tests import made, planted, servers
from tests.conftest import needed

PARTS = [
    "answer",
    "exact",
    "regions",
    "conflicts",
    "core",
    "reduct",
    "alternatives",
    "redundant",
    "dendrogram",
    "exact_rules",
]


@pytest.fixture(scope="module")
def browser():
    with needed():
        if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
            raise servers.MissingEngine("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def report(cli, browser, tmp_path):
    """Opens a report on a phone with no network, and fails if the page asks for anything or has an error."""
    context = browser.new_context(offline=True, viewport={"width": 375, "height": 700})
    page, path, faults = context.new_page(), tmp_path / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def report(*arguments):
        summary = cli.json("report", *arguments, "-o", path)
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page, summary

    yield report
    context.close()
    assert faults == []


def test_sunburn_has_every_part_and_its_commands_and_queries_run(report, cli, monkeypatch):
    page, summary = report("datasets/sunburn.csv", "-d", "result")
    assert [own.get_attribute("id") for own in page.locator("section").all()] == PARTS
    assert page.locator(".names li").all_inner_texts() == summary["attributes"] == ["hair", "lotion"]
    assert "7 of the 9 rows" in page.inner_text("#answer")
    assert "name" in page.inner_text("#exact")
    assert all(name in page.inner_text("#conflicts table") for name in ("Emily", "George"))
    assert page.locator("#dendrogram li").count() == 4
    assert page.pdf().startswith(b"%PDF")
    for part in PARTS[2:]:
        commands = page.locator(f"#{part} .command").all_inner_texts()
        assert commands
        assert page.text_content(f"#{part} .sql")
        for command in commands:
            cli(*shlex.split(command)[1:])
    assert "cross-validation" in page.inner_text("#exact_rules")

    def supports():
        return list(map(int, page.locator(".sortable td:nth-child(4)").all_inner_texts()))

    for descending in (True, False):
        page.get_by_role("button", name="support").click()
        assert len(set(supports())) > 1
        assert supports() == sorted(supports(), reverse=descending)
    monkeypatch.chdir(made.ROOT)
    for part in ("regions", "conflicts", "core", "reduct"):
        assert duckdb.sql(page.text_content(f"#{part} .sql")).fetchall()


def test_a_noisy_table_opens_with_what_holds_on_new_rows(report, tmp_path):
    draw, rows = np.random.default_rng(0), 3_000
    columns = {f"noise{i}": draw.integers(0, 4, rows) for i in range(7)}
    age, plan = draw.normal(50, 15, rows), draw.integers(0, 3, rows)
    outcome = draw.random(rows) < 0.05 + 0.5 * (age > 55) + 0.2 * plan
    table = pa.table(columns | {"customer": np.arange(rows), "age": age, "plan": plan, "d": outcome})
    pq.write_table(table, tmp_path / "t.parquet")
    page, summary = report(tmp_path / "t.parquet", "-d", "d")
    assert (summary["verdict"], sorted(summary["attributes"])) == ("tendency", ["age", "plan"])
    assert "unseen rows" in page.inner_text("#answer")
    assert "certain" not in page.inner_text("#answer")
    assert "age > 55" in page.inner_text("#rules")
    assert all(
        words in page.inner_text("#exact") for words in ("these rows only", "remembers", "customer", "mdl")
    )


def test_overridden_rows_are_listed_though_no_two_rows_conflict(report, cli, tmp_path):
    table, overridden = planted.decided(planted.applications(6_000, 0, 0), "if(score < 400, 'no', 'yes')", 0)
    pq.write_table(table, tmp_path / "t.parquet")
    page, _ = report(tmp_path / "t.parquet", "-d", "d")
    listed = set(map(int, page.locator("#exceptions td:first-child").all_inner_texts()))
    assert len(listed) == 20
    assert listed <= set(np.flatnonzero(overridden).tolist())
    for part in ("rules", "exceptions"):
        done = cli(*shlex.split(page.inner_text(f"#{part} .command"))[1:], cwd=tmp_path)
        assert f"{overridden.sum()} rows" in done.stdout


def test_a_wide_table_of_noise_says_that_its_reduct_is_no_evidence(report, tmp_path):
    columns = [*np.random.default_rng(0).normal(size=(600, 24)), np.arange(24) % 2]
    pq.write_table(pa.table(columns, [*(f"g{i}" for i in range(600)), "d"]), tmp_path / "t.parquet")
    page, summary = report(tmp_path / "t.parquet", "-d", "d")
    assert "its shortness is no evidence" in page.inner_text("#exact")
    assert (summary["verdict"], summary["attributes"]) == ("nothing", [])
    assert "sigma" in " ".join(summary["choices"])


def test_the_users_text_stays_text(report, tmp_path):
    name, decision = "<img src=x onerror=alert(1)>", "</title><b>{{ 7 * 7 }}"
    values = ["</pre><script>alert(1)</script>", "'; --", "$(true) " + "w" * 200]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        rows = ([values[i % 3], i % 2, values[i % 3]] for i in range(60))
        csv.writer(file).writerows([[name, "<svg>", decision], *rows])
    page, _ = report(tmp_path / "t.csv", "-d", decision)
    assert page.title() == f"What decides {decision}"
    assert page.locator(".names li").all_inner_texts() == [name]
    assert all(value in page.inner_text("#rules") for value in values)
    assert [page.locator(tag).count() for tag in ("img", "b", "script", "svg")] == [0, 0, 1, 1]
    assert decision in shlex.split(page.inner_text("#core .command"))


def test_no_password_reaches_the_page(cli, postgres, postgres_urls, tmp_path):
    url = postgres_urls[1]
    done = cli(
        "report",
        url,
        "--table",
        postgres.load(made.sunburn()),
        "-d",
        "result",
        "-o",
        tmp_path / "r.html",
        "--json",
    )
    assert json.loads(done.stdout)["attributes"] == ["hair", "lotion"]
    assert servers.PASSWORD in url
    assert servers.PASSWORD not in (tmp_path / "r.html").read_text() + done.stdout + done.stderr
    assert (
        without_secrets("postgresql://me@db/x?sslmode=require&password=p")
        == "postgresql://me@db/x?sslmode=require"
    )
    assert without_secrets("sc://cluster:443/;token=t") == "sc://cluster:443/"
