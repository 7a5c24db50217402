"""What `cnhmm call` and a notebook add to their fits, and how quickly a report opens."""

import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.simulate.arrays import REALISTIC
from cnhmm_nb.simulate.phylogenies import random_tree_ratios
from tests.benchmarks.patients import draw_patient
from tests.benchmarks.scaling import saved
from tests.benchmarks.timing import cell_seconds, command, one_core, seconds
from tests.browser import drawn, offline_page
from tests.test_reports import large_report


def arrays(count, size):
    return [
        cn.simulate_array(
            size, purity=0.3 + 0.6 * i / count, platform=REALISTIC, seed=100_700 + i
        ).probes.round(4)
        for i in range(count)
    ]


def call(folder, *arguments, runs=1):
    return seconds(lambda: command("call", *arguments, "-o", mkdtemp(dir=folder)), runs, warm_up=runs > 1)


def one_array(folder):
    for size in (12_000, 300_000, 3_000_000):
        arrays(1, size)[0].to_csv(folder / "one.txt", sep="\t", index=False)
        yield f"One array of {size:,} SNPs", "seconds", call(folder, folder / "one.txt", runs=5)


def small_arrays(folder):
    """Fifty arrays, each in ten files. Their fits alone are timed once and counted ten times."""
    tables, files = arrays(50, 12_000), [folder / f"S{i}.txt" for i in range(500)]
    for i, path in enumerate(files):
        if i < len(tables):
            tables[i].to_csv(path, sep="\t", index=False)
        else:
            shutil.copy(files[i % len(tables)], path)
    tidy = [cn.read_snp(path) for path in files[: len(tables)]]
    cn.fit_gphmm(tidy[0])
    with one_core():
        fits = 10 * seconds(lambda: [cn.fit_gphmm(probes).purity for probes in tidy], 1, False)
        whole = call(folder, *files, "-j", 1)
    yield "500 arrays of 12,000 SNPs, on one core", "seconds", whole
    yield "500 arrays of 12,000 SNPs, over their fits alone", "times", whole / fits


def on_two_cores(folder, work, files):
    both = call(folder, *files, "-j", 2)
    with one_core():
        alone = call(folder, *files, "-j", 1)
    yield f"{work} of 300,000 SNPs, on two cores", "seconds", both
    yield f"{work}, two cores against one", "times faster", alone / both


def large_arrays(folder):
    """Ten arrays, each ten times: in one file, and in a file each."""
    texts = [table.to_csv(sep="\t", index=False) for table in arrays(10, 300_000)] * 10
    lines, files = [text.split("\n", 1) for text in texts[:10]], [folder / f"T{i}.txt" for i in range(100)]
    with (folder / "cohort.txt").open("w") as file:
        file.write(f"{lines[0][0]}\tsample\n")
        file.writelines(lines[i % 10][1].replace("\n", f"\tT{i}\n") for i in range(100))
    for path, text in zip(files, texts, strict=True):
        path.write_text(text)
    os.sync()  # or the system would write them out during the timing
    yield from on_two_cores(folder, "One file of 100 arrays", [folder / "cohort.txt"])
    yield from on_two_cores(folder, "A file each for 100 arrays", files)


def in_a_notebook(folder):
    """From files to a figure on the page, at the usual size and at ten times that."""
    for times in (1, 10):
        snps, probes, each = 600_000 * times, 80_000 * times, 100_000 * times
        array, ratios = (
            saved(arrays(1, snps)[0], folder),
            saved(random_tree_ratios(6, probes, seed=100_701).ratios, folder),
        )
        regions = [str(saved(table, folder)) for table in draw_patient(100_702, each).tables.values()]
        results = {
            f"an array of {snps:,} SNPs": f"cn.fit_gphmm(cn.read_snp({str(array)!r}))",
            f"the tree of {probes:,} × 6 log ratios": f"cn.build_tree(cn.fit_hmmcna(cn.read_ratios({str(ratios)!r})))",
            f"the tree of five arrays of {each:,} SNPs": f"cn.fit_patient(dict(cn.iter_snp({regions})), genome='hg38')",
        }
        for work, result in results.items():
            first, later = cell_seconds(
                f"import cnhmm_nb as cn\ndisplay(result := {result})\ncn.plot(result)"
            )
            yield f"Notebook: read, fit and draw {work}, in a new kernel", "seconds", first
            yield f"Notebook: read, fit and draw {work}, again", "seconds", later


def opening(folder):
    size, times = (folder / "report.html").write_bytes(large_report(500).encode()), []
    with offline_page() as (page, faults):
        for _ in range(3):
            page.goto("about:blank")
            started = time.perf_counter()
            page.goto((folder / "report.html").as_uri())
            loaded = time.perf_counter()
            drawn(page)
            times.append((loaded - started, time.perf_counter() - started))
    assert not faults
    loaded, finished = pd.DataFrame(times).median()
    yield "A report of 500 samples", "MB", size / 1e6
    yield "A report of 500 samples, until it has loaded", "seconds", loaded
    yield "A report of 500 samples, until its figures are drawn", "seconds", finished


def run():
    with TemporaryDirectory() as name:
        rows = [
            row
            for part in (one_array, small_arrays, large_arrays, in_a_notebook, opening)
            for row in part(Path(name))
        ]
    yield "command_speed", pd.DataFrame(rows, columns=["work", "unit", "measured"])
