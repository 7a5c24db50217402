// The interactive parts of a report. They draw and look up what Python computed, and call nothing themselves.
// Users' text reaches the page only as text nodes, and reaches Plotly only through `literal`.
"use strict";

const byId = (id) => document.getElementById(id);
const about = JSON.parse(byId("data-about").textContent);
const [BLUE, VERMILION, GREEN, GREY] = ["#0072B2", "#D55E00", "#009E73", "#666666"];
const MOST_POINTS = 2500; // drawn one by one; more are shaded by their density
const BINS = 600; // across the cohort's figure
const PRINTED_WIDTH = 680; // pixels, on A4 or US Letter

// ---- Data

function bytesOf(id) {
  const text = atob(byId(id).textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const unpacked = new Map();

function unpack(id) {
  if (!unpacked.has(id)) {
    const stream = new Blob([bytesOf(id)]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(id, new Response(stream).json());
  }
  return unpacked.get(id);
}

function rowsOf(columns) {
  const rows = Object.values(columns)[0].map(() => ({}));
  for (const [name, values] of Object.entries(columns)) values.forEach((value, i) => { rows[i][name] = value; });
  return rows;
}

const once = (make) => { let made; return () => (made ??= make()); };
const genes = once(async () => (byId("data-genes") ? rowsOf(await unpack("data-genes")) : []));
const cohortSegments = once(async () => rowsOf(await unpack("data-cohort")));

// The stored probes in a place. See `pack_signal` for the layout.
function probesIn(sample, chromosomes, place) {
  const data = new DataView(bytesOf(`data-signal-${sample}`).buffer), found = [];
  for (let at = 0; at < data.byteLength; at += 7) {
    const chrom = chromosomes[data.getUint8(at)], pos = data.getUint32(at + 1, true);
    if (!touches(place, { chrom, start: pos, end: pos })) continue;
    const lrr = data.getInt8(at + 5), baf = data.getUint8(at + 6);
    found.push({ x: xOf(place, chrom, pos), lrr: lrr === -128 ? null : lrr / 32, baf: baf === 255 ? null : baf / 250 });
  }
  return { found, stored: data.byteLength / 7 };
}

// ---- Text and tables

const literal = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const narrow = () => innerWidth < 600;

function shortened(text) {
  const half = narrow() ? 5 : 14;
  return literal(text.length > 2 * half + 1 ? `${text.slice(0, half)}…${text.slice(-half)}` : text);
}

function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value ?? "–";
  return value.toLocaleString("en", { maximumFractionDigits: 3 });
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function table(rows, columns) {
  const head = element("thead", {}, element("tr", {}, ...columns.map((name) => element("th", {}, ...name.split(/(?<=_)/).flatMap((part) => [part, element("wbr", {})])))));
  const body = element("tbody", {});
  for (const row of rows) {
    const line = body.appendChild(element("tr", { className: row.chosen ? "chosen" : "" }));
    for (const name of columns) line.appendChild(element("td", {}, shown(row[name]))).dataset.name = name;
  }
  return element("div", { className: rows.length > 25 ? "table long" : "table" }, element("table", { className: "wide" }, head, body));
}

// ---- Places: the whole genome (no `chrom`), or a range of one chromosome, perhaps around a gene

const lengths = new Map(about.chromosomes), offsets = new Map();
let genomeLength = 0;
for (const [chrom, length] of lengths) { offsets.set(chrom, genomeLength); genomeLength += length; }

const xOf = (place, chrom, pos) => ((place.chrom ? 0 : offsets.get(chrom)) + pos) / 1e6;
const touches = (place, row) =>
  place.chrom ? row.chrom === place.chrom && row.end >= place.start && row.start <= place.end : lengths.has(row.chrom);

function chromosomeAt(x) {
  return [...offsets].findLast(([, offset]) => offset <= Math.max(x, 0) * 1e6)[0];
}

async function placeOf(text) {
  const asked = text.replace(/[,\s]/g, "").replace("–", "-"), plain = asked.replace(/^chr/i, "").toUpperCase();
  if (!asked) return { name: "the whole genome", start: 0, end: genomeLength };
  const [, chrom, from, to] = plain.match(/^([^:]*)(?::(\d+)(?:-(\d+))?)?$/) ?? [];
  const around = (name, focus) => ({ name, focus, chrom: focus.chrom, start: Math.max(focus.start - 2e6, 0), end: focus.end + 2e6 });
  if (lengths.has(chrom)) {
    if (!from) return { name: `chromosome ${chrom}`, chrom, start: 0, end: lengths.get(chrom) };
    const [start, end] = [+from, +(to ?? from)].sort((a, b) => a - b);
    if (start === end) return around(`${chrom}:${shown(start)}`, { chrom, start, end });
    return { name: `${chrom}:${shown(start)}–${shown(end)}`, chrom, start, end };
  }
  const arm = about.arms.find((row) => row.arm.toUpperCase() === plain);
  if (arm) return { ...arm, name: arm.arm };
  const gene = (await genes()).find((row) => row.gene.toUpperCase() === asked.toUpperCase() && lengths.has(row.chrom));
  if (gene) return around(`${gene.gene} (${gene.chrom}:${shown(gene.start)}–${shown(gene.end)})`, gene);
  throw new RangeError(
    byId("data-genes")
      ? `There is no gene, arm or chromosome "${text}" in these data.`
      : `There is no chromosome "${text}" in these data. To look up genes and arms, run the command with --genome.`,
  );
}

// The controls that both figures share. `go` is called with the text of the place asked for.
function placeControls(prefix, go) {
  const select = byId(`${prefix}-chromosome`);
  select.append(new Option("Whole genome", ""), ...[...lengths.keys()].map((chrom) => new Option(`Chromosome ${chrom}`, chrom)));
  select.onchange = () => go(select.value);
  byId(`${prefix}-form`).onsubmit = (event) => { event.preventDefault(); go(byId(`${prefix}-place`).value); };
}

async function lookUp(prefix, text) {
  let place, problem = "";
  try {
    place = await placeOf(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    [place, problem] = [await placeOf(""), error.message];
  }
  byId(`${prefix}-problem`).textContent = problem;
  byId(`${prefix}-chromosome`).value = place.chrom ?? "";
  byId(`${prefix}-place`).value = text;
  return place;
}

// ---- Figures

async function draw(id, traces, layout) {
  const plot = byId(id), base = { font: { family: "system-ui, sans-serif", size: 12 }, showlegend: false, hovermode: "closest" };
  await Plotly.newPlot(plot, traces, { ...base, ...layout }, { responsive: true, displayModeBar: false, doubleClick: false, showTips: false });
  plot.style.height = `${layout.height}px`;
  return plot;
}

// Panels stacked over one genome axis. Dragging across them asks `go` for that range.
async function drawAlongGenome(id, place, traces, panels, layout, go) {
  const upright = (x0, x1, style) => ({ x0, x1, y0: 0, y1: 1, yref: "paper", layer: "below", ...style });
  const xaxis = { range: [place.start / 1e6, place.end / 1e6], anchor: "free", position: 0, showgrid: false, zeroline: false };
  const shapes = [];
  if (place.chrom) {
    xaxis.title = { text: `chromosome ${literal(place.chrom)} (Mb)` };
  } else {
    const named = [...lengths].filter(([, length], i) => (length / genomeLength) * byId(id).clientWidth > 20 || i % 2 === 0);
    const roomy = named.filter((_, i) => byId(id).clientWidth > 500 || i < 4 || i % 2 === 0);
    Object.assign(xaxis, { title: { text: "chromosome" }, tickangle: 0, tickfont: { size: 10 } });
    xaxis.tickvals = roomy.map(([chrom, length]) => xOf(place, chrom, length / 2));
    xaxis.ticktext = roomy.map(([chrom]) => literal(chrom));
    for (const offset of offsets.values()) shapes.push(upright(offset / 1e6, offset / 1e6, { type: "line", line: { color: "#ccc", width: 1 } }));
  }
  if (place.focus) {
    const style = { type: "rect", layer: "above", fillcolor: "rgba(0,158,115,.2)", line: { color: GREEN, width: 1 } };
    shapes.push(upright(place.focus.start / 1e6, place.focus.end / 1e6, style));
  }
  const axes = {}, total = panels.reduce((sum, panel) => sum + panel.share, 0);
  let top = 1;
  panels.forEach(({ share, title, ...axis }, i) => {
    const domain = [Math.max(top - share / total, 0), top - 0.04];
    axes[i ? `yaxis${i + 1}` : "yaxis"] = { domain, title: { text: title }, fixedrange: true, zeroline: false, automargin: true, ...axis };
    top -= share / total;
  });
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger scrolls the page
  const plot = await draw(id, traces, { xaxis, ...axes, shapes, dragmode, margin: { l: 50, r: 10, t: 10, b: 45 }, ...layout });
  plot.on("plotly_relayout", (change) => {
    if (!("xaxis.range[0]" in change)) return;
    const range = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
    const chrom = place.chrom ?? chromosomeAt((range[0] + range[1]) / 2);
    const [start, end] = range.map((x) => Math.min(Math.max(Math.round((x - xOf(place, chrom, 0)) * 1e6), 1), lengths.get(chrom)));
    go(`${chrom}:${start}-${end}`);
  });
  plot.on("plotly_doubleclick", () => go(""));
  return plot;
}

// One level line for each segment, wide enough to be seen.
function levels(place, segments, height, colour, width, more) {
  const x = [], y = [], text = [], least = (place.end - place.start) / 1e6 / 400;
  for (const segment of segments) {
    const left = xOf(place, segment.chrom, segment.start), right = xOf(place, segment.chrom, segment.end);
    const alleles = "major_cn" in segment ? `<br>${shown(segment.major_cn)} + ${shown(segment.minor_cn)} copies` : "";
    const label = `${literal(segment.chrom)}:${shown(segment.start)}–${shown(segment.end)}${alleles}`;
    x.push(left, (left + right) / 2, Math.max(right, left + least), null);
    y.push(height(segment), height(segment), height(segment), null);
    text.push(label, label, label, null);
  }
  return { x, y, text, mode: "lines", hoverinfo: "text", line: { color: colour, width }, ...more };
}

// ---- One sample

const linkTo = (sample, at = "", solution = "") => `#${new URLSearchParams({ sample, at, solution })}`;
let current = { sample: 0, at: "", solution: "" };

function goTo(change) {
  const { sample, at, solution } = { ...current, ...change };
  location.hash = linkTo(sample, at, solution);
}

// Probes as dots, or as shaded cells of height `dy`, a multiple of the step in which their values are stored.
function cloud(place, x, y, low, high, dy) {
  if (x.length <= MOST_POINTS) return { x, y, mode: "markers", marker: { color: GREY, size: x.length > 600 ? 3 : 4.5, opacity: 0.7 }, hoverinfo: "skip" };
  const columns = Math.ceil(byId("sample-plot").clientWidth / 2.5), left = place.start / 1e6, dx = (place.end - place.start + 1) / 1e6 / columns;
  const rowOf = (value) => Math.floor((value - low) / dy + 1e-6), counts = Array.from({ length: rowOf(high) + 1 }, () => new Array(columns).fill(0));
  y.forEach((value, i) => { if (value !== null) counts[rowOf(value)][Math.min(Math.floor((x[i] - left) / dx), columns - 1)]++; });
  const filled = Float64Array.from(counts.flat().filter(Boolean)).sort(), full = Math.max(filled[Math.floor(0.75 * filled.length)] ?? 0, 3);
  const z = counts.map((row) => row.map((count) => Math.sqrt(count / full)));
  const colorscale = [[0, "rgba(102,102,102,0)"], [1, "rgba(102,102,102,0.9)"]];
  return { type: "heatmap", z, x0: left + dx / 2, dx, y0: low + dy * 0.4, dy, zmin: 0, zmax: 1, colorscale, showscale: false, hoverinfo: "skip" };
}

function drawSample(place, segments, probes) {
  const traces = [], panels = [], axis = () => ({ yaxis: `y${panels.length > 1 ? panels.length : ""}` });
  const x = probes.map((probe) => probe.x);
  const mean = (segment) => segment.lrr ?? segment.log2 ?? null;
  if (probes.length || segments.some((segment) => mean(segment) !== null)) {
    const limit = Math.min(segments.reduce((most, segment) => Math.max(most, Math.abs(mean(segment)) + 0.4), 1.5), place.chrom ? 4 : 2);
    const within = (value) => (value === null ? null : Math.max(-limit, Math.min(limit, value)));
    panels.push({ share: 1, title: "log ratio", range: [-limit - 0.1, limit + 0.1] });
    traces.push({ ...cloud(place, x, probes.map((probe) => within(probe.lrr)), -limit, limit, 1 / 16), ...axis() });
    const called = (segment) => ("major_cn" in segment ? 0 : Math.sign(segment.call ?? 0));
    for (const [sign, colour] of [[0, "black"], [1, VERMILION], [-1, BLUE]]) {
      traces.push(levels(place, segments.filter((segment) => called(segment) === sign), (segment) => within(mean(segment)), colour, 2.5, axis()));
    }
  }
  if (probes.some((probe) => probe.baf !== null)) {
    panels.push({ share: 1, title: "BAF", range: [-0.03, 1.03], tickvals: [0, 0.5, 1] });
    traces.push({ ...cloud(place, x, probes.map((probe) => probe.baf), 0, 1, 0.016), ...axis() });
  }
  if (segments.some((segment) => "major_cn" in segment)) {
    const top = Math.min(segments.reduce((most, segment) => Math.max(most, segment.major_cn), 3), place.chrom ? 100 : 8);
    panels.push({ share: 1, title: "copies", range: [-0.1 * top, 1.12 * top], dtick: Math.ceil(top / 5) });
    for (const [allele, colour, shift] of [["major", VERMILION, 0.022], ["minor", BLUE, -0.022]]) {
      const height = (name) => (segment) => ((segment[name] ?? null) === null ? null : Math.min(segment[name], top) + shift * top);
      traces.push(levels(place, segments, height(`subclone_${allele}_cn`), colour, 2, { opacity: 0.45, ...axis() }));
      traces.push(levels(place, segments, height(`${allele}_cn`), colour, 4, { name: allele, showlegend: true, ...axis() }));
    }
  }
  const layout = {
    height: 90 + 150 * Math.max(panels.length, 1.5),
    showlegend: true,
    legend: { orientation: "h", x: 1, xanchor: "right", y: 0.97, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
  };
  return drawAlongGenome("sample-plot", place, traces.map((trace) => ({ showlegend: false, ...trace })), panels, layout, (at) => goTo({ at }));
}

function solutionParts(sample, solutions, seen) {
  if (!solutions.length) return [];
  const button = ({ solution, drawn }) => element("button", { onclick: () => goTo({ solution }) }, `${drawn ? "Show" : "Select"} ${solution}`);
  const rows = solutions.map((row) => ({
    ...row,
    chosen: row === seen,
    calls: row === seen ? (row.drawn ? "shown" : "") : row.drawn || sample.line ? button(row) : "",
  }));
  const parts = [element("h3", {}, "Solutions"), table(rows, ["solution", "purity", "ploidy", "probability", "evidence", "relation", "calls"].filter((name) => name in rows[0]))];
  if (sample.line && seen && !seen.reported) {
    parts.push(
      element("p", {}, `To select solution ${seen.solution}, make this the sample's row in ${about.sheet.name}:`),
      element("pre", { id: "sample-line" }, `${about.sheet.header}\n${sample.line.join(seen.solution)}`),
      element("p", {}, about.sheet.then),
    );
    if (about.sheet.command) parts.push(element("pre", { id: "sample-command" }, about.sheet.command));
  }
  return parts;
}

async function showSample(state) {
  const sample = about.samples[state.sample], view = await unpack(`data-view-${state.sample}`);
  const place = await lookUp("sample", state.at);
  current = state;
  const solutions = (view.solutions ? rowsOf(view.solutions) : []).map((row) => ({ ...row, drawn: row.reported || row.solution in view.alternatives }));
  const seen = solutions.find((row) => String(row.solution) === String(state.solution)) ?? solutions.find((row) => row.reported);
  const other = seen?.drawn && !seen.reported, stored = other ? view.alternatives[seen.solution] : view.segments;
  const segments = rowsOf(stored).filter((segment) => touches(place, segment));
  const verdict = other ? `solution ${seen.solution}, not the reported one: purity ${shown(seen.purity)}, ploidy ${shown(seen.ploidy)}` : sample.verdict;

  byId("sample-name").value = state.sample;
  byId("sample-title").textContent = verdict ? `${sample.name}: ${verdict}` : sample.name;
  byId("sample-flags").replaceChildren(
    ...sample.flags.map((flag) => element("p", { className: "flag" }, element("b", {}, `${flag}. `), about.flags[flag].join(" What to do: "))),
    ...sample.notes.map((note) => element("p", { className: "note" }, note)),
  );
  byId("sample-solutions").replaceChildren(...solutionParts(sample, solutions, seen));
  const rows = segments.map((segment) => ({ ...segment, chosen: place.focus && touches(place.focus, segment) }));
  const columns = Object.keys(stored).filter((name) => segments.some((segment) => segment[name] !== null));
  byId("sample-segments").replaceChildren(
    element("h3", {}, `Segments in ${place.name}`),
    rows.length ? table(rows, columns) : element("p", {}, "None: no probe lies here."),
  );

  const { found: probes, stored: kept } = probesIn(state.sample, view.chromosomes, place);
  const thinned = kept < view.n_probes ? ` This file holds ${shown(kept)} of the sample's ${shown(view.n_probes)}, favouring short segments; the calls used all.` : "";
  byId("sample-drawn").textContent = `${view.n_probes ? `${shown(probes.length)} probes are drawn.${thinned} ` : ""}Drag across the figure to zoom in; double-click to return.`;
  await drawSample(place, segments, probes);
}

function setUpSamples() {
  byId("sample-name").append(...about.samples.map(({ name, flags }, i) => new Option(flags.length ? `${name} (flagged)` : name, i)));
  const choose = (sample) => goTo({ sample: (sample + about.samples.length) % about.samples.length, solution: "" });
  byId("sample-name").onchange = (event) => choose(+event.target.value);
  byId("sample-previous").onclick = () => choose(current.sample - 1);
  byId("sample-next").onclick = () => choose(current.sample + 1);
  for (const id of ["sample-previous", "sample-next"]) byId(id).hidden = about.samples.length < 2;
  placeControls("sample", (at) => goTo({ at }));
}

// ---- The cohort

async function showCohort(text) {
  const place = await lookUp("cohort", text), segments = (await cohortSegments()).filter((segment) => touches(place, segment));
  const [left, step] = [place.start / 1e6, (place.end - place.start) / 1e6 / BINS];
  const x = Array.from({ length: BINS }, (_, bin) => left + (bin + 0.5) * step), counter = () => new Array(BINS).fill(0);
  const z = about.samples.map(() => new Array(BINS).fill(null)), [measured, gain, loss, loh] = [counter(), counter(), counter(), counter()];
  for (const segment of segments) {
    const [first, stop] = [segment.start, segment.end].map((pos) => Math.round((xOf(place, segment.chrom, pos) - left) / step));
    for (let bin = Math.max(first, 0); bin < Math.min(stop, BINS); bin++) {
      z[segment.sample][bin] = segment.state;
      measured[bin]++; gain[bin] += segment.state > 0; loss[bin] += segment.state < 0; loh[bin] += segment.loh;
    }
  }
  const most = Math.max(...measured);
  const curve = (name, counts, sign, color, fill) => {
    const shares = counts.map((count, bin) => (measured[bin] > most / 2 ? (100 * count) / measured[bin] : 0));
    const hover = { customdata: shares, hovertemplate: `${name} in %{customdata:.0f}%<extra></extra>` };
    return { name, x, y: shares.map((share) => sign * share), mode: "lines", line: { color, width: 1, shape: "hvh" }, fill, ...hover };
  };
  const colours = Object.values(about.colours), few = about.samples.length <= 40;
  const colorscale = colours.flatMap((colour, i) => [[i / colours.length, colour], [(i + 1) / colours.length, colour]]);
  const heat = { type: "heatmap", x, z, zmin: -2.5, zmax: 2.5, colorscale, showscale: false, hoverinfo: "none", yaxis: "y2" };
  const keys = Object.entries(about.colours).map(([name, color]) => ({ name, x: [null], y: [null], mode: "markers", marker: { color, symbol: "square", size: 11 } }));
  const areas = [curve("gain", gain, 1, VERMILION, "tozeroy"), curve("loss", loss, -1, BLUE, "tozeroy")].map((area) => ({ ...area, showlegend: false }));
  const rowsHeight = Math.min(40 + 16 * about.samples.length, few ? 680 : 480), ticks = [-100, -50, 0, 50, 100];
  const panels = [
    { share: 190, title: "% of samples", range: [-103, 103], tickvals: ticks, ticktext: ticks.map(Math.abs) },
    { share: rowsHeight, title: few ? "" : "samples", range: [z.length - 0.5, -0.5], showgrid: false, tickfont: { size: 10 },
      tickvals: few ? z.map((_, i) => i) : [], ticktext: few ? about.samples.map(({ name }) => shortened(name)) : [] },
  ];
  const legend = { orientation: "h", x: 0, y: 0.98, yanchor: "bottom", itemclick: false, itemdoubleclick: false };
  const layout = { height: 280 + rowsHeight, showlegend: true, legend };
  byId("cohort-title").textContent = `Gains, losses and LOH in ${place.name}`;
  const plot = await drawAlongGenome("cohort-plot", place, [...areas, ...keys, curve("LOH", loh, -1, "black", "none"), heat], panels, layout, (at) => inTurn(() => showCohort(at)));
  plot.on("plotly_hover", ({ points: [point] }) => { plot.title = point.data.type === "heatmap" ? about.samples[point.y].name : ""; });
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.data.type === "heatmap") goTo({ sample: point.y, at: place.chrom ? text : chromosomeAt(point.x), solution: "" });
  });

  const changed = place.focus ? segments.filter((segment) => touches(place.focus, segment) && (segment.state || segment.loh)) : [];
  const rows = changed.sort((a, b) => b.total_cn - a.total_cn).map((segment) => ({
    ...segment,
    sample: element("a", { href: linkTo(segment.sample, text) }, about.samples[segment.sample].name),
    call: Object.keys(about.colours)[segment.state + 2],
    loh: Boolean(segment.loh),
  }));
  const count = `Changed at ${place.name}: ${new Set(changed.map((segment) => segment.sample)).size} of ${about.samples.length} samples`;
  const columns = ["sample", "call", "total_cn", "major_cn", "minor_cn", "loh", "start", "end"];
  byId("cohort-segments").replaceChildren(...(place.focus ? [element("h3", {}, count)] : []), ...(rows.length ? [table(rows, columns)] : []));
}

// ---- The tree

async function showTree() {
  const nodes = about.tree, branches = nodes.filter((node) => node.parent !== null), tips = nodes.filter((node) => node.observed);
  const reach = Math.max(...nodes.map((node) => node.x), 1), path = (rows, ends) => rows.flatMap((node) => [...ends(node), null]);
  const lines = (rows, x, y, line) => ({ x: path(rows, x), y: path(rows, y), mode: "lines", line, hoverinfo: "skip" });
  const traces = [
    lines(tips, (tip) => [tip.x, 1.05 * reach], (tip) => [tip.y, tip.y], { color: "#bbb", width: 1, dash: "dot" }),
    lines(branches, (node) => [nodes[node.parent].x, nodes[node.parent].x, node.x], (node) => [nodes[node.parent].y, node.y, node.y], { color: "#222", width: 2 }),
    {
      x: branches.map((node) => (node.x + nodes[node.parent].x) / 2),
      y: branches.map((node) => node.y),
      text: branches.map((node) => String(node.length)),
      hovertext: branches.map((node) => literal(node.label)),
      customdata: branches.map((node) => node.anchor),
      mode: "markers+text", hoverinfo: "text", cliponaxis: false, textfont: { size: 10 },
      marker: { size: narrow() ? 18 : 22, color: "white", line: { color: BLUE, width: 1.5 } },
    },
  ];
  const supported = branches.filter((node) => node.support !== null && !narrow());
  traces.push({ x: supported.map((node) => node.x), y: supported.map((node) => node.y), text: supported.map((node) => ` ${Math.round(100 * node.support)}%`),
    mode: "text", textposition: "middle right", textfont: { size: 10, color: GREY }, hoverinfo: "skip" });
  const fixed = { fixedrange: true, showgrid: false, zeroline: false };
  const plot = await draw("tree-plot", traces, {
    height: 90 + (tips.length > 40 ? 24 : 40) * tips.length,
    dragmode: false,
    margin: { l: 15, r: 10, t: 10, b: 45 },
    xaxis: { ...fixed, range: [-0.03 * reach, 1.05 * reach], title: { text: "events since the normal cell" } },
    yaxis: { ...fixed, range: [tips.length - 0.4, -0.6], side: "right", automargin: true, tickvals: tips.map((tip) => tip.y), ticktext: tips.map((tip) => shortened(tip.name)) },
  });
  plot.on("plotly_click", ({ points: [point] }) => { location.hash = point.customdata; follow(); });
}

async function listGenes(button) {
  const place = await placeOf(button.dataset.genes);
  button.replaceWith([...new Set((await genes()).filter((gene) => touches(place, gene)).map((gene) => gene.gene))].join(", "));
}

// ---- Starting, and following links

// Figures are drawn one after another, so that the last thing asked for is the last one shown.
let queue = Promise.resolve(), waiting = 0;
function inTurn(work) {
  document.body.ariaBusy = String(++waiting > 0);
  queue = queue.then(() => new Promise((resume) => setTimeout(resume))).then(work).catch(reportError).finally(() => { document.body.ariaBusy = String(--waiting > 0); });
}

function follow() {
  const asked = new URLSearchParams(location.hash.slice(1)), target = byId(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (!about.samples[asked.get("sample")]) return false;
  inTurn(async () => {
    await showSample({ sample: +asked.get("sample"), at: asked.get("at") ?? "", solution: asked.get("solution") ?? "" });
    const { top, bottom } = byId("sample-plot").getBoundingClientRect();
    if (bottom < 100 || top > innerHeight - 100) byId("sample-form").scrollIntoView();
  });
  return true;
}

addEventListener("hashchange", follow);
addEventListener("click", ({ target }) => {
  if (target.dataset?.genes) listGenes(target);
  if (target.hash && target.hash === location.hash) follow(); // the same link again
});
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    plot.style.setProperty("--print-zoom", Math.min(PRINTED_WIDTH / plot.querySelector("svg").width.baseVal.value, 1));
  }
});

if (about.tree) inTurn(showTree);
if (about.samples.length) {
  setUpSamples();
  if (!follow()) inTurn(() => showSample(current));
}
if (byId("cohort-form")) {
  placeControls("cohort", (at) => inTurn(() => showCohort(at)));
  inTurn(() => showCohort(""));
}
