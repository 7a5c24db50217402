"""Agreement with other programs."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.baselines.segmenters import GAIN_THRESHOLD, cbs_calls
from cnhmm_nb.core.genome import chromosome_bounds
from cnhmm_nb.core.tables import sample_names, tidy_ratios
from cnhmm_nb.phylo.tree import branch_score, clade_lengths
from cnhmm_nb.simulate.phylogenies import paper_design
from tests import peers


def needs(package):
    return pytest.mark.skipif(not peers.has_r_package(package), reason=f"R's {package} is not installed")


def random_characters(n_samples, n, seed):
    return pd.DataFrame(np.random.default_rng(seed).random((n, n_samples)) < 0.35, dtype=int).add_prefix("S")


def assert_cbs_agrees_with_dnacopy(tables):
    theirs = np.concatenate([means.ravel() > GAIN_THRESHOLD for means in peers.dnacopy(tables)[0]])
    ours = np.concatenate(
        [
            cbs_calls(table[sample_names(table)].to_numpy().T, chromosome_bounds(table)).ravel() == 1
            for table in tables
        ]
    )
    assert np.mean(ours == theirs) >= 0.98
    assert (ours & theirs).sum() / (
        ours | theirs
    ).sum() > 0.85  # most probes are normal, so ask it of the gains too


@needs("DNAcopy")
def test_cbs_agrees_with_dnacopy_on_simulated_data():
    rng = np.random.default_rng(0)
    assert_cbs_agrees_with_dnacopy([paper_design(sigma, rng).ratios for sigma in (0.1, 0.3, 0.6, 0.9, 1.2)])


@needs("DNAcopy")
def test_cbs_agrees_with_dnacopy_on_real_data(real):
    roma = real("roma")
    assert_cbs_agrees_with_dnacopy(
        [real("coriell"), real("horlings").iloc[:, :13], tidy_ratios(roma[roma["chrom"].isin(["17", "20"])])]
    )


@needs("phangorn")
@pytest.mark.parametrize(("n_samples", "search"), [(8, "bab"), (25, "pratchet")])
def test_parsimony_agrees_with_phangorn(n_samples, search):
    matrix = random_characters(n_samples, 70, n_samples)
    tree = cn.build_tree(matrix)
    theirs = peers.phangorn(matrix, tree.newick, search)
    assert theirs["given"] == tree.score <= theirs["best"]


@needs("ape")
@pytest.mark.parametrize(("form", "reader"), [("newick", "read.tree"), ("nexus", "read.nexus")])
def test_ape_reads_the_tips_under_their_own_names(form, reader, tmp_path):
    names = ["P1-R2", "P1_R1", "P1.R3", "TCGA-A1-01A", "7"]
    tree = cn.build_tree(pd.DataFrame(np.triu(np.ones((5, 5), dtype=int)), columns=names), bootstrap=3)
    (tmp_path / "tree").write_text(getattr(tree, form) + "\n")
    script = f"writeLines(ape::{reader}('tree')$tip.label)"
    read = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert sorted(read.stdout.split()) == sorted([*names, "normal"])


@pytest.mark.skipif(not shutil.which("phylip"), reason="PHYLIP is not installed")
@pytest.mark.parametrize("seed", range(3))
def test_branch_score_agrees_with_treedist(seed):
    matrices = [random_characters(6, 25, [seed, i]) for i in range(2)]
    ours = branch_score(*(clade_lengths(matrix.to_numpy(dtype=bool)) for matrix in matrices))
    assert ours == pytest.approx(
        peers.treedist(*(cn.build_tree(matrix).newick for matrix in matrices)), rel=1e-5
    )


@needs("ASCAT")
def test_calls_agree_with_ascat_on_an_easy_real_sample(real):
    series = real("crl2324")
    tumour, normal = (series[series["fraction"] == fraction] for fraction in (0.79, 0))
    calls, summary = peers.ascat(tumour, normal)
    fit = cn.fit_gphmm(tumour)
    assert fit.purity == pytest.approx(summary["purity"], abs=0.02)
    assert (fit.probes[calls.columns] == calls.loc[fit.probes.index]).all(axis=1).mean() > 0.99
