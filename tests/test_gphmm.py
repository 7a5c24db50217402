"""What users of allele-specific callers run into."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.simulate.arrays import REALISTIC, Platform, array_of, simulate_array
from cnhmm_nb.simulate.genomes import simulate_person
from cnhmm_nb.simulate.karyotypes import simulate_real_array
from cnhmm_nb.simulate.scores import score_alleles

N = 30_000
DIPLOID = {"2": (1, 0), "5": (1, 2), "8": (2, 1), "9": (0, 2), "13": (0, 1)}


def built(changes, purity, subclone=None, platform=REALISTIC, seed=0, **person_options):
    """An array whose named chromosomes have these copies of each haplotype."""
    rng = np.random.default_rng(seed)
    person = simulate_person(N, rng, **person_options)

    def genome(changed):
        copies = person.copies.copy()
        for chrom, pair in changed.items():
            copies[:, person.layout["chrom"] == chrom] = np.array(pair)[:, None]
        return copies

    return array_of(
        person,
        genome(changes),
        purity,
        platform,
        rng,
        subclone=genome(changes | (subclone or {})),
        with_normal=True,
    )


def right(fit, array):
    return score_alleles(fit.probes, array.truth)["both"]


@pytest.mark.parametrize("karyotype", ["diploid", "triploid", "doubled"])
@pytest.mark.parametrize("purity", [0.25, 0.6, 1.0])
def test_purity_ploidy_and_calls(karyotype, purity):
    array = simulate_array(2 * N, purity=purity, karyotype=karyotype, platform=REALISTIC, seed=11)
    fit = cn.fit_gphmm(array.probes)
    assert fit.purity == pytest.approx(purity, abs=0.02)
    assert fit.ploidy == pytest.approx(array.ploidy, abs=0.1)
    assert right(fit, array) > 0.96
    assert fit.segments["n_probes"].sum() == len(fit.probes)


def test_genotypes_follow_the_bands():
    fit = cn.fit_gphmm(built(DIPLOID, 0.9, platform=Platform()).probes)
    means = fit.probes[fit.probes["chrom"] == "5"].groupby("genotype")["baf"].mean()
    np.testing.assert_allclose(means[["AAA", "AAB", "ABB", "BBB"]], [0, 1 / 2.9, 1.9 / 2.9, 1], atol=0.02)


@pytest.mark.parametrize("purity", [0.0, 0.02])
def test_flat_genome_has_no_purity(purity):
    probes = built(DIPLOID, purity, inherited_runs=25, sex="male").probes
    probes.loc[500:510, "lrr"] -= 0.7  # an inherited deletion
    fit = cn.fit_gphmm(probes)
    assert np.isnan(fit.purity)
    assert "no aberration detected" in fit.flags
    assert fit.aberrant_fraction == 0


@pytest.mark.parametrize("sigma_b", [0.02, 0.03, 0.045])
def test_bands_with_light_tails_are_no_aberration(sigma_b):
    probes = simulate_array(150_000, purity=0, platform=Platform(sigma_b=sigma_b), seed=3).probes
    assert np.isnan(cn.fit_gphmm(probes).purity)


def test_doubled_twin_is_listed_and_can_be_chosen():
    array = built(
        {str(chrom): (2, 2) for chrom in range(1, 23)} | {"2": (0, 2), "5": (2, 4), "9": (0, 4)}, 0.5
    )
    fit = cn.fit_gphmm(array.probes)
    twin = fit.solutions.set_index("relation").loc["doubled"]
    assert not fit.flags
    np.testing.assert_allclose([twin["purity"], twin["ploidy"]], [0.5, array.ploidy], atol=0.06)
    for measured in ({"purity": 0.5}, {"ploidy": 4}):
        assert right(cn.fit_gphmm(array.probes, **measured), array) > 0.98


@pytest.mark.parametrize(
    "losses",
    [
        {"3": (1, 0)},
        {"1": (0, 1), "3": (1, 0), "4": (0, 1), "11": (0, 1)},
        {"3": (1, 0), "6": (0, 1), "8": (1, 1)},
    ],
)
def test_half_clonal_losses_force_no_doubling(losses):
    fit = cn.fit_gphmm(built(DIPLOID, 0.7, subclone=losses).probes)
    assert fit.purity == pytest.approx(0.7, abs=0.03)
    on_3 = fit.segments[fit.segments["chrom"] == "3"].nlargest(1, "n_probes").iloc[0]
    assert on_3["subclonal"]
    assert on_3["raw_cn"] == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize("purity", [0.5, 1.0])
def test_inherited_runs_are_not_the_tumours_loh(purity):
    array = built(DIPLOID, purity, inherited_runs=40)
    for normal in (None, array.normal):
        fit = cn.fit_gphmm(array.probes, normal=normal)
        assert fit.probes.loc[array.truth["minor_cn"] > 0, "loh"].mean() < 0.005
        assert fit.probes.loc[array.truth["minor_cn"] == 0, "loh"].mean() > 0.98


def test_a_strangers_normal_is_refused():
    array = built(DIPLOID, 0.5)
    with pytest.raises(cn.InputError, match="not from one person"):
        cn.fit_gphmm(array.probes, normal=array.normal.assign(baf=np.roll(array.normal["baf"], 1)))


@pytest.mark.parametrize("names", [{}, {"X": "chrX", "Y": "chrY"}, {"X": "23", "Y": "24"}])
def test_male_x_and_y_have_a_one_copy_baseline(names):
    probes = built(DIPLOID, 0.6, sex="male").probes
    fit = cn.fit_gphmm(probes.assign(chrom=probes["chrom"].astype(str).replace(names)))
    sex_chromosomes = fit.probes[fit.probes["chrom"].isin(["X", "Y"])]
    assert fit.qc["sex"] == "male"
    assert set(sex_chromosomes["total_cn"]) == {1}
    assert not sex_chromosomes["loh"].any()


def test_female_x_loss_is_loh():
    fit = cn.fit_gphmm(built(DIPLOID | {"X": (1, 0)}, 0.6, sex="female").probes)
    assert fit.qc["sex"] == "female"
    assert fit.probes.loc[fit.probes["chrom"] == "X", "loh"].all()


def test_amplicons_and_homozygous_deletions():
    array = built(DIPLOID | {"21": (1, 14)}, 0.6, platform=Platform())
    array.probes.loc[300:330, "lrr"] += 2 * np.log10(0.4)
    calls = cn.fit_gphmm(array.probes).probes
    assert calls.loc[calls["chrom"] == "21", "total_cn"].median() == pytest.approx(15, abs=2)
    assert (calls.loc[305:325, "total_cn"] == 0).all()


def test_29_autosomes_and_a_one_probe_contig():
    probes = built(DIPLOID, 0.6).probes.assign(
        chrom=np.arange(N) * 29 // N + 1, pos=np.arange(1, N + 1) * 50_000
    )
    probes.loc[N - 1, "chrom"] = 30
    fit = cn.fit_gphmm(probes)
    assert fit.segments["chrom"].unique().tolist() == [str(chrom) for chrom in range(1, 31)]
    assert fit.purity == pytest.approx(0.6, abs=0.02)


def test_arrays_that_cannot_be_fitted_are_explained():
    probes = built(DIPLOID, 0.6, sex="male").probes
    for table, cause in (
        (probes[probes["chrom"] == "X"], "autosome"),
        (probes.assign(baf=probes["baf"].round()), "no heterozygous"),
        (probes.head(10), "Fewer than 50"),
    ):
        with pytest.raises(cn.InputError, match=cause):
            cn.fit_gphmm(table)
    female = built({}, 0.0, sex="female").probes
    assert len(cn.fit_gphmm(female[female["chrom"] == "X"]).segments) == 1


def test_noisy_lrr_with_good_baf_is_fitted_and_flagged():
    array = built(DIPLOID, 0.6, platform=replace(REALISTIC, sigma_l=0.7))
    fit = cn.fit_gphmm(array.probes)
    assert "noisy LRR" in fit.flags
    assert right(fit, array) > 0.97


def test_an_unusual_karyotype_that_fits_is_no_poor_fit(real):
    real("tcga_karyotypes")
    array = simulate_real_array("TCGA-2A-A8VT-01A", purity=0.6, n_probes=60_000)  # mostly (3, 3)
    assert cn.fit_gphmm(array.probes, genome="hg38").ploidy == pytest.approx(array.ploidy, abs=0.2)


def test_a_short_gain_is_not_taken_for_an_inherited_duplication():
    """At 50% tumour, (1, 3) has the same signal as three copies in every cell."""
    rng = np.random.default_rng(0)
    person = simulate_person(200_000, rng)
    copies = person.copies.copy()
    copies[0, :100_000], copies[0, 150_000:180_000], copies[0, 5000:5100] = 2, 0, 3
    calls = cn.fit_gphmm(array_of(person, copies, 0.5, REALISTIC, rng).probes).probes
    assert calls.loc[5050, ["minor_cn", "major_cn"]].tolist() == [1, 3]


def test_input_is_untouched_and_its_order_is_irrelevant():
    probes = built(DIPLOID, 0.6).probes
    shuffled = probes.sample(frac=1, random_state=0)
    before = shuffled.copy()
    pd.testing.assert_frame_equal(cn.fit_gphmm(shuffled).probes, cn.fit_gphmm(probes).probes)
    pd.testing.assert_frame_equal(shuffled, before)
    assert shuffled.attrs == before.attrs


@pytest.mark.parametrize(
    "options", [{"purity": 60}, {"ploidy": 0}, {"sex": "yes"}, {"model": "best"}, {"solution": 0}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(cn.InputError, match=next(iter(options))):
        cn.fit_gphmm(pd.DataFrame(), **options)


@pytest.mark.parametrize(
    ("fraction", "least"), [(0.1, 0.8), (0.14, 0.8), (0.21, 0.95), (0.3, 0.99), (0.5, 0.99), (1.0, 0.99)]
)
def test_real_dilutions(real, fraction, least):
    series = real("crl2324")
    probes = series[series["fraction"] == fraction]
    assert score_alleles(cn.fit_gphmm(probes).probes, probes)["both"] >= least
