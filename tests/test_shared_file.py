"""A large file of many samples, read in place: by one process, or a part by each worker."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.io import long
from cnhmm_nb.io.read import snp_samples
from cnhmm_nb.workflow import fitting, jobs

NAMES = ["B", "Zoë", "A"]


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(long, "IN_MEMORY", 0)
    monkeypatch.setattr(long, "BLOCK", 1 << 14)


@pytest.fixture(scope="module")
def rows():
    arrays = (cn.simulate_array(6000, seed=seed).probes.round(4) for seed in range(3))
    return pd.concat(probes.assign(sample=name) for name, probes in zip(NAMES, arrays, strict=True))


def text(rows, above="[Header]\nNum Samples,3\n[Data]\n", **options):
    return above + rows.to_csv(index=False, **options)


# Each file's bytes, and whether it can be read in place
FILES = {
    "sample by sample": (lambda rows: text(rows).encode(), True),
    "Windows line ends": (lambda rows: text(rows, lineterminator="\r\n").encode(), True),
    "all quoted, no last line end": (lambda rows: text(rows, quoting=1).rstrip().encode(), True),
    "a stray row at the end": (lambda rows: text(pd.concat([rows[1:], rows[:1]])).encode(), True),
    "names with spaces": (lambda rows: text(rows).replace(",A\n", ", A \n", 3000).encode(), True),
    "probe by probe": (lambda rows: text(rows.sort_index(kind="stable")).encode(), False),
    "empty rows": (lambda rows: (text(rows) + ",,,,\n").encode(), False),
    "gzipped": (lambda rows: gzip.compress(text(rows).encode()), False),
    "a byte-order mark": (lambda rows: text(rows).encode("utf-8-sig"), False),
    "UTF-16": (lambda rows: text(rows).encode("utf-16"), False),
    "Windows-1252": (lambda rows: text(rows).encode("cp1252"), False),
}


@pytest.mark.parametrize(("content", "in_place"), FILES.values(), ids=FILES)
def test_samples_are_the_same_however_they_are_read(rows, tmp_path, content, in_place):
    (path := tmp_path / "report.txt").write_bytes(content(rows))
    names = []
    for sample in snp_samples([path], []):
        names.append(sample.name)
        probes, own = sample.load(), rows[rows["sample"] == sample.name]
        np.testing.assert_array_equal(probes[["pos", "lrr", "baf"]], own[["pos", "lrr", "baf"]])
        assert (sample.part is not None) == in_place
        if in_place:
            [alone] = snp_samples([path], [], part=sample.part)
            assert alone.load().equals(probes) and alone.load().attrs == probes.attrs
    assert names == NAMES


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text + "1,2,3\n", "line 18005 has 3 fields"),
        (lambda text: text + "1,5,oops,0.5,A\n", "line 18005: column 'lrr' holds 'oops'"),
        (lambda text: text + "1,5,0.1,0.5,\n", "Some rows name no sample"),
        (lambda text: text.replace("Samples,3", "Samples,4"), "declares 4 samples, but the file has 3"),
        (
            lambda text: text.replace("\n", ",0\n").replace("sample,0", "sample,baf"),
            "Two columns are headed 'baf'",
        ),
    ],
)
def test_a_fault_is_reported_as_in_a_small_file(rows, tmp_path, spoil, message):
    (path := tmp_path / "report.txt").write_bytes(spoil(text(rows)).encode())
    with pytest.raises(cn.InputError, match=message):
        list(cn.iter_snp(path))


@pytest.mark.parametrize("seen", [True, False])
def test_workers_that_share_a_file_change_nothing(rows, tmp_path, monkeypatch, seen):
    (path := tmp_path / "report.txt").write_bytes((text(rows) + "1,5,oops,0.5,A\n").encode())
    samples = cn.call_files([path], tmp_path / "alone")
    assert samples["error"].str.contains("oops").tolist() == [False, False, True]
    work, sent = fitting._work, []
    monkeypatch.setattr(fitting, "_work", lambda job: sent.append(job.found) or work(job))
    if not seen:
        monkeypatch.setattr(fitting, "_sees", lambda stamps: False)
    with ThreadPoolExecutor(1) as executor:
        cn.call_files([path], tmp_path / "shared", executor=executor)
    assert [found.name for found in sent if found] == ([] if seen else NAMES[:2])
    for name in ("samples.tsv", "segments.tsv", "report.html", "run.json"):
        assert (tmp_path / "alone" / name).read_bytes() == (tmp_path / "shared" / name).read_bytes()


def test_workers_start_early_only_for_a_large_input(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("twelve bytes")
    with cn.workers(2) as executor:
        jobs.start_early(executor, [path, tmp_path / "absent.txt"], "json")
        jobs.start_early(executor, [path], "json")
        assert not executor.pool
        monkeypatch.setattr(jobs, "MUCH_TO_READ", 10)
        jobs.start_early(executor, [path], "json")
        assert executor.pool and list(jobs.run_jobs(abs, [-1, -2], executor)) == [1, 2]
