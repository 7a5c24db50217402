"""The commands, as a user runs them."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import dendropy
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

import cnhmm_nb as cn
from cnhmm_nb.cli import app
from cnhmm_nb.core.settings import load_settings
from cnhmm_nb.paper.study import Study
from cnhmm_nb.paper.sweep import sweep_table
from cnhmm_nb.simulate.phylogenies import random_tree_ratios, simulate_patient

NAMES = ["=1+1", "<script>alert(1)</script>", '../it\'s "a" (b) [c] $\\x$']
COMMAND = Path(sys.executable).with_name("cnhmm")


def cnhmm(*arguments, workers=1):
    return CliRunner().invoke(app, [*map(str, arguments), "-j", str(workers)], catch_exceptions=False)


def tsv(path):
    return pd.read_csv(path, sep="\t", dtype={"chrom": str})


def write_report(path, arrays):
    pd.concat([probes.assign(sample=name) for name, probes in arrays.items()]).round(4).to_csv(
        path, sep="\t", index=False
    )
    return path


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    arrays = {f"T{i}": cn.simulate_array(12_000, purity=0.4 + i / 20, seed=i).probes for i in range(8)}
    return write_report(tmp_path_factory.mktemp("cohort") / "cohort.txt", arrays)


@pytest.fixture(scope="module")
def serial(cohort):
    assert cnhmm("call", cohort, "-o", cohort.parent / "serial").exit_code == 0
    return cohort.parent / "serial"


def assert_same_results(first, second):
    for name in ("samples.tsv", "segments.tsv", "solutions.tsv"):
        assert (first / name).read_text() == (second / name).read_text()


def test_call_writes_its_tables_and_record(serial):
    samples, segments, seg = (tsv(serial / name) for name in ("samples.tsv", "segments.tsv", "segments.seg"))
    assert samples["purity"].tolist() == pytest.approx([0.4 + i / 20 for i in range(8)], abs=0.02)
    assert segments.groupby("sample")["n_probes"].sum().eq(12_000).all()
    assert list(seg) == ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    assert (seg["loc.start"] > seg.groupby(["ID", "chrom"])["loc.end"].shift(fill_value=0)).all()
    assert list(tsv(serial / "segments.ascat.tsv")) == [
        "sample",
        "chr",
        "startpos",
        "endpos",
        "nMajor",
        "nMinor",
    ]
    record = json.loads((serial / "run.json").read_text())
    assert (record["cnhmm_nb"], record["run"]["inputs"][0]["file"]) == (cn.__version__, "cohort.txt")


def test_cohort_gives_the_same_scores_from_a_folder_and_from_its_segments(serial, tmp_path):
    for name, source in {"folder": serial, "ascat": serial / "segments.ascat.tsv"}.items():
        result = CliRunner().invoke(app, ["cohort", str(source), "-o", str(tmp_path / name)])
        assert result.exit_code == 0 and "fraction_altered" in result.stdout
        ours, first = (cn.load_results(folder).samples for folder in (tmp_path / name, serial))
        assert ours["fraction_altered"].tolist() == pytest.approx(
            first["fraction_altered"].tolist(), abs=0.002
        )  # ASCAT's format cannot mark what was inherited


def test_call_takes_files_or_a_sheet(cohort, tmp_path):
    assert cnhmm("call", "-o", tmp_path).exit_code == 2
    assert "either files, or a sheet" in cnhmm("call", cohort, "--samples", cohort, "-o", tmp_path).stderr
    assert "no genome build 'hg20'" in cnhmm("call", cohort, "--genome", "hg20", "-o", tmp_path).stderr


def test_one_array_loads_no_plotting_library(tmp_path):
    cn.simulate_array(8000).probes.to_csv(tmp_path / "in.csv", index=False)
    script = "import sys; from cnhmm_nb.cli import app; app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "call", tmp_path / "in.csv", "-o", tmp_path / "out"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "jinja2" in loaded and not loaded & {"matplotlib", "plotly", "seaborn", "scipy.stats", "bioframe"}


def test_one_bad_sample_is_reported_and_the_others_finish(tmp_path):
    good = cn.simulate_array(8000).probes
    bad = good.astype({"lrr": str})
    bad.loc[5, "lrr"] = "oops"
    write_report(tmp_path / "in.txt", {"bad": bad, "good": good, "bare": good.assign(baf=1.0)})
    result = cnhmm("call", tmp_path / "in.txt", tmp_path / "absent.txt", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "in.txt, line 7: column 'lrr' holds 'oops'" in result.stderr
    assert tsv(tmp_path / "out" / "samples.tsv")["error"].isna().tolist() == [False, True, False, False]


def test_bad_input_gives_no_traceback(tmp_path):
    (tmp_path / "in.txt").write_text("hello\n")
    done = subprocess.run(
        [COMMAND, "tree", tmp_path / "in.txt", "-o", tmp_path / "out"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith("Error: ") and done.stderr.count("\n") == 1


def test_other_results_are_never_replaced_unasked(tmp_path):
    array = cn.simulate_array(8000).probes
    command = ["call", write_report(tmp_path / "in.txt", {"T": array}), "-o", tmp_path / "out"]
    samples = tmp_path / "out" / "samples.tsv"
    assert cnhmm(*command).exit_code == cnhmm(*command).exit_code == 0
    assert "other inputs or options" in cnhmm(*command, "--purity", 0.5).stderr
    samples.write_text("my notes")
    assert "was changed" in cnhmm(*command).stderr
    assert samples.read_text() == "my notes"
    assert cnhmm(*command, "--purity", 0.5, "--force").exit_code == 0
    assert tsv(samples)["purity"].tolist() == [0.5]
    write_report(tmp_path / "in.txt", {"T": cn.simulate_array(8000, purity=0.9).probes})
    assert cnhmm(*command, "--force").exit_code == 0
    assert tsv(samples)["purity"].tolist() == pytest.approx([0.9], abs=0.02)


def start_call(cohort, output, *options):
    """Start the command, and return once it has finished one sample."""
    process = subprocess.Popen([COMMAND, "call", cohort, "-o", output, *options])
    while process.poll() is None and not list(output.glob(".samples/*.json")):
        time.sleep(0.01)
    return process


def test_a_killed_run_resumes(cohort, serial, tmp_path):
    process = start_call(cohort, tmp_path, "-j", "1")
    process.kill()
    process.wait()
    finished = {path: path.stat().st_ino for path in tmp_path.glob(".samples/*.json")}
    assert 0 < len(finished) < 8 and not (tmp_path / "samples.tsv").exists()
    assert cnhmm("call", cohort, "-o", tmp_path, workers=2).exit_code == 0
    assert {path: path.stat().st_ino for path in finished} == finished
    assert_same_results(tmp_path, serial)


def test_a_cluster_that_loses_a_worker_matches_a_serial_run(cohort, serial, tmp_path, monkeypatch):
    monkeypatch.delenv("CNHMM_RESULTS")
    settings = replace(load_settings(quick=True), sigmas=(0.3, 1.0), replicates=15)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        victim = cluster.workers[0].pid
        process = start_call(cohort, tmp_path, "--scheduler", cluster.scheduler_address)
        os.kill(victim, signal.SIGKILL)
        assert process.poll() is None and process.wait() == 0
        with cn.workers(scheduler=cluster.scheduler_address) as executor:
            pd.testing.assert_frame_equal(
                sweep_table(Study(settings, executor)), sweep_table(Study(settings))
            )
    assert_same_results(tmp_path, serial)


def test_tree_from_log_ratios_with_unmixing_and_genes(tmp_path):
    random_tree_ratios(6, 6000).ratios.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "genes.bed").write_text(
        "".join(f"chr{chrom}\t0\t300000000\tG{chrom}\n" for chrom in range(1, 23))
    )
    assert (
        cnhmm(
            "tree", tmp_path / "in.csv", "-o", tmp_path, "--unmix", 3, "--genes", tmp_path / "genes.bed"
        ).exit_code
        == 0
    )
    assert list(tsv(tmp_path / "markers.tsv"))[-4:] == ["genes", "C1", "C2", "C3"]
    assert tsv(tmp_path / "fractions.tsv").iloc[:, 1:].sum(axis=1).tolist() == pytest.approx(
        [1] * 6, abs=1e-4
    )


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    regions, _ = simulate_patient([0.6, 0.8, 0.5, 0.0], 15_000)
    write_report(
        folder / "in.txt",
        {name: array.probes for name, array in zip([*NAMES, "blood"], regions.values(), strict=True)},
    )
    assert cnhmm("call", folder / "in.txt", "-o", folder / "call").exit_code == 0
    assert "Set aside blood" in cnhmm("tree", folder / "in.txt", "-o", folder / "tree").stdout
    return folder


def test_names_stay_text_in_tables_and_trees(awkward):
    assert tsv(awkward / "call" / "samples.tsv")["sample"].tolist() == ["'=1+1", *NAMES[1:], "blood"]
    assert list(tsv(awkward / "tree" / "markers.tsv"))[-3:] == ["'=1+1", *NAMES[1:]]
    tree = dendropy.Tree.get(path=str(awkward / "tree" / "tree.nwk"), schema="newick")
    assert {leaf.taxon.label for leaf in tree.leaf_nodes()} == {*NAMES, "normal"}
    assert sorted(path.name for path in awkward.iterdir()) == ["call", "in.txt", "tree"]
