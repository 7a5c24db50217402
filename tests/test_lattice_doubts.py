"""Genomes near the edge of what a sample can show: faint splits, faint subclones, and doubled or not."""

import numpy as np
import pytest

import cnhmm_nb as cn
from cnhmm_nb.gphmm.result import FLAT
from cnhmm_nb.simulate.arrays import AFFYMETRIX, REALISTIC
from cnhmm_nb.simulate.karyotypes import simulate_real_array
from cnhmm_nb.simulate.scores import score_alleles
from cnhmm_nb.simulate.splices import splice_array
from tests.test_one_sample import Patient, per_probe

pytestmark = pytest.mark.parametrize("seed", [0, 1])


def test_one_faint_split_over_most_of_a_genome_is_no_normal_sample(real, seed):
    series, patient = real("crl2324"), Patient(seed, n_probes=200_000)
    balanced = np.any([patient.at(chrom) for chrom in (3, 5, 7, 12, 14, 17)], axis=0)
    tumour, normal = (series[series["fraction"] == value].reset_index() for value in (0.14, 0))
    tumour["lrr"] -= normal.groupby(["minor_cn", "major_cn"])["lrr"].transform("median")
    probes = patient.person.layout.assign(lrr=0.0, baf=0.0)
    for where, minor, major in ((balanced, 1, 1), (~balanced, 1, 2), (patient.at(9, 0, 40), 0, 2)):
        pool = tumour[(tumour["minor_cn"] == minor) & (tumour["major_cn"] == major)][
            ["lrr", "baf"]
        ].to_numpy()
        probes.loc[where, ["lrr", "baf"]] = patient.rng.choice(pool[: len(pool) // 2], where.sum())
    fit = cn.fit_gphmm(probes)
    differs = (fit.probes["minor_cn"] != fit.probes["major_cn"]).to_numpy()
    assert FLAT not in fit.flags and (differs != balanced[fit.probes.index]).mean() > 0.9


def test_real_blood_has_no_purity_however_it_is_thinned(real, seed):
    for step in (2, 3, 5):
        fit = cn.fit_gphmm(real("germline")[seed::step])
        assert np.isnan(fit.purity) and fit.solutions["probability"].iloc[0] > 0.8


def test_many_small_odd_changes_make_a_doubled_genome(seed):
    patient = Patient(seed, n_probes=100_000)
    patient.copies = 2 * patient.evolved(25)
    for chrom in range(1, 13):
        for start in (20, 90):
            stretch = patient.copies[:, patient.at(chrom, start, start + 6)]
            stretch[1] -= stretch[1] > 0
            patient.copies[:, patient.at(chrom, start, start + 6)] = stretch
    array = patient.array(0.6)
    fit = cn.fit_gphmm(array.probes)
    assert abs(fit.ploidy - array.ploidy) < 0.2 and fit.solutions["probability"].iloc[0] > 0.9


def test_short_half_steps_alone_do_not_double_a_genome(seed):
    patient = Patient(seed, n_probes=200_000).rearrange()
    blips = np.any([patient.at(chrom, at, at + 1.5) for chrom in range(1, 16) for at in (20, 50, 80)], axis=0)
    other = patient.copies + np.outer([0, 1], blips)
    array = patient.array(0.8, subclone=other, subclone_share=0.5)
    assert abs(cn.fit_gphmm(array.probes).ploidy - array.ploidy) < 0.2


def test_a_faint_subclone_is_followed_across_older_breakpoints(seed):
    patient = Patient(seed, n_probes=100_000).rearrange()
    shattered, plain = patient.at(1), patient.at(2) | patient.at(3)
    patient.copies[:, shattered | plain] = 1
    patient.copies[1, shattered] += np.arange(shattered.sum()) // 200 % 2 * 2
    other = patient.copies + np.outer([0, 1], shattered | plain)
    fit = cn.fit_gphmm(patient.array(0.6, AFFYMETRIX, subclone=other, subclone_share=0.3).probes)
    assert (np.abs(per_probe(fit, "subclone_fraction")[shattered] - 0.3) < 0.1).mean() > 0.85


def test_a_genotype_that_misses_the_curve_is_no_subclone(seed):
    patient = Patient(seed, n_probes=100_000).rearrange("triploid")
    probes, common = patient.array(0.4, REALISTIC).probes, (np.sort(patient.copies.T) == [1, 2]).all(axis=1)
    fit = cn.fit_gphmm(probes.assign(lrr=probes["lrr"] + 0.06 * common))
    assert abs(fit.purity - 0.4) < 0.05 and fit.probes["subclonal"].mean() < 0.02


def test_a_normal_sample_of_real_probes_has_no_subclones(real, seed):
    real("crl2324")
    fit = cn.fit_gphmm(splice_array(200_000, fraction=0, seed=(320, 323)[seed]).probes)
    assert FLAT in fit.flags and fit.probes["subclonal"].mean() < 0.01


def test_the_dilutions_of_one_clone_have_few_subclones(real, seed):
    series = real("crl2324")
    assert cn.fit_gphmm(series[series["fraction"] == (0.3, 0.34)[seed]]).probes["subclonal"].mean() < 0.05


@pytest.mark.parametrize("purity", [0.8, 0.86])
def test_loh_of_a_whole_genome_is_one_person(real, seed, purity):
    real("tcga_karyotypes")
    array = simulate_real_array("TCGA-30-1856-01A", purity=purity, het_share=0.35, seed=seed)
    fit = cn.fit_gphmm(array.probes)
    assert abs(fit.purity - purity) < 0.05 and (fit.probes["minor_cn"] == 0).mean() > 0.9


def test_a_faint_triploid_of_real_probes_is_not_diploid(real, seed):
    real("crl2324")
    array = splice_array(fraction=0.1, karyotype="triploid", seed=seed)
    lrr, minor, major = array.probes["lrr"], array.truth["minor_cn"], array.truth["major_cn"]
    on_the_curve = (
        lrr - lrr.groupby([minor, major]).transform("mean") + 0.5 * np.log2(0.92 + 0.04 * (minor + major))
    )
    assert (
        score_alleles(cn.fit_gphmm(array.probes.assign(lrr=on_the_curve)).probes, array.truth)["both"] > 0.8
    )


def test_a_faint_subclone_of_one_arm_ends_at_the_centromere(seed):
    patient = Patient(seed, n_probes=100_000).rearrange()
    layout, tested = patient.person.layout, np.any([patient.at(chrom) for chrom in range(1, 13)], axis=0)
    short_arm = (layout.groupby("chrom")["pos"].diff() > 2e6).groupby(
        layout["chrom"]
    ).cumsum().to_numpy() == 0
    patient.copies[:, tested] = [[1], [2]]
    other = patient.copies - np.outer([0, 1], tested & short_arm)
    fit = cn.fit_gphmm(patient.array(0.5, AFFYMETRIX, subclone=other, subclone_share=0.25).probes)
    subclonal, last = (
        fit.probes["subclonal"].to_numpy(),
        np.flatnonzero(tested[:-1] & short_arm[:-1] & ~short_arm[1:]),
    )
    assert (subclonal == short_arm)[tested].mean() > 0.9 and (
        subclonal[last] & ~subclonal[last + 1]
    ).sum() >= 9
