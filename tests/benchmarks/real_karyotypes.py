"""The default GPHMM on held-out real karyotypes, as arrays and as exomes, and on real read counts."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.core.genome import run_bounds, spans
from cnhmm_nb.io.datasets import BINNED_PATIENTS
from cnhmm_nb.simulate.reads import GENOME, simulate_counts
from cnhmm_nb.workflow.jobs import run_jobs
from tests.benchmarks.tumours import SCORING_SEEDS, draw_exome, draw_real_tumour, score_autosomes

ARRAY_SEEDS = range(SCORING_SEEDS[0], SCORING_SEEDS[0] + 800)
PLOIDY_WITHIN = 0.2
ARM_SIZED = 30e6
FRACTION_WITHIN = 0.1


def _autosomal_segments(fit):
    return int((~fit.segments["chrom"].isin(["X", "Y"])).sum())


def score_subclones(fit, tumour):
    """How many arm-sized stretches are subclonal, how many are called so, and how many at the right fraction.

    A probe that is called clonal has a fraction of 0, so a missed subclone counts as wrong.
    """
    truth = tumour.truth.loc[fit.probes.index]
    called = np.repeat(fit.segments["subclone_fraction"].fillna(0).to_numpy(), fit.segments["n_probes"])
    bounds = run_bounds(fit.probes["chrom"].cat.codes.to_numpy(), truth["subclonal"].to_numpy())
    stretches = spans(fit.probes, bounds[:-1], bounds[1:])
    chosen = truth["subclonal"].to_numpy()[bounds[:-1]] & (stretches["end"] - stretches["start"] >= ARM_SIZED)
    firsts, stops = bounds[:-1][chosen], bounds[1:][chosen]
    medians = np.array([np.median(called[first:stop]) for first, stop in zip(firsts, stops, strict=True)])
    errors = medians - truth["subclone_fraction"].to_numpy()[firsts]
    return {
        "subclonal_arms": len(errors),
        "arms_found": np.count_nonzero(medians),
        "fractions_right": np.count_nonzero(np.abs(errors) <= FRACTION_WITHIN),
    }


def score(draw, seed):
    """One simulated tumour's row. An array is fitted without its normal, as ASCAT's is.

    `odd_share` is the clonal genome with an odd count of either allele. Near 0, only a prior tells it from its half.
    """
    tumour, about = draw(seed)
    started = time.process_time()
    fit = cn.fit_gphmm(tumour.probes, genome=about["genome"])
    seconds = time.process_time() - started
    near = (fit.solutions["ploidy"] - tumour.ploidy).abs() < PLOIDY_WITHIN
    return {
        **about,
        **score_autosomes(fit.probes, tumour),
        "odd_share": (tumour.truth[["minor_cn", "major_cn"]] % 2)
        .any(axis=1)[~tumour.truth["subclonal"]]
        .mean(),
        "purity": fit.purity,
        "ploidy_right": abs(fit.ploidy - tumour.ploidy) < PLOIDY_WITHIN,
        "probability": fit.solutions["probability"].max(),
        "truth_listed": near.any(),
        **score_subclones(fit, tumour),
        "segments": _autosomal_segments(fit),
        "flags": "; ".join(fit.flags),
        "cpu_seconds": seconds,
    }


def real_counts():
    """Each real sample alone, beside ASCAT (with GC correction) or HATCHet."""
    ascat = pd.read_csv(Path(__file__).parents[2] / "data" / "benchmarks" / "ascat_real_counts.csv")
    others = pd.concat(
        [
            ascat[ascat["gc_corrected"]].assign(tool="ASCAT"),
            cn.load_dataset("hatchet_answers").assign(tool="HATCHet"),
        ]
    ).set_index("sample")[["tool", "purity", "ploidy", "segments"]]
    samples = {name: cn.load_dataset(name) for name in ("stomach", "panel")}
    for patient in BINNED_PATIENTS:
        samples |= dict(iter(cn.load_dataset(patient).groupby("sample")))
    for name, counts in samples.items():
        fit = cn.fit_gphmm(counts, genome="hg19")
        yield {
            "sample": name,
            "purity": fit.purity,
            "ploidy": fit.ploidy,
            "probability": fit.solutions["probability"].max(),
            "segments": _autosomal_segments(fit),
            "flags": "; ".join(fit.flags),
            **others.loc[name].add_prefix("other_"),
        }


def _read_and_fit(path):
    cn.fit_gphmm(simulate_counts(replace(GENOME, n_genes=20_000)).probes)  # loads the compiled kernels
    started = time.process_time()
    counts = cn.read_counts(path)
    read = time.process_time()
    fit = cn.fit_gphmm(counts)
    return {
        "snps": len(counts),
        "read_seconds": read - started,
        "fit_seconds": time.process_time() - read,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "purity": fit.purity,
        "ploidy": fit.ploidy,
    }


def _write_genome(n_snps, seed, path):
    import pyarrow as pa
    import pyarrow.csv

    tumour = simulate_counts(replace(GENOME, n_genes=n_snps), seed=seed)
    pyarrow.csv.write_csv(pa.Table.from_pandas(tumour.probes.round({"gc": 3})), path)
    return {"true_purity": tumour.purity, "true_ploidy": tumour.ploidy}


def large_counts(seed, sizes=(1_000_000, 4_000_000)):
    """CPU time and peak memory to read and fit a whole genome. Each step has a new process, whose peak is its own."""
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as apart,
    ):
        for n_snps in sizes:
            path = Path(folder, "counts.csv")
            truth = apart.submit(_write_genome, n_snps, seed, path).result()
            yield {**apart.submit(_read_and_fit, path).result(), **truth}


def run():
    with cn.workers() as executor:
        arrays = pd.DataFrame(run_jobs(partial(score, draw_real_tumour), ARRAY_SEEDS, executor))
    yield "gphmm_real_karyotypes", arrays
    yield "gphmm_exomes", pd.DataFrame(score(draw_exome, seed) for seed in SCORING_SEEDS[:60])
    yield "gphmm_real_counts", pd.DataFrame(real_counts())
    yield "gphmm_large_counts", pd.DataFrame(large_counts(SCORING_SEEDS[0]))
