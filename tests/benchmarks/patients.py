"""Trees from the SNP arrays of simulated patients, and from the real dilutions, which are one clone."""

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.simulate.phylogenies import simulate_patient
from cnhmm_nb.workflow.jobs import run_jobs


def score_patient(seed):
    rng = np.random.default_rng([seed, 1])
    regions, clades = simulate_patient(
        rng.permutation([0.2, 0.9, *rng.uniform(0.2, 0.9, 3)]).tolist(), seed=seed
    )
    patient = cn.fit_patient({name: array.probes for name, array in regions.items()})
    return {"seed": seed, "true_topology": set(map(frozenset, patient.tree.nodes["samples"])) == set(clades)}


def run():
    series = cn.load_dataset("crl2324").query("fraction > 0.2")
    matrix = cn.fit_patient(dict(list(series.groupby("fraction")))).characters.matrix
    yield (
        "one_clone",
        pd.DataFrame([{"markers": len(matrix), "not_shared_by_all": (matrix == 0).any(axis=1).sum()}]),
    )
    with cn.workers() as executor:
        yield "patients", pd.DataFrame(run_jobs(score_patient, range(101_000, 101_300), executor))
