"""Run MEDICC2, alone or after ASCAT's joint segmentation. For benchmarks only.

MEDICC2 needs an environment of its own (conda-forge's openfst 1.8.2, gxx 12 and pandas 2.1, then
`pip install medicc2==1.0.2`). Put its `medicc2` on the path, or name it in the variable MEDICC2.
"""

import os
import resource
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import dendropy
import numpy as np
import pandas as pd

from cnhmm_nb.io.builds import gc_content
from tests.peers import _run_r


def newick_clades(newick):
    """The groups of samples, other than single ones and all, of a tree that has `diploid` at its root."""
    tree = dendropy.Tree.get(data=newick, schema="newick", preserve_underscores=True)
    groups = {frozenset(leaf.taxon.label for leaf in node.leaf_iter()) - {"diploid"} for node in tree}
    return {group for group in groups if 1 < len(group) < max(map(len, groups))}


def medicc2(segments, *options):
    """MEDICC2's clades for shared segments with cn_a and cn_b, and the processor seconds of its command."""
    with TemporaryDirectory() as folder:
        table = segments.rename(columns={"sample": "sample_id"}).assign(start=segments["start"] - 1)
        columns = ["sample_id", "chrom", "start", "end", "cn_a", "cn_b"]
        table[columns].to_csv(Path(folder, "in.tsv"), sep="\t", index=False)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = [os.environ.get("MEDICC2", "medicc2"), "in.tsv", "out", "--plot", "none", *options]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        return newick_clades(Path(folder, "out", "in_final_tree.new").read_text()), seconds


def _without_gc(probes, build):
    gc = np.nan_to_num(gc_content(probes, build), nan=0.41)
    gc -= gc.mean(axis=0)
    return probes.assign(lrr=probes["lrr"] - gc @ np.linalg.lstsq(gc, probes["lrr"])[0])


def ascat_together(tables, normal, build):
    """ASCAT's autosomal segments for arrays on one probe set, cut at every sample's breakpoints; and its seconds.

    ASCAT is given the matched normal, and log ratios with GC content regressed out. Samples that it cannot
    solve are left out.
    """
    rows = ~normal["chrom"].isin(["X", "Y"])
    tumours = {name: _without_gc(probes[rows], build) for name, probes in tables.items()}
    with TemporaryDirectory() as folder:
        for prefix, samples in {"": tumours, "normal_": dict.fromkeys(tables, normal[rows])}.items():
            for file, column in {"logr": "lrr", "baf": "baf"}.items():
                matrix = normal.loc[rows, ["chrom", "pos"]].assign(
                    **{name: one[column] for name, one in samples.items()}
                )
                matrix.to_csv(Path(folder, f"{prefix}{file}.txt"), sep="\t", na_rep="NA", float_format="%.4f")
        summary = _run_r("medicc2_ascat.R", folder)
        if not summary["solved"]:
            return None, summary["seconds"]
        own = pd.read_csv(Path(folder, "segments.csv")).sort_values("startpos")
    cuts = own.groupby(["chr", "startpos"], as_index=False)["endpos"].min()
    places = cuts.rename(columns={"endpos": "end"}).merge(own[["sample"]].drop_duplicates(), how="cross")
    shared = pd.merge_asof(places.sort_values("startpos"), own, on="startpos", by=["sample", "chr"])
    shared = shared.rename(columns={"chr": "chrom", "startpos": "start", "nMajor": "cn_a", "nMinor": "cn_b"})
    return shared.sort_values(["sample", "chrom", "start"]), summary["seconds"]
