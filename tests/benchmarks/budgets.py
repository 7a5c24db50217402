"""Whole commands against their time budgets, on all cores."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.core.settings import load_settings
from cnhmm_nb.paper.study import Study
from cnhmm_nb.paper.sweep import sweep_table
from cnhmm_nb.simulate.arrays import REALISTIC
from tests.benchmarks.timing import command, one_core, seconds


def fresh_install(folder, array):
    """The first and second call from a copy of the package beside which nothing can be written."""
    package = shutil.copytree(
        Path(cn.__file__).parent, folder / "site" / "cnhmm_nb", ignore=shutil.ignore_patterns("__pycache__")
    )
    for parent in {path.parent for path in package.rglob("*.py")}:
        (parent / "__pycache__").touch()  # unlike permissions, this stops root too
    environment = {**os.environ, "PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(folder / "cache")}

    def call():
        command("call", array, "-o", mkdtemp(dir=folder), env=environment)
        return {path: path.stat().st_mtime_ns for path in (folder / "cache").rglob("*.nbc")}

    yield "First cnhmm call after an install, compiling included", 20, seconds(call, 1, False), 1
    assert (compiled := call()) and call() == compiled, "a later call compiled again"
    yield "Later calls, package folder read-only, no compiling", None, seconds(call, 3, False), 3


def run():
    with TemporaryDirectory() as name:
        folder = Path(name)
        arrays = [folder / f"T{i}.txt" for i in range(100)]
        for i, path in enumerate(arrays):
            if i < 10:
                cn.simulate_array(
                    300_000, purity=0.3 + i / 15, platform=REALISTIC, seed=100_510 + i
                ).probes.round(4).to_csv(path, sep="\t", index=False)
            else:
                path.symlink_to(arrays[i % 10])
        rows = [
            (
                "import cnhmm_nb",
                0.5,
                seconds(lambda: subprocess.run([sys.executable, "-c", "import cnhmm_nb"], check=True)),
                5,
            ),
            ("cnhmm --help", 0.5, seconds(lambda: command("--help")), 5),
            *fresh_install(folder, arrays[0]),
            (
                "cnhmm reproduce --quick",
                30,
                seconds(lambda: command("reproduce", "--quick", "-o", folder / "quick"), 3),
                3,
            ),
            (
                "cnhmm reproduce",
                600,
                seconds(lambda: command("reproduce", "-o", folder / "full"), 1, False),
                1,
            ),
        ]
        with cn.workers() as executor:
            rows.append(
                (
                    "The full HMMCNA sweep",
                    180,
                    seconds(lambda: sweep_table(Study(load_settings(False), executor)), 1, False),
                    1,
                )
            )
        yield "budgets", pd.DataFrame(rows, columns=["work", "budget", "seconds", "runs"])

        def cohort():
            return seconds(lambda: command("call", *arrays, "-o", mkdtemp(dir=folder)), 1, False)

        both = cohort()
        with one_core():
            row = {
                "work": "A cohort of 100 arrays of 300,000 SNPs, on two cores",
                "peer": "one core",
                "target": 1.7,
                "ours": both,
                "theirs": cohort(),
            }
        yield "cohort_speed", pd.DataFrame([row])
    processor = next(
        line.split(":")[1].strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines()
        if "model name" in line
    )
    yield (
        "machine",
        pd.DataFrame(
            [{"processor": processor, "cores": os.cpu_count(), "python": platform.python_version()}]
        ),
    )
