// What Quarto leaves undone: the keyboard, and tables and equations on a narrow screen.

function serveKeyboard() {
  for (const toggle of document.querySelectorAll("#quarto-sidebar a.sidebar-item-text:not([href])")) {
    toggle.tabIndex = 0;
    toggle.setAttribute("role", "button");
    toggle.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle.click();
    });
  }
  const main = document.querySelector("main");
  main.tabIndex = -1;
  const skip = Object.assign(document.createElement("a"), { href: `#${main.id}`, className: "skip" });
  skip.textContent = "Skip to the text";
  document.body.prepend(skip);
}

// A table of sentences that is too wide becomes a card for each row. A table of numbers scrolls, under its verdicts.
function labelTables() {
  for (const table of document.querySelectorAll("main table")) {
    const heads = [...(table.tHead?.rows ?? [])];
    const rows = [...table.tBodies].flatMap((body) => [...body.rows]);
    const regular = [...heads, ...rows].every((row) => row.cells.length === heads[0]?.cells.length);
    const wordy = rows.some((row) => [...row.cells].some((cell) => /\S+ \S+ \S/.test(cell.textContent)));
    const judged = heads.some((head) => head.lastElementChild.textContent.trim() === "verdict");
    table.classList.toggle("judged", judged);
    if (!regular || !(wordy || judged)) continue;
    table.classList.add("wordy");
    for (const row of rows) {
      for (const cell of row.cells) {
        cell.dataset.label = heads.map((head) => head.cells[cell.cellIndex].innerText.trim()).join(" ").trim();
      }
    }
  }
}

// Long code in a sentence may end a line after its punctuation, so that it need not do so within a name.
function loosenCode() {
  for (const code of document.querySelectorAll("main :not(pre) > code")) {
    if (code.childElementCount || !/\S{20}/.test(code.textContent)) continue;
    const parts = code.textContent.split(/(?<=[(=,./[])/);
    code.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
  }
}

// KaTeX may end a line after any relation. Keep each clause together, so that it prefers the gaps between them.
function groupClauses() {
  for (const equation of document.querySelectorAll(".katex-display .katex-html")) {
    let clause = null;
    for (const piece of equation.querySelectorAll(":scope > .base")) {
      if (!clause) piece.before((clause = Object.assign(document.createElement("span"), { className: "clause" })));
      clause.append(piece);
      const gaps = [...piece.querySelectorAll(":scope > .mspace")];
      if (gaps.some((gap) => parseFloat(gap.style.marginRight) >= 1)) clause = null;
    }
  }
}

function fitToWidth() {
  for (const table of document.querySelectorAll("table.wordy")) {
    table.classList.remove("cards");
    table.classList.toggle("cards", table.scrollWidth > table.clientWidth + 1);
  }
  for (const formula of document.querySelectorAll("main .math")) {
    formula.style.fontSize = "";
    const room = formula.closest("p, li, td, dd, figcaption, div").clientWidth;
    const widest = Math.max(...[...formula.querySelectorAll(".base")].map((piece) => piece.offsetWidth));
    if (room && widest > room) formula.style.fontSize = `${(98 * room) / widest}%`;
  }
}

serveKeyboard();
labelTables();
loosenCode();
addEventListener("load", () => {
  groupClauses();
  fitToWidth();
  document.fonts.ready.then(fitToWidth);
});
addEventListener("resize", fitToWidth);
addEventListener("toggle", fitToWidth, true);
