"""The robust HMMCNA beside DNAcopy on the paper's sweep, on random trees, on hard cases and on real data."""

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.baselines.segmenters import GAIN_THRESHOLD
from cnhmm_nb.core.genome import in_region
from cnhmm_nb.core.settings import load_settings
from cnhmm_nb.io.datasets import BINNED_PATIENTS
from cnhmm_nb.paper.robust_hmmcna import binned_ratios, inner_clades, megabases_against_signal, score_case
from cnhmm_nb.paper.sweep import CALLERS, score_replicate
from cnhmm_nb.simulate.karyotypes import tcga_tumours
from cnhmm_nb.simulate.patients import simulate_real_patient
from cnhmm_nb.simulate.phylogenies import HARD_CASES, paper_design, random_tree_ratios
from cnhmm_nb.simulate.scores import score_calls
from tests import peers


def score_level(job):
    sigma, per_probe = job
    rng = np.random.default_rng([100_600, round(10 * sigma)])
    n = 100 if per_probe and 0 < sigma <= 1 else 20
    truths = [paper_design(sigma, rng, per_probe=per_probe) for _ in range(n)]
    rows = []
    for truth, means in zip(truths, peers.dnacopy([truth.ratios for truth in truths])[0], strict=True):
        calls = {
            method: caller(truth.profiles, np.array([0, len(means)])) for method, caller in CALLERS.items()
        }
        calls["DNAcopy"] = (means > GAIN_THRESHOLD).astype(np.int8)
        rows += [
            {
                "method": method,
                **score_replicate(called, truth),
                "agreement": np.mean(called == calls["DNAcopy"]),
            }
            for method, called in calls.items()
        ]
    scores = pd.DataFrame(rows).groupby("method")
    means = scores[["f1", "branch_score", "agreement"]].mean()
    # The error over DNAcopy's, and its standard error by the delta method, the replicates being paired
    theirs = 1 - scores.get_group("DNAcopy")["f1"].to_numpy()
    ratio = (1 - means["f1"]) / theirs.mean()
    spread = {
        method: np.std(1 - own.to_numpy() - ratio[method] * theirs, ddof=1) for method, own in scores["f1"]
    }
    ratio_se = pd.Series(spread) / (theirs.mean() * np.sqrt(n))
    return means.assign(
        ratio=ratio, ratio_se=ratio_se, replicates=n, sigma=sigma, per_probe=per_probe
    ).reset_index()


def score_tree(job):
    n_samples, seed = job
    truth = random_tree_ratios(n_samples, seed=seed)
    joint = cn.fit_hmmcna(truth.ratios)
    found = len(truth.clades & inner_clades(cn.build_tree(joint))) / len(truth.clades)
    return {
        "samples": n_samples,
        "seed": seed,
        "f1": score_calls(joint.calls.to_numpy(), truth.calls)["f1"],
        "clades": found,
    }


def real_arrays():
    changes = cn.fit_hmmcna(cn.load_dataset("coriell")).segments.query("call != 0 and chrom != 'X'")
    known = {("GM05296", "10", 1), ("GM05296", "11", -1), ("GM13330", "1", 1), ("GM13330", "4", -1)}
    called = list(zip(changes["sample"], changes["chrom"], np.sign(changes["call"]), strict=True))
    yield "Coriell: known autosomal changes found", len(known & set(called)), len(known)
    yield (
        "Coriell: autosomal calls that are known changes",
        sum(change in known for change in called),
        len(called),
    )

    roma = cn.load_dataset("roma")
    joint = cn.fit_hmmcna(roma)
    theirs = pd.DataFrame(np.nan, roma.index, joint.calls.columns)
    for segment in cn.load_dataset("roma_segments").itertuples():
        theirs.loc[in_region(roma, f"{segment.chrom}:{segment.start}-{segment.end}"), segment.sample] = (
            segment.log2
        )
    heights, calls = (theirs - joint.samples["baseline"]).to_numpy(), np.sign(joint.calls.to_numpy())
    autosomal = ~roma["chrom"].isin(["X", "Y"]).to_numpy()[:, None]  # women against a man's DNA
    changed, level = (np.abs(heights) > 0.2) & autosomal, (np.abs(heights) < 0.05) & autosomal
    yield (
        "ROMA: autosomal probes in the authors' segments beyond ±0.2 from the baseline, called that way",
        (calls == np.sign(heights))[changed].sum(),
        changed.sum(),
    )
    yield (
        "ROMA: autosomal probes in their segments within ±0.05, called normal",
        (calls[level] == 0).sum(),
        level.sum(),
    )

    tumours, her2 = (
        cn.load_dataset("horlings"),
        cn.load_dataset("horlings_phenotypes").set_index("sample")["HER2"],
    )
    clone = tumours["probe"] == "RP11-94L15"
    gained = cn.fit_hmmcna(tumours).calls[clone].iloc[0] > 0
    showing = (tumours.loc[clone, gained.index].iloc[0] > 0.5) & (her2 == 1)
    yield (
        "Horlings: HER2-positive tumours above 0.5 at ERBB2, called gained",
        gained[showing].sum(),
        showing.sum(),
    )


def real_regions():
    for patient in BINNED_PATIENTS:
        ratios = binned_ratios(patient)
        for genome in (None, "hg19"):
            joint = cn.fit_hmmcna(ratios, genome=genome)
            yield {
                "patient": patient,
                "genome": genome,
                "mb_against_signal": megabases_against_signal(joint),
                "markers": len(joint.markers),
                "least_confidence": joint.markers["confidence"].min(),
                "newick": cn.build_tree(joint, bootstrap=100).newick,
            }


def score_patient(seed):
    """The LRR alone of five arrays, on a real karyotype with waves and subclones."""
    rng, tumours = np.random.default_rng(seed), tcga_tumours().index
    patient = simulate_real_patient(
        tumours[rng.integers(len(tumours))], list(rng.uniform(0.15, 0.9, 5)), seed=seed
    )
    places = patient.tables["R1"][["chrom", "pos"]]
    ratios = places.assign(**{name: probes["lrr"] for name, probes in patient.tables.items()})
    tree = cn.build_tree(cn.fit_hmmcna(ratios), bootstrap=100)
    found = {frozenset(clade) for clade in inner_clades(tree)}
    supported = found & set(map(frozenset, tree.nodes.query("support >= 0.9")["samples"]))
    return {
        "seed": seed,
        "clades": len(patient.clades),
        "found": len(found & patient.clades),
        "false": len(found - patient.clades),
        "supported": len(supported),
        "supported_false": len(supported - patient.clades),
    }


def run():
    yield "hmmcna_real", pd.DataFrame(real_arrays(), columns=["check", "count", "of"])
    yield "hmmcna_regions", pd.DataFrame(real_regions())
    yield "hmmcna_trees", pd.DataFrame(score_tree((m, 100_610 + i)) for m in (12, 87) for i in range(10))
    cases = pd.DataFrame(
        row for case in HARD_CASES for i in range(30) for row in score_case((case, 30_000, 100_620 + i))
    )
    summary = cases.groupby(["case", "method"], sort=False).agg(
        found=("found", "mean"), found_se=("found", "sem"), false=("false", "mean")
    )
    yield "hmmcna_cases", summary.reset_index()
    yield "hmmcna_patients", pd.DataFrame(map(score_patient, range(100_650, 100_680)))
    levels = [(sigma, per_probe) for per_probe in (True, False) for sigma in load_settings(False).sigmas]
    yield "hmmcna_sweep", pd.concat(map(score_level, levels))
