"""Rerunning the papers: choosing experiments, changing settings, the verdicts and the report."""

import json
import re

import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.paper import dilution, sweep
from cnhmm_nb.paper.experiments import EXPERIMENTS
from cnhmm_nb.paper.reproduction import reproduce
from cnhmm_nb.paper.study import new_study
from cnhmm_nb.paper.verdicts import (
    IN_PART,
    MEANINGS,
    NOT_REPRODUCED,
    NOT_RUN,
    REPRODUCED,
    UNTESTABLE,
    judge,
    knowing,
)
from tests.notebooks import ROOT


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    reproduce(folder, only=["sweep"], settings=["replicates=3", "sigmas=0.2,0.5"])
    return folder


def test_one_experiment_runs_with_its_settings_changed(swept):
    assert {path.name for path in swept.iterdir()} == {
        "hmmcna_sweep.csv",
        "hmmcna_figure3.png",
        "hmmcna_claims.csv",
        "index.html",
        "run.json",
    }
    table = pd.read_csv(swept / "hmmcna_sweep.csv")
    assert (set(table["replicate"]), set(table["sigma"])) == ({0, 1, 2}, {0.2, 0.5})
    assert json.loads((swept / "run.json").read_text())["settings"]["replicates"] == 3


def test_a_claim_outside_the_run_gets_no_verdict(swept):
    verdicts = pd.read_csv(swept / "hmmcna_claims.csv").set_index("claim")["verdict"]
    assert verdicts["At higher noise its sensitivity drops sharply"] == NOT_RUN
    assert verdicts["Below σ = 0.2 it is less specific than CBS and CGHseg"] == NOT_RUN
    assert verdicts.iloc[0] in MEANINGS


def test_the_report_opens_with_the_papers_and_all_its_links_lead_somewhere(swept):
    page = (swept / "index.html").read_text(encoding="utf-8")
    assert (
        page.index("Subramanian")
        < page.index("Lezon-Geyda")
        < page.index('href="#hmmcna_figure3"')
        < page.index("<img")
    )
    targets = set(re.findall(r'href="([^"]+)"', page))
    assert "hmmcna_sweep.csv" in targets
    for target in targets:
        assert f'id="{target[1:]}"' in page if target[0] == "#" else (swept / target).exists()
    assert page.count("<tr") < 20  # the thirty rows of the sweep are summarised


def test_another_experiment_does_not_replace_a_folders_results(swept):
    with pytest.raises(cn.InputError, match="--force"):
        reproduce(swept, only="noise", quick=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": ["sweeep"]}, "noise, sweep"),
        ({"settings": ["replicate=3"]}, "replicates"),
        ({"settings": ["replicates"]}, "NAME=VALUE"),
        ({"settings": ["replicates=2.5"]}, "whole number"),
        ({"settings": ["replicates=0"]}, "between 1 and"),
        ({"settings": ["sigmas="]}, "sigmas"),
        ({"settings": ["amplitude=nan"]}, "amplitude"),
        ({"settings": ["amplicon_width=200"]}, "sweep_probes"),
        ({"settings": ["dilutions=0.2,0.5"]}, "pure line"),
        ({"settings": {"centre": "maybe"}}, "true or false"),
        ({"settings": {"fold": "twice"}}, "'exact'"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_made(tmp_path, options, message):
    with pytest.raises(cn.InputError, match=message):
        reproduce(tmp_path / "results", **options)
    assert not (tmp_path / "results").exists()


def test_a_models_setting_reaches_the_experiment():
    def sensitivity(**changes):
        study = new_study(replicates=2, sigmas=[1.2], **changes)
        return sweep.sweep_table(study).groupby("method")["sensitivity"].mean()

    ours, other = sensitivity(), sensitivity(shared=False)
    assert ours[sweep.PUBLISHED] < 0.2 < 0.9 < other[sweep.PUBLISHED]
    assert ours[sweep.CBS] == other[sweep.CBS]


@pytest.mark.parametrize(
    ("cbs", "reconstructions", "verdict"),
    [
        ([0.8, 0.8, 0.8], [0.8, 0.8, 0.8], REPRODUCED),
        ([0.8, 0.8, 1.0], [0.8, 0.8, 0.8], IN_PART),
        ([0.8, 1.0, 1.0], [0.8, 0.8, 0.8], NOT_REPRODUCED),
        ([0.8, 0.8, 1.0], [1.0, 1.0, 1.0], NOT_REPRODUCED),
        ([0.8, 0.8, 0.8], [1.0, 1.0, 1.0], UNTESTABLE),
    ],
)
def test_a_lead_is_judged_against_the_named_methods(cbs, reconstructions, verdict):
    scores = {
        sweep.PUBLISHED: 0.9,
        sweep.DEFAULT: 1.0,
        sweep.CBS: cbs,
        sweep.CGHSEG: reconstructions,
        sweep.WINDOWS: reconstructions,
    }
    table = pd.DataFrame({"sigma": [0.1, 0.3, 0.5], **scores}).melt(
        "sigma", var_name="method", value_name="sensitivity"
    )
    assert judge(sweep.CLAIMS[:1], knowing(new_study(), sweep_table=table))["verdict"].item() == verdict


def test_every_claim_points_to_an_exhibit_of_its_own_experiment():
    for experiment in EXPERIMENTS.values():
        assert {claim.exhibit for claim in experiment.claims} <= {
            "",
            *(exhibit.name for exhibit in experiment.exhibits),
        }


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_chapter_shows_lines_that_rerun_it(name):
    notebook = json.loads(
        (ROOT / "nbs" / "paper" / f"{EXPERIMENTS[name].chapter}.ipynb").read_text(encoding="utf-8")
    )
    text = "\n".join("".join(cell["source"]) for cell in notebook["cells"])
    *imports, last = re.findall(r"```python\n(.*?)\n```", text, re.DOTALL)[-1].splitlines()
    function, study = re.fullmatch(r"(\w+)\((.*)\)", last).groups()
    names = {}
    exec("\n".join(imports), names)
    assert callable(names[function])
    assert eval(study, names).values != new_study().values


def test_missing_data_are_named_and_nothing_takes_their_place(tmp_path, monkeypatch):
    monkeypatch.setenv("CNHMM_DATA", str(tmp_path / "no data"))
    not_run = reproduce(tmp_path, only="markers", settings={"seed": 1})
    assert "HMMCNA Figure 4: chromosome 17" in not_run
    assert "Not run" in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert [path.name for path in tmp_path.glob("*.png")] == ["hmmcna_coriell.png"]
    assert pd.read_csv(tmp_path / "hmmcna_claims.csv")["verdict"].tolist() == [
        NOT_RUN,
        NOT_RUN,
        UNTESTABLE,
        NOT_RUN,
    ]


def test_a_readers_dilution_table_is_used(tmp_path):
    table = None
    for name, purity in {"CRL2324": 1.0, "CRL2324_50pc_Tum": 0.5, "CRL2325": 0.0}.items():
        probes = cn.simulate_array(12_000, purity=purity).probes
        table = (probes[["chrom", "pos"]] if table is None else table).assign(
            **{f"{name}.Log R Ratio": probes["lrr"], f"{name}.B Allele Freq": probes["baf"]}
        )
    table.to_csv(tmp_path / "series.txt", sep="\t", index=False)
    assert (
        reproduce(
            tmp_path,
            only="dilution",
            settings={"dilutions": [0.5, 1]},
            quick=True,
            dilution_table=tmp_path / "series.txt",
        )
        == {}
    )
    rows = pd.read_csv(tmp_path / "gphmm_dilution.csv").query(f"method == '{dilution.PUBLISHED}'")
    assert rows["w"].tolist() == pytest.approx([0.5, 0], abs=0.02)
    assert rows["published_w"].tolist() == [0.57, 0.02]
