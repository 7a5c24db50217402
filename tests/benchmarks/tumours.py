"""The simulated and spliced tumours on which allele-specific callers are scored."""

from dataclasses import replace

import numpy as np

from cnhmm_nb.simulate.arrays import REALISTIC, Platform, simulate_array
from cnhmm_nb.simulate.genomes import KARYOTYPES
from cnhmm_nb.simulate.splices import splice_array

SCORING_SEEDS = range(100_000, 100_210)  # models are developed on seeds below 100,000 and on the first halves
FRACTIONS = (0.1, 0.14, 0.21, 0.3, 0.34, 0.5, 0.79, 1.0)


def draw_tumour(seed, sizes=(300_000, 300_000, 370_000, 610_000, 610_000, 1_000_000)):
    """A tumour and its description. One in three is spliced from real probes."""
    rng = np.random.default_rng([seed, 1])
    karyotype, n_probes = str(rng.choice(KARYOTYPES, p=[0.45, 0.25, 0.3])), int(rng.choice(sizes))
    about = {"seed": seed, "karyotype": karyotype, "n_probes": n_probes}
    if seed % 3 == 0:
        half = "second" if seed in SCORING_SEEDS else "first"
        array = splice_array(
            n_probes, fraction=float(rng.choice(FRACTIONS)), karyotype=karyotype, half=half, seed=seed
        )
        return array, {**about, "kind": "spliced"}
    noise = rng.uniform(0.7, 1.5)
    platform = replace(
        REALISTIC if rng.random() < 0.75 else Platform(),
        sigma_l=0.21 * noise,
        sigma_b=0.03 * noise * rng.uniform(0.85, 1.15),
        response=rng.uniform(0.45, 0.8),
        with_pfb=rng.random() < 0.3,
    )
    array = simulate_array(
        n_probes,
        purity=float(np.round(min(rng.uniform(0.1, 1.05), 1.0), 2)),
        karyotype=karyotype,
        platform=platform,
        sex=rng.choice(["female", "male"]),
        inherited_runs=int(rng.integers(20)),
        subclonal_losses=int(rng.integers(1, 5)) * (rng.random() < 0.25),
        subclone_share=rng.uniform(0.3, 0.6),
        het_share=rng.uniform(0.22, 0.36),
        with_normal=True,
        seed=seed,
    )
    return array, {**about, "kind": "simulated"}
