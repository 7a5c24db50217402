"""Trees from alleles: simulated patients, MEDICC2's five real ones, and the real dilutions, which are one clone."""

import time
import timeit
from functools import partial

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.io.builds import chromosome_arms
from cnhmm_nb.simulate.karyotypes import tcga_tumours
from cnhmm_nb.simulate.patients import simulate_real_patient
from tests.benchmarks.tumours import LEAST_ABERRANT, SCORING_SEEDS
from tests.peers.medicc2 import newick_clades

SEEDS = range(101_000, 101_060)
PEER_SEEDS, PEER_PROBES = SEEDS[:12], 30_000  # ASCAT takes minutes on a patient with more probes
TIMED_PATIENTS, TIMED_SEED = ["A10", "A12", "A24", "A31"], 1


def draw_patient(seed, n_probes=100_000, **options):
    """Five regions of a real karyotype, with purities of 0.15, 0.9 and three between."""
    rng, tumours = np.random.default_rng([seed, 1]), tcga_tumours()
    half = "held out" if seed >= SCORING_SEEDS[0] else "prior"
    sample = rng.choice(tumours.index[(tumours["half"] == half) & (tumours["aberrant"] >= LEAST_ABERRANT)])
    purities = rng.permutation([0.15, 0.9, *rng.uniform(0.15, 0.9, 3)]).round(2).tolist()
    return simulate_real_patient(sample, purities, n_probes, seed=seed, **options)


def clades_of(tree):
    """The support of each group of samples, other than single ones and all."""
    nodes = tree.nodes
    inner = nodes[nodes["samples"].map(len).between(2, nodes["observed"].sum() - 1)]
    return dict(zip(inner["samples"].map(frozenset), inner["support"], strict=True))


def _score_clades(found, true):
    return {"true_clades": len(true), "found": len(found), "right": len(true & set(found))}


def score_patient(seed, n_probes=100_000, **options):
    truth = draw_patient(seed, n_probes, **options)
    patient = cn.fit_patient(truth.tables, genome="hg38")
    found = clades_of(cn.build_tree(patient, bootstrap=100))
    sure = {clade for clade, support in found.items() if support >= 0.95}

    def ploidies_right(fits):
        return sum(abs(fits[name].ploidy - region.ploidy) < 0.3 for name, region in truth.regions.items())

    arms = chromosome_arms("hg38").set_index("arm").loc[truth.mirrored]
    reported = patient.mirrored
    mirrored = [
        ((reported["chrom"] == chrom) & (reported["start"] < end) & (reported["end"] > start)).any()
        for chrom, start, end in arms.to_numpy()
    ]
    return {
        "seed": seed,
        **_score_clades(found, truth.clades),
        "sure": len(sure),
        "sure_right": len(sure & truth.clades),
        "set_aside": len(patient.set_aside),
        "ploidies_right": ploidies_right(patient.fits),
        "mirrored": len(mirrored),
        "mirrored_found": sum(mirrored),
    }


def one_clone():
    series = cn.load_dataset("crl2324").query("fraction > 0.2")
    matrix = cn.fit_patient(dict(list(series.groupby("fraction")))).characters.matrix
    return pd.DataFrame([{"markers": len(matrix), "not_shared_by_all": (matrix == 0).any(axis=1).sum()}])


def real_segments():
    """Agreement with the trees that MEDICC2's authors published for the same segments."""
    rows = []
    for patient, newick in cn.load_dataset("medicc2_trees").to_numpy():
        found = clades_of(cn.build_tree(cn.load_dataset(f"medicc2_{patient}")))
        theirs = newick_clades(newick)
        rows.append(
            {"patient": patient, "medicc2": len(theirs), "ours": len(found), "both": len(theirs & set(found))}
        )
    return pd.DataFrame(rows)


def speed():
    """Our processor seconds for the work that `patient_peers` times, with compiled kernels at hand."""
    works = {name: partial(cn.build_tree, cn.load_dataset(f"medicc2_{name}")) for name in TIMED_PATIENTS}
    tables = draw_patient(TIMED_SEED).tables
    works["five arrays"] = lambda: cn.fit_patient(tables, genome="hg38").tree
    seconds = [
        min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3)) for work in works.values()
    ]
    return pd.DataFrame({"work": list(works), "seconds": seconds})


def run():
    yield "one_clone", one_clone()
    yield "patient_segments", real_segments()
    yield "patient_times", speed()
    yield "patients_beside_peers", pd.DataFrame(score_patient(seed, PEER_PROBES) for seed in PEER_SEEDS)
    yield "patients", pd.DataFrame(map(score_patient, SEEDS))
