"""`python -m tests.site.build KATEX [NOTEBOOK...]` builds the site into _docs/. Naming notebooks makes a preview."""

import json
import os
import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from nbdev.quarto_render import render_quarto

from tests.notebooks import ROOT
from tests.site.chapters import chapters
from tests.site.pages import download_path, page

SITE = ROOT / "_docs"
MOST_WORKERS = 4  # each Quarto process needs about a gigabyte


def chosen_chapters(paths):
    """The chapters at these paths, or all of them."""
    wanted = {Path(path).resolve() for path in paths}
    return [chapter for chapter in chapters() if not wanted or ROOT / "nbs" / chapter.name in wanted]


def sidebar(contents, unplaced):
    """Replace each pattern by the pages that it is the first to match, taking them out of `unplaced`."""
    filled = []
    for item in contents:
        if isinstance(item, str):
            filled += [unplaced.pop(unplaced.index(name)) for name in unplaced[:] if fnmatch(name, item)]
        elif pages := sidebar(item["contents"], unplaced):
            filled.append({**item, "contents": pages})
    return filled


def stage(folder, shown):
    """Write a Quarto project of these chapters."""
    config = yaml.safe_load((ROOT / "_quarto.yml").read_text(encoding="utf-8"))
    menu, unplaced = config["website"]["sidebar"], [chapter.name for chapter in shown]
    menu["contents"] = sidebar(menu["contents"], unplaced) + unplaced
    shutil.copytree(ROOT / "nbs", folder, ignore=shutil.ignore_patterns("*.ipynb", ".*"), dirs_exist_ok=True)
    (folder / "_quarto.yml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    for chapter in shown:
        (folder / chapter.name).write_text(json.dumps(page(chapter)), encoding="utf-8")


def build(katex, shown):
    shutil.rmtree(SITE, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        project = Path(scratch) / "book"
        stage(project, shown)
        render_quarto(project, project / "_site", min(os.cpu_count(), MOST_WORKERS))
        shutil.move(project / "_site", SITE)
    shutil.copytree(katex / "fonts", SITE / "katex" / "fonts")
    for name in ("katex.min.js", "katex.min.css"):
        shutil.copy(katex / name, SITE / "katex")
    for chapter in shown:
        (copy := SITE / download_path(chapter)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "nbs" / chapter.name, copy)


if __name__ == "__main__":
    build(Path(sys.argv[1]), chosen_chapters(sys.argv[2:]))
