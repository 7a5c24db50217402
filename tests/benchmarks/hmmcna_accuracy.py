"""The robust HMMCNA beside DNAcopy on the paper's sweep, on random trees, and on real arrays."""

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.baselines.segmenters import GAIN_THRESHOLD
from cnhmm_nb.core.genome import in_region
from cnhmm_nb.core.settings import load_settings
from cnhmm_nb.paper.sweep import CALLERS, score_replicate
from cnhmm_nb.simulate.phylogenies import paper_design, random_tree_ratios
from cnhmm_nb.simulate.scores import score_calls
from cnhmm_nb.workflow.jobs import run_jobs
from tests import peers


def score_level(job):
    sigma, per_probe = job
    rng = np.random.default_rng([100_600, round(10 * sigma)])
    truths = [
        paper_design(sigma, rng, per_probe=per_probe) for _ in range(200 if per_probe and sigma <= 1 else 60)
    ]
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
    means = pd.DataFrame(rows).groupby("method")[["f1", "branch_score", "agreement"]].mean()
    return means.assign(sigma=sigma, per_probe=per_probe).reset_index()


def score_tree(job):
    n_samples, seed = job
    truth = random_tree_ratios(n_samples, seed=seed)
    joint = cn.fit_hmmcna(truth.ratios)
    clades = {
        tuple(joint.calls.columns[carriers]) for carriers in truth.carriers if 1 < carriers.sum() < n_samples
    }
    found = len(clades & set(cn.build_tree(joint).nodes["samples"])) / len(clades)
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
    changed, level = np.abs(heights) > 0.2, np.abs(heights) < 0.05
    yield (
        "ROMA: probes in the authors' segments beyond ±0.2 from the baseline, called that way",
        (calls == np.sign(heights))[changed].sum(),
        changed.sum(),
    )
    yield "ROMA: probes in their segments within ±0.05, called normal", (calls[level] == 0).sum(), level.sum()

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


def run():
    yield "hmmcna_real", pd.DataFrame(real_arrays(), columns=["check", "count", "of"])
    with cn.workers() as executor:
        yield (
            "hmmcna_trees",
            pd.DataFrame(
                run_jobs(score_tree, [(m, 100_610 + i) for m in (12, 87) for i in range(10)], executor)
            ),
        )
        levels = [(sigma, per_probe) for per_probe in (True, False) for sigma in load_settings(False).sigmas]
        yield "hmmcna_sweep", pd.concat(run_jobs(score_level, levels, executor))
