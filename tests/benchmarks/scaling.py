"""Time and peak memory of the public functions at three sizes, and on hard inputs. Each case has a process of its own."""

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
from cnhmm_nb.simulate.phylogenies import random_tree_ratios, simulate_patient
from tests.benchmarks.timing import seconds

SNPS, RATIOS = [60_000, 600_000, 6_000_000], [(10, 10_000), (100, 100_000), (100, 1_000_000)]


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


def report(n_samples, n_probes, folder):
    path, probes = Path(mkdtemp(dir=folder), "report.csv"), array(n_probes).round(4)
    header, body = probes.assign(sample="@").to_csv(index=False).split("\n", 1)
    with path.open("w") as file:
        file.writelines([header + "\n", *(body.replace("@", f"T{i}") for i in range(n_samples))])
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


def noise(size):
    table = ratios(size)
    return table.assign(
        **{
            name: np.random.default_rng(i).normal(0, 0.3, len(table))
            for i, name in enumerate(table.columns[2:])
        }
    )


def drawn(result, plot=cn.plot):
    return lambda: png(plot(result))


# Each case: its sizes, and a function from a size and a scratch folder to the work to be timed
CASES = {
    "read_snp": (SNPS, lambda n, folder: partial(cn.read_snp, saved(array(n), folder))),
    "fit_gphmm": (SNPS, lambda n, _: partial(cn.fit_gphmm, array(n))),
    "fit_gphmm, paper": (SNPS, lambda n, _: partial(cn.fit_gphmm, array(n), model="paper")),
    "fit_gphmm, flat genome": (SNPS, lambda n, _: partial(cn.fit_gphmm, array(n, 0.0))),
    "fit_gphmm, a segment per 100 probes": (SNPS, lambda n, _: partial(cn.fit_gphmm, shattered(n))),
    "fit_gphmm, contigs of 50 probes": (SNPS[:2], lambda n, _: partial(cn.fit_gphmm, contigs(array(n)))),
    "plot of a fit": (SNPS, lambda n, _: drawn(cn.fit_gphmm(array(n)))),
    "plot_surface": (SNPS[:2], lambda n, _: drawn(cn.fit_gphmm(array(n)), cn.plot_surface)),
    "copy_number_at": (
        SNPS[:2],
        lambda n, _: partial(cn.copy_number_at, cn.fit_gphmm(array(n)), "17:35000000-35200000"),
    ),
    "simulate_array": (SNPS, lambda n, _: partial(array, n)),
    "fit_patient, 5 arrays": (
        [30_000, 300_000, 3_000_000],
        lambda n, _: partial(
            cn.fit_patient,
            {name: one.probes for name, one in simulate_patient([0.3, 0.5, 0.6, 0.7, 0.9], n)[0].items()},
        ),
    ),
    "iter_snp, samples of 100,000 SNPs": (
        [3, 30, 300],
        lambda m, folder: partial(lambda path: sum(1 for _ in cn.iter_snp(path)), report(m, 100_000, folder)),
    ),
    "call_files, samples of 12,000 SNPs": (
        [5, 50, 500],
        lambda m, folder: partial(
            lambda path: cn.call_files([path], mkdtemp(dir=folder)), report(m, 12_000, folder)
        ),
    ),
    "read_ratios": (RATIOS, lambda size, folder: partial(cn.read_ratios, saved(ratios(size), folder))),
    "estimate_sigma": (RATIOS, lambda size, _: partial(cn.estimate_sigma, ratios(size))),
    "fit_hmmcna": (RATIOS, lambda size, _: partial(cn.fit_hmmcna, ratios(size))),
    "fit_hmmcna, paper": (RATIOS, lambda size, _: partial(cn.fit_hmmcna, ratios(size), model="paper")),
    "fit_hmmcna, pure noise": (RATIOS, lambda size, _: partial(cn.fit_hmmcna, noise(size))),
    "fit_hmmcna, contigs of 50 probes": (
        RATIOS[:2],
        lambda size, _: partial(cn.fit_hmmcna, contigs(ratios(size))),
    ),
    "unmix": (RATIOS, lambda size, _: partial(cn.unmix, ratios(size))),
    "plot of a joint fit": (RATIOS[:2], lambda size, _: drawn(cn.fit_hmmcna(ratios(size)))),
    "build_tree": (
        [(10, 20_000), (100, 20_000), (500, 20_000)],
        lambda size, _: partial(cn.build_tree, cn.fit_hmmcna(ratios(size))),
    ),
    "plot of a tree": (RATIOS[:2], lambda size, _: drawn(cn.build_tree(cn.fit_hmmcna(ratios(size))))),
    "genes_in": (
        RATIOS[:2],
        lambda size, _: partial(cn.genes_in, cn.fit_hmmcna(ratios(size)).markers, cn.load_genes("hg18")),
    ),
    "tree_files": (
        RATIOS[:2],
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
        page = (
            max((path.stat().st_size for path in Path(folder).rglob("report.html")), default=np.nan) / 2**20
        )
        elapsed = seconds(work, 3, False) if elapsed < 1 else elapsed
    return {
        "work": name,
        "size": " × ".join(f"{n:,}" for n in np.atleast_1d(size)),
        "seconds": elapsed,
        "peak_mb": peak,
        "report_mb": page,
    }


def run():
    cases = [(name, size) for name, (sizes, _) in CASES.items() for size in sizes]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
        yield "scaling", pd.DataFrame(processes.map(measure, *zip(*cases, strict=True)))
