"""`python -m tests.site` fails if a built page has a dead link, unrendered maths, or content wider than the window."""

import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.browser import offline_page
from tests.notebooks import NOTEBOOKS, ROOT

UNRENDERED = r"""() => [
  ...[...document.querySelectorAll('.math')].filter(e => !e.querySelector('.katex') || e.querySelector('.katex-error')),
  ...[...document.querySelectorAll('main p, main li')].filter(e => !e.querySelector('.math, code') && /\$\$|\\[a-z]{3}/.test(e.textContent)),
].map(e => e.textContent.slice(0, 60))"""


def site_faults():
    pages = [ROOT / "_docs" / path.relative_to(ROOT / "nbs") for path in NOTEBOOKS]
    pages = [path.with_name(path.stem.lstrip("0123456789_") + ".html") for path in pages]
    anchors, links = {}, set()
    with offline_page() as (page, faults):
        for path in pages:
            page.set_viewport_size({"width": 1400, "height": 900})
            page.goto(path.as_uri())
            faults += [f"unrendered maths: {text}" for text in page.evaluate(UNRENDERED)]
            anchors[path] = {"", *page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")}
            links |= {
                (path, link)
                for link in page.evaluate("[...document.links].map(e => e.href)")
                if link.startswith("file:")
            }
            for width in (1400, 380):
                page.set_viewport_size({"width": width, "height": 900})
                if page.evaluate("document.documentElement.scrollWidth") > width + 1:
                    faults.append(f"wider than {width} pixels")
            yield from (f"{path.relative_to(ROOT)}: {fault}" for fault in faults)
            faults.clear()
    for path, link in sorted(links):
        address = urlsplit(link)
        target = Path(unquote(address.path))
        if unquote(address.fragment) not in anchors.get(
            target / "index.html" if target.is_dir() else target, ()
        ):
            yield f"{path.relative_to(ROOT)}: dead link: {link}"


if __name__ == "__main__":
    found = list(site_faults())
    print(*found, f"{len(NOTEBOOKS)} pages checked, {len(found)} faults", sep="\n")
    sys.exit(bool(found))
