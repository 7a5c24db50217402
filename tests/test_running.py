"""A run harms no input, leaves old or new results whole, and leaves nothing else behind."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

import cnhmm_nb as cn
from cnhmm_nb.cli import app
from cnhmm_nb.core.genome import spans
from cnhmm_nb.io.sheets import WriteError
from cnhmm_nb.io.write import ResultFolder, seg_table, table_text
from cnhmm_nb.simulate.phylogenies import random_tree_ratios
from cnhmm_nb.workflow.jobs import run_jobs

OLD = {"a.tsv": "old a", "stale/b.tsv": "old b", "report.html": "old report"}
NEW = {"a.tsv": "new a", "c.tsv": "new c", "report.html": "new report"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_text("latin-1")
        for path in folder.rglob("*")
    }


@pytest.fixture
def results(tmp_path):
    ResultFolder(tmp_path / "out", {"run": 1}, list(OLD)).write(OLD, {})
    return tmp_path / "out"


def test_a_forced_run_leaves_only_its_own_results_and_the_users_files(results):
    (results / "notes.txt").write_text("mine")
    ResultFolder(results, {"run": 2}, list(NEW), force=True).write(NEW, {})
    found = contents(results)
    assert found.pop("run.json") and found == NEW | {"notes.txt": "mine"}


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_overwritten(results, link):
    before, given = contents(results), results / "stale" / ".." / "a.tsv"
    if link:
        link(results / "a.tsv", given := results.parent / "link.tsv")
    with pytest.raises(cn.InputError, match=r"a\.tsv is an input"):
        ResultFolder(results, {}, list(NEW), inputs=[None, given], force=True)
    unforeseen = ResultFolder(results, {}, [], inputs=[given], force=True)
    with pytest.raises(cn.InputError, match="is an input"):
        unforeseen.write(NEW, {})
    assert contents(results) == before


def test_an_input_is_not_removed_as_a_stale_output(results):
    ResultFolder(results, {}, [], inputs=[results / "stale/b.tsv"], force=True).write(NEW, {})
    assert contents(results)["stale/b.tsv"] == "old b"


def test_a_revision_replaces_untouched_outputs_only(results):
    ResultFolder(results, {"run": 2}, list(NEW), revises=True).write(NEW, {})
    (results / "a.tsv").write_text("edited")
    with pytest.raises(cn.InputError, match="was changed"):
        ResultFolder(results, {"run": 3}, list(NEW), revises=True)


@pytest.mark.parametrize(
    ("step", "when"), [*(("write_bytes", i) for i in range(4)), *(("replace", i) for i in range(8))]
)
def test_a_failure_at_any_step_leaves_the_old_results_whole(results, monkeypatch, step, when):
    before, calls, real = contents(results), iter(range(99)), getattr(Path, step)

    def failing(*arguments):
        if next(calls) == when:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(WriteError, match="out: No space left"):
        ResultFolder(results, {"run": 2}, list(NEW), force=True).write(NEW, {})
    assert contents(results) == before


def test_text_is_what_pandas_writes():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "name": random.choice(["a", "b\tc", 'd"', "", "é"], 200),
            "kind": pd.Categorical(random.choice(["gain", None], 200)),
            "count": pd.array(random.choice([1, 10**9, None], 200), "Int64"),
            "value": np.where(random.random(200) < 0.1, np.nan, random.normal(size=200) ** 7),
            "flag": random.random(200) < 0.5,
        }
    )
    for rows in (table, table[:0]):
        assert table_text(rows) == rows.to_csv(sep="\t", index=False, na_rep="NA", float_format="%.6g")


def test_seg_rows_start_and_end_on_probes_and_are_centred():
    random = np.random.default_rng(0)
    chrom = pd.Categorical(np.repeat(["1", "2", "X", "Un_KI270742v1"], 100))
    probes = pd.DataFrame({"chrom": chrom, "pos": 10 * np.cumsum(random.integers(0, 2, 400))})
    bounds = np.union1d(random.integers(0, 400, 120), np.arange(0, 401, 100))
    levels = 0.6 + random.normal(size=len(bounds) - 1)
    seg = seg_table(spans(probes, bounds[:-1], bounds[1:]).assign(sample="T", lrr=levels))
    assert set(seg["chrom"]) == {"1", "2", "X"}
    assert seg[["loc.start", "loc.end"]].isin(set(probes["pos"])).all(axis=None)
    assert (seg["loc.start"] > seg.groupby("chrom")["loc.end"].shift(fill_value=-1)).all()
    autosomal = seg[seg["chrom"] != "X"]
    assert np.quantile(autosomal["seg.mean"].repeat(autosomal["num.mark"]), 0.5, method="lower") == 0


BUSY = """
import sys, time
from pathlib import Path
import pyarrow as pa
from cnhmm_nb.io.samples import spooled
from cnhmm_nb.workflow.jobs import run_jobs, workers
with workers(2) as executor, spooled([pa.record_batch({"a": range(10**6)})] * 10):
    list(run_jobs(lambda i: (Path(sys.argv[1], str(i)).touch(), time.sleep(300)), range(2), executor))
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_process_and_no_temporary_file(tmp_path, how, status):
    (scratch := tmp_path / "scratch").mkdir()
    run = psutil.Popen([sys.executable, "-c", BUSY, tmp_path], env=os.environ | {"TMPDIR": str(scratch)})
    wait_until(lambda: (tmp_path / "0").exists() and (tmp_path / "1").exists())
    children = run.children(recursive=True)
    run.send_signal(how)
    assert run.wait(60) == status and len(children) >= 2
    wait_until(lambda: all(map(is_gone, children)))
    assert list(scratch.iterdir()) == []


STUCK = """
import signal, threading
from cnhmm_nb.workflow import jobs
jobs.GRACE = 1
with jobs.workers(1):
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.raise_signal(signal.SIGTERM)
        print("still tidying", flush=True)
        threading.Event().wait()
"""


def test_a_stopped_run_outlasts_a_second_signal_but_cannot_hang():
    run = subprocess.run([sys.executable, "-c", STUCK], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (143, "still tidying\n")


def test_a_scheduler_with_no_worker_is_reported(monkeypatch, capsys):
    monkeypatch.setenv("CNHMM_WAIT", "0.3")
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        pytest.raises(cn.InputError, match="no worker"),
        cn.workers(scheduler=cluster.scheduler_address) as executor,
    ):
        list(run_jobs(abs, [1, 2], executor))
    assert "Waiting" in capsys.readouterr().err


SCHEDULER = """
import time
from distributed import LocalCluster
cluster = LocalCluster(1, 1, False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0")
print(cluster.scheduler_address, flush=True)
time.sleep(300)
"""


def test_a_scheduler_that_dies_is_reported(tmp_path, caplog):
    with subprocess.Popen([sys.executable, "-c", SCHEDULER], stdout=subprocess.PIPE, cwd=tmp_path) as cluster:
        try:
            with (
                pytest.raises(cn.InputError, match="Lost the Dask scheduler"),
                cn.workers(scheduler=cluster.stdout.readline().decode().strip()) as executor,
            ):
                for _ in run_jobs(time.sleep, [0, *[60] * 5], executor):
                    cluster.kill()
        finally:
            cluster.kill()
    assert not [record for record in caplog.records if record.exc_info]


def test_an_install_with_nowhere_to_cache_its_kernels_runs(tmp_path):
    package = shutil.copytree(
        Path(cn.__file__).parent, tmp_path / "cnhmm_nb", ignore=shutil.ignore_patterns("__pycache__")
    )
    for folder in [path.parent for path in package.rglob("__init__.py")]:
        (folder / "__pycache__").touch()  # a file in the folder's place stops even root
    nowhere = str(package / "__pycache__" / "home")
    places = {
        "HOME": nowhere,
        "XDG_CACHE_HOME": nowhere,
        "NUMBA_CACHE_DIR": nowhere,
        "PYTHONPATH": str(tmp_path),
    }
    (package / "probe.py").write_text(
        "from .core.basics import kernel\n@kernel\ndef double(x): return 2 * x\n"
    )
    script = "from cnhmm_nb.probe import double; assert double(2) == 4"
    subprocess.run([sys.executable, "-c", script], env=os.environ | places, cwd=tmp_path, check=True)


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "-j", "1"], catch_exceptions=False)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    cn.simulate_array(8000).probes.rename(columns={"pos": "Median.bp"}).to_csv(
        folder / "call.csv", index=False
    )
    random_tree_ratios(5, 4000).ratios.rename(columns={"pos": "Median.bp"}).to_csv(
        folder / "tree.csv", index=False
    )
    return folder


@pytest.mark.parametrize("name", ["call", "tree"])
def test_a_command_spares_its_input(inputs, tmp_path, name):
    given = shutil.copy(inputs / f"{name}.csv", tmp_path / "samples.tsv")
    result = command(name, given, "-o", tmp_path, "--force", "--column", "Median.bp=pos")
    assert result.exit_code == 1 and "is an input" in result.stderr
    assert contents(tmp_path) == {"samples.tsv": (inputs / f"{name}.csv").read_text()}


@pytest.mark.parametrize("name", ["call", "tree"])
def test_identical_runs_write_identical_bytes(inputs, tmp_path, name):
    arguments = [name, inputs / f"{name}.csv", "--column", "Median.bp=pos", "-o"]
    assert command(*arguments, tmp_path / "first").exit_code == 0
    again = [sys.executable, "-c", "from cnhmm_nb.cli import app; app()", *arguments, tmp_path / "second"]
    subprocess.run(again, env=os.environ | {"PYTHONHASHSEED": "1"}, check=True)
    first, second = (contents(tmp_path / run) for run in ("first", "second"))
    assert (
        "report.html" in first
        and [name for name in first | second if first.get(name) != second.get(name)] == []
    )
