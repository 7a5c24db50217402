"""Find and execute the notebooks. `python -m tests.notebooks [PATH...]` stores the outputs of a full run."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)


def printed_text(notebook):
    """Everything that the cells of a parsed notebook printed."""
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return "".join("".join(output.get("text", "")) for output in outputs)


@contextmanager
def fresh_kernel_cache():
    """Give numba an empty cache, or it would find kernels from older versions of a cell. The data's cache is kept."""
    import pooch

    data = pooch.os_cache("cnhmm_nb")
    data.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        Path(os.environ["XDG_CACHE_HOME"], "cnhmm_nb").symlink_to(data)
        yield


def open_lab():
    with fresh_kernel_cache():
        subprocess.run([Path(sys.executable).with_name("jupyter"), "lab", ROOT / "nbs"])


def execute(path, save=False):
    """Run one notebook in this process, which it leaves unfit for another, and return what it printed."""
    import loky
    from execnb.shell import CaptureShell
    from fastcore.nbio import read_nb, write_nb
    from nbdev.clean import clean_nb

    path = Path(path).resolve()
    notebook = read_nb(path)
    os.chdir(path.parent)
    with fresh_kernel_cache():
        shell = CaptureShell(path)
        try:
            shell.run_all(notebook, exc_stop=True)
        except Exception:
            raise RuntimeError(shell.prettytb(fname=path)) from None
        finally:
            loky.get_reusable_executor().shutdown()
    if save:
        for cell in notebook.cells:
            if cell.source.startswith("#| hide\n"):  # sliders, which work only beside a live kernel
                cell["outputs"] = []
        clean_nb(notebook, allowed_cell_metadata_keys=["jupyter"])
        write_nb(notebook, path)
    return printed_text(notebook)


def execute_apart(path, save=False):
    """Run one notebook in a new process, forked from one that has the slow libraries loaded."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preload"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(execute, path, save).result()


if __name__ == "__main__":
    os.environ.pop("CNHMM_QUICK", None)
    with TemporaryDirectory() as os.environ["CNHMM_RESULTS"]:
        for notebook in sys.argv[1:] or NOTEBOOKS:
            started = time.perf_counter()
            execute_apart(notebook, save=True)
            print(
                f"{Path(notebook).resolve().relative_to(ROOT)}: {time.perf_counter() - started:.1f} s",
                flush=True,
            )
