"""The notebooks run, their stored outputs are from a full run, and the package is what they export."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cnhmm_nb
from cnhmm_nb.core.settings import QUICK_NOTICE
from cnhmm_nb.io.datasets import PASSED_OVER
from tests.notebooks import NOTEBOOKS, ROOT, execute_apart, printed_text

LAYERS = [
    "core",
    "io",
    "phylo",
    "hmmcna",
    "gphmm",
    "patient",
    "cohort",
    "simulate",
    "baselines",
    "figures",
    "workflow",
    "paper",
    "cli",
]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")


@each_notebook
def test_notebook_runs(path):
    notices = [line for line in execute_apart(path).splitlines() if line.startswith(PASSED_OVER)]
    if notices:
        pytest.skip(f"The other cells ran. {notices[0]}")


@each_notebook
def test_stored_outputs_are_from_a_full_run(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell["outputs"]]
    assert outputs or not code
    assert not [
        output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"
    ]
    assert QUICK_NOTICE not in printed_text(notebook)
    assert PASSED_OVER not in printed_text(notebook)


def test_package_is_what_the_notebooks_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", symlinks=True)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "cnhmm_nb").mkdir()
    shutil.copy(ROOT / "cnhmm_nb" / "__init__.py", tmp_path / "cnhmm_nb")
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)

    def modules(root):
        return {
            path.relative_to(root): path.read_text(encoding="utf-8")
            for path in (root / "cnhmm_nb").rglob("*.py")
        }

    fresh, kept = modules(tmp_path), modules(ROOT)
    assert [name for name in fresh.keys() | kept.keys() if fresh.get(name) != kept.get(name)] == [], (
        "Run `make export`"
    )


def test_modules_import_only_from_earlier_layers():
    crossings = []
    for path in (ROOT / "cnhmm_nb").glob("*/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (
                node.level == 2 or (node.module or "").startswith("cnhmm_nb.")
            ):
                layer = (node.module or "core").removeprefix("cnhmm_nb.").split(".")[0]
                crossings.append((path.parent.name, layer))
    assert len(crossings) > 100
    assert [pair for pair in crossings if LAYERS.index(pair[1]) > LAYERS.index(pair[0])] == []


def test_public_names_load_lazily():
    assert all(getattr(cnhmm_nb, name).__name__ == name for name in cnhmm_nb.__all__)
    assert not set(cnhmm_nb.__all__) & set(LAYERS)
    script = "import sys, cnhmm_nb.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
