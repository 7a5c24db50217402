"""What the site needs to know about a notebook. All is read from its text, so a build runs no cell."""

import ast
import json
import posixpath
import re
from dataclasses import dataclass
from functools import cache

import yaml
from nbdev.config import nbpath2html

from tests.notebooks import NOTEBOOKS, ROOT

EXPORTS = {"export", "exports", "exporti"}
_DIRECTIVE = re.compile(r"#\| *([\w-]+)(:?)")


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown", "code" or "raw"
    text: str  # without its directives
    flags: frozenset  # nbdev's directives, such as "export" and "hide"
    options: dict  # Quarto's, such as "fig-cap"
    outputs: list

    @classmethod
    def of(cls, stored):
        lines, flags, options = "".join(stored["source"]).splitlines(), set(), []
        while stored["cell_type"] == "code" and lines and lines[0].startswith("#|"):
            line = lines.pop(0)
            if (directive := _DIRECTIVE.match(line)) and not directive[2]:
                flags.add(directive[1])
            else:
                options.append(line[2:].removeprefix(" "))
        return cls(
            stored["cell_type"],
            "\n".join(lines).strip("\n"),
            frozenset(flags),
            yaml.safe_load("\n".join(options)) or {},
            stored.get("outputs", []),
        )

    @property
    def exported(self):
        return bool(self.flags & EXPORTS)

    @property
    def figures(self):
        return sum(any(kind.startswith("image/") for kind in out.get("data", ())) for out in self.outputs)

    @property
    def markdown(self):
        """The Markdown that the cell is, or that it showed when it ran."""
        shown = ["".join(output.get("data", {}).get("text/markdown", "")) for output in self.outputs]
        return self.text if self.kind == "markdown" else "\n".join(shown)

    @property
    def statements(self):
        return ast.parse(self.text).body

    @property
    def definitions(self):
        """The functions and classes that the cell exports."""
        statements = self.statements if self.exported else []
        return [node for node in statements if isinstance(node, ast.FunctionDef | ast.ClassDef)]


@dataclass(frozen=True)
class Chapter:
    name: str  # its path under nbs/, such as "core/05_noise.ipynb"
    cells: list

    @property
    def page(self):
        """Its path in the site, which drops the number."""
        return nbpath2html(self.name).as_posix()

    def way_to(self, path):
        """A path in the site, as a link from this chapter's page."""
        return posixpath.relpath(path, posixpath.dirname(self.name) or ".")


@cache
def chapters():
    """Every notebook, by folder and number."""
    return [
        Chapter(
            path.relative_to(ROOT / "nbs").as_posix(),
            [Cell.of(cell) for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]],
        )
        for path in NOTEBOOKS
    ]
