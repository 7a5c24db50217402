"""Downloads, against a server on loopback."""

import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pandas as pd
import pytest

from cnhmm_nb import InputError
from cnhmm_nb.io.datasets import DATASETS, DataUnavailable, fetch


@pytest.fixture
def registry(tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / "data.txt").write_text("probes")
    monkeypatch.setenv("CNHMM_DATA", str(tmp_path / "kept"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CNHMM_OFFLINE")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address, right = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(b"probes").hexdigest()
        rows = [
            "file,sha256,url",
            f"good,{right},{address}/data.txt",
            f"bad,{'a' * 64},{address}/data.txt",
            f"gone,{right},{address}/gone",
        ]
        (tmp_path / "registry.csv").write_text("\n".join(rows))
        yield tmp_path / "registry.csv"
        server.shutdown()


def test_a_file_is_downloaded_once_and_checked_each_time(registry, monkeypatch):
    path = fetch("good", registry)
    monkeypatch.setenv("CNHMM_OFFLINE", "1")
    assert fetch("good", registry).read_text() == "probes"
    path.write_text("damaged")
    with pytest.raises(InputError, match="does not match its checksum"):
        fetch("good", registry)


def test_a_bad_download_is_discarded(registry):
    with pytest.raises(InputError, match="does not match its checksum"):
        fetch("bad", registry)
    assert list((registry.parent / "kept").iterdir()) == []


def test_a_file_that_cannot_be_had(registry, monkeypatch):
    with pytest.raises(DataUnavailable, match="could not be downloaded"):
        fetch("gone", registry)
    monkeypatch.setenv("CNHMM_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="switched off"):
        fetch("good", registry)


@pytest.mark.parametrize("name", ["roma", "cytobands_hg18"])
def test_a_kept_table_equals_the_parsed_one(name, real, tmp_path, monkeypatch):
    real(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    parsed, kept = DATASETS[name](), DATASETS[name]()
    pd.testing.assert_frame_equal(parsed, kept)
    assert parsed.attrs == kept.attrs
    monkeypatch.setenv("CNHMM_DATA", str(tmp_path))
    with pytest.raises(DataUnavailable):
        DATASETS[name]()
