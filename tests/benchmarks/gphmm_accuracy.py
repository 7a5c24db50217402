"""The robust GPHMM on the real dilutions, and on tumours that played no part in its design."""

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.core.genome import chromosome_bounds
from cnhmm_nb.simulate.arrays import REALISTIC, array_of
from cnhmm_nb.simulate.genomes import simulate_karyotype, simulate_person
from cnhmm_nb.simulate.scores import score_alleles, segment_hits
from cnhmm_nb.workflow.jobs import run_jobs
from tests.benchmarks.tumours import SCORING_SEEDS, draw_tumour

ALLELES = ["minor_cn", "major_cn"]
POSTERIOR_BINS = [0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 0.99, 1]
LENGTHS = [10, 20, 50, 100, 200]


def score_tumour(seed):
    array, about = draw_tumour(seed)
    fit = cn.fit_gphmm(array.probes)
    row = {
        **about,
        "true_purity": array.purity,
        "true_ploidy": array.ploidy,
        "purity": fit.purity,
        "ploidy": fit.ploidy,
        "both": score_alleles(fit.probes, array.truth)["both"],
        "both_with_normal": score_alleles(
            cn.fit_gphmm(array.probes, normal=array.normal).probes, array.truth
        )["both"],
        "truth_listed": ((fit.solutions["ploidy"] - array.ploidy).abs() < 0.3).any(),
        "flagged": bool({"close call", "doubling not excluded", "low purity"} & set(fit.flags)),
    }
    calls = fit.probes[~array.truth["subclonal"].loc[fit.probes.index]]
    right = (calls[ALLELES] == array.truth.loc[calls.index, ALLELES]).all(axis=1)
    bins = calls.assign(right=right).groupby(np.digitize(calls["posterior"], POSTERIOR_BINS, right=True))
    calibration = bins.agg(n=("right", "size"), posterior=("posterior", "sum"), right=("right", "sum"))
    return row, calibration.assign(
        kind=about["kind"], right_ploidy=abs(fit.ploidy - array.ploidy) < 0.2
    ).rename_axis("bin").reset_index()


def score_short_segments(seed):
    """Plant one-copy gains and losses of known lengths in a 50% tumour."""
    rng = np.random.default_rng(seed)
    person = simulate_person(300_000, rng, inherited_runs=10)
    copies = simulate_karyotype(person, ["diploid", "triploid", "doubled"][seed % 3], rng)
    for i, first in enumerate(range(1500, 298_000, 3000)):
        stretch = copies[rng.integers(2), first : first + LENGTHS[i % len(LENGTHS)]]
        stretch += rng.choice(np.array([-1, 1], dtype=np.int16)) * (stretch > 0)
    array = array_of(person, copies, 0.5, REALISTIC, rng)
    calls, truth = (
        table[ALLELES].to_numpy().clip(max=7) for table in (cn.fit_gphmm(array.probes).probes, array.truth)
    )
    chrom = np.searchsorted(chromosome_bounds(array.probes), np.arange(len(truth)), side="right")
    return pd.concat(
        [
            segment_hits(truth, calls, chrom).assign(score="recall"),
            segment_hits(calls, truth, chrom).assign(score="precision"),
        ]
    )


def run():
    series = cn.load_dataset("crl2324")
    fits = [
        (fraction, cn.fit_gphmm(probes), probes)
        for fraction, probes in series[series["fraction"] > 0].groupby("fraction")
    ]
    yield (
        "gphmm_dilutions",
        pd.DataFrame(
            {"fraction": fraction, "both": score_alleles(fit.probes, probes)["both"], "purity": fit.purity}
            for fraction, fit, probes in fits
        ),
    )
    with cn.workers() as executor:
        rows, calibrations = zip(*run_jobs(score_tumour, SCORING_SEEDS, executor), strict=True)
        hits = pd.concat(run_jobs(score_short_segments, SCORING_SEEDS[:12], executor))
    yield "gphmm_tumours", pd.DataFrame(rows)
    yield (
        "gphmm_calibration",
        pd.concat(calibrations).groupby(["kind", "right_ploidy", "bin"]).sum().reset_index(),
    )
    lengths = pd.cut(
        hits["n_probes"],
        [0, 14, 34, 74, 149, 299, np.inf],
        labels=["under 15", "15-34", "35-74", "75-149", "150-299", "300 or more"],
    )
    yield (
        "gphmm_segments",
        hits.groupby([lengths.rename("probes"), "score"])["hit"]
        .agg(share="mean", segments="size")
        .reset_index(),
    )
