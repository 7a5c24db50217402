"""Clocks and cores."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from jupyter_client.manager import run_kernel

COMMAND = Path(sys.executable).with_name("cnhmm")
# pip compiles a package's modules as it installs them; a checkout must be allowed to keep them compiled too
AS_INSTALLED = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def seconds(work, runs=5, warm_up=True):
    """The median wall time of some work."""
    times = []
    for _ in range(runs + warm_up):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[warm_up:])


def command(*arguments, env=AS_INSTALLED):
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True, env=env)


def cell_seconds(cell, runs=3):
    """The wall time of a cell in a new Jupyter kernel, until its figure arrives: at first, and the median of later runs."""
    with run_kernel(kernel_name="python3", env=AS_INSTALLED) as kernel:

        def run():
            outputs = []
            reply = kernel.execute_interactive(cell, output_hook=outputs.append)
            assert reply["content"]["status"] == "ok", reply["content"]
            assert any("image/png" in output["content"].get("data", {}) for output in outputs)

        return seconds(run, 1, False), seconds(run, runs, False)


@contextmanager
def one_core():
    """Hold every thread of this process, and its children, to one core. Linux only."""

    def allow(cores):
        for thread in Path("/proc/self/task").iterdir():
            os.sched_setaffinity(int(thread.name), cores)

    every = os.sched_getaffinity(0)
    allow({min(every)})
    try:
        yield
    finally:
        allow(every)
