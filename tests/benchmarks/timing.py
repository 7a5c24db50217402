"""Clocks and cores."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client import KernelManager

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


@contextmanager
def notebook():
    """A new Jupyter kernel, as a function that runs a cell and waits for its figure."""

    def run(cell):
        outputs = []
        reply = client.execute_interactive(cell, output_hook=outputs.append)
        assert reply["content"]["status"] == "ok", reply["content"]
        assert any("image/png" in output["content"].get("data", {}) for output in outputs)

    with TemporaryDirectory() as folder:
        kernel = KernelManager(transport="ipc", ip=str(Path(folder, "kernel")))
        kernel.start_kernel(env=AS_INSTALLED)
        client = kernel.client()
        try:
            client.start_channels()
            client.wait_for_ready(60)
            yield run
        finally:
            client.stop_channels()
            kernel.shutdown_kernel(now=True)


def cell_seconds(cell):
    """The wall time of a cell that draws a figure: as the first of a notebook, and when it is run again."""
    with notebook() as run:
        run(cell)  # leaves numba's compiled code on disk
    with notebook() as run:
        return seconds(lambda: run(cell), 1, False), seconds(lambda: run(cell), 3, False)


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
