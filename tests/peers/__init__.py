"""Run the real peer programs: ASCAT, DNAcopy, phangorn and PHYLIP."""

import shutil
import subprocess
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from cnhmm_nb.core.tables import sample_names
from cnhmm_nb.io.builds import gc_content

# The share of heterozygous SNPs that each of ASCAT's presets expects
ASCAT_PRESETS = {
    "Illumina": {
        "Illumina109k": 0.35,
        "Illumina610k": 0.295,
        "IlluminaCytoSNP": 0.28,
        "IlluminaCytoSNP850k": 0.23,
    },
    "Affymetrix": {"AffySNP6": 0.25, "AffyCytoScanHD": 0.32},
}


@cache
def has_r_package(name):
    check = ["Rscript", "-e", f"quit(status = system.file(package = '{name}') == '')"]
    return shutil.which("Rscript") is not None and subprocess.run(check, capture_output=True).returncode == 0


def _run_r(script, folder, *arguments):
    """Run one of the scripts here in `folder`, and return the summary that it wrote."""
    started = time.perf_counter()
    command = ["Rscript", Path(__file__).with_name(script), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    summary = pd.read_csv(Path(folder, "summary.csv")).iloc[0, 1:].to_dict()
    return {**summary, "process_seconds": time.perf_counter() - started}


def _write_gc(probes, genome, path):
    """ASCAT picks a short and a long window by their columns' names, so our narrowest and widest take the names that it seeks."""
    gc = pd.DataFrame(gc_content(probes, genome)[:, [0, -1]], probes.index)
    short, long = (gc[column].fillna(gc[column].mean()) for column in gc)
    table = probes[["chrom", "pos"]].assign(**{"1kb": short, "2kb": short, "500kb": long, "1Mb": long})
    table.to_csv(path, sep="\t", float_format="%.4f")


def _ascat(probes, normal, preset, genome, *, male, gamma):
    calls = pd.DataFrame(np.nan, probes.index, ["minor_cn", "major_cn"])
    with TemporaryDirectory() as folder:
        for prefix, table in {"": probes, **({} if normal is None else {"normal_": normal})}.items():
            for name, column in {"logr": "lrr", "baf": "baf"}.items():
                matrix = table[["chrom", "pos", column]].rename(columns={column: "S"}).set_axis(probes.index)
                matrix.to_csv(Path(folder, f"{prefix}{name}.txt"), sep="\t", na_rep="NA", float_format="%.4f")
        if genome:
            _write_gc(probes, genome, Path(folder, "gc.txt"))
        summary = _run_r("ascat.R", folder, preset, "XY" if male else "XX", str(gamma))
        if not np.isnan(summary["purity"]):
            for segment in pd.read_csv(Path(folder, "segments.csv")).itertuples():
                inside = (probes["chrom"] == str(segment.chr)) & probes["pos"].between(
                    segment.startpos, segment.endpos
                )
                calls[inside] = sorted((segment.nMinor, segment.nMajor))
    return calls, summary


def ascat(probes, normal, *, paired=False, vendor="Illumina", genome=None):
    """ASCAT's calls per probe (NaN if it finds no fit) and its summary. The normal picks the vendor's best preset."""
    autosomal = ~normal["chrom"].isin(["X", "Y"])
    het_share = normal.loc[autosomal, "baf"].dropna().between(0.25, 0.75).mean()
    preset = min(ASCAT_PRESETS[vendor], key=lambda name: abs(ASCAT_PRESETS[vendor][name] - het_share))
    male = (probes["chrom"] == "Y").any()
    return _ascat(probes, normal if paired else None, preset, genome, male=male, gamma=0.55)


def ascat_counts(counts, genome, *, male):
    """The same for read counts with a normal, prepared as `ascat.prepareHTS` does. Shallow loci take a neighbour's call."""
    depth, normal_depth = (counts[f"{of}ref_count"] + counts[f"{of}alt_count"] for of in ("", "normal_"))
    deep = (normal_depth >= 10) & (depth > 0)
    flipped = np.random.default_rng(0).random(len(counts)) < 0.5
    ratio = (depth / normal_depth)[deep]
    tumour, normal = (
        counts.loc[deep, ["chrom", "pos"]].assign(lrr=lrr, baf=share.mask(flipped, 1 - share))
        for lrr, share in [
            (np.log2(ratio / ratio.mean()), counts["alt_count"] / depth),
            (0.0, counts["normal_alt_count"] / normal_depth),
        ]
    )
    calls, summary = _ascat(tumour, normal, "none", genome, male=male, gamma=1)
    calls = calls.reindex(counts.index).groupby(counts["chrom"]).ffill()
    return calls.groupby(counts["chrom"]).bfill(), summary


def dnacopy(tables):
    """DNAcopy's segment mean at each probe of each tidy ratios table, and the seconds that it spent segmenting."""
    with TemporaryDirectory() as folder:
        for i, ratios in enumerate(tables):
            values = ratios[sample_names(ratios)]
            values.insert(0, "chrom", ratios["chrom"].cat.codes)
            values.to_csv(Path(folder, f"ratios_{i}.csv"), index=False, na_rep="NA")
        seconds = _run_r("dnacopy.R", folder)["seconds"]
        return [pd.read_csv(Path(folder, f"means_{i}.csv")).to_numpy() for i in range(len(tables))], seconds


def phangorn(matrix, newick, search):
    """phangorn's score of our tree (`given`), the `best` that its own search finds, and that search's `seconds`."""
    with TemporaryDirectory() as folder:
        matrix.assign(normal=0).to_csv(Path(folder, "characters.csv"), index=False)
        Path(folder, "tree.nwk").write_text(newick)
        return _run_r("phangorn.R", folder, search)


def treedist(first, second):
    """PHYLIP's branch score distance between two Newick trees."""
    with TemporaryDirectory() as folder:
        Path(folder, "intree").write_text(f"{first}\n{second}\n")
        subprocess.run(
            ["phylip", "treedist"], input="Y\n", cwd=folder, capture_output=True, text=True, check=True
        )
        return float(Path(folder, "outfile").read_text().split()[-1])
