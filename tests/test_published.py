"""The two published models, against dense recursions, hmmlearn, known truth and the paper's own arrays."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

import cnhmm_nb as cn
from cnhmm_nb.core.tables import tidy_probes
from cnhmm_nb.gphmm.model import Known
from cnhmm_nb.gphmm.published_em import forward_backward
from cnhmm_nb.gphmm.published_fit import PAPER, RELEASE, GphmmModel
from cnhmm_nb.hmmcna.published import HmmcnaModel, call_published, decode_dense, decode_published
from cnhmm_nb.simulate.arrays import Platform
from cnhmm_nb.simulate.scores import score_alleles

seeds = st.integers(0, 2**32 - 1)


def random_bounds(rng, n):
    return np.unique([0, n, *rng.integers(n, size=rng.integers(4))])


def called(probes, model=PAPER, **known):
    """A model's answer, and its alleles probe by probe."""
    probes = tidy_probes(probes)
    calls, alleles = model.call(probes, Known(**known)), ["minor_cn", "major_cn"]
    values = np.repeat(calls.segments[alleles].to_numpy(), calls.segments["n_probes"], axis=0)
    return calls, pd.DataFrame(values, probes.index, alleles)


@given(seeds, st.integers(1, 6), st.integers(1, 200), st.booleans())
def test_two_state_decoding_equals_the_dense_recursion(seed, m, n, shared):
    rng, model = np.random.default_rng(seed), HmmcnaModel(shared=shared)
    extra, bounds = rng.normal(rng.uniform(-2, 6), 6, (m, n)), random_bounds(rng, n)
    np.testing.assert_array_equal(decode_published(extra, bounds, model), decode_dense(extra, bounds, model))


def test_hmmcna_takes_noiseless_data_with_gaps_and_leaves_them_unchanged():
    profiles = np.zeros((3, 400))
    profiles[1, 100:140], profiles[2, 300:320] = 2, np.nan
    before = profiles.copy()
    calls = call_published(profiles, np.array([0, 400]))[0]
    assert calls[100:140, 1].all()
    assert calls.sum() <= 44
    np.testing.assert_array_equal(profiles, before)


@given(seeds, st.integers(2, 13))
def test_forward_backward_agrees_with_hmmlearn(seed, n_states):
    rng, n = np.random.default_rng(seed), 500
    bounds, start = random_bounds(rng, n), rng.dirichlet(np.ones(n_states))
    moves = rng.dirichlet(np.ones(n_states), n_states)
    tables = tuple(rng.dirichlet(np.ones(size), n_states).T for size in (4, 3))
    rows = rng.integers([4, 3], size=(n, 2)).astype(np.int16)
    ours = forward_backward(tables, rows, bounds, start, moves, np.eye(n_states))

    theirs = CategoricalHMM(n_states, n_features=12, init_params="", params="st", n_iter=1)
    theirs.startprob_, theirs.transmat_ = start, moves
    theirs.emissionprob_ = (tables[0][:, None] * tables[1]).reshape(12, -1).T
    symbols, lengths = rows[:, :1] * 3 + rows[:, 1:], np.diff(bounds)
    log_likelihood, posteriors = theirs.score_samples(symbols, lengths)
    np.testing.assert_allclose(ours.log_likelihood, log_likelihood)
    np.testing.assert_allclose(ours.expected, posteriors, atol=1e-8)
    np.testing.assert_array_equal(ours.state, posteriors.argmax(axis=1))
    np.testing.assert_allclose(ours.counts[1], np.eye(3)[rows[:, 1]].T @ posteriors, atol=1e-6)
    theirs.fit(symbols, lengths)
    np.testing.assert_allclose(
        ours.moves / ours.moves.sum(axis=1, keepdims=True), theirs.transmat_, atol=1e-6
    )
    np.testing.assert_allclose(ours.starts / ours.starts.sum(), theirs.startprob_, atol=1e-6)


@pytest.mark.parametrize("w", [0.1, 0.5, 0.75])
@pytest.mark.parametrize(
    ("model", "homozygous"), [(PAPER, 0.028), (GphmmModel(homozygous_sigma=True), 0.008)]
)
def test_gphmm_recovers_its_own_parameters(w, model, homozygous):
    platform = Platform(
        sigma_l=0.18, sigma_b=0.02, sigma_homozygous=homozygous, shift=-0.08, gc_effect=0.03, with_pfb=True
    )
    array = cn.simulate_array(30_000, purity=1 - w, platform=platform, amplicons=0, seed=12)
    calls, alleles = called(array.probes, model)
    found = [getattr(calls.params, name) for name in ("w", "o", "h", "sigma_l", "sigma_b")]
    np.testing.assert_allclose(found, [w, -0.08, 0.03, 0.18, 0.02], atol=0.012)
    assert score_alleles(alleles, array.truth)["both"] > 0.97


def test_a_constant_added_to_lrr_changes_only_the_shift():
    probes = cn.simulate_array(12_000, purity=0.2, karyotype="triploid", seed=2).probes
    (plain, before), (raised, after) = called(probes), called(probes.assign(lrr=probes["lrr"] + 0.3))
    assert raised.params.o - plain.params.o == pytest.approx(0.3, abs=0.002)
    assert score_alleles(after, before)["both"] > 0.995


def test_each_listed_solution_is_returned_exactly():
    probes = cn.simulate_array(20_000, purity=0.6, karyotype="triploid", seed=3).probes
    listed = called(probes)[0].solutions
    assert len(listed) > 1
    for number, row in enumerate(listed.itertuples(), 1):
        calls, alleles = called(probes, solution=number)
        assert (calls.chosen, 1 - calls.params.w, alleles.sum(axis=1).mean()) == (
            number - 1,
            row.purity,
            row.ploidy,
        )
    with pytest.raises(cn.InputError, match=f"lists {len(listed)}"):
        called(probes, solution=len(listed) + 1)


@pytest.mark.parametrize("known", [{"purity": 0.35}, {"ploidy": 3.4}])
def test_what_is_known_picks_a_doubled_genome(known):
    array = cn.simulate_array(20_000, purity=0.35, karyotype="doubled", amplicons=0, seed=4)
    calls, alleles = called(array.probes, GphmmModel(max_copies=7), **known)
    assert 1 - calls.params.w == pytest.approx(0.35, abs=0.03)
    assert score_alleles(alleles, array.truth)["both"] > 0.9


@pytest.mark.parametrize("sex", ["female", "male"])
def test_sex_chromosomes_and_later_contigs_keep_their_order(sex):
    array = cn.simulate_array(30_000, purity=0.7, sex=sex, amplicons=0, seed=6)
    probes = array.probes.assign(chrom=array.probes["chrom"].astype(str).replace({"3": "scaffold"}))
    calls, alleles = called(probes, sex=sex)
    for chrom in ("X", "scaffold"):
        assert score_alleles(alleles, array.truth[probes["chrom"] == chrom])["both"] > 0.95
    on_x = (probes["chrom"] == "X")[alleles.index]
    assert calls.probes["heterozygous"][on_x].any() == (sex == "female")


def test_outliers_are_marked_and_cut_no_segment():
    probes = cn.simulate_array(12_000, purity=0.7, amplicons=0, seed=7).probes
    clean = called(probes)[0]
    probes.loc[[0, 3000, 3001], "lrr"] = 4.0
    calls = called(probes)[0]
    assert np.flatnonzero(calls.probes["fluctuation"] & ~clean.probes["fluctuation"]).tolist() == [
        0,
        3000,
        3001,
    ]
    assert len(calls.segments) == len(clean.segments)


def test_running_out_of_iterations_is_not_convergence():
    calls = called(cn.simulate_array(8000).probes, replace(PAPER, max_iterations=1))[0]
    assert not calls.qc["converged"]
    assert calls.flags == ("not converged",)


@pytest.mark.parametrize(
    ("description", "name", "value"),
    [
        (GphmmModel, "fold", "yes"),
        (GphmmModel, "most_leaving", 0),
        (GphmmModel, "max_copies", 500),
        (HmmcnaModel, "smoothing", 4),
        (HmmcnaModel, "noise", "less"),
    ],
)
def test_impossible_settings_are_refused(description, name, value):
    with pytest.raises(cn.InputError, match=name):
        description(**{name: value})


def test_the_papers_own_dilutions(real):
    series = {
        fraction: probes.reset_index(drop=True)
        for fraction, probes in real("crl2324").groupby("fraction")
        if fraction
    }
    fits = {fraction: called(probes, replace(PAPER, listed=1)) for fraction, probes in series.items()}
    for fraction in (0.3, 0.34):
        assert score_alleles(fits[fraction][1], series[fraction])["both"] > 0.9
    assert score_alleles(fits[0.1][1], fits[1.0][1])["loh"] > 0.65
    assert np.mean([abs(1 - fits[fraction][0].params.w - fraction) for fraction in fits]) < 0.035
    faint, pure = (called(series[fraction], replace(RELEASE, listed=1))[1] for fraction in (0.1, 1.0))
    assert score_alleles(faint, pure)["loh"] > 0.75
