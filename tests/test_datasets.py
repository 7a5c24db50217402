"""Downloads, against a server on loopback."""

import hashlib
import os
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pandas as pd
import pytest

from cnhmm_nb import InputError
from cnhmm_nb.io.builds import gc_content
from cnhmm_nb.io.datasets import DATASETS, DataUnavailable, fetch
from tests.benchmarks.tumours import draw_exome, draw_real_tumour


class Handler(SimpleHTTPRequestHandler):
    """Serves a folder, but is too busy for the first request to /busy."""

    def do_GET(self):
        if self.path == "/busy" and not hasattr(self.server, "was_busy"):
            self.server.was_busy = True
            self.send_error(503)
            return
        self.path = self.path.replace("/busy", "/data.txt")
        super().do_GET()


@pytest.fixture
def registry(tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / "data.txt").write_text("probes")
    monkeypatch.setenv("CNHMM_DATA", str(tmp_path / "kept"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.delenv("CNHMM_OFFLINE")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address, right = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(b"probes").hexdigest()
        rows = [
            "file,sha256,url",
            f"good,{right},{address}/data.txt",
            f"bad,{'a' * 64},{address}/data.txt",
            f"busy,{right},{address}/busy",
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
    assert list(registry.parent.glob("kept/*")) == []


def test_a_busy_server_is_asked_again(registry):
    assert fetch("busy", registry).read_text() == "probes"


def test_a_download_can_be_shared_as_the_umask_allows(registry):
    before = os.umask(0o002)
    try:
        assert fetch("good", registry).stat().st_mode & 0o777 == 0o664
    finally:
        os.umask(before)


def test_a_folder_that_cannot_be_written_is_named_as_the_cause(registry, monkeypatch):
    monkeypatch.setenv("CNHMM_DATA", str(registry / "kept"))
    with pytest.raises(DataUnavailable, match="cannot be saved"):
        fetch("good", registry)


def test_a_file_that_cannot_be_had(registry, monkeypatch):
    with pytest.raises(DataUnavailable, match="could not be downloaded"):
        fetch("gone", registry)
    monkeypatch.setenv("CNHMM_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="switched off"):
        fetch("good", registry)


@pytest.mark.parametrize("name", ["roma", "cytobands_hg18", "gc_hg19"])
def test_a_kept_table_equals_the_parsed_one(name, real, tmp_path, monkeypatch):
    real(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    parsed, kept = DATASETS[name](), DATASETS[name]()
    pd.testing.assert_frame_equal(parsed, kept)
    assert parsed.attrs == kept.attrs
    monkeypatch.setenv("CNHMM_DATA", str(tmp_path))
    with pytest.raises(DataUnavailable):
        DATASETS[name]()


@pytest.mark.parametrize("build", ["hg17", "hg18", "hg19", "hg38"])
def test_no_gene_spans_the_space_between_its_loci(build, real):
    genes = real(f"genes_{build}")
    assert (genes["end"] - genes["start"]).max() < 6e6
    assert genes.duplicated(["chrom", "gene"]).any()


def test_gc_needs_the_right_build(real):
    real("gc_hg38"), real("cytobands_hg38"), real("cytobands_hg18")
    places = pd.DataFrame({"chrom": ["X", "chr19", "1"], "pos": [90_000_000, 1_200_000, 1]})
    poor, rich, gap = gc_content(places, "GRCh38")[:, -1]
    assert poor < 0.38 and rich > 0.55 and pd.isna(gap)
    assert gc_content(places, "hg18") is None
    with pytest.raises(InputError, match="beyond the end of chromosome chr19"):
        gc_content(places.assign(pos=60_000_000), "hg38")


@pytest.mark.parametrize("draw", [draw_real_tumour, draw_exome])
def test_scoring_tumours_come_from_the_held_out_half(draw, real):
    halves = real("tcga_karyotypes").groupby("sample")["half"].first()
    real("gc_hg38"), real("cytobands_hg38")
    for seed, half in {0: "prior", 99_999: "prior", 100_000: "held out", 100_001: "held out"}.items():
        tumour, about = draw(seed)
        assert halves[about["sample"]] == half
        assert tumour.truth["subclonal"].any() == about["subclones"]
        assert tumour.truth["subclone_fraction"].notna().equals(tumour.truth["subclonal"])
