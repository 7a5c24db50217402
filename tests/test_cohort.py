"""What is concluded from segments: arms, genes, scores, and folders that are opened again."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnhmm_nb as cn
from cnhmm_nb.cohort.arms import arm_calls
from cnhmm_nb.cohort.changes import example_segments
from cnhmm_nb.cohort.genes import copy_number_at, gene_calls
from cnhmm_nb.cohort.results import load_results
from cnhmm_nb.cohort.scores import sample_scores
from cnhmm_nb.io.write import ascat_table, table_text
from cnhmm_nb.workflow.conclusions import summarise_files

QUIET = [("1", 0, 249, 1, 1), ("2", 0, 243, 1, 1), ("3", 0, 198, 1, 1)]
SCARRED = [
    *[("4", 0, 30, 1, 0), ("4", 30, 191, 1, 1)],  # one of each scar
    *[("5", 0, 80, 1, 1), ("5", 80, 100, 2, 0), ("5", 100, 180, 1, 1)],  # LOH, and two transitions
    ("13", 19, 115, 1, 0),  # a whole chromosome: no scar, one arm
    *[("17", 0, 7.57, 2, 1), ("17", 7.57, 7.58, 0, 0), ("17", 7.58, 24, 2, 1)],  # imbalance; in TP53
    *[("17", 24, 37.8, 1, 1), ("17", 37.8, 37.9, 19, 1), ("17", 37.9, 81, 1, 1)],  # ERBB2; no transition
]


@pytest.fixture
def hg19(real):
    real("cytobands_hg19"), real("genes_hg19")
    return "hg19"


def test_a_worked_genome(hg19):
    scores = sample_scores(example_segments(T=QUIET + SCARRED), hg19).iloc[0]
    assert scores[["hrd_loh", "hrd_tai", "hrd_lst", "hrd_sum"]].tolist() == [2, 2, 3, 7]
    assert (scores["aneuploidy_score"], scores["doubled"]) == (2, False)  # 13q and 17p
    assert scores["loh_share"] == pytest.approx((30 + 20 + 96) / 1238)
    assert scores["fraction_altered"] == pytest.approx((30 + 96 + 24 + 0.1) / 1238)


@given(st.integers(0, 10**6))
def test_scores_do_not_depend_on_cuts_order_or_spelling(seed):
    rng, segments = np.random.default_rng(seed), example_segments(T=QUIET + SCARRED)
    cuts = rng.integers(segments["start"], segments["end"])
    halves = pd.concat([segments.assign(end=cuts), segments.assign(start=cuts + 1)]).sample(
        frac=1, random_state=seed
    )
    other = halves.assign(chrom="chr" + halves["chrom"]).rename(
        columns={"major_cn": "minor_cn", "minor_cn": "major_cn"}
    )
    pd.testing.assert_frame_equal(sample_scores(other), sample_scores(segments))


def test_scars_do_not_depend_on_cuts(hg19):
    segments = example_segments(T=QUIET + SCARRED)
    cuts = np.random.default_rng(0).integers(segments["start"], segments["end"])
    halves = pd.concat([segments.assign(end=cuts), segments.assign(start=cuts + 1)])
    pd.testing.assert_frame_equal(sample_scores(halves, hg19), sample_scores(segments, hg19))


@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(0, 6), st.booleans()), min_size=1, max_size=12),
    st.integers(1, 60),
    st.integers(0, 25),
)
def test_a_genes_copies_match_a_walk_over_its_bases(pieces, start, length):
    ends = np.cumsum([size for size, _, _ in pieces])
    rows = [
        ("2", end - size + 1, end, copies, 0)
        for (size, copies, kept), end in zip(pieces, ends, strict=True)
        if kept
    ]
    segments = pd.DataFrame(
        [("1", 1, 10**8, 1, 1), *rows], columns=["chrom", "start", "end", "major_cn", "minor_cn"]
    )
    seen = [
        copies
        for _, low, high, copies, _ in rows
        for base in range(start, start + length + 1)
        if low <= base <= high
    ]
    expected = np.nan if not seen else min(seen) if min(seen) < 2 else max(seen)
    np.testing.assert_equal(copy_number_at(segments, f"2:{start}-{start + length}"), expected)


def test_copy_number_at_a_deletion_a_gap_and_an_arm(hg19):
    fit = SimpleNamespace(
        segments=example_segments(T=QUIET + SCARRED).drop(columns="sample"), provenance={"genome": hg19}
    )
    answers = [
        copy_number_at(fit, locus) for locus in ("TP53", "erbb2", "17:1-20,000,000", "17p", "chr17q", "MYC")
    ]
    np.testing.assert_array_equal(answers, [0, 20, 0, 3, 2, np.nan])
    assert copy_number_at(fit.segments, "TP53", cn.load_genes(hg19)) == 0
    with pytest.raises(cn.InputError, match="no gene named"):
        copy_number_at(fit, "TP35")
    with pytest.raises(cn.InputError, match="name the genome build"):
        copy_number_at(fit.segments, "TP53")


def test_calls_are_relative_to_ploidy_and_sex(hg19):
    doubled = [(chrom, start, end, 2, 2) for chrom, start, end, _, _ in QUIET]
    segments = example_segments(him=[*doubled, ("8", 0, 45, 1, 1), ("8", 45, 146, 3, 3), ("X", 0, 155, 2, 0)])
    arms = arm_calls(segments, hg19, pd.DataFrame({"sample": ["him"], "sex": "male"})).set_index("arm")
    assert arms.loc[["1p", "8p", "8q", "Xq"], "call"].tolist() == ["neutral", "loss", "gain", "neutral"]
    assert not arms["loh"].any() and arms["call"].isna()["17p"]
    assert arm_calls(segments, hg19).set_index("arm")["call"].isna()["Xq"]  # nothing tells the sex
    assert gene_calls(segments, hg19, only="MYC")["call"].tolist() == ["gain"]  # six copies among four


def test_inherited_runs_and_poor_fits_give_no_conclusion(hg19):
    segments = example_segments(A=[*QUIET, ("4", 0, 30, 2, 0), ("4", 30, 191, 1, 1)], B=QUIET)
    segments["origin"] = np.where(segments["minor_cn"] == 0, "inherited", "somatic")
    scores = sample_scores(
        segments, hg19, pd.DataFrame({"sample": ["A", "B"], "ploidy": [2, np.nan]})
    ).set_index("sample")
    assert gene_calls(segments, hg19, only="FGFR3")[["loh", "inherited"]].iloc[0].tolist() == [False, True]
    assert scores.loc["A", ["loh_share", "hrd_sum"]].tolist() == [0, 0] and scores.loc["B"].isna().all()


def test_the_wrong_build_is_refused(hg19):
    with pytest.raises(cn.InputError, match="another genome build"):
        arm_calls(example_segments(T=[("17", 82, 83, 1, 1)]), hg19)


def test_another_callers_segments_become_tables_and_a_study(hg19, tmp_path):
    segments = example_segments(**{"left lobe": QUIET + SCARRED, "007": QUIET, "gene": QUIET})
    (tmp_path / "ascat.txt").write_text(table_text(ascat_table(segments)))
    summarise_files([tmp_path / "ascat.txt"], tmp_path / "out", genome="GRCh37")
    results = load_results(tmp_path / "out")
    genes = results.table("genes").set_index("gene")
    assert genes.loc[["TP53", "ERBB2", "RB1"], "left lobe"].tolist() == [
        "deep deletion",
        "amplification",
        "loss with LOH",
    ]
    assert genes.loc["MYC", ["left lobe", "007", "gene (sample)"]].isna().all()
    assert results.table("gene_copies").set_index("gene").loc["ERBB2", "left lobe"] == 20
    assert {"TP53", "ERBB2"} <= set(results.table("focal")["gene"]) and len(results.table("arms")) == 3 * 41
    assert copy_number_at(results, "ERBB2").fillna(-1).to_dict() == {"left lobe": 20, "007": -1, "gene": -1}

    study = tmp_path / "out" / "cbioportal"
    metas = [
        dict(line.split(": ", 1) for line in path.read_text().splitlines()) for path in study.glob("meta_*")
    ]
    assert {meta.get("data_filename") for meta in metas} - {None} == {
        path.name for path in study.glob("data_*")
    }
    discrete = pd.read_csv(study / "data_cna.txt", sep="\t", index_col=0, dtype=str, keep_default_na=False)
    assert discrete.index.is_unique and set(discrete.stack()) == {"-2", "-1", "0", "1", "2", "NA"}
    clinical = pd.read_csv(study / "data_clinical_sample.txt", sep="\t", skiprows=4, dtype=str)
    seg = pd.read_csv(study / "data_cna.seg", sep="\t", dtype=str, keep_default_na=False)
    assert (
        list(discrete)
        == clinical["SAMPLE_ID"].tolist()
        == list(seg["ID"].unique())
        == ["left_lobe", "007", "gene"]
    )
    assert seg["num.mark"].str.isdecimal().all()


FORMAT_1 = {
    "samples.tsv": "sample\tpurity\tploidy\tsex\tflags\terror\toutlier\n'=1+1\t0.6\t1.9\tNA\tdoubling not excluded; much is subclonal\t\t\nNA\tNA\tNA\tNA\tNA\tbad file\t\n",
    "segments.tsv": "sample\tchrom\tstart\tend\tn_probes\ttotal_cn\tmajor_cn\tminor_cn\tloh\tsubclonal\tlrr\tgermline_cn\n"
    "'=1+1\t1\t1\t90000000\t900\t2\t1\t1\tFalse\tFalse\t0\t2\n'=1+1\t2\t1\t10000000\t100\t1\t1\t0\tTrue\tTrue\t-0.3\t2\n",
    "solutions.tsv": "sample\tpurity\tploidy\tevidence\trelation\n'=1+1\t0.6\t1.9\t0\treported\n'=1+1\t0.3\t5\t-9\t\n",
}


def write_format_1(folder, written=1):
    record = {
        "format": written,
        "cnhmm_nb": "0.1.0",
        "run": {"command": "call", "options": {}},
        "outputs": dict.fromkeys(FORMAT_1),
    }
    for name, text in {**FORMAT_1, "run.json": json.dumps(record)}.items():
        (folder / name).write_text(text)
    return folder


def test_format_1_opens_whole_and_can_be_drawn_and_summarised(tmp_path):
    results = load_results(write_format_1(tmp_path))
    assert results.samples["sample"].tolist() == ["=1+1", "NA"] and results.segments["chrom"].tolist() == [
        "1",
        "2",
    ]
    assert results.segments["subclonal"].tolist() == [False, True] and set(results.segments["origin"]) == {
        "unknown"
    }
    assert results.solutions[["solution", "relation"]].to_numpy().tolist() == [[1, "reported"], [2, ""]]
    assert results.flags["meaning"].str.contains("Version 0.1").tolist() == [True, False, False]
    assert "chromosome 2" in cn.plot(results, "2").axes[1].get_xlabel() and cn.plot(results.segments).axes
    samples = summarise_files([tmp_path], tmp_path / "again")
    assert samples["fraction_altered"].fillna(-1).tolist() == [0.1, -1]


def test_folders_that_cannot_be_opened_say_why(tmp_path):
    with pytest.raises(cn.InputError, match="finished run"):
        load_results(tmp_path)
    with pytest.raises(cn.InputError, match="later version"):
        load_results(write_format_1(tmp_path, 99))
    (write_format_1(tmp_path) / "segments.tsv").unlink()
    with pytest.raises(cn.InputError, match=r"segments\.tsv"):
        load_results(tmp_path)


def test_totals_alone_say_nothing_of_alleles(hg19):
    segments = example_segments(T=QUIET + SCARRED).eval("total_cn = major_cn + minor_cn")
    segments[["major_cn", "minor_cn"]] = segments[["major_cn", "minor_cn"]].where(segments["total_cn"] <= 1)
    scores = sample_scores(segments, hg19).iloc[0]
    assert scores["aneuploidy_score"] == 2 and scores[["doubled", "loh_share", "hrd_sum"]].isna().all()
