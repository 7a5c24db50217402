"""Whole commands, on all cores."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.core.settings import shipped
from cnhmm_nb.simulate.arrays import REALISTIC
from tests.benchmarks.timing import command, seconds


def fresh_install(folder, array):
    """The first and second call from a copy of the package beside which nothing can be written."""
    package = shutil.copytree(
        Path(cn.__file__).parent, folder / "site" / "cnhmm_nb", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package.parent / "data").symlink_to(shipped("data"))
    for parent in {path.parent for path in package.rglob("*.py")}:
        (parent / "__pycache__").touch()  # unlike permissions, this stops root too
    environment = {**os.environ, "PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(folder / "cache")}

    def call():
        command("call", array, "-o", mkdtemp(dir=folder), env=environment)
        return {path: path.stat().st_mtime_ns for path in (folder / "cache").rglob("*.nbc")}

    yield "First cnhmm call after an install, compiling included", seconds(call, 1, False), 1
    assert (compiled := call()) and call() == compiled, "a later call compiled again"
    yield "Later calls, package folder read-only, no compiling", seconds(call, 3, False), 3


def run():
    with TemporaryDirectory() as name:
        folder = Path(name)
        probes = cn.simulate_array(300_000, platform=REALISTIC, seed=100_510).probes
        probes.round(4).to_csv(array := folder / "array.txt", sep="\t", index=False)
        importing = [sys.executable, "-c", "import cnhmm_nb"]
        rows = [
            ("import cnhmm_nb", seconds(lambda: subprocess.run(importing, check=True)), 5),
            ("cnhmm --help", seconds(lambda: command("--help")), 5),
            *fresh_install(folder, array),
            ("cnhmm reproduce", seconds(lambda: command("reproduce", "-o", folder / "full"), 1, False), 1),
            (
                "cnhmm reproduce --quick",
                seconds(lambda: command("reproduce", "--quick", "-o", folder / "quick"), 1, False),
                1,
            ),
        ]
    yield "budgets", pd.DataFrame(rows, columns=["work", "seconds", "runs"])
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
