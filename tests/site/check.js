// Each function lists the faults that a reader would meet on the open page.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const brief = (element) => element.textContent.trim().replace(/\s+/g, " ").slice(0, 70);
  const outOfView = (element) => element.getBoundingClientRect().right > innerWidth + 1;
  const SMALLEST_MATHS = 10; // pixels

  function* prose() {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      if (!walker.currentNode.parentElement.closest("pre, .math, style, script")) yield walker.currentNode;
    }
  }

  function* content() {
    for (const formula of all(".math")) {
      const failed = !formula.querySelector(".katex") || formula.querySelector(".katex-error");
      if (failed) yield `unrendered maths: ${brief(formula)}`;
    }
    const raw = /\$\$|\$\S*[\\_^]|\\[a-z]{3}|\*\*\w|`|\]\(|\| ?:?---|^#+ |#\||:::|\{[.#=]\w/;
    for (const text of prose()) {
      if (!text.parentElement.closest("code") && raw.test(text.data)) yield `raw Markdown: ${brief(text)}`;
    }
    for (const part of all("main .entry, main .cell-output")) {
      if (part.textContent.includes("__main__")) yield `a name reads __main__: ${brief(part)}`;
    }
    for (const image of all("main img")) {
      if (!image.alt.trim()) yield "a figure has no alt text";
      if (!image.closest("a.lightbox")) yield `a figure does not enlarge: ${image.alt}`;
    }
    if (!document.querySelector("#quarto-sidebar a.active")) yield "not in the sidebar";
    if (!document.querySelector("main a[download]")) yield "no notebook to download";
  }

  function* layout() {
    if (document.documentElement.scrollWidth > innerWidth + 1) yield "wider than the window";
    for (const formula of all("main .math.display")) {
      const cut = [...formula.querySelectorAll(".base, .tag")].some(outOfView);
      const tiny = parseFloat(getComputedStyle(formula.querySelector(".katex") ?? formula).fontSize) < SMALLEST_MATHS;
      if (cut || tiny) yield `an equation is too wide: ${brief(formula.querySelector("annotation") ?? formula)}`;
    }
    for (const head of all("main thead th").filter((cell) => brief(cell) === "verdict")) {
      const fromEnd = head.cellIndex - head.parentElement.cells.length; // a row may lack its first cells
      const cells = [...head.closest("table").tBodies[0].rows].map((row) => [...row.cells].at(fromEnd));
      if (cells.some((cell) => cell && outOfView(cell))) yield "verdicts are out of view";
    }
    const range = document.createRange();
    for (const text of prose()) {
      // A longer word, such as a checksum, may not fit on a phone's line
      for (const word of text.data.matchAll(/(?<!\w)\w{4,24}(?!\w)/g)) {
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        const lines = new Set([...range.getClientRects()].filter((box) => box.width).map((box) => box.top));
        if (lines.size > 1) yield `a word is broken: ${word[0]}`;
      }
    }
  }

  return {
    content: () => [...content()],
    layout: () => [...layout()],
    sources: () => all("main details.code-fold").map((fold) => [fold.querySelector("pre").textContent, fold.open]),
    anchors: () => all("[id]").map((element) => element.id),
    links: () => [...document.links].map((link) => link.href).filter((href) => href.startsWith("file:")),
  };
})()
