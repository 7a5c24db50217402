"""Time and peak memory of the main functions at sizes tenfold apart, and on hard inputs. Each case has a process of its own."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import cnhmm_nb as cn
from cnhmm_nb.figures.style import png
from cnhmm_nb.simulate.arrays import REALISTIC
from cnhmm_nb.simulate.phylogenies import random_tree_ratios
from tests.benchmarks.patients import draw_patient
from tests.benchmarks.timing import seconds

SNPS, RATIOS = [60_000, 600_000, 6_000_000], [(100, 10_000), (100, 100_000), (100, 1_000_000)]


def array(n, purity=0.5):
    return cn.simulate_array(n, purity=purity, platform=REALISTIC, seed=100_520).probes


def ratios(size):
    return random_tree_ratios(*size, seed=100_521).ratios


def saved(table, folder):
    table = table.round(4).astype({"chrom": str})
    pyarrow.csv.write_csv(
        pa.Table.from_pandas(table, preserve_index=False), path := Path(mkdtemp(dir=folder), "input.csv")
    )
    return path


def shattered(n):
    """An array whose copy number changes every 100 probes."""
    blocks = np.random.default_rng(0).permutation(n // 100)
    probes = array(n, 0.8)
    return probes.assign(
        **{name: probes[name].to_numpy().reshape(-1, 100)[blocks].ravel() for name in ("lrr", "baf", "gc")}
    )


def contigs(table):
    return table.assign(chrom=np.arange(len(table)) // 50 + 100)


def drawn(result):
    return lambda: png(cn.plot(result))


# Each case: its sizes, and a function from a size and a scratch folder to the work to be timed
CASES = {
    "read_snp": (SNPS[1:], lambda n, folder: partial(cn.read_snp, saved(array(n), folder))),
    "fit_gphmm": (SNPS, lambda n, _: partial(cn.fit_gphmm, array(n))),
    "fit_gphmm, paper": (SNPS[:2], lambda n, _: partial(cn.fit_gphmm, array(n), model="paper")),
    "fit_gphmm, a segment per 100 probes": (SNPS[:2], lambda n, _: partial(cn.fit_gphmm, shattered(n))),
    "fit_gphmm, contigs of 50 probes": (SNPS[:2], lambda n, _: partial(cn.fit_gphmm, contigs(array(n)))),
    "plot of a fit": (SNPS[1:2], lambda n, _: drawn(cn.fit_gphmm(array(n)))),
    "fit_patient, 5 arrays": (
        SNPS[:2],
        lambda n, _: partial(cn.fit_patient, draw_patient(100_522, n).tables),
    ),
    "fit_hmmcna": (RATIOS, lambda size, _: partial(cn.fit_hmmcna, ratios(size))),
    "fit_hmmcna, paper": (RATIOS[:2], lambda size, _: partial(cn.fit_hmmcna, ratios(size), model="paper")),
    "unmix": (RATIOS[:2], lambda size, _: partial(cn.unmix, ratios(size))),
    "tree_files": (
        [(10, 10_000), (10, 100_000)],
        lambda size, folder: partial(
            lambda path: cn.tree_files([path], mkdtemp(dir=folder)), saved(ratios(size), folder)
        ),
    ),
}


def measure(name, size):
    sizes, prepare = CASES[name]
    with TemporaryDirectory() as folder:
        prepare(sizes[0], folder)()  # load the libraries and kernels
        work = prepare(size, folder)
        pa.default_memory_pool().release_unused()
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak memory of making the input
        elapsed = seconds(work, 1, False)
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
        elapsed = seconds(work, 3, False) if elapsed < 1 else elapsed
    return {
        "work": name,
        "size": " × ".join(f"{n:,}" for n in np.atleast_1d(size)),
        "seconds": elapsed,
        "peak_mb": peak,
    }


def run():
    cases = [(name, size) for name, (sizes, _) in CASES.items() for size in sizes]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
        yield "scaling", pd.DataFrame(processes.map(measure, *zip(*cases, strict=True)))
