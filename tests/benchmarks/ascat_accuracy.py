"""ASCAT, with its best preset, on the real dilutions and on the first of the scoring tumours."""

import pandas as pd

from cnhmm_nb import load_dataset
from cnhmm_nb.simulate.scores import score_alleles
from tests import peers
from tests.benchmarks.tumours import SCORING_SEEDS, draw_tumour


def _score(probes, normal, truth):
    for method, paired in {"ASCAT": False, "ASCAT with normal": True}.items():
        calls, summary = peers.ascat(probes, normal, paired=paired)
        ploidy = calls[~probes["chrom"].isin(["X", "Y"])].sum(axis=1, skipna=False).mean()
        yield {
            "method": method,
            "both": score_alleles(calls, truth)["both"],
            "purity": summary["purity"],
            "ploidy": ploidy,
        }


def run():
    series = load_dataset("crl2324")
    normal = series[series["fraction"] == 0]
    real = [
        {"fraction": fraction, **row}
        for fraction, probes in series[series["fraction"] > 0].groupby("fraction")
        for row in _score(probes, normal, probes)
    ]
    yield "ascat_dilutions", pd.DataFrame(real)
    rows = []
    for seed in SCORING_SEEDS[:20]:  # all of them would take ASCAT hours
        array, _ = draw_tumour(seed)
        rows += [{"seed": seed, **row} for row in _score(array.probes, array.normal, array.truth)]
        yield "ascat_tumours", pd.DataFrame(rows)
