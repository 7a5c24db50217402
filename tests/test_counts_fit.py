"""Fits of read counts: each assay, with a normal and without, and input that can support no call."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.simulate.reads import EXOME, GENOME, PANEL, simulate_counts
from cnhmm_nb.simulate.scores import score_alleles

ASSAYS = {
    "genome": replace(GENOME, n_genes=60_000),
    "exome": replace(EXOME, n_genes=6000),
    "panel": PANEL,
}
TUMOUR, NORMAL = ["ref_count", "alt_count"], ["normal_ref_count", "normal_alt_count"]


@pytest.fixture(params=[0, 1])
def seed(request):
    return request.param


def tumour_of(assay, seed, **options):
    return simulate_counts(ASSAYS[assay], karyotype=["diploid", "triploid"][seed % 2], seed=seed, **options)


def assert_right(fit, tumour, both=0.9):
    assert abs(fit.purity - tumour.purity) < 0.05 and abs(fit.ploidy - tumour.ploidy) < 0.2
    assert score_alleles(fit.probes, tumour.truth.loc[fit.probes.index])["both"] > both


def heterozygous(counts):
    return (counts["normal_alt_count"] / counts[NORMAL].sum(axis=1)).between(0.2, 0.8)


def as_normal(counts):
    return counts[["chrom", "pos", *NORMAL]].set_axis(["chrom", "pos", *TUMOUR], axis=1)


@pytest.mark.parametrize("purity", [0.35, 0.95])
@pytest.mark.parametrize("assay", ASSAYS)
def test_with_a_normal(assay, purity, seed):
    tumour = tumour_of(assay, seed, purity=purity)
    fit = cn.fit_gphmm(tumour.probes)
    assert_right(fit, tumour, 0.85)
    true_segments = tumour.truth[["minor_cn", "major_cn"]].diff().any(axis=1).sum() + 22
    assert len(fit.segments) < 1.5 * true_segments


def test_a_separate_normal_gives_the_same_fit():
    counts = tumour_of("exome", 0).probes
    apart = cn.fit_gphmm(counts.drop(columns=NORMAL), normal=as_normal(counts))
    pd.testing.assert_frame_equal(apart.segments, cn.fit_gphmm(counts).segments)


@pytest.mark.parametrize("assay", ["genome", "exome"])
def test_without_a_normal(assay, seed):
    tumour = tumour_of(assay, seed)
    assert_right(cn.fit_gphmm(tumour.probes.drop(columns=NORMAL)), tumour, 0.8)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("assay", ["genome", "exome"])
def test_heterozygous_loci_only(assay, paired, seed):
    tumour = tumour_of(assay, seed)
    counts = tumour.probes[heterozygous(tumour.probes)]
    assert_right(
        cn.fit_gphmm(counts if paired else counts.drop(columns=NORMAL)), tumour, 0.8 if paired else 0.7
    )


def test_a_variant_callers_loci_only(seed):
    tumour = tumour_of("genome", seed)
    assert_right(cn.fit_gphmm(tumour.probes.drop(columns=NORMAL).query("alt_count >= 3")), tumour)


def test_depth_ratios_in_rows_of_their_own(seed):
    tumour = tumour_of("exome", seed)
    counts = tumour.probes
    depths = pd.DataFrame({"tumour": counts[TUMOUR].sum(axis=1), "normal": counts[NORMAL].sum(axis=1)}) + 0.5
    bins = counts[["chrom", "pos", "gc"]].assign(
        pos=counts["pos"] + 1, lrr=np.log2(depths["tumour"] / depths["normal"])
    )
    bins = bins[counts["pos"].diff().abs() > 300]
    snps = counts.drop(columns=NORMAL).query("alt_count >= 3")
    fit = cn.fit_gphmm(pd.concat([snps, bins], ignore_index=True))
    assert abs(fit.purity - tumour.purity) < 0.05 and abs(fit.ploidy - tumour.ploidy) < 0.2


@pytest.mark.parametrize("assay", ["genome", "exome"])
def test_folded_counts_as_in_seqz(assay, seed):
    tumour = tumour_of(assay, seed)
    counts = tumour.probes
    folded = counts.drop(columns=NORMAL).assign(
        ref_count=counts[TUMOUR].max(axis=1),
        alt_count=counts[TUMOUR].min(axis=1),
        depth=counts[TUMOUR].sum(axis=1),
        normal_depth=counts[NORMAL].sum(axis=1),
        heterozygous=heterozygous(counts),
        folded=True,
    )
    assert_right(cn.fit_gphmm(folded), tumour)


@pytest.mark.parametrize("sex", ["female", "male"])
@pytest.mark.parametrize("assay", ASSAYS)
def test_the_sex_chromosomes(assay, sex, seed):
    tumour = tumour_of(assay, seed, sex=sex)
    fit = cn.fit_gphmm(tumour.probes)
    on_x = fit.probes.query("chrom == 'X'")
    assert fit.qc["sex"] == sex and score_alleles(on_x, tumour.truth.loc[on_x.index])["both"] > 0.8


@pytest.mark.parametrize("assay", ASSAYS)
def test_a_sample_with_no_tumour_has_no_purity(assay, seed):
    fit = cn.fit_gphmm(tumour_of(assay, seed, purity=0).probes)
    assert np.isnan(fit.purity) and fit.aberrant_fraction < 0.01


def test_a_panel_with_too_few_snps_is_explained(seed):
    counts = simulate_counts(replace(PANEL, n_genes=40, het_share=0.01), seed=seed).probes
    with pytest.raises(cn.InputError, match="heterozygous"):
        cn.fit_gphmm(counts)


@pytest.mark.parametrize("assay", ASSAYS)
def test_a_tumour_swapped_with_its_normal_is_named(assay, seed):
    counts = tumour_of(assay, seed, purity=0.7).probes
    with pytest.raises(cn.InputError, match=r"(?i)swap"):
        cn.fit_gphmm(counts.rename(columns=dict(zip(TUMOUR + NORMAL, NORMAL + TUMOUR, strict=True))))


def test_another_persons_normal_is_named(seed):
    counts = tumour_of("exome", seed).probes
    counts[NORMAL] = np.roll(counts[NORMAL], 7, axis=0)
    with pytest.raises(cn.InputError, match=r"(?i)person|people"):
        cn.fit_gphmm(counts)


def test_the_real_exome_agrees_with_facets_and_ascat(real):
    real("gc_hg19"), real("cytobands_hg19")
    fit = cn.fit_gphmm(real("stomach"), genome="hg19")
    assert abs(fit.purity - 0.9) < 0.05 and abs(fit.ploidy - 2.09) < 0.2
    assert (fit.segments["chrom"] != "X").sum() <= 66  # twice ASCAT's


def test_the_real_panel_has_the_arms_that_facets_finds(real):
    real("gc_hg19"), real("cytobands_hg19")
    calls = cn.fit_gphmm(real("panel"), genome="hg19").probes

    def copies(chrom, first, last):
        return calls["total_cn"][
            (calls["chrom"] == chrom) & calls["pos"].between(first * 1e6, last * 1e6)
        ].median()

    assert copies("6", 70, 170) == copies("7", 100, 159) == copies("8", 0, 30) == 1
    assert copies("8", 60, 146) > 2 == copies("2", 0, 243)
