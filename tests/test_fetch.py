"""Downloads, against a server on the loopback address."""

import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from driverlab.datasets import fetch as fetching
from driverlab.datasets.cache import cached_table
from driverlab.errors import ChecksumError, DataUnavailable
from driverlab.run.cli import main

CONTENT = b"gene\tcount\n" + b"TP53\t1\n" * 40_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.get(self.path)
        if fault == "absent":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        body = CONTENT.replace(b"1", b"2") if fault == "corrupt" else CONTENT
        self.wfile.write(body[:100_000])
        time.sleep(0.05)  # so that simultaneous downloads overlap
        if fault != "cut":
            self.wfile.write(body[100_000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    entry = {"sha256": hashlib.sha256(CONTENT).hexdigest(), "bytes": len(CONTENT)}
    manifest = pd.DataFrame({"path": ["o/r/a.tsv", "o/r/b.tsv"], **entry}, ["set/a", "set/b"])
    monkeypatch.setattr(fetching, "manifest", lambda: manifest)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("DRIVERLAB_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("DRIVERLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("DRIVERLAB_DATA", "real")
        yield server
        server.shutdown()


def cached_files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_only_the_named_file_is_downloaded_and_only_once(server):
    assert fetching.fetch("set/a").read_bytes() == fetching.fetch("set/a").read_bytes() == CONTENT
    assert server.requests == ["/o/r/a.tsv"]


@pytest.mark.parametrize(
    ("fault", "error"), [("cut", DataUnavailable), ("absent", DataUnavailable), ("corrupt", ChecksumError)]
)
def test_a_bad_download_leaves_nothing_and_the_next_one_works(server, tmp_path, fault, error):
    server.faults["/o/r/a.tsv"] = fault
    with pytest.raises(error, match="set/a"):
        fetching.fetch("set/a")
    assert cached_files(tmp_path) == []
    server.faults.clear()
    assert fetching.fetch("set/a").read_bytes() == CONTENT


def test_a_file_damaged_in_the_cache_is_fetched_again(server):
    fetching.fetch("set/a").write_bytes(b"damaged")
    assert fetching.fetch("set/a").read_bytes() == CONTENT


def test_simultaneous_loads_all_get_the_whole_table(server, tmp_path):
    @cached_table
    def counts():
        return pd.read_csv(fetching.fetch("set/a"), sep="\t")

    with ThreadPoolExecutor(6) as pool:
        totals = list(pool.map(lambda _: counts()["count"].sum(), range(6)))
    assert totals == [40_000] * 6
    assert len(server.requests) > 1, "the downloads did not overlap"
    assert sorted(path.suffix for path in cached_files(tmp_path)) == [".parquet", ".tsv"]


def test_a_wrong_checksum_outranks_a_missing_file(server):
    server.faults |= {"/o/r/a.tsv": "cut", "/o/r/b.tsv": "corrupt"}
    with pytest.raises(ChecksumError):
        fetching.fetch_all(["set/a", "set/b"])


def test_fetch_lays_out_a_mirror_that_replaces_the_server(server, tmp_path, monkeypatch):
    assert main(["fetch", "--mirror", str(tmp_path / "mirror")]) == 0
    server.requests.clear()
    monkeypatch.setenv("DRIVERLAB_MIRROR", str(tmp_path / "mirror"))
    assert fetching.fetch("set/b").read_bytes() == CONTENT
    assert server.requests == []
