"""Each reader beside plain pandas making the same tidy table, both on one core."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.core.genome import genome_order
from tests.benchmarks.timing import one_core, seconds

N = 610_000
PLACES = {"probe": "Name", "chrom": "Chr", "pos": "Position"}


def tidy(table):
    chrom = table["chrom"].str.removeprefix("chr")
    table = table.assign(chrom=pd.Categorical(chrom, genome_order(chrom.dropna().unique()))).dropna(
        subset=["chrom", "pos"]
    )
    return table.astype({"pos": int}).sort_values(["chrom", "pos"], ignore_index=True)


def load(path, columns, **options):
    """Some columns of a file, by their roles."""
    text = {name: str for role, name in columns.items() if role in ("chrom", "probe")}
    table = pd.read_csv(path, sep="\t", usecols=list(columns.values()), dtype=text, **options)
    return table.rename(columns={name: role for role, name in columns.items()})


def cases(folder):
    """Each format's name, our reader, and the pandas equivalent."""
    probes = cn.simulate_array(N, seed=100_503).probes.round(4).assign(probe=[f"rs{i}" for i in range(N)])
    where = (
        "chr"
        + probes["chrom"].astype(str)
        + ":"
        + probes["pos"].astype(str)
        + "-"
        + (probes["pos"] + 59).astype(str)
    )
    samples = {f"S{i}": np.roll(probes["lrr"], i) for i in range(10)}

    def write(name, columns, preamble="", rows=slice(None), **extra):
        table = probes[list(columns)].rename(columns=columns).assign(**extra).iloc[rows]
        (folder / name).write_text(preamble + table.to_csv(sep="\t", index=False))
        return folder / name

    def simple(name, reader, columns, preamble="", **options):
        path = write(name, columns, preamble, **options)
        return name, partial(reader, path), lambda: tidy(load(path, columns, skiprows=preamble.count("\n")))

    def placed(names):
        return names.str.extract(r"(?P<chrom>[^:]+):(?P<pos>\d+)")

    shuffled = np.random.default_rng(0).permutation(N)
    yield simple("plain table", cn.read_snp, {**PLACES, "lrr": "LRR", "baf": "BAF"})
    report = {**PLACES, "probe": "SNP Name", "baf": "B Allele Freq", "lrr": "Log R Ratio"}
    yield simple(
        "Final Report",
        cn.read_snp,
        report,
        "[Header]\n[Data]\n",
        rows=shuffled,
        **{"Sample ID": "T1", "GC Score": 0.8123, "Allele1 - Top": "A"},
    )
    yield simple(
        "PennCNV signal",
        cn.read_snp,
        {**PLACES, "lrr": "T.Log R Ratio", "baf": "T.B Allele Freq"},
        **{"T.GType": "AB"},
    )
    affymetrix = {"probe": "ProbeSetName", "chrom": "Chromosome", "pos": "Position", "lrr": "Log2Ratio"}
    yield simple("OncoScan", cn.read_snp, {**affymetrix, "baf": "BAF"}, rows=shuffled, SmoothSignal=2.123456)
    yield simple("CytoScan", cn.read_ratios, affymetrix, "#%a=b\n" * 400, SmoothSignal=2.123456)
    bins = {"chrom": "chromosome", "pos": "start", "lrr": "log2"}
    cnr = write("cnr", bins, end=probes["pos"] + 200, gene="-", weight=0.91234)

    def cnr_by_pandas():
        table = load(cnr, {**bins, "end": "end"})
        return tidy(table.assign(pos=(table["pos"] + table["end"] + 1) // 2).drop(columns="end"))

    yield "CNVkit", partial(cn.read_ratios, cnr), cnr_by_pandas

    wide = write("wide", PLACES, **samples)
    yield (
        "wide table, 10 samples",
        partial(cn.read_ratios, wide),
        lambda: tidy(load(wide, PLACES | {name: name for name in samples})),
    )
    logr, baf = (write(role, {**PLACES, role: "T"}) for role in ("lrr", "baf"))
    yield (
        "ASCAT matrices",
        partial(cn.read_snp, logr, baf),
        lambda: tidy(
            load(logr, {**PLACES, "lrr": "T"}).merge(load(baf, {"probe": "Name", "baf": "T"}), on="probe")
        ),
    )

    site = {"chrom": "#CHROM", "pos": "POS", "probe": "ID"}
    cells = "0/1:" + probes["baf"].astype(str) + ":" + probes["lrr"].astype(str)
    vcf = write(
        "vcf",
        site,
        "##fileformat=VCFv4.2\n",
        REF="A",
        ALT="G",
        QUAL=".",
        FILTER=".",
        INFO="ALLELE_A=0;GC=0.41",
        FORMAT="GT:BAF:LRR",
        T=cells,
    )

    def vcf_by_pandas():
        table = load(vcf, {**site, "info": "INFO", "cell": "T"}, skiprows=1)
        values = table.pop("cell").str.split(":", expand=True)
        return tidy(
            table.assign(
                baf=values[1].astype(float),
                lrr=values[2].astype(float),
                gc=table.pop("info").str.extract("GC=([^;]*)")[0].astype(float),
            )
        )

    yield "array VCF", partial(cn.read_snp, vcf), vcf_by_pandas
    spots = {"probe": "ProbeName", "lrr": "LogRatio"}
    agilent = write("agilent", spots, rows=shuffled, SystematicName=where, ControlType=0)

    def agilent_by_pandas():
        table = load(agilent, {**spots, "where": "SystematicName", "control": "ControlType"}).query(
            "control == 0"
        )
        return tidy(placed(table["where"]).assign(probe=table["probe"], lrr=table["lrr"] * np.log2(10)))

    yield "Agilent", partial(cn.read_ratios, agilent), agilent_by_pandas
    series, platform = (
        write("series", {"probe": "ID_REF"}, **samples),
        write("platform", {"probe": "ID"}, CHROMOSOMAL_LOCATION=where),
    )

    def geo_by_pandas():
        places = load(platform, {"probe": "ID", "where": "CHROMOSOMAL_LOCATION"})
        return tidy(
            load(series, {"probe": "ID_REF"} | {name: name for name in samples}).merge(
                placed(places["where"]).assign(probe=places["probe"]), on="probe"
            )
        )

    yield (
        "GEO series, 10 samples",
        partial(cn.read_ratios, series, platform=platform, log_base=2),
        geo_by_pandas,
    )


def run():
    rows = []
    with TemporaryDirectory() as folder, one_core():
        for name, ours, theirs in cases(Path(folder)):
            assert np.array_equal(ours()["chrom"], theirs()["chrom"])
            rows.append(
                (
                    f"Read 610,000 rows: {name}",
                    "pandas",
                    seconds(ours, 5, False),
                    seconds(theirs, 3, False),
                    "",
                )
            )
    yield "reader_speed", pd.DataFrame(rows, columns=["work", "peer", "ours", "theirs", "note"])
