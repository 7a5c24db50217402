"""Joint calls, characters and trees."""

import os
import subprocess
import sys
from dataclasses import replace

import dendropy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from scipy.signal import lfilter

import cnhmm_nb as cn
from cnhmm_nb.figures.strips import KINDS
from cnhmm_nb.hmmcna.model import ROBUST
from cnhmm_nb.paper.robust_hmmcna import binned_ratios, inner_clades, megabases_against_signal
from cnhmm_nb.phylo.characters import Characters, find_events
from cnhmm_nb.simulate.phylogenies import hard_case, paper_design, random_clades, random_tree_ratios
from cnhmm_nb.simulate.scores import score_calls

seeds = st.integers(0, 2**32 - 1)


def table(values, spacing=30_000):
    n = len(values)
    return pd.DataFrame(values).assign(chrom=np.arange(n) * 10 // n + 1, pos=np.arange(1, n + 1) * spacing)


@pytest.mark.parametrize("model", ["paper", "robust"])
def test_noiseless_data(model):
    truth = paper_design(0, np.random.default_rng(0))
    joint = cn.fit_hmmcna(truth.ratios, model=model)
    assert score_calls(joint.calls.to_numpy(), truth.calls)["sensitivity"] > 0.98
    assert cn.build_tree(joint).score == len(joint.markers) == 6
    assert cn.fit_hmmcna(table(np.zeros((200, 2))), model=model).markers.empty


@pytest.mark.parametrize("m", [1, 3, 20, 150])
@pytest.mark.parametrize("spacing", [10_000, 1_000_000])
def test_pure_noise_gives_no_call_and_a_star_tree(m, spacing):
    rng = np.random.default_rng(m)
    for noise in (rng.normal(size=(3000, m)), rng.standard_t(3, (3000, m))):
        joint = cn.fit_hmmcna(table(0.2 * noise, spacing))
        assert not joint.calls.any(axis=None)
    assert cn.build_tree(joint).score == 0


def test_weak_changes_with_outliers_missing_values_and_offsets():
    rng = np.random.default_rng(0)
    truth = np.zeros((20_000, 4), dtype=int)
    truth[1000:1600, :2], truth[9000:9900, 1:] = 1, -1
    values = (
        truth * [0.2, 0.6, 0.25, 0.4]
        + [0.3, -0.2, 0, 0.1]
        + rng.normal(size=truth.shape) * [0.15, 0.3, 0.2, 0.1]
    )
    values[rng.random(truth.shape) < 0.01] += 2
    values[rng.random(truth.shape) < 0.05] = np.nan
    assert score_calls(cn.fit_hmmcna(table(values)).calls.to_numpy(), truth)["f1"] > 0.98


def test_one_probe_amplicon_counts_on_a_coarse_array_only():
    values = np.random.default_rng(0).normal(0, 0.1, (2500, 4))
    values[700, 2] = 2
    assert np.argwhere(cn.fit_hmmcna(table(values, 1_000_000)).calls.to_numpy()).tolist() == [[700, 2]]
    assert cn.fit_hmmcna(table(values, 5_000)).markers.empty


def test_random_tree_is_recovered():
    truth = random_tree_ratios(12, 20_000, seed=3)
    joint = cn.fit_hmmcna(truth.ratios)
    assert score_calls(joint.calls.to_numpy(), truth.calls)["f1"] > 0.98
    assert set(cn.build_tree(joint).nodes["samples"]) == {
        tuple(joint.calls.columns[carriers]) for carriers in truth.carriers
    }


def test_erbb2_in_her2_positive_tumours(real):
    tumours, phenotypes = real("horlings"), real("horlings_phenotypes").set_index("sample")
    clone = tumours["probe"] == "RP11-94L15"
    calls = cn.fit_hmmcna(tumours).calls[clone].iloc[0]
    showing = (tumours.loc[clone, calls.index].iloc[0] > 0.6) & (phenotypes["HER2"] == 1)
    assert showing.sum() >= 8
    assert (calls[showing] > 0).all()


@given(seeds, st.integers(1, 8))
def test_events_that_do_not_touch_are_read_back(seed, m):
    rng = np.random.default_rng(seed)
    clades, calls = random_clades(m, rng), np.zeros((400, m), dtype=np.int8)
    for i, clade in enumerate(clades):
        calls[25 * i + 5 : 25 * i + 20, clade] = rng.choice([-1, 1])
    found = find_events(calls, np.array([0, 400]))
    assert sorted(np.flatnonzero(row).tolist() for row in found.carriers) == sorted(
        sorted(clade) for clade in clades
    )


@given(seeds, st.integers(1, 9), st.integers(0, 80))
def test_tree_accounts_for_every_state_whatever_the_column_order(seed, m, n):
    matrix = pd.DataFrame(
        np.random.default_rng(seed).integers(2, size=(n, m)), columns=[f"S{i}" for i in range(m)]
    )
    tree = cn.build_tree(matrix)
    below = tree.nodes.iloc[1:]
    assert (tree.states[matrix.columns].to_numpy() == matrix.to_numpy()).all()
    assert (
        (tree.states[below.index].to_numpy() != tree.states[below["parent"]].to_numpy()).sum()
        == tree.score
        == len(tree.changes)
    )
    assert tree.exact
    assert cn.build_tree(matrix.iloc[:, ::-1]).newick == tree.newick


@pytest.mark.parametrize("schema", ["newick", "nexus"])
def test_awkward_names_survive_in_tree_files(schema):
    names = ["it's (a) [b]", "a_b", "a b", "x:y;z,", '=<"i">', "Normal", "é/1"]
    tree = cn.build_tree(pd.DataFrame(np.triu(np.ones((7, 7), dtype=int)), columns=names), bootstrap=5)
    parsed = dendropy.Tree.get(data=getattr(tree, schema), schema=schema, preserve_underscores=True)
    assert {leaf.taxon.label for leaf in parsed.leaf_nodes()} == {*names, "normal", "Normal (sample)"} - {
        "Normal"
    }


@pytest.mark.parametrize("k", [1, 5])
def test_impossible_numbers_of_components_are_refused(k):
    with pytest.raises(cn.InputError, match="Cannot unmix"):
        cn.unmix(random_tree_ratios(4, 2000).ratios, k=k)


@pytest.mark.parametrize("model", ["paper", "robust"])
def test_calls_and_markers_do_not_depend_on_the_order_of_samples(model):
    ratios = random_tree_ratios(30, 5000, sigma=0.5, seed=0).ratios
    forward, backward = (cn.fit_hmmcna(columns, model=model) for columns in (ratios, ratios.iloc[:, ::-1]))
    pd.testing.assert_frame_equal(forward.calls, backward.calls, check_like=True)
    pd.testing.assert_frame_equal(forward.markers, backward.markers, check_like=True)


@pytest.mark.parametrize("k", [6, 8])
def test_components_do_not_depend_on_the_order_of_samples(k):
    values = random_tree_ratios(60, 2000, seed=k).profiles.T
    forward, backward = (
        cn.unmix(table(columns), k=k).components.filter(regex="^C") for columns in (values, values[:, ::-1])
    )
    np.testing.assert_allclose(forward, backward, atol=1e-4)


def test_heat_maps_use_the_colours_of_their_legend():
    joint = cn.fit_hmmcna(cn.load_dataset("coriell"))
    [image] = cn.plot(joint).axes[-1].images
    assert {to_hex(colour) for colour in image.to_rgba(np.unique(image.get_array()))} == {
        to_hex(KINDS[kind]) for kind in ("normal", "gain", "loss")
    }


def test_noise_that_neighbours_share_gives_no_marker():
    noise = lfilter([0.27], [1, -0.4], np.random.default_rng(0).normal(size=(5, 40_000)))
    noise[0, 1000:1030] += 1.5
    ratios = pd.DataFrame(noise.T).assign(chrom=1, pos=np.arange(1, 40_001) * 5000)
    assert cn.fit_hmmcna(ratios).markers["n_probes"].tolist() == pytest.approx([30], abs=2)


@pytest.mark.parametrize("sigma", [0.03, 1.0, 4.0])
def test_pure_noise_of_any_size_gives_no_marker(sigma):
    noise = sigma * np.random.default_rng(0).normal(size=(5000, 6))
    assert cn.fit_hmmcna(pd.DataFrame(noise).assign(chrom=1, pos=np.arange(1, 5001) * 5000)).markers.empty


def test_a_sample_that_cannot_be_placed_lends_no_support():
    matrix = pd.DataFrame({"A": 1, "B": 1, "C": 0, "D": [np.nan] * 20})
    tree = cn.build_tree(pd.concat([matrix, pd.DataFrame(1, range(20), matrix.columns)]), bootstrap=100)
    assert tree.score == 40
    assert tree.nodes["support"].drop("ancestor 1").max() < 0.9
    assert "?" * 20 + "1" * 20 in tree.nexus


@pytest.mark.parametrize(
    "case", ["impure", "shared wave", "missing", "trisomic", "failed array", "other sex"]
)
@pytest.mark.parametrize("seed", range(3))
def test_hard_cases_give_the_true_tree(case, seed):
    truth = hard_case(case, seed=seed)
    assert inner_clades(cn.build_tree(cn.fit_hmmcna(truth.ratios))) == truth.clades


def test_a_sample_is_unknown_where_it_has_no_values():
    ratios = random_tree_ratios(4, 20_000, seed=1).ratios
    gone = cn.fit_hmmcna(ratios).markers.query("S1 == 1")["chrom"].unique()[:2]
    ratios.loc[ratios["chrom"].isin(gone), "S1"] = np.nan
    joint = cn.fit_hmmcna(ratios)
    there = joint.markers["chrom"].isin(gone)
    assert there.any()
    assert joint.markers.loc[there, "S1"].isna().all()
    assert not joint.calls.loc[ratios["chrom"].isin(gone), "S1"].any()


def test_half_trisomic_samples_share_the_disomic_baseline():
    gained = {"A": [9], "B": [9, 10], "C": [11, 12, 13], "D": [11, 12, 13, 14], "E": [11, 12, 15, 16, 17]}
    chrom, rng = np.repeat(np.arange(21), 300), np.random.default_rng(0)
    truth = pd.DataFrame({name: np.isin(chrom, [*range(9), *own]) for name, own in gained.items()})
    values = np.log2(1 + truth * rng.uniform(0.3, 0.45, 5)) + rng.normal(0, 0.2, truth.shape)
    joint = cn.fit_hmmcna((values - values.median()).assign(chrom=chrom + 1, pos=np.arange(1, 6301) * 10_000))
    assert (joint.calls == truth).all(axis=None)
    assert inner_clades(cn.build_tree(joint)) == {("A", "B"), ("C", "D"), ("C", "D", "E")}


@pytest.mark.parametrize(
    ("flag", "sigma", "gain"), [("failed", 0.9, 0), ("no aberration", 0.2, 0), ("unrelated", 0.2, 0.5)]
)
def test_a_sample_without_the_trunk_is_flagged_and_set_aside(flag, sigma, gain):
    ratios = random_tree_ratios(4, 20_000, sigma=0.2, events_per_edge=5).ratios
    ratios["odd"] = np.random.default_rng(0).normal(0, sigma, 20_000) + gain * (ratios["chrom"] == "9")
    joint = cn.fit_hmmcna(ratios)
    assert joint.samples["flags"].tolist() == ["", "", "", "", flag]
    assert joint.set_aside == ("odd",)
    assert "odd" not in cn.build_tree(joint).nodes.index
    assert "odd" in cn.build_tree(joint.characters).nodes.index


@pytest.mark.parametrize(("sex", "is_event"), [(None, False), ("male", False), ("female", True)])
def test_a_low_x_is_the_reference_unless_the_patient_is_female(sex, is_event):
    markers = cn.fit_hmmcna(hard_case("other sex").ratios, sex=sex).markers
    assert markers.loc[markers["chrom"].isin(["X", "Y"]), "kind"].tolist() == ["loss"] * is_event


def test_a_real_change_of_x_shows_against_a_reference_of_the_other_sex():
    ratios = hard_case("other sex").ratios
    ratios.loc[ratios["chrom"] == "X", ["S1", "S2"]] += 0.8
    on_x = cn.fit_hmmcna(ratios, sex="male").markers.query("chrom == 'X'")
    assert on_x.filter(regex="^S").to_numpy().tolist()[0] == [1, 1, 0, 0, 0, 0]


def test_a_chromosome_gained_twice_is_two_markers():
    copies = np.full((5000, 4), 2)
    copies[:500], copies[1000:1500], copies[2100:2300] = [4, 4, 3, 3], 3, 1
    joint = cn.fit_hmmcna(
        table(np.log2(0.2 + 0.4 * copies) + np.random.default_rng(0).normal(0, 0.1, copies.shape))
    )
    assert joint.characters.codes[:2].tolist() == [[1, 1, 1, 1], [1, 1, 0, 0]]


def test_strictness_gives_fewer_segments():
    ratios = random_tree_ratios(4, 5000, sigma=0.4).ratios
    counts = [len(cn.fit_hmmcna(ratios, model=replace(ROBUST, strictness=s)).segments) for s in (1, 2, 100)]
    assert counts[0] > counts[1] > counts[2]


@given(seeds, st.integers(1, 4), st.integers(10, 300), st.floats(0, 0.6))
def test_small_and_gappy_tables_give_consistent_results(seed, m, n, gaps):
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.normal(0, 0.7, (n, m)), rng.integers(1, 30), axis=0)[:n] + rng.normal(
        0, 0.1, (n, m)
    )
    values[10:][rng.random((n - 10, m)) < gaps] = np.nan
    values[0] = -0.5  # so that they are plainly log ratios
    chrom = np.sort(rng.choice(["1", "2", "X", "Y"], n))
    ratios = pd.DataFrame(values).assign(chrom=chrom, pos=np.arange(1, n + 1) * rng.choice([10**4, 10**6]))
    joint = cn.fit_hmmcna(ratios)
    assert (joint.segments.groupby("sample")["n_probes"].sum() == n).all()
    assert joint.samples.notna().all(axis=None)
    assert (joint.characters.codes == 1).any(axis=1).all()
    assert cn.build_tree(joint, bootstrap=2).score >= 0 < len(joint.samples) - len(joint.set_aside)


@pytest.mark.parametrize("patient", ["A12", "A24"])
def test_real_regions_are_called_with_their_signal(real, patient):
    real(patient)
    joint = cn.fit_hmmcna(binned_ratios(patient))
    markers = joint.markers
    assert megabases_against_signal(joint) == 0
    assert markers["confidence"].min() >= 0.5
    assert (markers.loc[markers["kind"].isin(["gain", "amplification"]), "log2"] > 0).all()
    assert (markers.loc[markers["kind"].isin(["loss", "deep loss"]), "log2"] < 0).all()
    clade = {"A12": ("A12-A", "A12-C"), "A24": ("A24-C", "A24-D", "A24-E")}[patient]
    assert clade in inner_clades(cn.build_tree(joint))


def test_gc_content_removes_the_gains_of_gc_rich_chromosomes(real):
    real("A12"), real("gc_hg19")
    joint = cn.fit_hmmcna(binned_ratios("A12"), genome="hg19")
    assert (joint.calls[joint.ratios["chrom"].isin(["19", "22"])] > 0).mean(axis=None) < 0.01
    assert not joint.samples["wave"].any()


def test_support_from_one_chromosome_is_modest():
    codes = np.array([[1, 1, 0]] * 30 + [[1, 1, 1]] * 12)
    events = pd.DataFrame({"chrom": ["1"] * 30 + list("abcdefghijkl")})
    tree = cn.build_tree(Characters.from_codes(codes, list("ABC"), events), bootstrap=200)
    assert tree.nodes["support"]["ancestor 2"] == pytest.approx(0.65, abs=0.1)


def test_tree_files_are_the_same_bytes_in_every_run(tmp_path):
    hard_case("failed array", 3000).ratios.to_csv(tmp_path / "in.tsv", sep="\t", index=False)
    script = "import sys, cnhmm_nb as cn; cn.tree_files(['in.tsv'], sys.argv[1], bootstrap=5)"
    for seed in "12":
        subprocess.run(
            [sys.executable, "-c", script, seed],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
        )
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()} for seed in "12")
    assert first == second
    assert b'SYMBOLS="01"' in first["tree.nex"]
    assert b"<svg" in first["tree.svg"]
    assert first["tree.pdf"].startswith(b"%PDF")
    assert b"Set aside S7 (failed)" in first["report.html"]


def test_too_many_samples_are_refused_before_the_fit(tmp_path, monkeypatch):
    table(np.random.default_rng(0).normal(size=(20, 1001))).rename(
        columns=lambda name: name if name in ("chrom", "pos") else f"S{name}"
    ).to_csv(tmp_path / "in.tsv", sep="\t", index=False)
    monkeypatch.setattr("cnhmm_nb.workflow.phylogeny.fit_hmmcna", None)
    with pytest.raises(cn.InputError, match="there are 1,001"):
        cn.tree_files([tmp_path / "in.tsv"], tmp_path / "out")


def test_segments_go_straight_to_a_tree_and_refuse_other_options(tmp_path):
    rows = [
        (name, chrom, 1, 10**8, 1 + (chrom in gained), 1)
        for name, gained in {"A": (1, 2), "B": (1, 2, 3), "C": (1,)}.items()
        for chrom in range(1, 9)
    ]
    pd.DataFrame(rows, columns=["sample", "chr", "startpos", "endpos", "nMajor", "nMinor"]).to_csv(
        tmp_path / "in.tsv", sep="\t", index=False
    )
    assert inner_clades(cn.tree_files([tmp_path / "in.tsv"], tmp_path / "out", bootstrap=5)[0]) == {
        ("A", "B")
    }
    with pytest.raises(cn.InputError, match="segments, which take no --unmix"):
        cn.tree_files([tmp_path / "in.tsv"], tmp_path / "other", components=2)


def test_an_event_that_one_sample_is_known_to_have_stays_on_its_edge():
    tree = cn.build_tree(pd.DataFrame({"A": [1, 1], "B": [1, np.nan], "C": [1, np.nan]}))
    assert tree.changes.set_index("event")["node"].to_dict() == {0: "ancestor 1", 1: "A"}


def test_the_unrelated_coriell_lines_share_no_marker():
    markers = cn.fit_hmmcna(cn.load_dataset("coriell")).markers
    assert markers["kind"].tolist() == ["gain", "loss", "gain", "loss", "gain"]
    assert markers[["GM05296", "GM13330"]].to_numpy().tolist() == [[0, 1], [0, 1], [1, 0], [1, 0], [1, 0]]
