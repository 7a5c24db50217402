"""Find and execute the notebooks. `python -m tests.notebooks [PATH...]` stores the outputs of a full run."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)


def printed_text(notebook):
    """Everything that the cells of a parsed notebook printed."""
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return "".join("".join(output.get("text", "")) for output in outputs)


def execute(path, *, save=False):
    """Run one notebook in this process, which it leaves unfit for another, and return what it printed."""
    from execnb.shell import CaptureShell
    from fastcore.nbio import read_nb, write_nb
    from nbdev.clean import clean_nb

    path = Path(path).resolve()
    notebook = read_nb(path)
    os.chdir(path.parent)
    # numba must not find kernels that it cached from older versions of these cells
    with tempfile.TemporaryDirectory() as cells:
        os.environ["XDG_CACHE_HOME"] = cells
        shell = CaptureShell(path)
        try:
            shell.run_all(notebook, exc_stop=True)
        except Exception:
            raise RuntimeError(shell.prettytb(fname=path)) from None
    if save:
        clean_nb(notebook, allowed_out_metadata_keys=["image/png"])
        write_nb(notebook, path)
    return printed_text(notebook)
