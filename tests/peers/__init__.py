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

# The share of heterozygous SNPs that each of ASCAT's presets expects
ASCAT_PRESETS = {
    "Illumina109k": 0.35,
    "Illumina610k": 0.295,
    "IlluminaCytoSNP": 0.28,
    "IlluminaCytoSNP850k": 0.23,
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


def ascat(probes, normal, *, paired=False):
    """ASCAT's calls per probe (NaN if it finds no fit) and its summary. The normal picks the best preset."""
    autosomal = ~normal["chrom"].isin(["X", "Y"])
    het_share = normal.loc[autosomal, "baf"].dropna().between(0.25, 0.75).mean()
    preset = min(ASCAT_PRESETS, key=lambda name: abs(ASCAT_PRESETS[name] - het_share))
    calls = pd.DataFrame(np.nan, probes.index, ["minor_cn", "major_cn"])
    with TemporaryDirectory() as folder:
        for prefix, table in {"": probes, **({"normal_": normal} if paired else {})}.items():
            for name, column in {"logr": "lrr", "baf": "baf"}.items():
                matrix = table[["chrom", "pos", column]].rename(columns={column: "S"}).set_axis(probes.index)
                matrix.to_csv(Path(folder, f"{prefix}{name}.txt"), sep="\t", na_rep="NA", float_format="%.4f")
        summary = _run_r("ascat.R", folder, preset, "XY" if (probes["chrom"] == "Y").any() else "XX")
        if not np.isnan(summary["purity"]):
            for segment in pd.read_csv(Path(folder, "segments.csv")).itertuples():
                inside = (probes["chrom"] == str(segment.chr)) & probes["pos"].between(
                    segment.startpos, segment.endpos
                )
                calls[inside] = sorted((segment.nMinor, segment.nMajor))
    return calls, summary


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
