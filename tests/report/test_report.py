"""The report, as a browser shows it."""

import csv
import json
import re
import shlex
import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import sync_playwright

import rsql
from rsql.errors import silenced
from rsql.report.commands import without_secrets
from rsql.report.rule_list import count_own_figures
from rsql.table import workspace_of
from tests import made, planted, servers
from tests.conftest import needed

EXACT_SECTIONS = [
    "reduct",
    "regions",
    "conflicts",
    "exact_rules",
    "core",
    "alternatives",
    "redundant",
    "dendrogram",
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


def sections(page, within="main"):
    return [section.get_attribute("id") for section in page.locator(f"{within} > section").all()]


def is_open(page):
    return page.locator("#exact").get_attribute("open") is not None


def number(text):
    return float(text.replace(",", "").removesuffix("%").removesuffix(" rows"))


def rows_meeting(path, condition, figure):
    """Return the rows that meet a condition of the page, and the mean of `figure` in them, by plain SQL."""
    sql = re.sub(r"(\S+) ([<≤]) (\w+) ([<≤]) ", r"\1 \2 \3 and \3 \4 ", condition)
    sql = sql.translate(str.maketrans({"≤": "<=", "≥": ">=", "≠": "<>", "{": "(", "}": ")"}))
    return duckdb.sql(f"SELECT count(*), avg({figure}) FROM '{path}' WHERE {sql}").fetchall()[0]


def check_charts_and_rules(page, path, figure):
    """Each bar has the figure of all its rows, and each rule both that and the figure of the rows left to it."""

    def check(rows, shown, condition):
        count, mean = rows_meeting(path, condition, figure)
        assert (number(rows), number(shown)) == (count, pytest.approx(mean, abs=0.06))

    segments = page.locator(".segment").all()
    assert len(segments) >= 4
    for segment in segments:
        condition, rows = segment.locator(".label span").all_text_contents()
        check(rows, segment.locator("strong").text_content(), condition)
    earlier, overlaps = ["false"], 0
    for rule in page.locator(".rules tbody tr").all()[:-1]:
        condition = re.split(r"[Ii]f ", rule.locator("th").text_content())[1].strip()
        rows, shown, _, _, own_rows, own = rule.locator("td").all_text_contents()
        check(own_rows, own, condition)
        check(rows, shown, f"{condition} and not ( {' or '.join(earlier)} )")
        earlier.append(condition)
        overlaps += own_rows != rows
    assert overlaps


def customers(path, outcome):
    """Write a table whose outcome follows from age, plan and a random number from 0 to 1."""
    draw, rows = np.random.default_rng(0), 2_000
    columns = {f"noise{i}": draw.integers(0, 4, rows) for i in range(7)}
    age, plan = draw.integers(18, 90, rows), draw.integers(0, 3, rows)
    columns |= {"customer": np.arange(rows), "age": age, "plan": plan}
    pq.write_table(pa.table(columns | {"d": outcome(age, plan, draw.random(rows))}), path)
    return path


def test_a_tiny_table_has_every_exact_section_and_its_commands_and_queries_run(report, cli, monkeypatch):
    page, summary = report("datasets/sunburn.csv", "-d", "result")
    assert (sections(page), sections(page, "#exact"), is_open(page)) == (["answer"], EXACT_SECTIONS, True)
    assert summary["attributes"] == ["hair", "lotion"]
    assert all(fact in page.inner_text("#answer") for fact in ("hair, lotion", "7 of the 9 rows"))
    assert all(name in page.inner_text("#conflicts table") for name in ("Emily", "George"))
    assert page.locator("#dendrogram li").count() == 4
    assert page.pdf().startswith(b"%PDF")
    for section in EXACT_SECTIONS:
        [command] = page.locator(f"#{section} .command").all_text_contents()
        assert page.text_content(f"#{section} .sql")
        cli(*shlex.split(command)[1:])

    def supports():
        return list(map(int, page.locator(".sortable td:nth-child(4)").all_inner_texts()))

    for descending in (True, False):
        page.get_by_role("button", name="support").click()
        assert len(set(supports())) > 1
        assert supports() == sorted(supports(), reverse=descending)
    monkeypatch.chdir(made.ROOT)
    for section in ("regions", "conflicts", "core", "reduct"):
        assert duckdb.sql(page.text_content(f"#{section} .sql")).fetchall()


def test_a_noisy_table_shows_true_rates_and_folds_the_exact_part_away(report, tmp_path):
    path = customers(
        tmp_path / "t.parquet", lambda age, plan, luck: luck < 0.05 + 0.4 * (age > 55) + 0.2 * plan
    )
    page, summary = report(path, "-d", "d")
    assert (summary["verdict"], sorted(summary["attributes"])) == ("tendency", ["age", "plan"])
    assert sections(page) == ["answer", "drivers", "rules", "notes"]
    assert page.locator(".chart h3").all_inner_texts() == summary["attributes"]
    check_charts_and_rules(page, path, "100 * d::INT")
    assert not is_open(page)
    assert "noise" in page.text_content("#reduct")
    assert not page.locator("#reduct").is_visible()
    assert sections(page, "#exact") == ["reduct", "regions", "conflicts", "further"]


def test_a_measurement_shows_true_means_on_both_sides_of_zero(report, tmp_path):
    path = customers(tmp_path / "t.parquet", lambda age, plan, luck: 8 * (age > 55) + 3 * plan + 4 * luck - 9)
    page, _ = report(path, "-d", "d")
    check_charts_and_rules(page, path, "d")
    young, old = (bar.bounding_box() for bar in page.locator(".chart").first.locator(".pale, .strong").all())
    assert young["x"] + young["width"] == pytest.approx(old["x"], abs=1)


def test_several_outcomes_divide_each_bar_and_overridden_rows_are_listed(report, cli, tmp_path):
    rule = "if(score < 400, 'no', if(amount > 5000, 'review', 'yes'))"
    table, overridden = planted.decided(planted.applications(3_000, 0, 0), rule, 0)
    pq.write_table(table, tmp_path / "t.parquet")
    page, summary = report(tmp_path / "t.parquet", "-d", "d")
    assert (summary["verdict"], is_open(page)) == ("rule", False)
    lines = page.locator(".segment .line").all()
    assert len(lines) >= 4
    for line in lines:
        widths = [bar.bounding_box()["width"] for bar in line.locator("span").all()]
        assert sum(widths) == pytest.approx(line.bounding_box()["width"], abs=1)
    listed = set(map(int, page.locator("#exceptions td:first-child").all_inner_texts()))
    assert len(listed) == 10
    assert listed <= set(np.flatnonzero(overridden).tolist())
    for section in ("rules", "exceptions"):
        done = cli(*shlex.split(page.text_content(f"#{section} .command"))[1:], cwd=tmp_path)
        assert f"{overridden.sum()} rows" in done.stdout


def test_a_leak_is_named_in_the_verdict_and_an_excluded_column_is_nowhere(report, tmp_path):
    draw, rows = np.random.default_rng(0), 1_000
    left = draw.random(rows) < 0.3
    refund = pa.array(draw.integers(1, 99, rows), mask=left == (np.arange(rows) % 400 == 0))
    columns = {"refund": refund, "plan": draw.integers(0, 3, rows), "note": ["private"] * rows, "d": left}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    page, _ = report(tmp_path / "t.parquet", "-d", "d", "-x", "note")
    assert sections(page)[:5] == ["answer", "drivers", "rules", "leaks", "exceptions"]
    assert "refund" in page.inner_text("#answer .caution")
    assert "private" not in page.content()


def test_columns_that_matter_only_together_are_the_answer(report, tmp_path):
    bits = np.random.default_rng(0).integers(0, 2, (8, 600))
    parity = bits[1] ^ bits[3] ^ bits[5] ^ bits[6]
    pq.write_table(pa.table([*bits, parity], [*"abcefghi", "d"]), tmp_path / "t.parquet")
    page, summary = report(tmp_path / "t.parquet", "-d", "d")
    assert (sorted(summary["attributes"]), summary["method"]) == (["b", "e", "g", "h"], "greedy")
    assert is_open(page)
    assert summary["explanation"]["summary"][0] not in page.inner_text("main")


def test_a_wide_table_of_noise_names_no_column(report, tmp_path):
    columns = [*np.random.default_rng(0).normal(size=(600, 32)), np.arange(32) % 2]
    pq.write_table(pa.table(columns, [*(f"g{i}" for i in range(600)), "d"]), tmp_path / "t.parquet")
    page, summary = report(tmp_path / "t.parquet", "-d", "d")
    assert (summary["verdict"], summary["attributes"], is_open(page)) == ("nothing", [], False)
    assert sections(page) == ["answer", "notes"]
    assert "sigma" in " ".join(summary["choices"])


def test_the_users_text_stays_text(report, tmp_path):
    name, decision = "<img src=x onerror=alert(1)>", "</title><b>{{ 7 * 7 }}"
    values = ["</pre><script>alert(1)</script>", "'; --", "$(true) " + "w" * 200]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        rows = ([values[i % 3], i % 2, values[i % 3]] for i in range(60))
        csv.writer(file).writerows([[name, "<svg>", decision], *rows])
    page, _ = report(tmp_path / "t.csv", "-d", decision)
    assert page.title() == f"What decides {decision}?"
    assert page.locator(".chart h3").all_inner_texts() == [name]
    assert all(value in page.inner_text(section) for value in values for section in ("#drivers", "#rules"))
    assert is_open(page)
    assert [page.locator(tag).count() for tag in ("img", "b", "script", "svg")] == [0, 0, 1, 1]
    assert decision in shlex.split(page.text_content("#core .command"))


def test_python_writes_the_page_that_the_command_does(cli, tmp_path):
    source, derive = made.ROOT / "datasets/sunburn.csv", {"fair": "hair = 'blonde'"}
    with rsql.open(source, decision="result", derive=derive) as table:
        written = table.report(tmp_path / "python.html")
        with pytest.raises(rsql.InputError):
            table.report(tmp_path / "page.csv")
    cli("report", source, "-d", "result", "--derive", f"fair={derive['fair']}", "-o", tmp_path / "cli.html")
    assert (tmp_path / "python.html").read_text("utf-8") == written.html()
    scratch = re.compile(r"rsql_\w+")  # the names of scratch tables differ from run to run
    assert scratch.sub("", written.html()) == scratch.sub("", (tmp_path / "cli.html").read_text("utf-8"))
    assert not (tmp_path / "page.csv").exists()


@pytest.fixture(scope="module", params=[(0, 1), (-2.5, 7.5)], ids=["rate", "mean"])
def weighted(request):
    """Return rows of a, b, an outcome and a weight, as columns; and their explanation."""
    counts = {(0, 0): (900, 100), (0, 1): (500, 500), (1, 0): (700, 300), (1, 1): (100, 900)}
    rows = [(a, b, d, n) for (a, b), its in counts.items() for d, n in zip(request.param, its, strict=True)]
    columns = dict(zip("abdn", map(list, zip(*rows, strict=True)), strict=True))
    numeric = "d" if request.param != (0, 1) else None
    with silenced():
        explanation = rsql.explain(pa.table(columns), "d", weight="n", numeric=numeric, independent=True)
    assert (explanation.mean is None) == (numeric is None)
    return columns, explanation


def test_every_engine_counts_all_the_rows_that_meet_a_rule(engine, weighted):
    columns, explanation = weighted
    with (
        silenced(),
        rsql.open(engine.connection, table=engine.load(columns), decision="d", weight="n") as table,
    ):
        counted = count_own_figures(explanation, workspace_of(table).dataset)
    assert len(counted) == 3
    for rule, (rows, figure) in zip(explanation.rules, counted, strict=True):
        meets = np.ones(len(columns["n"]), bool)
        for name, value in re.findall(r"(\w) = (\d)", rule.text):
            meets &= np.equal(columns[name], int(value))
        outcomes = np.equal(columns["d"], explanation.target) if explanation.mean is None else columns["d"]
        weights = meets * columns["n"]
        assert (rows, figure) == (weights.sum(), pytest.approx(np.average(outcomes, weights=weights)))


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
