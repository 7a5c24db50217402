"""Turn a chapter into the notebook that Quarto renders."""

import ast
import re
from pathlib import PurePosixPath

import yaml

from tests.site.links import GLOSSARY, addresses, anchor, anchor_entries, is_public, linker
from tests.site.reference import entry

_TITLE = re.compile(r"# (?P<title>.+)\s*(?:^> (?P<description>.+))?", re.MULTILINE)


def download_path(chapter):
    return f"notebooks/{chapter.name}"


def _text_cell(text, kind="markdown"):
    return {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)}


def _raw_html(markup):
    return f"\n```{{=html}}\n{markup}\n```\n"


def _output(output):
    """For an HTML output Quarto would fetch RequireJS, so tables are passed on as Markdown."""
    if markup := "".join(output.get("data", {}).get("text/html", "")):
        return {**output, "data": {"text/markdown": [_raw_html(markup)]}}
    return output


def _code_cell(cell, **options):
    options = {**cell.options, **options}
    if "fig-cap" in options:
        options.setdefault("fig-alt", options["fig-cap"])
    lines = yaml.safe_dump(options, allow_unicode=True, width=float("inf")).splitlines() if options else []
    return {
        **_text_cell("".join(f"#| {line}\n" for line in lines) + cell.text, "code"),
        "execution_count": None,
        "outputs": [_output(output) for output in cell.outputs],
    }


def _only_imports(cell):
    return cell.text.startswith(("import ", "from ")) and all(
        isinstance(node, ast.Import | ast.ImportFrom) for node in cell.statements
    )


def _summary(cell):
    """The line that stands for an exported cell when it is folded."""
    if _only_imports(cell):
        return "Imports"
    assigned = [node.targets[0] for node in cell.statements if isinstance(node, ast.Assign)]
    assigned += [node.target for node in cell.statements if isinstance(node, ast.AnnAssign)]
    names = [node.name for node in cell.definitions] or [ast.unparse(node).strip("()") for node in assigned]
    return "Source of " + ", ".join(f"`{name}`" for name in names) if names else "Source"


def _exported_cells(cell, chapter, address):
    """The cell's source, after the entries of what it defines. Open source speaks for its own small functions."""
    is_open, markup = "exports" in cell.flags, ""
    for definition in cell.definitions:
        public = is_public(definition.name, chapter)
        markup += f'<div id="{anchor(definition.name)}"></div>'
        if public or (definition.name[0] != "_" and (isinstance(definition, ast.ClassDef) or not is_open)):
            markup += entry(definition, cell.text, "cn." if public else "", address)
    options = {"echo": True, "code-fold": "show" if is_open else True, "code-summary": _summary(cell)}
    return [_text_cell(_raw_html(markup))] * bool(markup) + [_code_cell(cell, **options)]


def _breakable(text):
    """Let KaTeX end a line between the clauses of an equation."""
    return re.sub(r"(\\q?quad)\b", r"\1\\allowbreak", text)


def page(chapter):
    first, *rest = chapter.cells
    if not (title := _TITLE.match(first.text)):
        raise ValueError(f"{chapter.name} must open with '# Its title'.")
    front = {key: value for key, value in title.groupdict().items() if value}
    front["output-file"] = PurePosixPath(chapter.page).name
    link, address = linker(chapter), addresses(chapter)
    download = f'<a href="{chapter.way_to(download_path(chapter))}" download>Download this notebook</a>'
    cells = [
        _text_cell(f"---\n{yaml.safe_dump(front, allow_unicode=True)}---\n", "raw"),
        _text_cell(_raw_html(f'<p class="download">{download}</p>')),
        _text_cell(link(_breakable(first.text[title.end() :]))),
    ]
    is_source = any(cell.exported for cell in rest)
    for cell in rest:
        if cell.kind != "code":
            text = anchor_entries(cell.text) if chapter.name == GLOSSARY else cell.text
            cells.append(_text_cell(link(_breakable(text)), cell.kind))
        elif cell.text and cell.exported:
            cells += _exported_cells(cell, chapter, address)
        elif _only_imports(cell) and is_source:
            cells.append(_code_cell(cell, **{"code-fold": True, "code-summary": "Imports for the examples"}))
        elif cell.text and "hide" not in cell.flags:
            cells.append(_code_cell(cell))
    kernel = {"display_name": "python3", "language": "python", "name": "python3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
