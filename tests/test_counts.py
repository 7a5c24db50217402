"""One simulated tumour, written in every count format as users save it, reads back the same."""

import gzip

import numpy as np
import pandas as pd
import pytest

from cnhmm_nb import InputError
from cnhmm_nb.core.counts import tidy_counts
from cnhmm_nb.io.counts import count_sources, holds_counts, iter_counts, read_counts
from cnhmm_nb.simulate.reads import Assay, simulate_counts

TUMOUR, NORMAL = ["ref_count", "alt_count"], ["normal_ref_count", "normal_alt_count"]
TRUE = simulate_counts(Assay(n_genes=60, het_share=0.3), sex="male").probes.drop(columns="gc")
ROWS = TRUE.astype(dict.fromkeys(TUMOUR + NORMAL, int)).to_numpy().tolist()
VCF_HEADER = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT"

TEXTS = {
    "plain": ["chrom pos ref_count alt_count normal_ref_count normal_alt_count", "{0} {1} {2} {3} {4} {5}"],
    "other headers": [
        "Chr Position REF ALT n_ref n_alt t_ref_count t_alt_count",
        "{0} {1} A G {4} {5} {2} {3}",
    ],
    "long": ["sample chrom pos ref alt", "P1 {0} {1} {2} {3}\nP1_blood {0} {1} {4} {5}"],
    "facets": [
        "Chromosome Position Ref Alt File1R File1A File1E File1D File2R File2A File2E File2D",
        "{0} {1} . . {4} {5} 0 1 {2} {3} 2 0",
    ],
    "vcf": [
        f"##fileformat=VCFv4.2\n{VCF_HEADER} TUMOR NORMAL",
        "{0} {1} . A G,<*> 0 . DP=9 PL:AD 0,1:{2},{3},0 0,1:{4},{5},0",
    ],
    "vcf with a stated normal": [
        f"##normal_sample=b\n{VCF_HEADER} b a",
        "{0} {1} rs1 A G 50 PASS . AD:DP {4},{5}:9 {2},{3}:9",
    ],
    "varscan": [
        f"##source=VarScan2\n{VCF_HEADER} NORMAL TUMOR",
        "{0} {1} . A G . PASS SS=1 RD:AD {4}:{5} {2}:{3}",
    ],
    "mutect": [
        f"##source=Mutect2\n##normal_sample=b\n{VCF_HEADER} a b",
        "{0} {1} . A G . germline;weak_evidence POPAF=0.4 GT:AD 0/1:{2},{3} 0/0:{4},{5}",
    ],
}
SAVINGS = {
    "clean": lambda text: text.encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "semicolons": lambda text: (text if "#CHROM" in text else text.replace("\t", ";")).encode(),
    "blank lines": lambda text: (text + "\n\n").encode(),
}


def text_of(header, row, rows=ROWS):
    return "\n".join([header, *(row.format(*values) for values in rows)]).replace(" ", "\t")


@pytest.fixture
def write(tmp_path):
    def write(name, header, row="", rows=ROWS):
        (tmp_path / name).write_text(text_of(header, row, rows if row else []) + "\n")
        return tmp_path / name

    return write


def gatk(write, name, row):
    header = f"@HD VN:1.6\n@RG ID:GATKCopyNumber SM:{name}\nCONTIG POSITION REF_COUNT ALT_COUNT REF_NUCLEOTIDE ALT_NUCLEOTIDE"
    return write(f"{name}.allelicCounts.tsv", header, f"{row} A N")


def cnr(write, name, log2):
    return write(name, "chromosome start end gene log2 depth", f"chr{{0}} 0 2 - {log2} 9", [[1], [2]])


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", TEXTS)
def test_every_format_gives_the_same_table(kind, saving, tmp_path):
    shuffled = [[f"chr{ROWS[i][0]}", *ROWS[i][1:]] for i in np.random.default_rng(0).permutation(len(ROWS))]
    path = tmp_path / "counts.txt"
    path.write_bytes(SAVINGS[saving](text_of(*TEXTS[kind], ROWS if saving == "clean" else shuffled)))
    assert holds_counts(path)
    counts = read_counts(path)
    pd.testing.assert_frame_equal(counts, TRUE)
    pd.testing.assert_frame_equal(tidy_counts(counts), counts)


def test_gatk_files_find_each_other_in_any_order(write):
    tumour, normal = gatk(write, "P1-T", "{0} {1} {2} {3}"), gatk(write, "P1-N", "{0} {1} {4} {5}")
    ratios = write("x.tsv", "@RG ID:G SM:P1-T\nCONTIG START END LOG2_COPY_RATIO\n1 1 3 -0.5\n2 1 3 -29.9")
    assert list(count_sources([normal, ratios, tumour])) == [[tumour, normal, ratios]]
    counts = read_counts(normal, ratios, tumour)
    assert counts.attrs["sample"] == "P1-T" and counts.attrs["dropped"] == {"no reads": 1}
    assert counts["lrr"].dropna().tolist() == [-0.5]
    pd.testing.assert_frame_equal(counts.iloc[1:].drop(columns="lrr").reset_index(drop=True), TRUE)


def test_each_tumour_gets_its_own_ratios(write):
    vcf = write("all.vcf", f"{VCF_HEADER} a b normal", "{0} {1} . A G . . . AD {2},{3} {3},{2} {4},{5}")
    files = [cnr(write, "b.cnr", 0.2), vcf, cnr(write, "a.cnr", 0.1), cnr(write, "normal.cnr", 0)]
    assert {table.attrs["sample"]: table["lrr"].max() for table in iter_counts(files)} == {"a": 0.1, "b": 0.2}
    with pytest.raises(InputError, match="whose depth ratios"):
        read_counts(vcf, cnr(write, "c.cnr", 0), sample="a")


def test_a_cohort_of_pileups_keeps_each_normal_with_its_tumour(write):
    header, row = TEXTS["facets"]
    files = [write("first.csv", header, row), write("second.csv", header, row.replace("{4}", "7"))]
    assert list(count_sources(files)) == [files[:1], files[1:]]
    first, second = iter_counts(files)
    assert (first.attrs["sample"], second.attrs["sample"]) == ("first", "second")
    assert first[NORMAL].equals(TRUE[NORMAL]) and (second["normal_ref_count"] == 7).all()


def test_a_normal_is_not_guessed(write):
    vcf = write("pair.vcf", f"{VCF_HEADER} s1 s2", "{0} {1} . A G . . . AD {4},{5} {2},{3}")
    with pytest.raises(InputError, match=r"\['s1', 's2'\]. Choose the tumour"):
        read_counts(vcf)
    with pytest.raises(InputError, match="no sample 's3'"):
        read_counts(vcf, normal="s3")
    pd.testing.assert_frame_equal(read_counts(vcf, normal="s1"), TRUE)
    assert list(read_counts(vcf, sample="s2")) == ["chrom", "pos", *TUMOUR]


def test_only_inherited_snps_of_a_vcf_are_kept(write):
    rows = """1 1 . A G . PASS . GT:AD 1/1:0,9 0|1:5,5
1 2 . A . . . . GT:AD 0/0:9 0/0:8
1 3 . A G . PASS SS=2 GT:AD 0/1:5,4 0/0:9,0
1 4 . A G,T . PASS . GT:AD 1/2:0,5,5 1/2:0,5,5
1 5 . A <NON_REF> . . END=9 GT:DP 0/0:9 0/0:9
1 10 . A AT . PASS . GT:AD 0/1:5,4 0/1:5,4
1 11 . A G . PASS . GT:AD 0/1:5,4 ./.
1 12 . A G . PASS . GT:AD ./.:. 0/1:5,4"""
    counts = read_counts(write("a.vcf", f"{VCF_HEADER} TUMOR NORMAL\n{rows}"))
    np.testing.assert_array_equal(
        counts[["pos", "alt_count", "heterozygous"]], [[1, 9, 1], [2, 0, 0], [11, 4, np.nan]]
    )
    assert counts.attrs["dropped"] == {"somatic variant": 1, "not a single-base variant": 1, "no counts": 3}


def test_seqz_zygosity_is_read_in_any_case(write):
    header = "chromosome position depth.normal depth.tumor Af Bf zygosity.normal GC.percent good.reads"
    row = "1 {0} 30 40 0.6 0.4 {1} 40 40"
    assert read_counts(write("a.seqz", header, row, [[1, "HET"], [2, "Hom"]]))["heterozygous"].tolist() == [
        1,
        0,
    ]
    with pytest.raises(InputError, match="'both'"):
        read_counts(write("b.seqz", header, row, [[1, "both"]]))


def test_a_row_of_totals_is_no_sample(write):
    path = write("a.txt", "sample chrom pos ref alt\na 1 5 30 12\nTotal   30 12")
    assert read_counts(path).attrs["sample"] == "a"


def test_hatchet_answers_change_nothing(write):
    header, row = "#CHR START END SAMPLE RD #SNPS COV ALPHA BETA BAF", "{0} {1} {1} a 1.1 3 30 {3} {2} 0.4"
    plain, answered = (
        write("a.bb", header, row),
        write("a.ucn", f"{header} cn_normal u_normal", f"{row} 1|1 0.3"),
    )
    pd.testing.assert_frame_equal(read_counts(plain), read_counts(answered))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chrom pos ref_count alt_count\n1 5 30 many", "line 2: column 'alt_count' holds 'many'"),
        ("chrom pos ref_count alt_count\n1 5 0.6 0.4", "whole numbers"),
        ("chrom pos depth alt_count\n1 5 10 12", "ref_count is -2"),
        ("chrom pos ref_count alt_count normal_alt\n1 5 3 4 5", "Give both"),
        ("chrom pos ref_count alt_count", "no rows"),
        ("chrom pos lrr baf\n1 5 0.1 0.5", "use read_snp"),
        ("chromosome start end gene log2\n1 0 5 - 0.1", "no alleles"),
        (f"{VCF_HEADER} a\n1 5 . A G . . . GT 0/1", "no AD values"),
        (f"{VCF_HEADER} a\n1 5 . A G . . . AD 3,x", "holds 'x'"),
        (f"{VCF_HEADER} a\n1 5 . A G . . SOMATIC AD 3,4", "somatic mutations"),
        (f"{VCF_HEADER} a\n1 5 . A GG . . . AD 3,4", "No usable SNP"),
        ("#CHROM POS ID REF ALT QUAL FILTER INFO\n1 5 . A G . . .", "no samples"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(text, message, write):
    with pytest.raises(InputError, match=rf"bad\.txt.*{message}"):
        read_counts(write("bad.txt", text))


def test_arrays_and_ratios_are_not_counts(write):
    array = write("array.vcf", f"{VCF_HEADER} a\n1 5 . A G . . . GT:BAF:LRR 0/1:0.5:0.1")
    assert not holds_counts(array, cnr(write, "a.cnr", 0), "missing.txt")


def test_unusual_headers_can_be_named(write):
    path = write("odd.txt", "chrom pos x y", "{0} {1} {2} {3}")
    assert read_counts(path, columns={"x": "ref_count", "y": "alt_count"})[TUMOUR].equals(TRUE[TUMOUR])


def test_a_file_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr("cnhmm_nb.io.count_table.MAX_PROBES", 100)
    with pytest.raises(InputError, match="beyond the limit"):
        read_counts(write("big.txt", *TEXTS["plain"]))


def test_the_real_sets(real):
    assert len(real("stomach")) == 299_847
    sizes = {name: real(name)["sample"].nunique() for name in ("A12", "A24", "KTN102", "KTN152")}
    assert sizes == {"A12": 3, "A24": 4, "KTN102": 3, "KTN152": 3}
    first = tidy_counts(real("A12").query("sample == 'A12-A'"))
    assert first.attrs["sample"] == "A12-A" and first["folded"].all()
