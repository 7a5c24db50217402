"""Several samples of one tumour, allele by allele: what they must settle for each other."""

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.io.segments import read_segments
from cnhmm_nb.simulate.arrays import REALISTIC, array_of
from cnhmm_nb.simulate.genomes import simulate_person
from cnhmm_nb.simulate.reads import EXOME
from tests.benchmarks.patients import clades_of, draw_patient

PERSON = simulate_person(30_000, np.random.default_rng(0))


def changed(genome, *events):
    """An event is (chromosome, first Mb, last Mb, haplotype, change)."""
    genome = genome.copy()
    for chrom, first, last, haplotype, change in events:
        rows = (PERSON.layout["chrom"] == str(chrom)) & PERSON.layout["pos"].between(first * 1e6, last * 1e6)
        genome[haplotype, rows] += change * (genome[haplotype, rows] > 0)
    return genome


def whole(chromosomes, haplotype, change):
    return [(chrom, 0, 300, haplotype, change) for chrom in chromosomes]


TRUNK = changed(
    PERSON.copies,
    (1, 120, 300, 0, 1),
    (8, 0, 45, 1, -1),
    (8, 60, 300, 0, 1),
    (13, 20, 70, 0, -1),
    (7, 0, 300, 1, 1),
    (17, 0, 25, 1, -1),
    (5, 90, 92.5, 0, -1),
)
LEFT = changed(TRUNK, (2, 30, 110, 0, -1), (9, 50, 300, 1, 1), (12, 10, 60, 1, -1))
RIGHT = changed(TRUNK, (4, 80, 160, 1, -1), (6, 0, 60, 0, 1), (11, 70, 120, 0, -1))
FOUR = {
    "A": changed(LEFT, (3, 20, 80, 0, 1)),
    "B": changed(LEFT, (10, 60, 120, 1, -1)),
    "C": changed(RIGHT, (14, 30, 80, 0, 1)),
    "D": changed(RIGHT, (16, 40, 89, 1, -1)),
}
CLADES = {frozenset("AB"), frozenset("CD")}


def arrays(genomes, purities, seed=0, subclones=None, share=0.5):
    rng = np.random.default_rng(seed)
    return {
        name: array_of(
            PERSON, genome, purity, REALISTIC, rng, subclone=(subclones or {}).get(name), subclone_share=share
        ).probes
        for (name, genome), purity in zip(genomes.items(), purities, strict=True)
    }


def doubled_samples(patient):
    return [
        patient.tree.nodes.at[node, "samples"]
        for node in patient.tree.changes.query("kind == 'doubling'")["node"]
    ]


@pytest.fixture(scope="module")
def unequal():
    tables = arrays(FOUR, [0.9, 0.15, 0.8, 0.2])
    return tables, cn.fit_patient(tables)


def test_purity_does_not_group_samples(unequal):
    patient = unequal[1]
    assert set(clades_of(patient.tree)) == CLADES
    np.testing.assert_allclose(patient.samples["purity"], [0.9, 0.15, 0.8, 0.2], atol=0.04)
    assert patient.mirrored.empty and not doubled_samples(patient)
    assert patient.tree.score <= 19  # of 17 true events


def test_a_pure_region_shows_an_impure_ones_faint_event(unequal):
    tables, patient = unequal
    at_loss = "chrom == '5' and start < 91e6 < end"
    assert cn.fit_gphmm(tables["B"]).segments.query(at_loss)["total_cn"].tolist() == [2]
    assert patient.segments.query(at_loss)["total_cn"].tolist() == [1] * 4


def test_the_order_of_samples_changes_nothing(unequal):
    tables, patient = unequal
    backward = cn.fit_patient(dict(reversed(tables.items())))
    pd.testing.assert_frame_equal(backward.markers[patient.markers.columns], patient.markers)


def test_saved_segments_give_the_same_tree(unequal, tmp_path):
    patient = unequal[1]
    patient.segments.to_csv(tmp_path / "segments.tsv", sep="\t", index=False)
    patient.medicc2.to_csv(tmp_path / "medicc2.tsv", sep="\t", index=False)
    assert cn.build_tree(read_segments(tmp_path)).newick == patient.tree.newick
    columns = ["sample", "start", "end", "cn_a", "cn_b"]
    np.testing.assert_array_equal(read_segments(tmp_path / "medicc2.tsv")[columns], patient.segments[columns])


@pytest.mark.parametrize("folded", [False, True])
def test_opposite_parental_losses_are_two_events(folded):
    genomes = {
        **FOUR,
        "A": changed(FOUR["A"], *whole([18], 0, -1)),
        "B": changed(FOUR["B"], *whole([18], 1, -1)),
    }
    tables = arrays(genomes, [0.8, 0.25, 0.6, 0.5])
    if folded:  # the SNPs no longer say, and nothing may be claimed
        tables = {name: table.assign(baf=0.5 + (table["baf"] - 0.5).abs()) for name, table in tables.items()}
    patient = cn.fit_patient(tables)
    nodes = patient.tree.changes.query("chrom == '18'")["node"].tolist()
    if folded:
        assert len(nodes) == 1 and patient.mirrored.empty
    else:
        assert sorted(nodes) == ["A", "B"]
        [(chrom, *sides)] = patient.mirrored[["chrom", "more_a", "more_b"]].to_numpy().tolist()
        assert chrom == "18" and sorted(sides) == ["A", "B"]
        lost = patient.medicc2.query("chrom == 'chr18' and sample_id in ('A', 'B')")
        assert sorted(lost[["cn_a", "cn_b"]].to_numpy().tolist()) == [[0, 1], [1, 0]]


def test_a_region_that_lost_much_does_not_double_the_others():
    poor = changed(TRUNK, *whole([2, 3, 4, 5, 6, 9, 10, 11, 12, 14, 15, 16, 18, 20], 1, -1))
    patient = cn.fit_patient(arrays({"A": FOUR["A"], "B": FOUR["B"], "C": poor}, [0.7, 0.6, 0.7]))
    np.testing.assert_allclose(patient.samples["ploidy"], [2.1, 2.1, 1.4], atol=0.1)
    assert not doubled_samples(patient) and patient.tree.score <= 28  # of 26


def test_two_doubled_regions_have_a_doubling_on_the_trunk():
    trunk = changed(2 * TRUNK, *whole(range(1, 19), 1, -1), *whole([2, 4, 6, 10, 18], 1, -1))
    patient = cn.fit_patient(arrays({"A": trunk, "B": changed(trunk, (3, 20, 80, 0, 1))}, [0.7, 0.4]))
    assert patient.samples["ploidy"].between(2.7, 3.2).all() and doubled_samples(patient) == [("A", "B")]


def test_a_doubling_in_one_region_is_found():
    doubled = changed(2 * FOUR["A"], *whole([2, 3, 4, 6, 10, 11, 15, 18], 1, -1))
    patient = cn.fit_patient(arrays({**FOUR, "A": doubled}, [0.7, 0.6, 0.8, 0.5]))
    assert doubled_samples(patient) == [("A",)] and set(clades_of(patient.tree)) == CLADES


@pytest.mark.parametrize("share", [0.5, 0.35])
@pytest.mark.parametrize("purity", [0.6, 0.9])
def test_a_region_of_two_clones_is_not_doubled(share, purity):
    first = changed(
        LEFT,
        (3, 0, 90, 0, -1),
        (10, 50, 300, 1, -1),
        (15, 40, 300, 0, 1),
        (19, 0, 30, 0, -1),
        (20, 0, 300, 1, 1),
    )
    second = changed(
        LEFT,
        (4, 0, 50, 0, -1),
        (6, 100, 300, 1, -1),
        (14, 0, 300, 0, -1),
        (18, 30, 300, 0, -1),
        (21, 0, 300, 1, 1),
    )
    patient = cn.fit_patient(
        arrays({**FOUR, "A": first}, [purity, 0.7, 0.8, 0.5], subclones={"A": second}, share=share)
    )
    assert not doubled_samples(patient) and (patient.samples["ploidy"] < 2.4).all()
    assert set(clades_of(patient.tree)) == CLADES


def test_missing_chromosomes_are_unknown():
    tables = arrays(FOUR, [0.7, 0.6, 0.8, 0.5])
    patient = cn.fit_patient({**tables, "A": tables["A"].query("chrom not in ('2', '8')")})
    assert set(clades_of(patient.tree)) == CLADES
    assert patient.markers.query("chrom in ('2', '8')")["A"].isna().all()


def test_normal_and_failed_arrays_are_set_aside():
    tables = arrays({**FOUR, "N": PERSON.copies}, [0.7, 0.6, 0.8, 0.5, 0])
    rng = np.random.default_rng(1)
    tables["F"] = tables["A"].assign(
        lrr=rng.normal(0, 0.8, len(PERSON.layout)), baf=rng.random(len(PERSON.layout))
    )
    patient = cn.fit_patient(tables)
    assert (
        patient.set_aside == ("N", "F") and len(patient.notes) == 2 and set(clades_of(patient.tree)) == CLADES
    )
    with pytest.raises(cn.InputError, match="No sample"):
        cn.fit_patient({"N": tables["N"]})


def test_one_sample_has_a_tree():
    assert cn.fit_patient(arrays({"A": TRUNK}, [0.7])).tree.score == 7


def test_another_persons_array_is_refused():
    tables = arrays(FOUR, [0.7, 0.6, 0.8, 0.5])
    stranger = tables["B"].assign(baf=np.roll(tables["B"]["baf"], 1))
    with pytest.raises(cn.InputError, match=r"'B'.*one patient"):
        cn.fit_patient({**tables, "B": stranger})


def test_exomes_give_the_true_tree(real):
    real("tcga_karyotypes")
    truth = draw_patient(5, platform=EXOME)
    patient = cn.fit_patient(truth.tables, genome="hg38")
    assert set(clades_of(patient.tree)) == truth.clades and len(patient.mirrored)


def test_a_real_region_rich_in_subclones_is_not_doubled(real):
    patient = cn.fit_patient(dict(tuple(real("A24").groupby("sample"))), genome="hg19")
    assert (patient.samples["ploidy"] < 2.3).all() and not doubled_samples(patient)
    assert frozenset(["A24-C", "A24-D"]) in clades_of(patient.tree)
