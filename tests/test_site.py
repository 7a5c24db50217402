"""What the site needs of the notebooks, and the parts of its build that run without Quarto."""

import ast
import re
from pathlib import Path

import pytest
import yaml

import cnhmm_nb
from tests.browser import CHROMIUM, offline_page
from tests.notebooks import ROOT
from tests.site.build import sidebar
from tests.site.chapters import Cell, Chapter, chapters
from tests.site.check import CHECKS, dead_links, hidden_source, keyboard_faults
from tests.site.links import anchor_entries, glossary_entries, is_public, linker
from tests.site.pages import page
from tests.site.reference import Member, members


def chapter_of(*code):
    cells = [("markdown", "# Title\n\n> About it."), *(("code", text) for text in code)]
    return Chapter("guide/99_made_up.ipynb", [Cell.of({"cell_type": k, "source": text}) for k, text in cells])


def test_links_between_files_lead_somewhere():
    texts = [(path, path.read_text(encoding="utf-8")) for path in ROOT.glob("*.md")]
    for chapter in chapters():
        texts += [(ROOT / "nbs" / chapter.name, cell.markdown) for cell in chapter.cells]
    links = [(path, link) for path, text in texts for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", text)]
    assert len(links) > 100
    dead = [f"{path.relative_to(ROOT)}: {link}" for path, link in links if not (path.parent / link).exists()]
    assert not dead, "\n".join(dead)


def test_no_two_notebooks_share_a_page():
    assert len({chapter.page for chapter in chapters()}) == len(chapters())


def test_every_figure_has_a_caption():
    bare = [
        chapter.name
        for chapter in chapters()
        for cell in chapter.cells
        if cell.figures and "hide" not in cell.flags and "fig-cap" not in cell.options
    ]
    assert not bare, "\n".join(bare)


def test_every_field_of_a_public_result_has_a_meaning():
    defined = [(node, cell, home) for home in chapters() for cell in home.cells for node in cell.definitions]
    public = [node for node, _, home in defined if is_public(node.name, home)]
    assert {node.name for node in public} == set(cnhmm_nb.__all__)
    results = {node.name for node in public if isinstance(node, ast.ClassDef)}
    for node in public:
        if isinstance(node, ast.FunctionDef):
            results |= set(re.findall(r"\w+", ast.unparse(node.returns)))
    unexplained = [
        f"{home.name}: {node.name}.{member.name}"
        for node, cell, home in defined
        if isinstance(node, ast.ClassDef) and node.name in results
        for member in members(node, cell.text)
        if not member.meaning
    ]
    assert not unexplained, "\n".join(unexplained)


def test_members_take_their_meanings_from_comments_and_docstrings():
    source = '''
class Fit:
    purity: float  # tumour cells
    # one row
    # a segment
    rows: "Table" = field(default_factory=list)
    colour: str = "#fff"  # type: ignore
    _cache: int = 0

    @property
    def index(self) -> float:
        """Half the ploidy."""

    def at(self, gene: str, *, exact: bool = False) -> int:
        """Copies."""
'''
    assert members(ast.parse(source).body[0], source) == [
        Member("purity", "float", "tumour cells"),
        Member("rows", "Table", "one row a segment"),
        Member("colour", "str = '#fff'", ""),
        Member("index", "float", "Half the ploidy."),
        Member("at(gene, *, exact=False)", "int", "Copies."),
    ]


def test_a_page_keeps_all_source_and_gives_figures_alt_text():
    chapter = chapter_of(
        "#| default_exp made_up",
        "#| exports\nA = 1",
        "#| export\n#| hide\nB = 2",
        "#| hide\nsliders()",
        '#| fig-cap: "Seen: this."\ndraw()',
    )
    code = ["".join(cell["source"]) for cell in page(chapter)["cells"] if cell["cell_type"] == "code"]
    shown = [Cell.of({"cell_type": "code", "source": text}) for text in code]
    assert [(cell.text, cell.options.get("code-fold")) for cell in shown] == [
        ("A = 1", "show"),
        ("B = 2", True),
        ("draw()", None),
    ]
    assert shown[-1].options["fig-alt"] == "Seen: this."


def test_only_the_first_use_of_a_term_in_prose_is_linked():
    link = linker(chapter_of())
    untouched = (
        "## A clade\n\n`clade` $clade$ [a clade](x.ipynb) clade-like\n\n| clade |\n|---|\n\n```\nclade\n```"
    )
    assert link(untouched) == untouched
    assert re.fullmatch(
        r'\[Clades\]\(24_glossary.ipynb#clade "All the [^"]+"\)\{.term\} and a clade',
        link("Clades and a clade"),
    )
    assert link("a clade") == "a clade"
    assert "#circular-binary-segmentation" in link("CBS")
    assert link("`cn.estimate_sigma`") == "[`cn.estimate_sigma`](../core/noise.html#source-estimate_sigma)"


def test_each_term_is_defined_once_under_its_own_anchor():
    names = [name.lower() for names, _ in glossary_entries() for name in names]
    assert len(names) == len(set(names))
    assert {"nat", "clade", "amplicon", "dye bias", "cbs"} <= set(names)
    assert anchor_entries("**Dye bias**. Text.") == "[**Dye bias**.]{#dye-bias .defined} Text."


def test_the_sidebar_gives_each_page_to_its_first_pattern():
    contents = ["b/2*", {"section": "B", "contents": ["b/*"]}, {"section": "C", "contents": ["c/*"]}]
    unplaced = ["a/1", "b/1", "b/2", "b/3"]
    assert sidebar(contents, unplaced) == ["b/2", {"section": "B", "contents": ["b/1", "b/3"]}]
    assert unplaced == ["a/1"]


def test_every_notebook_has_a_section_in_the_sidebar():
    config = yaml.safe_load((ROOT / "_quarto.yml").read_text(encoding="utf-8"))
    unplaced = [chapter.name for chapter in chapters()]
    sidebar(config["website"]["sidebar"]["contents"], unplaced)
    assert unplaced == []


@pytest.mark.parametrize(
    ("folds", "n_faults"),
    [
        ([("A = 1\n", True), ("B = 2", False)], 0),
        ([("A = 1", True)], 1),
        ([("A = 1", False), ("B = 2", False)], 1),
        ([("B = 2", False), ("A = 1", True)], 1),
    ],
)
def test_the_check_finds_source_that_is_missing_folded_or_out_of_order(folds, n_faults):
    assert len(list(hidden_source(chapter_of("#| exports\nA = 1", "#| export\nB = 2"), folds))) == n_faults


def test_the_check_finds_dead_links():
    here = Path(__file__)
    links = {("page", here.as_uri() + ending) for ending in ("", "#there", "#gone", ".gone")}
    assert [fault[-5:] for fault in dead_links(links, {here: ["there"]})] == ["#gone", ".gone"]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_check_finds_each_fault_of_a_bad_page():
    bad = """<main><p>**bold**</p><div class="entry">__main__.Fit</div><img>
        <span class="math display"><span class="base" style="display: inline-block; width: 900px"></span></span>
        <p style="width: 20px; word-break: break-all">heterozygous</p>
        <table width=900><thead><tr><th>verdict<tbody><tr><td>holds</table></main>"""
    with offline_page() as (browser, _):
        browser.set_viewport_size({"width": 380, "height": 600})
        browser.set_content(bad)
        faults = browser.evaluate_handle(CHECKS).evaluate(
            "checks => [...checks.content(), ...checks.layout()]"
        )
        faults += keyboard_faults(browser)
    assert [fault.split(":")[0] for fault in faults] == [
        "unrendered maths",
        "raw Markdown",
        "a name reads __main__",
        "a figure has no alt text",
        "a figure does not enlarge",
        "not in the sidebar",
        "no notebook to download",
        "wider than the window",
        "an equation is too wide",
        "verdicts are out of view",
        "a word is broken",
        "the sidebar does not open by keyboard",
    ]
