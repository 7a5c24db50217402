"""The examples from which the default GPHMM learns to tell a doubled genome from two clones."""

from dataclasses import replace

import numpy as np
import pandas as pd

import cnhmm_nb as cn
from cnhmm_nb.gphmm.fit import prepared
from cnhmm_nb.gphmm.robust import RobustGphmm
from cnhmm_nb.gphmm.twins import find_twins
from cnhmm_nb.simulate.arrays import AFFYMETRIX, ILLUMINA, array_of
from cnhmm_nb.simulate.genomes import evolve
from cnhmm_nb.simulate.karyotypes import real_karyotype, real_person, tcga_tumours
from cnhmm_nb.workflow.jobs import run_jobs
from tests.benchmarks.tumours import LEAST_ABERRANT, draw_real_tumour

SEEDS, ARM_SEEDS = range(1800), range(10_000, 10_800)  # the second have clones with arm-sized events
MEAN_EVENTS = 5  # of each clone


def draw_example(seed):
    """A karyotype of the prior's half. Two in three have two clones, with events from 0.5 Mb to a chromosome."""
    rng, tumours = np.random.default_rng([seed, 4]), tcga_tumours()
    sample = rng.choice(tumours.index[(tumours["half"] == "prior") & (tumours["aberrant"] >= LEAST_ABERRANT)])
    person = real_person(sample, int(rng.choice([60_000, 100_000, 200_000])), rng, inherited_runs=5)
    trunk = real_karyotype(sample, person, rng)
    n_events = rng.geometric(1 / MEAN_EVENTS, 2) * (seed % 3 > 0)
    main, other = (evolve(trunk, person.layout, n, rng, shortest=0.5e6) for n in n_events)
    platform = [ILLUMINA, AFFYMETRIX][rng.integers(2)]
    platform = replace(platform, response=platform.response * rng.uniform(0.75, 1.25))
    purity = min(rng.uniform(0.15, 1.05), 1)
    return array_of(person, main, purity, platform, rng, subclone=other, subclone_share=rng.uniform(0.1, 0.5))


def example(seed):
    """One row, or None if the urns leave no doubt or neither twin is true."""
    array = draw_real_tumour(seed)[0] if seed in ARM_SEEDS else draw_example(seed)
    model = RobustGphmm(twin_weights=(0,) * 5)
    sample = model.weigh(*prepared(array.probes, None, None, "hg38")[:2])
    twins = find_twins(sample.posterior, sample.evidence, sample.parts["autosomes"], model.max_copies)
    if twins is None:
        return None
    single, double = (abs(twin.ploidy / array.ploidy - 1) < 0.15 for twin in (twins.single, twins.double))
    terms = dict(
        zip(
            ["changes", "seen", "seen_log_odds", "seen_log_share", "seen_log_purity"],
            twins.terms,
            strict=True,
        )
    )
    return (
        {"seed": seed, "log_odds": twins.log_odds, **terms, "doubled": double} if single or double else None
    )


def run():
    with cn.workers() as executor:
        yield "twin_examples", pd.DataFrame(filter(None, run_jobs(example, [*SEEDS, *ARM_SEEDS], executor)))
