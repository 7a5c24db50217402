"""Clocks and cores."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("cnhmm")


def seconds(work, runs=5, warm_up=True):
    """The median wall time of some work."""
    times = []
    for _ in range(runs + warm_up):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[warm_up:])


def command(*arguments, **options):
    subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True, **options)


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
