"""ASCAT followed by MEDICC2 on simulated patients, and MEDICC2's time on real segments. About ten minutes.

The peers' answers are kept apart from ours, so that a change to our model need not rerun them.
"""

import pandas as pd

import cnhmm_nb as cn
from tests.benchmarks.patients import PEER_PROBES, PEER_SEEDS, TIMED_PATIENTS, TIMED_SEED, draw_patient
from tests.peers.medicc2 import ascat_together, medicc2


def score_peers(seed, n_probes=PEER_PROBES):
    """A sample that ASCAT cannot solve is missing from the tree, so the true clades that hold it are missed."""
    truth = draw_patient(seed, n_probes)
    segments, ascat_seconds = ascat_together(truth.tables, truth.normal, "hg38")
    solved = 0 if segments is None else segments["sample"].nunique()
    found, medicc2_seconds = medicc2(segments) if solved > 2 else (set(), 0)
    return {
        "seed": seed,
        "n_probes": n_probes,
        "solved": solved,
        "true_clades": len(truth.clades),
        "found": len(found),
        "right": len(found & truth.clades),
        "ascat_seconds": ascat_seconds,
        "medicc2_seconds": medicc2_seconds,
    }


def time_medicc2(patient):
    return {"work": patient, "peer_seconds": medicc2(cn.load_dataset(f"medicc2_{patient}"))[1]}


def run():
    yield "patient_peers", pd.DataFrame(map(score_peers, PEER_SEEDS))
    arrays = score_peers(TIMED_SEED, 100_000)
    whole = {"work": "five arrays", "peer_seconds": arrays["ascat_seconds"] + arrays["medicc2_seconds"]}
    yield "patient_peer_times", pd.DataFrame([*map(time_medicc2, TIMED_PATIENTS), whole])
