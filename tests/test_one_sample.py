"""Samples that mislead a caller: subclones, inherited runs, quiet genomes, odd signals and mix-ups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.gphmm.fit import prepared
from cnhmm_nb.gphmm.result import FLAT, POOR_FIT
from cnhmm_nb.gphmm.robust import RobustGphmm
from cnhmm_nb.patient.shared import share_segments
from cnhmm_nb.simulate.arrays import AFFYMETRIX, ILLUMINA, REALISTIC, Platform, array_of, measure
from cnhmm_nb.simulate.genomes import evolve, simulate_karyotype, simulate_person
from cnhmm_nb.simulate.scores import score_alleles


class Patient:
    """A person, and a tumour that starts as a copy of their genome."""

    def __init__(self, seed, sex=None, n_probes=40_000):
        self.rng = np.random.default_rng(seed)
        self.person = simulate_person(n_probes, self.rng, sex=sex)
        self.copies = self.person.copies.copy()

    def at(self, chrom, first=0, last=300):
        layout = self.person.layout
        return ((layout["chrom"] == str(chrom)) & layout["pos"].between(first * 1e6, last * 1e6)).to_numpy()

    def evolved(self, n_events):
        return evolve(self.copies, self.person.layout, n_events, self.rng, shortest=15e6)

    def rearrange(self, karyotype="diploid"):
        self.copies = simulate_karyotype(self.person, karyotype, self.rng, amplicons=0)
        return self

    def inherit_runs(self, megabases):
        runs = np.any([self.at(chrom, 95, 95 + megabases) for chrom in range(1, 9)], axis=0)
        self.person.alleles[1, runs] = self.person.alleles[0, runs]
        return runs

    def array(self, purity, platform=ILLUMINA, **options):
        return array_of(self.person, self.copies, purity, platform, self.rng, with_normal=True, **options)


@pytest.fixture(params=[0, 1])
def seed(request):
    return request.param


def share_called(fit, where, minor, major):
    calls = fit.probes[where]
    return ((calls["minor_cn"] == minor) & (calls["major_cn"] == major)).mean()


def per_probe(fit, column):
    return np.repeat(fit.segments[column].to_numpy(), fit.segments["n_probes"])


@pytest.mark.parametrize("share", [0.5, 0.35, 0.3])
def test_two_clones_are_not_a_doubled_genome(seed, share):
    patient = Patient(seed)
    patient.copies = patient.evolved(10)
    patient.copies, other = patient.evolved(5), patient.evolved(5)
    array = patient.array(0.7, subclone=other, subclone_share=share)
    fit, mixed = cn.fit_gphmm(array.probes), array.truth["subclonal"].to_numpy()
    assert abs(fit.ploidy - array.ploidy) < 0.2 and abs(fit.purity - 0.7) < 0.05
    assert fit.probes["subclonal"][mixed].mean() > 0.7 and fit.probes["subclonal"][~mixed].mean() < 0.05
    assert abs(np.nanmedian(per_probe(fit, "subclone_fraction")[mixed]) - share) < 0.1


@pytest.mark.parametrize(("purity", "n_events"), [(0.3, 6), (0.5, 2), (0.8, 4)])
def test_inherited_runs_are_not_a_pure_tumour(seed, purity, n_events):
    patient = Patient(seed)
    runs = patient.inherit_runs(22)
    for event in range(n_events):
        patient.copies[0, patient.at(9 + event, 50)] += 1 if event % 2 else -1
    fit = cn.fit_gphmm(patient.array(purity).probes)
    assert abs(fit.purity - purity) < 0.05
    assert fit.probes["inherited"][runs].mean() > 0.9


def test_inherited_runs_in_a_rearranged_genome_are_not_loh(seed):
    patient = Patient(seed).rearrange()
    runs = patient.inherit_runs(25) & (patient.copies.min(axis=0) > 0)
    calls = cn.fit_gphmm(patient.array(0.8).probes).probes[runs]
    assert calls["inherited"].mean() > 0.9 and calls["loh"].mean() < 0.1


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    ("sex", "place", "copies"),
    [
        ("female", (9, 21, 23), (0, 0)),
        ("female", (10, 86, 90), (0, 1)),
        ("female", ("X",), (0, 1)),
        ("female", ("X",), (1, 2)),
        ("male", ("X",), (2, 0)),
        ("male", ("Y",), (0, 0)),
    ],
    ids=["deletion", "short loss", "X lost", "X gained", "male X gained", "Y lost"],
)
def test_a_tumours_only_change_is_called(seed, sex, place, copies, paired):
    patient = Patient(seed, sex, 60_000)
    where = patient.at(*place)
    patient.copies[:, where] = np.array(copies)[:, None]
    array = patient.array(0.9)
    fit = cn.fit_gphmm(array.probes, normal=array.normal if paired else None)
    assert share_called(fit, where, *sorted(copies)) > 0.8
    assert share_called(fit, ~where & (patient.copies.sum(axis=0) == 2), 1, 1) > 0.99


def test_a_pure_lines_only_loh_is_of_unknown_origin(seed):
    patient = Patient(seed)
    arm = patient.at(5, 66)
    patient.copies[:, arm] = [[0], [2]]
    fit = cn.fit_gphmm(patient.array(1.0).probes)
    assert share_called(fit, arm, 0, 2) > 0.95 and (per_probe(fit, "origin")[arm] == "unknown").mean() > 0.95


def test_inherited_deletions_of_blood_are_called_with_no_purity(seed):
    patient = Patient(seed, n_probes=300_000)
    deleted = np.any([patient.at(chrom, 30, 30.4) for chrom in (2, 7, 11)], axis=0)
    patient.person.copies[0, deleted] = 0
    fit = cn.fit_gphmm(measure(patient.person, patient.person.copies, ILLUMINA, patient.rng))
    assert share_called(fit, deleted, 0, 1) > 0.8 and np.isnan(fit.purity)


def test_a_given_purity_is_used_on_a_flat_genome(seed):
    patient = Patient(seed, n_probes=60_000)
    short = patient.at(9, 20, 24)
    patient.copies[:, short] = 0
    fit = cn.fit_gphmm(patient.array(0.5).probes, purity=0.5)
    assert fit.purity == fit.params.w == 0.5 and share_called(fit, short, 0, 0) > 0.8


@pytest.mark.parametrize("purity", [0.37, 0.61, 0.83])
def test_a_given_purity_is_held_exactly(purity):
    assert (
        cn.fit_gphmm(Patient(0, n_probes=20_000).rearrange().array(0.6).probes, purity=purity).params.w
        == 1 - purity
    )


def test_an_amplicon_of_one_allele_has_loh(seed):
    patient = Patient(seed).rearrange()
    amplicon = patient.at(17, 30, 45)
    patient.copies[:, amplicon] = [[0], [20]]
    calls = cn.fit_gphmm(patient.array(0.8, Platform()).probes).probes[amplicon]
    assert (calls["minor_cn"] == 0).mean() > 0.9 and abs(calls["major_cn"].median() - 20) <= 2


@pytest.mark.parametrize("purity", [0.4, 0.9])
@pytest.mark.parametrize(
    "changed",
    [lambda baf: 0.1 + 0.8 * baf, lambda baf: np.maximum(baf, 1 - baf), lambda baf: np.minimum(baf, 1 - baf)],
    ids=["squeezed", "mirrored up", "mirrored down"],
)
def test_squeezed_or_mirrored_baf_gives_the_same_purity(seed, changed, purity):
    array = Patient(seed).rearrange().array(purity)
    fit = cn.fit_gphmm(array.probes.assign(baf=changed(array.probes["baf"])))
    assert abs(fit.purity - purity) < 0.05 and abs(fit.ploidy - array.ploidy) < 0.2


@pytest.mark.parametrize(("decimals", "step"), [(6, 1), (2, 1), (6, 3)])
def test_a_pure_line_on_affymetrix_is_pure(seed, decimals, step):
    array = Patient(seed, n_probes=60_000).rearrange("triploid").array(1.0, AFFYMETRIX)
    fit = cn.fit_gphmm(array.probes.round({"lrr": decimals, "baf": decimals})[::step])
    assert fit.purity > 0.95 and abs(fit.ploidy - array.ploidy) < 0.2


def as_ratios(counts):
    """The table of depth ratios and BAF that a user would make, and which of its loci are heterozygous."""
    depth, normal_depth = (counts[f"{of}ref_count"] + counts[f"{of}alt_count"] for of in ("", "normal_"))
    table = counts[["chrom", "pos"]].assign(
        lrr=np.log2(depth.clip(lower=1) / normal_depth.clip(lower=1)), baf=counts["alt_count"] / depth
    )
    deep = normal_depth >= 25
    return table[deep], (counts["normal_alt_count"] / normal_depth).between(0.25, 0.75)[deep]


@pytest.mark.parametrize("heterozygous_only", [False, True])
def test_ratios_and_baf_from_the_real_exome(real, heterozygous_only):
    table, heterozygous = as_ratios(real("stomach"))
    fit = cn.fit_gphmm(table[heterozygous] if heterozygous_only else table)
    assert abs(fit.purity - 0.9) < 0.05 and abs(fit.ploidy - 2.1) < 0.2  # FACETS and ASCAT agree
    assert (fit.probes.query("chrom == '7'")["total_cn"] == 2).mean() > 0.9


@pytest.mark.parametrize("heterozygous_only", [False, True])
def test_ratios_and_baf_from_the_real_panel(real, heterozygous_only):
    table, heterozygous = as_ratios(real("panel"))
    assert abs(cn.fit_gphmm(table[heterozygous] if heterozygous_only else table).ploidy - 2.1) < 0.2


def test_a_baf_of_pure_noise_gives_no_number(seed):
    patient = Patient(seed)
    probes = patient.rearrange().array(0.9).probes
    fit = cn.fit_gphmm(probes.assign(baf=patient.rng.random(len(probes))))
    assert POOR_FIT in fit.flags and np.isnan([fit.purity, fit.ploidy]).all()


def test_log_ratios_that_wander_from_arm_to_arm_give_no_number(seed):
    probes = cn.simulate_array(30_000, purity=0.9, platform=REALISTIC, seed=seed).probes
    offsets = np.repeat(np.random.default_rng(seed).normal(0, 0.3, 40), 750)
    fit = cn.fit_gphmm(probes.assign(lrr=probes["lrr"] + offsets))
    assert POOR_FIT in fit.flags and np.isnan([fit.purity, fit.ploidy]).all()


def test_a_wavy_sample_keeps_its_regional_effects_among_its_relatives(seed):
    array = Patient(seed).rearrange().array(0.8, replace(ILLUMINA, regional=0.08))
    table = prepared(array.probes, None, None, None)[0]
    sample = RobustGphmm().weigh(table, None)
    shared = share_segments([sample, sample], [table, table])
    assert shared.evidence[0].errors.regional == sample.evidence.errors.regional > 0.05


def test_a_tumour_swapped_with_its_normal_is_named(seed):
    array = Patient(seed).rearrange().array(0.7)
    with pytest.raises(cn.InputError, match=r"(?i)swap"):
        cn.fit_gphmm(array.normal, normal=array.probes)


def test_another_persons_normal_is_named(seed):
    patient = Patient(seed).rearrange()
    stranger = replace(patient.person, alleles=patient.rng.random((2, 40_000)) < patient.person.pfb)
    with pytest.raises(cn.InputError, match=r"(?i)person|people"):
        cn.fit_gphmm(
            patient.array(0.7).probes, normal=measure(stranger, stranger.copies, ILLUMINA, patient.rng)
        )


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_dna_of_two_people_gives_no_purity(seed, share):
    patient = Patient(seed)
    probes, person = patient.array(0.0).probes, patient.person
    stranger = (patient.rng.random((2, 40_000)) < person.pfb).mean(axis=0)
    baf = (1 - share) * person.alleles.mean(axis=0) + share * stranger
    noise = patient.rng.normal(0, np.where(baf % 1, 0.03, 0.012))
    with pytest.raises(cn.InputError, match=r"(?i)person|people"):
        cn.fit_gphmm(probes.assign(baf=np.clip(baf + noise, 0, 1)))


def test_a_little_of_a_second_person_is_no_haploid_tumour(seed):
    own, other = (Patient(seed + offset, n_probes=100_000).array(0.0).probes for offset in (0, 10))
    assert np.isnan(cn.fit_gphmm(own.assign(baf=0.87 * own["baf"] + 0.13 * other["baf"])).purity)


def test_a_quiet_female_line_that_lost_an_x_is_not_surely_male(seed):
    patient = Patient(seed, "female")
    patient.copies[0, patient.at("X")] = 0
    fit = cn.fit_gphmm(patient.array(1.0).probes)
    assert fit.qc["sex"] == "female" or "sex uncertain" in fit.flags


@pytest.mark.parametrize("purity", [0.5, 0.85])
def test_a_near_haploid_genome_gets_a_fair_probability(seed, purity):
    patient = Patient(seed)
    for chrom in patient.rng.permutation(np.arange(1, 23))[:18]:
        patient.copies[0, patient.at(chrom)] = 0
    array = patient.array(purity)
    solutions = cn.fit_gphmm(array.probes).solutions
    assert solutions["probability"][(solutions["ploidy"] - array.ploidy).abs() < 0.15].sum() > 0.25


@pytest.mark.parametrize("karyotype", ["diploid", "triploid"])
def test_a_listed_solution_comes_back_by_its_number_or_its_ploidy(seed, karyotype):
    probes = Patient(seed, n_probes=20_000).rearrange(karyotype).array(0.35).probes
    listed = cn.fit_gphmm(probes).solutions.set_index("solution")[["purity", "ploidy", "probability"]]
    assert len(listed) > 1 or karyotype == "triploid"  # a diploid genome always has its double
    for number, (purity, ploidy, _) in listed.head(3).iterrows():
        for given in ({"solution": number}, {"ploidy": ploidy}):
            fit = cn.fit_gphmm(probes, **given)
            np.testing.assert_allclose([fit.purity, fit.ploidy], [purity, ploidy], atol=0.02)
            assert next(iter(given)) in fit.qc["given"]
            pd.testing.assert_frame_equal(
                fit.solutions.set_index("solution").sort_index()[listed.columns], listed
            )


def test_real_blood_has_no_purity_and_no_subclone_on_its_wavy_x(real):
    fit = cn.fit_gphmm(real("germline"))
    assert fit.flags[0] == FLAT and "close call" not in fit.flags and fit.probes["subclonal"].mean() < 0.001


def test_noisy_affymetrix_arrays_are_no_poor_fits(seed):
    platform = replace(AFFYMETRIX, sigma_b=0.075, sigma_homozygous=0.065, background=0.39)
    array = Patient(seed, n_probes=60_000).rearrange().array(0.75, platform)
    fit = cn.fit_gphmm(array.probes)
    assert abs(fit.purity - 0.75) < 0.07 and abs(fit.ploidy - array.ploidy) < 0.2


def test_a_shattered_genome_keeps_its_steps(seed):
    patient = Patient(seed, n_probes=100_000)
    segment = np.sort(patient.rng.integers(100_000, size=700)).searchsorted(range(100_000))
    patient.copies = np.array([np.ones(701, int), patient.rng.choice([0, 1, 1, 2, 3], 701)])[:, segment]
    array = patient.array(0.5, AFFYMETRIX)
    fit = cn.fit_gphmm(array.probes)
    assert score_alleles(fit.probes, array.truth)["both"] > 0.935 and fit.params.inflation < 5


def test_a_little_loh_is_not_taken_into_the_homozygous_bands(seed):
    patient = Patient(seed, n_probes=100_000)
    patient.copies[0, patient.at(8, 0, 60)] = 0
    assert abs(cn.fit_gphmm(patient.array(0.66, AFFYMETRIX).probes).purity - 0.66) < 0.07


def test_a_few_clear_losses_are_not_taken_for_artefacts(seed):
    patient = Patient(seed)
    for chrom in range(1, 7):
        patient.copies[0, patient.at(chrom, 20, 45)] = 0
    solutions = cn.fit_gphmm(patient.array(0.7, AFFYMETRIX).probes).solutions
    assert solutions["purity"].notna().all() and abs(solutions["purity"][0] - 0.7) < 0.1


def test_wide_homozygous_bands_at_one_copy_are_no_normal_cells(seed):
    patient = Patient(seed).rearrange()
    probes, alone = patient.array(1.0).probes, patient.copies.sum(axis=0) == 1
    inward = patient.rng.exponential(0.028, len(probes))
    widened = np.where(probes["baf"] < 0.5, inward, 1 - inward)
    assert cn.fit_gphmm(probes.assign(baf=probes["baf"].mask(alone, widened))).purity > 0.97


def test_a_short_gain_to_a_genotype_found_nowhere_else_is_called(seed):
    patient = Patient(seed, n_probes=200_000).rearrange()
    patient.copies[:, patient.at(4)] = [[1], [3]]
    gains = np.any([patient.at(4, start, start + 1.4) for start in (20, 80, 140)], axis=0)
    patient.copies[0, gains] = 2
    assert share_called(cn.fit_gphmm(patient.array(0.5, REALISTIC).probes), gains, 2, 3) > 0.75


def test_a_normal_sample_has_no_purity(seed):
    fit = cn.fit_gphmm(Patient(seed, "male").array(0.0).probes)
    assert FLAT in fit.flags and np.isnan(fit.purity)
