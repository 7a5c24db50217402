"""ASCAT, with its best preset, on the real samples and on the first of the scoring tumours."""

from itertools import product

import pandas as pd

from cnhmm_nb import load_dataset
from cnhmm_nb.core.genome import run_bounds, spans
from cnhmm_nb.simulate.scores import score_alleles
from tests import peers
from tests.benchmarks.tumours import SCORING_SEEDS, draw_exome, draw_real_tumour, draw_tumour, score_autosomes

SUMMARY = ["purity", "segments", "cpu_seconds"]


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


def dilutions():
    series = load_dataset("crl2324")
    normal = series[series["fraction"] == 0]
    real = [
        {"fraction": fraction, **row}
        for fraction, probes in series[series["fraction"] > 0].groupby("fraction")
        for row in _score(probes, normal, probes)
    ]
    yield "ascat_dilutions", pd.DataFrame(real)


def random_karyotypes():
    rows = []
    for seed in SCORING_SEEDS[:20]:  # all of them would take ASCAT hours
        array, _ = draw_tumour(seed)
        rows += [{"seed": seed, **row} for row in _score(array.probes, array.normal, array.truth)]
        yield "ascat_tumours", pd.DataFrame(rows)


def _row(tumour, about, method, calls, summary):
    return {
        **about,
        "method": method,
        **score_autosomes(calls, tumour),
        **{key: summary[key] for key in SUMMARY},
    }


def real_karyotypes():
    """Sixty arrays, each without its normal, with GC correction."""
    rows = []
    for seed in SCORING_SEEDS[:60]:
        array, about = draw_real_tumour(seed)
        answer = peers.ascat(array.probes, array.normal, vendor=about["platform"], genome=about["genome"])
        rows.append(_row(array, about, "ASCAT", *answer))
        yield "ascat_real_karyotypes", pd.DataFrame(rows)


def exomes():
    rows = []
    for seed in SCORING_SEEDS[:30]:
        exome, about = draw_exome(seed)
        answer = peers.ascat_counts(exome.probes, about["genome"], male=about["cancer"] == "PRAD")
        rows.append(_row(exome, about, "ASCAT with normal", *answer))
        yield "ascat_exomes", pd.DataFrame(rows)


def real_counts():
    """The stomach exome and the panel, with GC correction and without: summaries, and segments. Ploidy is by length."""
    rows, tables = [], []
    for name, genome in product(("stomach", "panel"), ("hg19", None)):
        counts = load_dataset(name)
        on_x = counts[counts["chrom"] == "X"].eval("normal_alt_count / (normal_ref_count + normal_alt_count)")
        male = on_x.between(0.3, 0.7).mean() < 0.005
        calls, summary = peers.ascat_counts(counts, genome, male=male)
        bounds = run_bounds(counts["chrom"].cat.codes.to_numpy(), calls.fillna(-1).to_numpy())
        segments = (
            spans(counts, bounds[:-1], bounds[1:])
            .join(calls.iloc[bounds[:-1]].reset_index(drop=True))
            .dropna()
        )
        autosomes = segments[~segments["chrom"].isin(["X", "Y"])].eval("length = end - start + 1")
        ploidy = autosomes.eval("(minor_cn + major_cn) * length").sum() / autosomes["length"].sum()
        rows.append(
            {
                "sample": name,
                "gc_corrected": bool(genome),
                "ploidy": ploidy,
                "seconds": summary["seconds"],
                **{key: summary[key] for key in SUMMARY},
            }
        )
        tables.append(segments.assign(sample=name, gc_corrected=bool(genome)))
    yield "ascat_real_counts", pd.DataFrame(rows)
    yield "ascat_real_segments", pd.concat(tables)


def run():
    for part in (dilutions, random_karyotypes, real_karyotypes, exomes, real_counts):
        yield from part()
