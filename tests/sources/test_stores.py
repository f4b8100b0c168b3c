"""Object stores, against a stand-in on loopback; and Delta tables."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import deltalake
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import rsql
from tests.engines.test_postgres import ZOO
from tests.made import DATASETS
from tests.oracle import rounded
from tests.servers import PASSWORD, free_port


def classes(source, **options):
    with rsql.open(source, decision="class", **options) as table:
        return table.classes(sorted(table.attributes)).to_dict()


def test_files_folders_and_globs(store, tmp_path):
    pq.write_to_dataset(ZOO, tmp_path / "zoo", ["legs"])
    (tmp_path / "zoo/_temporary").mkdir()
    pq.write_table(ZOO, tmp_path / "zoo/_temporary/left.parquet")
    folder = store.put(tmp_path / "zoo", "a b/zoo")
    for url in (
        store.put(DATASETS / "zoo.parquet", "one[1].parquet"),
        folder,
        folder + "/",
        folder + "/*/*.parquet",
    ):
        assert classes(url) == classes(ZOO)
        assert classes(url, attributes="legs,milk", filter="hair IS NOT NULL") == classes(
            ZOO, attributes="legs,milk"
        )
        assert classes(url, exclude="milk") == classes(ZOO, exclude="milk")
    with rsql.open(
        store.put(DATASETS / "sunburn.csv", "text/s.csv")[:-5] + "*.csv", decision="result", id="name"
    ) as table:
        assert table.conflicts().count == 1


def test_parquet_is_fetched_once_and_by_column(store, tmp_path):
    columns = {f"x{i}": x for i, x in enumerate(np.random.default_rng(0).integers(0, 200, (20, 200_000)))}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=100_000)
    url, store.served = store.put(tmp_path / "t.parquet", "wide.parquet"), 0
    with rsql.open(url, decision="x0", attributes="x3,x9,x17") as table:
        table.reduct()
    assert 0.9 < store.served / ((tmp_path / "t.parquet").stat().st_size * 4 / 20) < 1.5


def test_each_mistake_gets_its_cause(store, monkeypatch):
    url = store.put(DATASETS / "zoo.parquet", "zoo.parquet")

    def refused(url, message):
        with pytest.raises(rsql.InputError, match=message) as caught:
            rsql.open(url)
        assert PASSWORD not in str(caught.value)

    refused("s3://lake/absent.parquet", "No such file")
    refused("s3://pond/zoo.parquet", "(?i)no such bucket")
    refused(f"s3://key:{PASSWORD}@lake/zoo.parquet", "Credentials come from the environment")
    monkeypatch.setattr(store, "refusal", "AccessDenied")
    refused(url, "access is denied. Check the credentials")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{free_port()}")
    refused(url, "does not answer")


def test_a_google_bucket(monkeypatch, cli):
    content, refusals = (DATASETS / "zoo.parquet").read_bytes(), []

    class Bucket(BaseHTTPRequestHandler):
        """Just enough of the JSON API for one object."""

        def do_GET(self):
            address, status, headers = urlsplit(self.path), 200, {}
            if not unquote(address.path).endswith("/b/lake/o/zoo.parquet"):
                status, body = (200, b"{}") if address.path.endswith("/o") else (404, b"{}")
            elif "alt=media" in address.query and refusals:
                status, body = refusals[0], b"{}"
            elif "alt=media" in address.query:
                first = int(re.match(r"bytes=(\d+)", self.headers.get("Range", "bytes=0"))[1])
                status, body = 206, content[first:]
                headers = {"Content-Range": f"bytes {first}-{len(content) - 1}/{len(content)}"}
            else:
                about = {
                    "bucket": "lake",
                    "name": "zoo.parquet",
                    "size": str(len(content)),
                    "generation": "1",
                }
                body = json.dumps(about).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"127.0.0.1:{server.server_port}")
        asked = ["-d", "class", "-x", "milk"]
        try:  # in a process of its own: pyarrow holds the GIL over some requests, which would stall the bucket
            fetched = cli.json("classes", "gs://lake/zoo.parquet", *asked, timeout=60)
            assert fetched == cli.json("classes", DATASETS / "zoo.parquet", *asked)
            refusals.append(403)
            said = cli("classes", "gs://lake/zoo.parquet", *asked, timeout=60, code=2).stderr
            assert re.search("cannot be read: .*(refused|denied)", said)
        finally:
            server.shutdown()


def test_a_delta_table_is_read_at_its_current_version(store, tmp_path):
    deltalake.write_deltalake(tmp_path / "zoo", ZOO.slice(0, 50), partition_by=["legs"])
    deltalake.write_deltalake(tmp_path / "zoo", ZOO.slice(50), mode="append")
    deltalake.DeltaTable(tmp_path / "zoo").delete("class = 'fish'")
    kept = ZOO.filter(pc.field("class") != "fish")
    assert 0 < len(kept) < len(ZOO)
    for place in (str(tmp_path / "zoo"), store.put(tmp_path / "zoo", "delta/zoo")):
        assert classes(place) == classes(kept)
        assert classes(place, exclude="milk,hair") == classes(kept, exclude="milk,hair")
        for inside in ("/legs=4", "/*/*.parquet"):
            with pytest.raises(rsql.InputError, match=r"is a Delta table.*Name that folder"):
                rsql.open(place + inside)
    with pytest.raises(rsql.InputError, match="is a Delta table"):
        rsql.open("s3://lake/delta")
    (tmp_path / "zoo/_delta_log/00000000000000000001.json").write_text("{")
    with pytest.raises(rsql.InputError, match=r"The Delta table .* cannot be read"):
        rsql.open(tmp_path / "zoo")


@pytest.mark.parametrize(
    "place", ["mariadb", "mysql", pytest.param("trino", marks=pytest.mark.trino), "store", "delta"]
)
def test_explain_gives_one_answer_wherever_the_table_lives(place, request, cli, tmp_path):
    draw = np.random.default_rng(0)
    plan, months = draw.choice(["basic", "Basic", "pro"], 5_100), draw.integers(0, 60, 5_100)
    left = draw.random(5_100) < 0.05 + 0.6 * ((plan == "basic") & (months < 20))
    rows, path = (
        pa.table({"plan": plan, "months": months, "left": np.where(left, "y", "n")}),
        tmp_path / "t.parquet",
    )
    pq.write_table(rows, path)
    if place == "delta":
        deltalake.write_deltalake(tmp_path / "t", rows)
        source = [tmp_path / "t"]
    elif place == "store":
        source = [request.getfixturevalue(place).put(path, "t.parquet")]
    else:
        engine = request.getfixturevalue(place)
        source = [engine.url, "--table", engine.load(rows)]
    options = ["-d", "left", "--max-rules", 1]
    done = cli("explain", *source, *options, "--json", "--show-sql", "--save", tmp_path / "model.json")
    answer, expected = json.loads(done.stdout), cli.json("explain", path, *options)
    answer["notices"] = [notice for notice in answer["notices"] if notice["code"] != "slow_server"]
    assert {key: answer[key] for key in expected} == rounded(expected)
    assert [driver["name"] for driver in answer["drivers"]] in (["plan", "months"], ["months", "plan"])
    assert PASSWORD not in done.stderr + (tmp_path / "model.json").read_text()
