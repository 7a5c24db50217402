"""The simulated and spliced tumours on which allele-specific callers are scored."""

from dataclasses import replace

import numpy as np

from cnhmm_nb.simulate.arrays import AFFYMETRIX, ILLUMINA, REALISTIC, Platform, simulate_array
from cnhmm_nb.simulate.genomes import KARYOTYPES
from cnhmm_nb.simulate.karyotypes import simulate_real_array, tcga_tumours
from cnhmm_nb.simulate.reads import EXOME, simulate_counts
from cnhmm_nb.simulate.scores import score_alleles
from cnhmm_nb.simulate.splices import splice_array

SCORING_SEEDS = range(100_000, 100_210)  # models are developed on seeds below 100,000 and on the first halves
FRACTIONS = (0.1, 0.14, 0.21, 0.3, 0.34, 0.5, 0.79, 1.0)
LEAST_ABERRANT = 0.02  # of the autosomes; a quieter karyotype has no purity or ploidy to find


def draw_tumour(seed, sizes=(300_000, 300_000, 370_000, 610_000, 610_000, 1_000_000)):
    """A tumour and its description. One in three is spliced from real probes."""
    rng = np.random.default_rng([seed, 1])
    karyotype, n_probes = str(rng.choice(KARYOTYPES, p=[0.45, 0.25, 0.3])), int(rng.choice(sizes))
    about = {"seed": seed, "karyotype": karyotype, "n_probes": n_probes}
    if seed % 3 == 0:
        half = "second" if seed in SCORING_SEEDS else "first"
        array = splice_array(
            n_probes, fraction=float(rng.choice(FRACTIONS)), karyotype=karyotype, half=half, seed=seed
        )
        return array, {**about, "kind": "spliced"}
    noise = rng.uniform(0.7, 1.5)
    platform = replace(
        REALISTIC if rng.random() < 0.75 else Platform(),
        sigma_l=0.21 * noise,
        sigma_b=0.03 * noise * rng.uniform(0.85, 1.15),
        response=rng.uniform(0.45, 0.8),
        with_pfb=rng.random() < 0.3,
    )
    array = simulate_array(
        n_probes,
        purity=float(np.round(min(rng.uniform(0.1, 1.05), 1.0), 2)),
        karyotype=karyotype,
        platform=platform,
        sex=rng.choice(["female", "male"]),
        inherited_runs=int(rng.integers(20)),
        subclonal_losses=int(rng.integers(1, 5)) * (rng.random() < 0.25),
        subclone_share=rng.uniform(0.3, 0.6),
        het_share=rng.uniform(0.22, 0.36),
        with_normal=True,
        seed=seed,
    )
    return array, {**about, "kind": "simulated"}


def _draw_patient(seed, rng):
    """A description, and the options that arrays and exomes share. Odd seeds have two clones."""
    tumours = tcga_tumours()
    half = "held out" if seed >= SCORING_SEEDS[0] else "prior"
    sample = rng.choice(tumours.index[(tumours["half"] == half) & (tumours["aberrant"] >= LEAST_ABERRANT)])
    options = {
        "purity": round(rng.uniform(0.2, 1), 2),
        "subclone_share": round(rng.uniform(0.2, 0.5), 2) * (seed % 2),
        "inherited_runs": int(rng.integers(20)),
        "long_runs": int(rng.integers(2, 9)) * (rng.random() < 0.1),
        "variants": int(rng.integers(10, 40)),
        "seed": seed,
    }
    about = {"seed": seed, "sample": sample, "cancer": tumours.loc[sample, "cancer"], "genome": "hg38"}
    return {**about, "subclones": bool(seed % 2), "subclone_share": options["subclone_share"]}, options


def draw_real_tumour(seed, n_probes=100_000):
    """An array of a real karyotype, and its description. Any four seeds in a row cross subclones with platforms."""
    rng = np.random.default_rng([seed, 2])
    about, options = _draw_patient(seed, rng)
    name, platform, het_shares = [
        ("Illumina", ILLUMINA, (0.28, 0.36)),
        ("Affymetrix", AFFYMETRIX, (0.24, 0.29)),
    ][seed // 2 % 2]
    noise = rng.uniform(0.75, 1.3)
    platform = replace(
        platform,
        sigma_l=platform.sigma_l * noise,
        sigma_b=platform.sigma_b * noise,
        sigma_homozygous=platform.sigma_homozygous * noise,
        response=platform.response * rng.uniform(0.8, 1.2),
        background=platform.background * rng.uniform(0.7, 1.3),
        gc_effect=rng.normal(0, 0.04),
    )
    array = simulate_real_array(
        about["sample"], n_probes, platform=platform, het_share=rng.uniform(*het_shares), **options
    )
    return array, {**about, "platform": name}


def draw_exome(seed):
    """Read counts of a real karyotype and its normal at depth 100, and their description."""
    about, options = _draw_patient(seed, np.random.default_rng([seed, 3]))
    return simulate_counts(EXOME, karyotype=about["sample"], **options), {**about, "platform": "exome"}


def score_autosomes(calls, tumour):
    """A caller's `ploidy` and its share of probes with `both` alleles right, beside the truth. Calls are per probe."""
    truth = tumour.truth[~tumour.probes["chrom"].isin(["X", "Y"])]
    calls = calls.reindex(truth.index)
    return {
        "true_purity": tumour.purity,
        "true_ploidy": tumour.ploidy,
        "ploidy": (calls["minor_cn"] + calls["major_cn"]).mean(),
        "both": score_alleles(calls, truth)["both"],
    }
