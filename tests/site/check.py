"""`python -m tests.site.check [NOTEBOOK...]` reads the built site in Chromium, and fails on what a reader would trip over."""

import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.browser import offline_page
from tests.site.build import SITE, chosen_chapters

CHECKS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
DESK, PHONE = 1400, 380
SETTLED = (
    "document.fonts.ready.then(() => new Promise(done => requestAnimationFrame(() => setTimeout(done))))"
)


def hidden_source(chapter, folds):
    """Exported cells that are not on the page, in their order, open or folded as they ask."""
    remaining = [("".join(text.split()), is_open) for text, is_open in folds]
    for cell in chapter.cells:
        wanted = ("".join(cell.text.split()), "exports" in cell.flags)
        if cell.exported and wanted in remaining:
            del remaining[: remaining.index(wanted) + 1]
        elif cell.exported and cell.text:
            yield f"hidden source: {cell.text.splitlines()[0]}"


def layout_faults(page, checks):
    page.evaluate("document.querySelectorAll('details.solution').forEach(fold => fold.open = true)")
    for width in (DESK, PHONE) if page.viewport_size["width"] == DESK else (PHONE, DESK):  # resizing is slow
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate(SETTLED)
        yield from (f"at {width} pixels, {fault}" for fault in checks.evaluate("checks => checks.layout()"))


def keyboard_faults(page):
    """Tab to a closed section of the sidebar, open it, and tab to its first page."""
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.locator("#quarto-sidebar .sidebar-item-text[aria-expanded=false]:focus").count():
            page.keyboard.press("Enter")
            page.wait_for_selector(".sidebar-section.collapsing", state="detached")
            page.keyboard.press("Tab")
            break
    if not page.locator(".sidebar-section a:focus").count():
        yield "the sidebar does not open by keyboard"


def dead_links(links, anchors):
    for name, link in sorted(links):
        address = urlsplit(link)
        target = Path(unquote(address.path))
        target = target / "index.html" if target.is_dir() else target
        if not target.exists() or unquote(address.fragment) not in {"", *anchors.get(target, ())}:
            yield f"{name}: dead link: {link.removeprefix(SITE.as_uri())}"


def site_faults(shown, is_whole):
    anchors, links = {}, set()
    with offline_page() as (page, faults):
        page.set_viewport_size({"width": DESK, "height": 900})
        for chapter in shown:
            page.goto((SITE / chapter.page).as_uri())
            checks = page.evaluate_handle(CHECKS)
            faults += checks.evaluate("checks => checks.content()")
            faults += hidden_source(chapter, checks.evaluate("checks => checks.sources()"))
            anchors[SITE / chapter.page] = checks.evaluate("checks => checks.anchors()")
            links |= {(chapter.name, link) for link in checks.evaluate("checks => checks.links()")}
            faults += layout_faults(page, checks)
            if chapter.name == "index.ipynb":
                page.set_viewport_size({"width": DESK, "height": 900})
                faults += keyboard_faults(page)
            yield from (f"{chapter.name}: {fault}" for fault in faults)
            faults.clear()
    if is_whole:
        yield from dead_links(links, anchors)


if __name__ == "__main__":
    shown = chosen_chapters(sys.argv[1:])
    found = list(site_faults(shown, is_whole=not sys.argv[1:]))
    print(*found, f"{len(shown)} pages checked, {len(found)} faults", sep="\n")
    sys.exit(bool(found))
