"""The reports, used in Chromium as a reviewer would use them."""

import re
import shlex
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cnhmm_nb as cn
from cnhmm_nb.cohort.results import load_results
from cnhmm_nb.gphmm.result import FLAGS, FLAT
from cnhmm_nb.io.builds import chromosome_arms
from cnhmm_nb.io.datasets import available
from cnhmm_nb.simulate.phylogenies import random_tree_ratios
from cnhmm_nb.workflow.conclusions import cohort_report
from cnhmm_nb.workflow.viewer import MOST_PROBES, sample_view
from tests.browser import CHROMIUM, drawn, offline_page
from tests.test_commands import NAMES, cnhmm, write_report

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
TUMOURS = [*NAMES[:2], "</script><!--" + "long_name_" * 8]
WIDE, PHONE, PAPER = ({"width": width, "height": 800} for width in (1200, 360, 700))


def on_hg19(probes):
    """Simulated positions, stretched to the chromosomes of hg19."""
    if not available("cytobands_hg19", "genes_hg19", "gc_hg19"):
        pytest.skip("The genes of hg19 are not on this machine")
    lengths = probes["chrom"].astype(str).map(chromosome_arms("hg19").groupby("chrom")["end"].max())
    return probes.assign(
        pos=(probes["pos"] / probes.groupby("chrom")["pos"].transform("max") * lengths).astype(int)
    )


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder, purities = (
        tmp_path_factory.mktemp("calls"),
        dict(zip([*TUMOURS, "blood"], [0.6, 0.8, 0.5, 0], strict=True)),
    )
    arrays = {
        name: on_hg19(cn.simulate_array(15_000, purity=purity, seed=i).probes)
        for i, (name, purity) in enumerate(purities.items())
    }
    (folder / "broken.txt").write_text("chrom,pos,lrr,baf\n1,100,high,0.5\n")
    cnhmm(
        "call",
        write_report(folder / "in.txt", arrays),
        folder / "broken.txt",
        "--genome",
        "hg19",
        "-o",
        folder / "out",
    )
    return folder / "out"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder, ratios = tmp_path_factory.mktemp("tree"), on_hg19(random_tree_ratios(5, 10_000).ratios)
    ratios.rename(columns=dict(zip(["S1", "S2", "S3"], TUMOURS, strict=True))).to_csv(
        folder / "in.csv", index=False
    )
    assert (
        cnhmm(
            "tree", folder / "in.csv", "--genome", "hg19", "--bootstrap", 10, "-o", folder / "out"
        ).exit_code
        == 0
    )
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    with offline_page() as opened:
        yield opened


@pytest.fixture
def report(browser):
    """Opens a folder's report. Afterwards, no script may have failed and nothing been fetched."""
    page, faults = browser

    def opened(folder, size=WIDE):
        page.goto("about:blank")
        page.emulate_media(media="screen")
        page.set_viewport_size(size)
        page.goto((folder / "report.html").as_uri())
        drawn(page)
        return page

    faults.clear()
    yield opened
    assert faults == []


def cells(page, where, column):
    return page.locator(f'{where} td[data-name="{column}"]').all_text_contents()


def ask(page, form, text):
    page.fill(f"#{form}-place", text)
    page.press(f"#{form}-place", "Enter")
    drawn(page)


def test_it_opens_with_the_samples_that_need_a_look(calls, report):
    page = report(calls)
    first = page.locator("body > section").first
    assert first.get_attribute("id") == "attention"
    assert "column 'lrr' holds 'high'" in first.locator("section").first.inner_text()
    flat = first.locator("section", has_text=FLAT)
    assert all(sentence in flat.inner_text() for sentence in FLAGS[FLAT])
    flat.get_by_role("link", name="blood").click()
    drawn(page)
    assert page.inner_text("#sample-title").startswith("blood: purity unknown")
    assert all(sentence in page.inner_text("#sample-flags") for sentence in FLAGS[FLAT])
    assert (
        page.locator("#samples").get_by_role("link", name=FLAT).get_attribute("href")
        == f"#{flat.get_attribute('id')}"
    )
    assert cells(page, "#samples", "sample") == [*TUMOURS, "blood", "broken"]


def test_a_sample_zooms_to_a_chromosome_a_gene_and_a_dragged_range(calls, report):
    page, segments = report(calls), load_results(calls).segments
    page.select_option("#sample-name", "1")
    drawn(page)
    page.select_option("#sample-chromosome", "17")
    drawn(page)
    own = segments[(segments["sample"] == TUMOURS[1]) & (segments["chrom"] == "17")]
    assert cells(page, "#sample-segments", "start") == [f"{start:,}" for start in own["start"]]
    assert cells(page, "#sample-segments", "total_cn") == [str(copies) for copies in own["total_cn"]]
    probes = cn.read_snp(calls.parent / "in.txt", sample=TUMOURS[1]).query("chrom == '17'")
    x, baf = page.evaluate(
        "(() => { const t = document.getElementById('sample-plot').data.find(t => t.yaxis === 'y2'); return [t.x, t.y] })()"
    )
    np.testing.assert_allclose(np.sort(x), probes["pos"] / 1e6)
    np.testing.assert_allclose(np.array(baf)[np.argsort(x)], probes["baf"].clip(0, 1), atol=0.003)

    ask(page, "sample", "erbb2")
    assert "ERBB2 (17:37,844,393" in page.inner_text("#sample-segments")
    assert cells(page, "#sample-segments tr.chosen", "total_cn") == [
        f"{load_results(calls).table('gene_copies').set_index('gene').loc['ERBB2', TUMOURS[1]]:.0f}"
    ]
    ask(page, "sample", "nonesuch")
    assert "no gene, arm or chromosome" in page.inner_text("#sample-problem")
    ask(page, "sample", "17q")
    page.locator("#sample-plot").scroll_into_view_if_needed()
    box = page.locator("#sample-plot").bounding_box()
    page.mouse.move(box["x"] + 400, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + 600, box["y"] + 80, steps=3)
    page.mouse.up()
    expect(page.locator("#sample-place")).to_have_value(re.compile("^17:"), timeout=60_000)
    start, end = map(int, page.input_value("#sample-place")[3:].split("-"))
    assert 30e6 < start < end < 70e6


def test_the_line_of_another_solution_selects_it(calls, report, tmp_path):
    page = report(calls)
    page.locator("#sample-solutions button").first.click()
    drawn(page)
    assert "not the reported one" in page.inner_text("#sample-title")
    shown, (header, line) = (
        cells(page, "#sample-segments", "total_cn"),
        page.inner_text("#sample-line").splitlines(),
    )
    assert header == (calls / "sheet.csv").read_text().splitlines()[0]
    (tmp_path / "sheet.csv").write_text(f"{header}\n{line}\n")
    with chdir(tmp_path):
        assert cnhmm(*shlex.split(page.inner_text("#sample-command"))[1:]).exit_code == 0
    chosen = load_results(tmp_path)
    assert chosen.samples[["sample", "given"]].to_numpy().tolist() == [[TUMOURS[0], "solution"]]
    assert np.mean(list(map(float, shown))) == pytest.approx(chosen.segments["total_cn"].mean(), rel=0.1)
    assert "(given: solution)" in report(tmp_path).inner_text("#sample-title")


def test_the_cohort_lists_who_changed_a_gene(calls, report):
    page, genes = report(calls), load_results(calls).table("genes").drop_duplicates("gene", keep=False)
    gene = genes.loc[(genes["n_gain"] + genes["n_loss"]).idxmax()]
    ask(page, "cohort", gene["gene"])
    changed = {name for name in [*TUMOURS, "blood"] if gene[name] != "neutral"}
    assert len(changed) > 1 and set(cells(page, "#cohort-segments", "sample")) == changed
    page.locator("#cohort-segments a").first.click()
    drawn(page)
    assert gene["gene"] in page.inner_text("#sample-segments h3")


def test_branches_list_their_events_and_markers_their_carriers_and_genes(tree, report):
    page, results = report(tree), load_results(tree)
    edges, markers = results.table("edges"), results.table("markers")
    listed = [
        sorted(map(int, own.locator('td[data-name="marker"]').all_text_contents()))
        for own in page.locator("#branches details").all()
    ]
    assert sorted(filter(None, listed)) == sorted(sorted(own) for _, own in edges.groupby("node")["event"])
    circle = page.locator("#tree-plot .point").nth(1).bounding_box()
    page.mouse.click(circle["x"] + circle["width"] / 2, circle["y"] + circle["height"] / 2, delay=100)
    assert page.wait_for_selector("#branches details[open]").get_attribute("id") == "branch-2"

    names = results.samples["sample"].tolist()
    carriers = [[name for name in names if row[name] == 1] for _, row in markers.iterrows()]
    assert cells(page, "#markers", "carriers") == [
        "all" if own == names else ", ".join(own) for own in carriers
    ]
    longest = (markers["end"] - markers["start"]).idxmax()
    row = page.locator("#markers tbody tr").nth(longest)
    row.locator("button").click()
    row.locator("button").wait_for(state="detached")
    inside = cn.genes_in(markers.loc[[longest]], "hg19")["gene"]
    assert set(row.locator('td[data-name="genes"]').inner_text().split(", ")) == set(inside)
    row.get_by_role("link").click()
    drawn(page)
    assert page.inner_text("#sample-title").startswith(carriers[longest][0])
    assert set(cells(page, "#sample-segments", "chrom")) == {markers["chrom"][longest]}


HIDDEN_CELLS = """[...document.querySelectorAll('td, dd, .flag')].filter(cell => {
    const box = cell.getBoundingClientRect(), frame = cell.closest('.table')?.getBoundingClientRect();
    const cut = box.right > document.documentElement.clientWidth + 1 || (frame && box.right > frame.right + 1);
    return cell.textContent && (cut || (matchMedia('print').matches && (!cell.checkVisibility() || box.bottom > frame?.bottom + 1)));
}).map(cell => cell.textContent)"""


@pytest.mark.parametrize("kind", ["calls", "tree"])
def test_nothing_is_lost_on_a_phone_or_on_paper(kind, report, request):
    page = report(folder := request.getfixturevalue(kind), PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(HIDDEN_CELLS) == []
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    assert page.locator("td").count() > 200 and page.evaluate(HIDDEN_CELLS) == []

    links = page.locator("#files a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert all((folder / name).is_file() for name in links) and {
        path.name for path in folder.glob("*.tsv")
    } <= set(links)
    assert all(word in page.inner_text("#run") for word in ("hg19", cn.__version__, "in."))
    assert "segment" in page.locator("#terms dt").all_text_contents()


def large_report(count):
    """The report of many arrays of 300,000 probes, each with 250 segments and five solutions."""
    rng, names = np.random.default_rng(0), [f"T{i}" for i in range(count)]
    chrom, pos = np.repeat(np.arange(1, 21), 15_000).astype(str), np.tile(np.arange(1, 15_001) * 3000, 20)
    probes = pd.DataFrame(
        {"chrom": chrom, "pos": pos, "lrr": rng.normal(0, 0.2, len(pos)), "baf": rng.random(len(pos))}
    )

    def segments():
        first = np.union1d(rng.choice(len(pos), 230), np.arange(0, len(pos), 15_000))
        place = {"chrom": chrom[first], "start": pos[first], "end": pos[np.append(first[1:], 0) - 1]}
        alleles = {"major_cn": rng.integers(1, 4, len(first)), "minor_cn": rng.integers(0, 2, len(first))}
        return pd.DataFrame(
            {**place, **alleles, "lrr": rng.normal(size=len(first)), "posterior": rng.random(len(first))}
        )

    solutions = pd.DataFrame({"solution": range(1, 6), "purity": 0.5, "ploidy": 2.5})
    view = sample_view(segments(), probes, solutions, {number: segments() for number in range(2, 6)}, 0)
    assert len(view["signal"]) > 9 * MOST_PROBES
    samples = pd.DataFrame(
        {"sample": names, "purity": 0.5, "ploidy": 2.5, "flags": np.resize(["", "", "close call"], count)}
    )
    table = pd.concat([segments().assign(sample=name) for name in names], ignore_index=True)
    run = {"command": "call", "options": {}, "inputs": []}
    return cohort_report(samples, table, dict.fromkeys(names, view), run, [], None, "")


def test_500_samples_stay_under_50_mb_and_the_last_can_be_opened(report, tmp_path):
    assert (tmp_path / "report.html").write_bytes(large_report(500).encode()) < 50e6
    page = report(tmp_path)
    page.click("#sample-previous")
    drawn(page)
    assert (
        page.inner_text("#sample-title").startswith("T499") and len(cells(page, "#samples", "sample")) == 500
    )
    assert int(page.inner_text("#sample-drawn").split()[0].replace(",", "")) > 4000
