"""Our speed beside each peer's, on the same input in the same run, both on one core."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

import cnhmm_nb as cn
from cnhmm_nb.core.genome import chromosome_bounds
from cnhmm_nb.core.tables import tidy_probes
from cnhmm_nb.gphmm.model import Params, allele_states
from cnhmm_nb.gphmm.published import Reading, first_estimate, prepare
from cnhmm_nb.gphmm.published_em import run_em
from cnhmm_nb.hmmcna.published import PAPER, smooth, transition_costs
from cnhmm_nb.io.datasets import fetch
from cnhmm_nb.simulate.arrays import REALISTIC
from cnhmm_nb.simulate.phylogenies import random_clades, random_tree_ratios
from tests import peers
from tests.benchmarks.timing import cell_seconds, command, one_core, seconds


def against_ascat(folder):
    array = cn.simulate_array(
        610_000,
        purity=0.55,
        karyotype="triploid",
        platform=REALISTIC,
        sex="female",
        with_normal=True,
        seed=100_500,
    )
    path = folder / "array.txt"
    array.probes.drop(columns="gc").assign(probe=[f"rs{i}" for i in range(610_000)]).round(4).to_csv(
        path, sep="\t", index=False
    )
    theirs = peers.ascat(array.probes, array.normal)[1]
    yield (
        "Read and fit 610,000 SNPs",
        "ASCAT",
        seconds(lambda: cn.fit_gphmm(cn.read_snp(path))),
        theirs["seconds"],
        "",
    )
    yield (
        "cnhmm call on that file, with its report",
        "ASCAT's script",
        seconds(lambda: command("call", path, "-o", mkdtemp(dir=folder))),
        theirs["process_seconds"],
        "",
    )
    cell = f"import cnhmm_nb as cn\ncn.plot(cn.fit_gphmm(cn.read_snp({str(path)!r})))"
    yield (
        "That file in a new notebook, with its figure",
        "ASCAT's script",
        cell_seconds(cell)[0],
        theirs["process_seconds"],
        "",
    )

    signal = prepare(tidy_probes(array.probes))
    estimate = first_estimate(Reading(), Params(w=0.45, o=-0.15), allele_states(5))
    ours, values = (
        seconds(lambda: run_em(estimate, signal, 1)),
        array.probes[["lrr", "baf"]].fillna(1).to_numpy(),
    )
    means = np.column_stack([np.linspace(-1, 1, 13), np.linspace(0.5, 1, 13)])
    for implementation, name in (("log", "hmmlearn"), ("scaling", "hmmlearn, scaled (not its default)")):

        def iterate(implementation=implementation):
            gaussian_hmm(estimate.start, estimate.moves, means, 0.2, implementation).fit(
                values, np.diff(signal.bounds)
            )

        yield "Paper GPHMM, one EM iteration", name, ours, seconds(iterate, 1, False), ""


def on_the_stomach_exome():
    path = fetch("stomach.csv.gz")
    ours = seconds(lambda: cn.fit_gphmm(cn.read_counts(path)))
    yield (
        "Read and fit the stomach exome",
        "ASCAT",
        ours,
        peers.ascat_counts(cn.read_counts(path), None, male=False)[1]["seconds"],
        "",
    )


def gaussian_hmm(start, moves, means, sigma, implementation="log"):
    hmm = GaussianHMM(len(start), n_iter=1, init_params="", implementation=implementation)
    hmm.startprob_, hmm.transmat_, hmm.means_, hmm.covars_ = (
        start,
        moves,
        means,
        np.full(means.shape, sigma**2),
    )
    return hmm


def against_dnacopy():
    six = random_tree_ratios(6, seed=100_501).ratios
    for work, ratios in {
        "Default HMMCNA, the five real ROMA tumours": cn.load_dataset("roma"),
        "Default HMMCNA, 78,874 × 6 simulated": six,
    }.items():
        yield (
            work,
            "DNAcopy",
            seconds(lambda ratios=ratios: cn.fit_hmmcna(ratios)),
            peers.dnacopy([ratios])[1],
            "",
        )

    joint, bounds, tuples = (
        cn.fit_hmmcna(six, model="paper"),
        chromosome_bounds(six),
        np.array(list(product((0, 1), repeat=6))),
    )
    kind, (start, moves) = tuples.any(axis=1).astype(int), transition_costs(len(six), 6, PAPER)
    dense = gaussian_hmm(
        np.exp(-start[kind]),
        np.exp(-moves[np.ix_(kind, kind)]),
        tuples + joint.samples["baseline"].iloc[0],
        joint.sigma,
    )
    smoothed = smooth(np.ascontiguousarray(six.iloc[:, 2:].to_numpy().T), bounds, 5).T
    same = (tuples[dense.decode(smoothed, np.diff(bounds))[1]] == joint.calls.to_numpy()).all()
    ours, theirs = (
        seconds(lambda: cn.fit_hmmcna(six, model="paper")),
        seconds(lambda: dense.decode(smoothed, np.diff(bounds))),
    )
    yield (
        "Paper HMMCNA, 78,874 × 6",
        "hmmlearn's dense Viterbi",
        ours,
        theirs,
        "the same path" if same else "a different path",
    )


def against_phangorn():
    rng = np.random.default_rng(100_502)
    for n_samples, n_markers, search in ((12, 200, "bab"), (100, 1000, "pratchet")):
        clades = random_clades(n_samples, rng)
        clean = np.array(
            [np.isin(np.arange(n_samples), clades[i]) for i in rng.integers(len(clades), size=n_markers)]
        )
        matrix = pd.DataFrame(clean ^ (rng.random(clean.shape) < 0.08), dtype=int).add_prefix("S")
        tree = cn.build_tree(matrix)
        theirs = peers.phangorn(matrix, tree.newick, search)
        note = f"score {tree.score} against {theirs['best']:.0f}"
        yield (
            f"Parsimony, {n_samples} samples × {n_markers:,} markers",
            f"phangorn's {search}",
            seconds(lambda matrix=matrix: cn.build_tree(matrix), 3),
            theirs["seconds"],
            note,
        )


def run():
    with TemporaryDirectory() as folder, one_core():
        rows = [
            *against_ascat(Path(folder)),
            *on_the_stomach_exome(),
            *against_dnacopy(),
            *against_phangorn(),
        ]
    yield "peer_speed", pd.DataFrame(rows, columns=["work", "peer", "ours", "theirs", "note"])
