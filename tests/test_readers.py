"""Files as people save them give one result, and bad ones an error that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cnhmm_nb as cn
from cnhmm_nb.core import tables
from cnhmm_nb.io.read import example_file

PROBES = (
    cn.simulate_array(600, sex="male", seed=1).probes.round(4).assign(probe=[f"rs{i}" for i in range(600)])
)
PROBES = tables.tidy_probes(PROBES)
SIGNAL = ["chrom", "pos", "lrr", "baf"]


def text_of(table, **options):
    return table.to_csv(**{"sep": "\t", "index": False, **options})


def named(**names):
    return PROBES[list(names)].rename(columns=names)


def as_vcf():
    cells = "0/1:" + PROBES["baf"].astype(str) + ":" + PROBES["lrr"].astype(str)
    body = named(chrom="#CHROM", pos="POS", probe="ID").assign(
        REF="A", ALT="G", QUAL=".", FILTER=".", INFO="AC=1", FORMAT="GT:BAF:LRR", T1=cells
    )
    return "##fileformat=VCFv4.2\n" + text_of(body)


def final_report(samples):
    rows = named(probe="SNP Name", baf="B Allele Freq", lrr="Log R Ratio", chrom="Chr", pos="Position")
    body = pd.concat([rows.assign(**{"Sample ID": sample, "GC Score": 0.9}) for sample in samples])
    return "[Header]\nGSGT Version\t2.0\n[Data]\n" + text_of(body.sample(frac=1, random_state=0))


LAYOUTS = {
    "plain": text_of(PROBES),
    "final report": final_report(["007"]),
    "penncnv": text_of(
        named(probe="Name", chrom="Chr", pos="Position", lrr="a.1.Log R Ratio", baf="a.1.B Allele Freq")
    ),
    "oncoscan": "#%a=b\n" * 300
    + text_of(
        named(probe="ProbeSetName", chrom="Chromosome", pos="Position", lrr="Log2Ratio", baf="BAF").assign(
            Chromosome=PROBES["chrom"].astype(str).replace({"X": "24", "Y": "25"}), WeightedLog2Ratio=9
        )
    ),
    "vcf": as_vcf(),
}


def assert_same_probes(found):
    pd.testing.assert_frame_equal(found[SIGNAL], PROBES[SIGNAL])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_formats_are_recognised_from_content(tmp_path, layout, compress):
    (tmp_path / "file").write_bytes(compress(LAYOUTS[layout].encode()))
    assert_same_probes(cn.read_snp(tmp_path / "file"))
    np.testing.assert_array_equal(cn.read_ratios(tmp_path / "file").iloc[:, -1], PROBES["lrr"])


@given(
    separator=st.sampled_from(["\t", ",", ";", " ", "|"]),
    decimal=st.sampled_from(".,"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    title=st.sampled_from(["", "Arrays, batch 3; résumé\n\n", "# chrom pos lrr baf\n"]),
    prefix=st.sampled_from(["", "chr", "Chr"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([0, 1]),
    columns=st.permutations(list(PROBES)),
    seed=st.integers(0, 9),
)
def test_ways_of_saving_do_not_change_the_result(
    separator, decimal, newline, case, title, prefix, encoding, quoting, columns, seed
):
    table = (
        PROBES.assign(chrom=prefix + PROBES["chrom"].astype(str))[columns]
        .sample(frac=1, random_state=seed)
        .rename(columns=case)
    )
    lines = text_of(table, sep=separator, decimal=decimal, quoting=quoting).splitlines()
    lines[40:40] = ["", separator * 4]
    with example_file("") as path:
        path.write_bytes((title + "\n".join(lines) + "\n\n").replace("\n", newline).encode(encoding))
        assert_same_probes(cn.read_snp(path))


def test_samples_of_an_unsorted_report_come_one_at_a_time():
    with example_file(final_report(["a", "b", "c"])) as path:
        samples = dict(cn.iter_snp(path))
        with pytest.raises(cn.InputError, match="3 samples"):
            cn.read_snp(path)
    assert sorted(samples) == ["a", "b", "c"]
    for probes in samples.values():
        assert_same_probes(probes)


def test_ascat_matrices_and_their_swap():
    logr = text_of(named(probe="", chrom="chrs", pos="pos", lrr="S"))
    baf = text_of(named(probe="", chrom="chrs", pos="pos", baf="S").iloc[::-1]).lstrip("\t")
    with example_file(logr) as logr_path, example_file(baf) as baf_path:
        assert_same_probes(cn.read_snp(logr_path, baf_path))
        with pytest.raises(cn.InputError, match="swapped"):
            cn.read_snp(baf_path, logr_path)
        with pytest.raises(cn.InputError, match="allele frequencies"):
            cn.read_ratios(baf_path)


def test_annotations_join_by_name_and_a_mismatch_is_shown():
    places = named(probe="Name", chrom="Chr", pos="Position")
    with (
        example_file(text_of(named(probe="SNP Name", lrr="Log R Ratio", baf="B Allele Freq"))) as report,
        example_file(text_of(places.assign(PFB=0.25).iloc[::-1])) as pfb,
        example_file(text_of(places.assign(GC=41.0))) as gc,
        example_file(text_of(places.assign(Name="kgp" + places["Name"], PFB=0.5))) as other,
    ):
        probes = cn.read_snp(report, pfb=pfb, gc=gc)
        with pytest.raises(cn.InputError, match=r"Only 0\.0% .*rs0.*kgprs0"):
            cn.read_snp(report, pfb=other)
        with pytest.raises(cn.InputError, match="no chromosome and position"):
            cn.read_snp(report)
    assert_same_probes(probes)
    assert (probes[["pfb", "gc"]] == [0.25, 41]).all(axis=None)


def test_dropped_probes_are_counted_by_reason():
    extra = [
        "0\t5\ta\t0\t1",
        "XY\t5\tb\t0\t1",
        "MT\t5\tc\t0\t1",
        "1\t\td\t0\t1",
        "1\t7\te\tNaN\t1",
        "1\t8\tf\t0\t1",
        "1\t8\tf\t0\t1",
        "1\t8\tg\t0\t2",
    ]
    with example_file(LAYOUTS["plain"] + "\n".join(extra)) as path:
        probes = cn.read_snp(path)
    assert list(probes.attrs["dropped"].values()) == [1] * 6
    assert len(probes) == len(PROBES) + 2
    assert probes["baf"].isna().sum() == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("chrom,pos,lrr,baf\n", "no rows"),
        ("a,b\n1,2\n", "no header"),
        ("chrom,pos,lrr\n1,2,0.1\n", "no pair of LRR and BAF"),
        ("chrom,pos,lrr,baf\n1,10,0.1,0.5\n1,20,0.1\n", "line 3 has 3 fields"),
        ("chrom,pos,lrr,baf\n1,10,0,1,0,5\n", "decimal commas"),
        ("title\nchrom,pos,lrr,baf\n1,10,0.1,0.5\n\n1,20,0.1,half\n", "line 5: column 'baf' holds 'half'"),
        ("chrom,pos,lrr,baf\n1,1.25,0.1,0.5\n", "base pairs"),
        ("chrom,pos,lrr,LRR,baf\n1,10,0.1,0.2,0.5\n", "Two columns"),
        ("PK\3\4\0\0", "not a text table"),
        (text_of(PROBES.assign(baf=100 * PROBES["baf"])), "fraction from 0 to 1"),
        (text_of(PROBES.rename(columns={"lrr": "baf", "baf": "lrr"})), "swapped"),
        (text_of(pd.concat([PROBES, PROBES])), "several samples"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_the_file_and_the_cause(text, cause):
    with example_file(text) as path, pytest.raises(cn.InputError, match=f"example.txt.*{cause}"):
        cn.read_snp(path)


def test_missing_and_truncated_files(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(LAYOUTS["plain"].encode())[:-200])
    for name in ("absent.txt", "cut.gz"):
        with pytest.raises(cn.InputError, match=f"{name}: cannot be read"):
            cn.read_snp(tmp_path / name)


@pytest.mark.parametrize(
    "transform", [np.exp2, lambda x: 2 * np.exp2(x), lambda x: 900 * np.exp2(x), lambda x: x + 10]
)
def test_values_that_are_not_log_ratios(transform):
    table = PROBES[["chrom", "pos"]].assign(A=transform(PROBES["lrr"]))
    with pytest.raises(cn.InputError, match="'A' does not hold log ratios"):
        cn.fit_hmmcna(table)


def test_log_bases_and_a_series_that_states_none():
    series = '!Series_title\t"x"\n!series_matrix_table_begin\n' + text_of(
        named(probe="ID_REF").assign(GSM1=np.exp2(PROBES["lrr"]))
    )
    with (
        example_file(series) as matrix,
        example_file(text_of(named(probe="ID", chrom="CHROM", pos="CHROM.POS"))) as platform,
    ):
        np.testing.assert_allclose(
            cn.read_ratios(matrix, platform=platform, log_base="linear")["GSM1"], PROBES["lrr"], atol=1e-12
        )
        with pytest.raises(cn.InputError, match="log base"):
            cn.read_ratios(matrix, platform=platform)


def test_files_of_different_probe_sets_are_not_joined():
    table = named(chrom="chrom", pos="pos", lrr="A")
    with (
        example_file(text_of(table)) as first,
        example_file(text_of(table.assign(pos=table["pos"] + 1))) as second,
        pytest.raises(cn.InputError, match="one probe set"),
    ):
        cn.read_ratios(first, second)


def test_size_limits(monkeypatch):
    header = "chrom,pos," + ",".join(f"S{i}" for i in range(tables.MAX_SAMPLES + 1))
    with example_file(header + "\n") as path, pytest.raises(cn.InputError, match="beyond the limit"):
        cn.read_ratios(path)
    monkeypatch.setattr(tables, "MAX_PROBES", 500)
    for layout in LAYOUTS.values():
        with example_file(layout) as path, pytest.raises(cn.InputError, match="beyond the limit"):
            cn.read_snp(path)


def test_matrices_join_despite_spaces_and_case_and_blame_the_right_file():
    logr = text_of(named(probe="", chrom="chr", pos="pos", lrr="T1"))
    baf = named(chrom="chr", pos="pos", probe="", baf="t1")
    baf[""] = " " + baf[""]
    baf = text_of(baf.iloc[::-1]) + "1\t5\tanother\t0.5\n"
    with example_file(logr) as logr_path, example_file(baf) as baf_path:
        found = cn.read_snp(logr_path, baf_path)
        assert_same_probes(found)
        assert found.attrs["dropped"] == {"in the BAF matrix only": 1}
        baf_path.write_text(baf + "1\t6\tlast\thalf\n")
        with pytest.raises(cn.InputError, match=f"^{baf_path}, line 603: column 't1' holds 'half'"):
            cn.read_snp(logr_path, baf_path)


def test_a_row_of_totals_is_no_probe():
    with example_file(text_of(PROBES[SIGNAL]) + "Total\t123456\t0.5\t0.5\n") as path:
        found = cn.read_snp(path)
    assert_same_probes(found)
    assert found.attrs["dropped"] == {"a closing row of totals": 1}
