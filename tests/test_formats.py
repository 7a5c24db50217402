"""A table written in any format, and saved in any way, reads back as it was."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cnhmm_nb as cn

AFFYMETRIX_CODES = {"X": "24", "Y": "25"}


@dataclass
class Saver:
    """One way in which people and spreadsheets save a table."""

    separator: str
    decimal: str
    newline: str
    encoding: str
    quoting: int
    zipped: bool
    seed: int
    folder: Path = Path()

    def __call__(self, name, table, above="", below=""):
        rows = table.sample(frac=1, random_state=self.seed)
        text = rows.to_csv(
            sep=self.separator, decimal=self.decimal, quoting=self.quoting, index=False, na_rep="NA"
        )
        content = (above + text + below).replace("\n", self.newline).encode(self.encoding)
        (self.folder / name).write_bytes(gzip.compress(content) if self.zipped else content)
        return self.folder / name


savers = st.builds(
    Saver,
    st.sampled_from("\t,;| "),
    st.sampled_from(".,"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
    st.integers(0, 999),
)
names = st.lists(
    st.sampled_from(["T1", "007", "Zoë", "a.b", "P1-R2", "left_lobe"]), min_size=1, max_size=3, unique=True
)


def random_arrays(samples, seed):
    """Tidy arrays on one set of probes, by name."""
    random = np.random.default_rng(seed)
    chrom = np.repeat(["1", "2", "10", "X", "Y"], 12)
    places = pd.DataFrame({"chrom": chrom, "pos": np.cumsum(random.integers(2, 3_000_000, 60))})
    places["probe"] = [f"rs{i}" for i in random.permutation(60)]
    return {
        name: places.assign(lrr=random.normal(0, 0.3, 60).round(4), baf=random.beta(0.3, 0.3, 60).round(4))
        for name in samples
    }


def places_of(arrays, **headers):
    return next(iter(arrays.values()))[list(headers)].rename(columns=headers)


def signal(arrays, **headers):
    return {
        header.format(name): array[role] for name, array in arrays.items() for role, header in headers.items()
    }


def locations(array):
    return "chr" + array["chrom"] + ":" + array["pos"].astype(str) + "-" + (array["pos"] + 59).astype(str)


# Each writer returns the files, and the options that they need


def plain(arrays, save):
    return [save(f"{name}.txt", array) for name, array in arrays.items()], {}


def depth_ratios(arrays, save):
    tables = {
        name: array.assign(depth_ratio=np.exp2(array["lrr"])).drop(columns="lrr")
        for name, array in arrays.items()
    }
    return plain(tables, save)


def final_report(arrays, save):
    rows = pd.concat(array.assign(sample=name, score=0.9) for name, array in arrays.items())
    headers = {
        "probe": "SNP Name",
        "sample": "Sample ID",
        "score": "GC Score",
        "baf": "B Allele Freq",
        "lrr": "Log R Ratio",
    }
    above = f"[Header]\nNum SNPs,60\nNum Samples,{len(arrays)}\n[Data]\n".replace(",", save.separator)
    snp_map = save("map.txt", places_of(arrays, probe="Name", chrom="Chromosome", pos="Position"))
    return [save("report.txt", rows[list(headers)].rename(columns=headers), above)], {"positions": snp_map}


def full_table(arrays, save):
    table = places_of(arrays, probe="Name", chrom="Chr", pos="Position").assign(**{"Frac A": 0.25})
    return [
        save("full.txt", table.assign(**signal(arrays, lrr="{}.Log R Ratio", baf="{}.B Allele Freq")))
    ], {}


def ascat(arrays, save):
    places = places_of(arrays, probe="", chrom="chrs", pos="pos")
    baf = places.assign(**signal(arrays, baf="{}"))[::-1]
    return [save("logr.txt", places.assign(**signal(arrays, lrr="{}"))), save("baf.txt", baf)], {}


def vcf(arrays, save):
    table = places_of(arrays, chrom="#CHROM", pos="POS", probe="ID")
    table = table.assign(REF="A", ALT="G", QUAL=".", FILTER=".", INFO="AC=1", FORMAT="GT:BAF:LRR")
    cells = {
        name: "0/1:" + array["baf"].astype(str) + ":" + array["lrr"].astype(str)
        for name, array in arrays.items()
    }
    return [save("arrays.vcf", table.assign(**cells), "##fileformat=VCFv4.2\n")], {}


def chas(arrays, save):
    table = places_of(arrays, probe="ProbeSetName", chrom="Chromosome", pos="Position").replace(
        AFFYMETRIX_CODES
    )
    own = signal(arrays, lrr="Log2Ratio ({}.OSCHP)", baf="BAF ({}.OSCHP)", pos="WeightedLog2Ratio ({}.OSCHP)")
    return [save(f"{next(iter(arrays))}.txt", table.assign(**own), "#%array-type=OncoScan\n")], {}


def wide(arrays, save):
    table = places_of(arrays, chrom="Chr", pos="Median.bp").assign(gene="TP53", **signal(arrays, lrr="{}"))
    return [save("wide.txt", table, "Ratios of 3 May\n\n")], {"columns": {"Median.bp": "pos"}}


def cnvkit(arrays, save):
    def bins(array):
        places = {"chromosome": "chr" + array["chrom"], "start": array["pos"] - 2, "end": array["pos"] + 1}
        return pd.DataFrame(places).assign(gene="-", depth=80.5, log2=array["lrr"])

    return [save(f"{name}.cnr", bins(array)) for name, array in arrays.items()], {}


def agilent(arrays, save):
    def spots(array):
        table = pd.DataFrame({"FEATURES": "DATA", "ControlType": 0, "ProbeName": array["probe"]})
        return table.assign(SystematicName=locations(array), LogRatio=array["lrr"] * np.log10(2))

    return [save(f"{name}.txt", spots(array), "TYPE\ttext\n*\n") for name, array in arrays.items()], {}


def geo_platform(arrays):
    return places_of(arrays, probe="ID").assign(CHROMOSOMAL_LOCATION=locations(next(iter(arrays.values()))))


def geo_series(arrays, save):
    values = {name: array["lrr"] * np.log(2) for name, array in arrays.items()}
    above, below = (
        '!Sample_data_processing\t"log2"\n!series_matrix_table_begin\n',
        "!series_matrix_table_end\n",
    )
    series = save("series.txt", places_of(arrays, probe="ID_REF").assign(**values), above, below)
    return [series], {"platform": save("platform.txt", geo_platform(arrays), "#ID = name\n"), "log_base": "e"}


def geo_family(arrays, save):
    samples = "".join(
        f"^SAMPLE = {name}\n#VALUE = ratio\n!sample_table_begin\n"
        + pd.DataFrame({"ID_REF": array["probe"], "VALUE": array["lrr"], "ERROR": 0.2}).to_csv(
            sep="\t", index=False
        )
        + "!sample_table_end\n"
        for name, array in arrays.items()
    )
    above = "^SERIES = GSE1\n^PLATFORM = GPL1\n!Platform_data_row_count = 60\n!platform_table_begin\n"
    return [save("family.soft", geo_platform(arrays), above, "!platform_table_end\n" + samples)], {
        "log_base": 2
    }


def assert_same(found, expected):
    assert found["chrom"].tolist() == expected["chrom"].tolist()
    for column in expected.columns.drop("chrom"):
        np.testing.assert_allclose(found[column], expected[column], rtol=1e-12, atol=1e-12, err_msg=column)


@pytest.mark.parametrize("write", [plain, depth_ratios, final_report, full_table, ascat, vcf, chas])
@settings(max_examples=12)
@given(names, savers)
def test_snp_arrays_read_back(write, samples, save):
    arrays = random_arrays(samples, save.seed)
    with TemporaryDirectory() as folder:
        save.folder = Path(folder)
        files, options = write(arrays, save)
        found = dict(cn.iter_snp(files, **options))
    assert found.keys() == arrays.keys()
    for name, array in arrays.items():
        assert_same(found[name], array.drop(columns="probe"))
        assert found[name]["probe"].tolist() == array["probe"].tolist()


@pytest.mark.parametrize("write", [wide, cnvkit, agilent, geo_series, geo_family, full_table, chas])
@settings(max_examples=12)
@given(names, savers)
def test_log_ratios_read_back(write, samples, save):
    arrays = random_arrays(samples, save.seed)
    with TemporaryDirectory() as folder:
        save.folder = Path(folder)
        files, options = write(arrays, save)
        found = cn.read_ratios(files, **options)
    assert list(found.columns.drop("probe", errors="ignore")) == ["chrom", "pos", *samples]
    assert_same(found, places_of(arrays, chrom="chrom", pos="pos").assign(**signal(arrays, lrr="{}")))
