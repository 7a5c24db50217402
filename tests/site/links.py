"""Links that no author writes: from a name to its definition, and from a term to the glossary."""

import ast
import re
from collections import defaultdict
from functools import cache

import cnhmm_nb
from tests.site.chapters import chapters

GLOSSARY = "guide/24_glossary.ipynb"
# An entry is a paragraph that opens with its names: "**Circular binary segmentation**, **CBS**. A way to..."
_ENTRY = re.compile(r"^((?:\*\*[^*]+\*\*(?:, )?)+)\. (.+)$", re.MULTILINE)
_NOT_PROSE = r"""
    (?s:```.*?```) | (?s:\$\$.*?\$\$) | \$[^$\n]+\$       # code and maths
  | !?\[(?:[^][]|\[[^]]*\])*\]\([^)]*\) | </?\w[^>\n]*>   # links and tags
  | ^\#.*$ | ^:::.*$ | ^\|.*\n\|[-:|\ ]+$                 # headings, of the page and of tables
"""


def anchor(name):
    return f"source-{name}"


@cache
def homes():
    """The chapters that define each exported name."""
    found = defaultdict(list)
    for chapter in chapters():
        for cell in chapter.cells:
            for definition in cell.definitions:
                found[definition.name].append(chapter)
    return dict(found)


def is_public(name, chapter):
    """Whether this chapter's `name` is the one under `cn.`"""
    return cnhmm_nb._HOMES.get(name, "").replace(".", "/") + ".html" == chapter.page


def addresses(chapter):
    """A function from a name to the link that it should have in this chapter, or None."""
    imported = {
        alias.name: node.module.removeprefix("cnhmm_nb.").replace(".", "/") + ".html"
        for cell in chapter.cells
        if cell.kind == "code" and "import" in cell.text
        for node in cell.statements
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }

    def address(name):
        options = homes().get(name, [])
        known = [home for home in options if home is chapter or home.page == imported.get(name)]
        known += [home for home in options if is_public(name, home)]
        # A plain word, such as `posterior`, is more often a column than the function of that name
        if len(options) == 1 and (name[0].isupper() or "_" in name):
            known += options
        return f"{chapter.way_to(known[0].page)}#{anchor(name)}" if known else None

    return address


def _slug(term):
    return re.sub(r"\W+", "-", term.lower())


def _names(entry):
    return re.findall(r"\*\*([^*]+)\*\*", entry[1])


def glossary_entries():
    """Each entry's names and its definition."""
    [glossary] = [chapter for chapter in chapters() if chapter.name == GLOSSARY]
    return [(_names(entry), entry[2]) for cell in glossary.cells for entry in _ENTRY.finditer(cell.text)]


def anchor_entries(text):
    """The glossary's text, with an anchor on each entry."""
    return _ENTRY.sub(lambda entry: f"[{entry[1]}.]{{#{_slug(_names(entry)[0])} .defined}} {entry[2]}", text)


@cache
def _terms():
    """The anchor and first sentence for each spelling of a term, and a pattern for them all."""
    spellings = {}
    for names, definition in glossary_entries():
        sentence = re.sub(r'\]\([^)]*\)|[][*`$"|\\]', "", re.split(r"(?<=\.) (?=[A-Z\[])", definition)[0])
        for name in names:
            lower = name if name[1].isupper() else name[0].lower() + name[1:]
            for spelling in (name, lower, name[0].upper() + name[1:]):
                spellings[spelling] = _slug(names[0]), sentence
    either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    pattern = rf"{_NOT_PROSE} | `(?P<code>[^`\n]+)` | (?<![\w-])(?P<term>{either})s?(?![\w-])"
    return spellings, re.compile(pattern, re.VERBOSE | re.MULTILINE)


def linker(chapter):
    """A function that adds the links to this chapter's Markdown, cell after cell. A term is linked only once."""
    (spellings, pattern), address, seen = _terms(), addresses(chapter), set()
    glossary = chapter.way_to(GLOSSARY)

    def link(found):
        if found["code"] and (href := address(found["code"].removeprefix("cn.").removesuffix("()"))):
            return f"[{found[0]}]({href})"
        if found["term"] and chapter.name != GLOSSARY:
            slug, sentence = spellings[found["term"]]
            if slug not in seen:
                seen.add(slug)
                return f'[{found[0]}]({glossary}#{slug} "{sentence}"){{.term}}'
        return found[0]

    return lambda text: pattern.sub(link, text)
