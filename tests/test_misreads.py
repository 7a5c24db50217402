"""Nothing in a file vanishes, nothing is guessed, and no decision rests on a file's first lines."""

import errno
import io
import tempfile

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.io import samples
from cnhmm_nb.io.bytes import BLOCK
from cnhmm_nb.io.sheets import WriteError

RANDOM = np.random.default_rng(0)
N = 400
PLACES = pd.DataFrame({"chrom": np.repeat(["1", "9", "X", "Y"], 100), "pos": 1000 * np.arange(1, N + 1)})
PROBES = PLACES.assign(
    probe=[f"rs{i}" for i in range(N)],
    lrr=RANDOM.normal(0, 0.2, N).round(3),
    baf=RANDOM.choice([0, 0.5, 1], N),
)
LRR = PROBES["lrr"]
PLATFORM = PROBES[["probe", "chrom", "pos"]].set_axis(["ID", "CHROM", "POSITION"], axis=1)


@pytest.fixture
def saved(tmp_path):
    def save(table, above="", below="", name=None, encoding="utf-8"):
        path = tmp_path / (name or f"file{len(list(tmp_path.iterdir()))}.txt")
        path.write_text(above + table.to_csv(sep="\t", index=False) + below, encoding=encoding)
        return path

    return save


def notes(table):
    return " ".join(table.attrs["notes"])


def test_runs_of_empty_bins_are_losses_and_lone_ones_are_counted(saved):
    lone, lost, female_y = [5, 50, 51], [*range(120, 128)], [*range(302, 400)]
    empty = np.isin(np.arange(N), lone + lost + female_y)
    bins = pd.DataFrame({"chromosome": PLACES["chrom"], "start": PLACES["pos"], "end": PLACES["pos"] + 100})
    cnr = saved(bins.assign(log2=np.where(empty, -23, LRR)).sample(frac=1, random_state=0), name="T.cnr")
    linear = saved(PLACES.assign(T=np.where(empty, 0, np.exp2(LRR))))
    for ratios in (cn.read_ratios(cnr), cn.read_ratios(linear, log_base="linear")):
        assert np.flatnonzero(ratios["T"] < -4).tolist() == lost
        assert np.flatnonzero(ratios["T"].isna()).tolist() == lone + female_y
        assert ratios.attrs["dropped"] == {"no reads": 101} and "chromosome 9" in notes(ratios)


@pytest.mark.parametrize(
    "accessions",
    [
        ["NC_000001.11", "NC_000009.12", "NC_000023.11", "NC_000024.10"],
        ["CM000663.2", "CM000671.2", "CM000685.2", "CM000686.2"],
        ["NC_060925.1", "NC_060933.1", "NC_060947.1", "NC_060948.1"],
        ["NC_000067.7", "NC_000075.7", "NC_000086.8", "NC_000087.8"],
    ],
)
def test_accessions_are_chromosomes(saved, accessions):
    probes = cn.read_snp(saved(PROBES.assign(chrom=np.repeat(accessions, 100))))
    assert probes["chrom"].tolist() == PLACES["chrom"].tolist()


def test_accessions_that_may_hide_an_x_are_refused(saved):
    with pytest.raises(cn.InputError, match="which is X"):
        cn.read_snp(saved(PROBES.assign(chrom=np.repeat([f"NC_03735{i}.1" for i in range(4)], 100))))


@pytest.mark.parametrize(
    ("above", "n_rows", "cause"),
    [
        ("Num SNPs\t400\nNum Samples\t3\n", 550, "3 samples, but the file has 2"),
        ("Num SNPs\t400\nNum Samples\t3\n", 800, "3 samples, but the file has 2"),
        ("Num SNPs\t400\nNum Samples\t3\n", 1199, "400 probes, but sample C has 399"),
        ("Num SNPs,400\nNum Samples,1\n", 150, "400 probes, but sample A has 150"),
        ("#NumberDataRows=400\n", 150, "400 probes"),
    ],
)
def test_a_report_that_was_cut_short_is_refused(saved, above, n_rows, cause):
    rows = pd.concat(PROBES.assign(sample=name) for name in "ABC")
    with pytest.raises(cn.InputError, match=f"{cause}.*cut short"):
        dict(cn.iter_snp(saved(rows[:n_rows], above)))


def test_one_file_of_a_batch_and_a_short_excerpt_are_read(saved):
    pair = pd.concat(PROBES.assign(sample=name) for name in "AB")
    assert list(dict(cn.iter_snp(saved(pair, "Num SNPs\t400\nNum Samples\t96\nFile\t3 of 48\n")))) == [
        "A",
        "B",
    ]
    assert "declares 610,000 probes" in notes(cn.read_snp(saved(PROBES, "Num SNPs\t610000\n")))


def test_samples_named_like_annotations_are_samples(saved):
    table = PLACES.assign(GC=LRR, ID=-LRR, AB=2 * LRR)
    assert list(cn.read_ratios(saved(table))) == list(table)
    assert list(cn.fit_hmmcna(table).samples.index) == ["GC", "ID", "AB"]
    baf = PLACES.assign(GC=PROBES["baf"], ID=PROBES["baf"], AB=PROBES["baf"])
    assert list(dict(cn.iter_snp(saved(table), saved(baf)))) == ["GC", "ID", "AB"]
    annotated = cn.read_ratios(saved(PLACES.assign(GC=0.41, ID=PROBES["probe"], AB=LRR)))
    assert list(annotated) == ["chrom", "pos", "probe", "AB"] and "not used: GC." in notes(annotated)


def test_a_sample_with_no_heading_is_not_lost(saved):
    assert cn.read_ratios(saved(PLACES.assign(A=LRR, **{"": -LRR}))).iloc[:, 3].tolist() == (-LRR).tolist()


@pytest.mark.parametrize("header", ["S1.Log R Ratio", "log2"])
def test_annotations_beside_a_measurement_are_no_samples(saved, header):
    ratios = cn.read_ratios(saved(PLACES.assign(**{"Frac A": 0.25, header: LRR}), name="S1.txt"))
    assert list(ratios) == ["chrom", "pos", "S1"] and "Frac A" in notes(ratios)


def test_an_unknown_annotation_is_asked_about_and_can_be_ignored(saved):
    path = saved(PLACES.assign(A=LRR, p_value=RANDOM.random(N) / 2))
    with pytest.raises(cn.InputError, match="p_value=ignore"):
        cn.read_ratios(path)
    assert list(cn.read_ratios(path, columns={"p_value": "ignore"})) == ["chrom", "pos", "A"]


def test_samples_stacked_under_an_unknown_header_are_not_merged(saved):
    path = saved(pd.concat(PROBES.drop(columns="probe").assign(ID=name) for name in "AB"))
    with pytest.raises(cn.InputError, match="several samples"):
        cn.read_snp(path)
    assert list(dict(cn.iter_snp(path, columns={"ID": "sample"}))) == ["A", "B"]


def test_the_user_names_columns(saved):
    path = saved(PROBES.rename(columns={"pos": "ChrStart", "baf": "AF"}))
    with pytest.raises(cn.InputError, match="--column"):
        cn.read_snp(path)
    assert cn.read_snp(path, columns={"chrstart": "pos", "AF": "baf"})["baf"].equals(PROBES["baf"])
    two = saved(PROBES.assign(lifted=PROBES["pos"] + 7))
    assert cn.read_snp(two, columns={"lifted": "pos"})["pos"][0] == 1007
    with pytest.raises(cn.InputError, match="headed 'lifetd'"):
        cn.read_snp(two, columns={"lifetd": "pos"})


@pytest.mark.parametrize(
    "prose", ["log10 ratios were converted to log2ratios", "Primary and LN arrays", "log2"]
)
def test_prose_never_sets_the_log_base(saved, prose):
    series = saved(
        pd.DataFrame({"ID_REF": PROBES["probe"], "GSM1": LRR}), f'!Sample_data_processing\t"{prose}"\n'
    )
    with pytest.raises(cn.InputError, match=f"{prose}.*--log-base"):
        cn.read_ratios(series, platform=saved(PLATFORM))
    ratios = cn.read_ratios(series, platform=saved(PLATFORM), log_base=10)
    np.testing.assert_allclose(ratios["GSM1"], LRR * np.log2(10))
    assert ratios.attrs["log_base"] == "10" and "log10" in notes(ratios)


@pytest.mark.parametrize("columns", [{"T_log10": LRR}, {"Ratio": np.exp2(LRR).where(PLACES.index > 9, -1)}])
def test_other_doubts_about_the_scale_are_asked(saved, columns):
    with pytest.raises(cn.InputError, match="--log-base"):
        cn.read_ratios(saved(PLACES.assign(**columns)))


def test_a_geo_sample_on_a_platform_of_ranges(saved):
    table = pd.DataFrame({"ID_REF": PROBES["probe"], "VALUE": LRR, "LogRatioError": 0.2})
    sample = saved(
        table,
        "^SAMPLE = GSM7\n!Sample_platform_id = GPL1\n#ID_REF = \n!sample_table_begin\n",
        "!sample_table_end\n",
    )
    accessions = np.repeat([f"NC_{number:06}.9" for number in (1, 9, 23, 24)], 100)
    ranges = pd.DataFrame(
        {"ID": PROBES["probe"], "RANGE_GB": accessions, "RANGE_START": PLACES["pos"], "RANGE_END": 0}
    )
    ratios = cn.read_ratios(sample, platform=saved(ranges), log_base=2)
    assert ratios.drop(columns="probe").astype({"chrom": str}).equals(PLACES.assign(GSM7=LRR))
    with pytest.raises(cn.InputError, match=r"platform GPL1, but .* is GPL2"):
        cn.read_ratios(
            sample, platform=saved(ranges, "^PLATFORM = GPL2\n!platform_table_begin\n"), log_base=2
        )


def as_vcf(lrr):
    table = PROBES[["chrom", "pos", "probe"]].set_axis(["#CHROM", "POS", "ID"], axis=1)
    return table.assign(
        REF="A", ALT="G", QUAL=".", FILTER=".", INFO=".", FORMAT="BAF:LRR", T="0.5:" + lrr.astype(str)
    )


def test_a_vcf_with_a_long_preamble_an_infinity_and_no_signal_in_its_first_row(saved):
    table = as_vcf(LRR.astype(str).where(LRR.index != 7, "-?"))
    table.loc[0, ["FORMAT", "T"]] = ["GT", "./."]
    probes = cn.read_snp(saved(table, "##contig=<ID=c,length=1000>\n" * 50_000))
    assert probes["lrr"].tolist() == LRR.drop([0, 7]).tolist() and probes.attrs["dropped"] == {"no LRR": 2}


def test_a_series_of_many_samples_with_long_descriptions(saved):
    table = pd.DataFrame({"ID_REF": PROBES["probe"], **{f"GSM{i}": LRR for i in range(350)}})
    series = saved(table, "!Sample_extract_protocol" + f'\t"{"words " * 700}"' * 350 + "\n")
    assert cn.read_ratios(series, platform=saved(PLATFORM), log_base=2).shape == (N, 353)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("shift", [-2, -1, 0, 5000])
def test_an_accent_deep_in_a_file(tmp_path, encoding, shift):
    rows = [f"A\t1\t{i}\t0.1\t0.5\t".ljust(1000, "x") for i in range((4 * BLOCK) // 1001)]
    top = "\n".join(["sample\tchrom\tpos\tlrr\tbaf\tpadding", *rows])
    text = top.ljust(4 * BLOCK + shift - 1, "x") + "\nÉlodie\t1\t1\t0.2\t0.5\tx\n"
    (tmp_path / "late.txt").write_bytes(text.encode(encoding))
    assert list(dict(cn.iter_snp(tmp_path / "late.txt"))) == ["A", "Élodie"]


@pytest.mark.parametrize(
    "headers",
    [
        "chromosome start end log2 probes",
        "chromosome start end log2 probes baf",
        "ID chrom loc.start loc.end num.mark seg.mean",
    ],
)
@pytest.mark.parametrize("read", [cn.read_snp, cn.read_ratios])
def test_segments_are_refused_as_such(saved, headers, read):
    with pytest.raises(cn.InputError, match="table of segments"):
        read(saved(pd.DataFrame(1, range(3), headers.split())))


def test_a_snp6_export(saved):
    table = pd.DataFrame(
        {"ProbeSet": PROBES["probe"], "Chromosome": PLACES["chrom"], "Chromosomal Position": PLACES["pos"]}
    )
    ratios = cn.read_ratios(
        saved(table.assign(CNState=2, Log2Ratio=LRR), "#option-help=0\n" * 4000, name="T.txt")
    )
    assert list(ratios)[3:] == ["T"] and ratios["T"].equals(LRR)


def test_ascats_gc_file_and_a_map_of_intensity_only_probes(saved):
    places = PROBES[["probe", "chrom", "pos"]]
    windows = saved(
        places.set_axis(["", "Chr", "Position"], axis=1).assign(**{"25bp": 0.1, "1Mb": 0.4, "5Mb": 0.5})
    )
    snp_map = saved(places.assign(**{"Intensity Only": (places.index < 30).astype(int)}))
    probes = cn.read_snp(saved(PROBES), gc=windows, positions=snp_map)
    assert (probes["gc"] == 0.4).all() and "1Mb" in notes(probes)
    assert np.flatnonzero(probes["baf"].isna()).tolist() == [*range(30)]
    assert (cn.read_snp(saved(PROBES), gc=windows, columns={"25bp": "gc"})["gc"] == 0.1).all()


@pytest.mark.parametrize("mirrored", [False, True])
def test_heterozygous_snps_from_sequencing(saved, mirrored):
    baf = RANDOM.binomial(60, 0.4, N) / 60
    baf = np.maximum(baf, 1 - baf) if mirrored else baf
    probes = cn.read_snp(
        saved(PLACES.assign(depth_ratio=np.exp2(LRR), **{"mBAF" if mirrored else "VAF": baf}))
    )
    np.testing.assert_allclose(probes[["lrr", "baf"]], np.column_stack([LRR, baf]), atol=1e-12)


def test_a_spool_on_disk_gives_the_same_samples_and_its_failure_is_not_the_inputs(saved, monkeypatch):
    path = saved(
        pd.concat(PROBES.assign(sample=name, lrr=LRR * sign) for name, sign in {"A": 1, "B": -1}.items())
    )
    monkeypatch.setattr(samples, "IN_MEMORY", 0)
    assert cn.read_snp(path, sample="B")["lrr"].equals(-LRR)

    class FullDisk(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(samples, "TemporaryFile", FullDisk)
    with pytest.raises(WriteError, match=f"^Cannot write to {tempfile.gettempdir()}: No space left"):
        cn.read_snp(path, sample="B")


def test_a_column_of_remarks_is_no_sample_but_one_remark_is_an_error(saved):
    ratios = cn.read_ratios(saved(PLACES.assign(A=LRR, Remarks=RANDOM.choice(["checked", ""], N))))
    assert list(ratios) == ["chrom", "pos", "A"] and "Remarks" in notes(ratios)
    late = pd.DataFrame({"chrom": 1, "pos": range(60_000), "A": 0.1, "B": ["failed"] * 59_999 + ["0.2"]})
    with pytest.raises(cn.InputError, match="line 2: column 'B' holds 'failed'"):
        cn.read_ratios(saved(late))


def test_rows_with_no_sample_are_not_a_sample(saved):
    with pytest.raises(cn.InputError, match="name no sample"):
        cn.read_snp(saved(PROBES.assign(sample=["A", *[""] * (N - 1)])))


def test_a_description_of_the_columns_is_not_the_header(saved):
    platform = saved(
        PLATFORM.assign(**{"Gene Symbol": "A"}), "#POSITION = chromosome position of the probe\n"
    )
    series = saved(pd.DataFrame({"ID_REF": PROBES["probe"], "GSM1": LRR}))
    assert cn.read_ratios(series, platform=platform, log_base=2)["GSM1"].equals(LRR)


def test_rows_kept_and_dropped_add_up(saved):
    table = PROBES.drop(columns="lrr").assign(depth_ratio=np.exp2(LRR).where(LRR.index % 50 > 0, 0))
    probes = cn.read_snp(saved(table, below="#1\t5\trs\t0.5\t1.0\n"))
    assert probes.attrs["dropped"] == {"no chromosome": 1, "no LRR": 8} and len(probes) == N - 8
