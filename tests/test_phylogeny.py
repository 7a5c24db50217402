"""Joint calls, characters and trees."""

import dendropy
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from scipy.signal import lfilter

import cnhmm_nb as cn
from cnhmm_nb.figures.trees import KINDS
from cnhmm_nb.phylo.alleles import allele_events
from cnhmm_nb.phylo.characters import find_events
from cnhmm_nb.simulate.phylogenies import paper_design, random_clades, random_tree_ratios, simulate_patient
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
    parsed = dendropy.Tree.get(data=getattr(tree, schema), schema=schema)
    assert {leaf.taxon.label for leaf in parsed.leaf_nodes()} == {*names, "normal", "Normal (sample)"} - {
        "Normal"
    }


def test_a_doubling_is_one_event():
    regions, clades = next(
        patient
        for seed in range(99)
        if doubles_part(patient := simulate_patient([0.5, 0.7, 0.8, 0.6], 30_000, seed=seed))
    )
    patient = cn.fit_patient({name: array.probes for name, array in regions.items()})
    doubling = patient.markers.set_index("kind").loc["doubling", list(regions)]
    assert doubling.tolist() == [array.ploidy > 2.8 for array in regions.values()]
    assert set(map(frozenset, patient.tree.nodes["samples"])) == set(clades)
    assert patient.medicc2.groupby(["chrom", "start", "end"]).size().eq(4).all()


def test_lost_allele_roots_the_tree_whichever_sample_is_surest():
    alleles = np.ones((2000, 4, 2), dtype=int)
    alleles[:1500, :, 1] = 2  # a trunk that has gained three chromosomes
    alleles[:1000, 0] = 1  # which the first sample has partly undone
    alleles[1600:1700, :2, 0] = alleles[1800:1900, 2:, 0] = 0
    for rows_needed in 1 + np.eye(4):
        events, _ = allele_events(alleles, np.arange(0, 2001, 500), np.array([]), 3 - rows_needed)
        assert sorted((kind, np.flatnonzero(carriers).tolist()) for *_, kind, carriers in events) == [
            *[("gain", [0, 1, 2, 3])] * 3,
            *[("loss", [0])] * 2,
            ("loss", [0, 1]),
            ("loss", [2, 3]),
        ]


def doubles_part(patient):
    return np.ptp([array.ploidy for array in patient[0].values()]) > 1


def test_arrays_of_two_people_make_no_tree():
    first = cn.simulate_array(20_000, seed=1).probes
    second = first.assign(baf=cn.simulate_array(20_000, seed=2).probes["baf"])
    with pytest.raises(cn.InputError, match="one patient"):
        cn.fit_patient({"a": first, "b": second})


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


def test_a_patients_markers_do_not_depend_on_the_order_of_arrays():
    regions, _ = simulate_patient([0.2, 0.9, 0.4, 0.6, 0.3], seed=2)
    arrays = [(name, array.probes) for name, array in regions.items()]
    forward, backward = (cn.fit_patient(dict(order)) for order in (arrays, arrays[::-1]))
    assert list(backward.characters.matrix) == list(backward.fits)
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
    for result, ax, kinds in (
        (joint, -1, {"normal", "gain", "loss"}),
        (cn.build_tree(joint), 1, {"normal", *joint.markers["kind"]}),
    ):
        [image] = cn.plot(result).axes[ax].images
        assert {to_hex(colour) for colour in image.to_rgba(np.unique(image.get_array()))} == {
            to_hex(KINDS[kind]) for kind in kinds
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
