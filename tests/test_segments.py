"""Reading segments as callers and users save them, and the trees that they give."""

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.figures.trees import plot_tree
from cnhmm_nb.io.segments import holds_segments, read_segments
from cnhmm_nb.phylo.ancestors import reconstruct
from cnhmm_nb.phylo.doubling import is_doubled
from cnhmm_nb.phylo.profiles import Profiles
from tests.peers.medicc2 import newick_clades

MB = 1_000_000
COLUMNS = ["sample", "chrom", "start", "end", "major_cn", "minor_cn", "total_cn"]
EXPECTED = [
    ["T1", "2", 101, 5000, 2, 1, 3],
    ["T1", "2", 5001, 100_000, 2, 0, 2],
    ["T1", "X", 1, 900, 1, 0, 1],
]
FILES = {
    "medicc2.tsv": "sample_id chrom start end cn_a cn_b|T1 chr2 100 5000 1 2|T1 chr2 5000 100000 2 0|T1 chrX 0 900 1 0",
    "ascat.txt": "sample chr startpos endpos nMajor nMinor|T1 X 1 900 1 0|T1 2 101 5000 2 1|T1 2 5001 1e+05 2 0",
    "r_rows.txt": '"sample" "chr" "startpos" "endpos" "nMajor" "nMinor"|"1" "T1" "2" 101 5000 2 1|"2" "T1" "2" 5001 100000 2 0|"3" "T1" "X" 1 900 1 0',
    "T1_cncf.txt": "chrom seg num.mark start end tcn lcn tcn.em lcn.em|2 1 9 101 5000 4 1 3 1|2 2 9 5001 100000 2 1 2 0|23 3 9 1 900 1 NA 1 NA",
    "suite.txt": "ID chrom loc.start loc.end seg.mean tcn.em lcn.em|T1 2 101 5000 0.3 3 1|T1 2 5000 100000 0 2 0|T1 23 1 900 -1 1 0",
    "T1.call.cns": "chromosome start end gene log2 baf cn cn1 cn2 probes|chr2 100 5000 A 0.5 0.6 3 2 1 9|chr2 5000 100000 B 0 1 2 2 0 9|chrX 0 900 - -1 NA 1 NA NA 9|chrUn_gl000220 0 9 - 0 NA 2 1 1 1",
    "segments.tsv": "sample chrom start end n_probes total_cn major_cn minor_cn loh|T1 2 101 5000 9 3 2 1 False|T1 2 5001 100000 9 2 2 0 True|T1 X 1 900 9 1 1 0 False",
}


def saved(folder, name, text, separator="\t", encoding="utf-8", newline="\n"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes((text.replace(" ", separator).replace("|", newline) + newline).encode(encoding))
    return path


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "how", [{}, {"separator": ";", "encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}]
)
def test_every_caller_gives_the_same_table(tmp_path, name, how):
    path = saved(tmp_path, name, FILES[name], **how)
    assert holds_segments([path])
    segments = read_segments(path)
    assert segments[COLUMNS].to_numpy().tolist() == EXPECTED
    assert ("cn_a" in segments) == (name == "medicc2.tsv")


def test_files_of_one_name_are_named_by_their_folders(tmp_path):
    paths = [saved(tmp_path, f"{name}/cncf.txt", FILES["T1_cncf.txt"]) for name in ("left", "right")]
    assert read_segments(paths)["sample"].unique().tolist() == ["left", "right"]


def test_log_ratios_alone_give_totals_and_a_note(tmp_path):
    text = "chromosome start end log2 probes|1 0 9 -0.6 5|1 9 19 0.03 5|1 19 29 0.4 5|1 29 39 2 5"
    segments = read_segments(saved(tmp_path, "T1.cns", text))
    assert segments["total_cn"].tolist() == [1, 2, 3, 8] and "cut-offs" in segments.attrs["notes"][0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("A 1 1 90 1 1|A 1 50 99 2 1", "overlaps"),
        ("A 1 90 10 1 1", "ends before"),
        ("A 1 1 90 -2 1", "negative"),
        ("A 1 1 90 two 1", "line 2"),
    ],
)
def test_bad_segments_are_refused_with_their_cause(tmp_path, rows, cause):
    with pytest.raises(cn.InputError, match=cause):
        read_segments(saved(tmp_path, "bad.txt", "sample chr startpos endpos nMajor nMinor|" + rows))


def phased(**histories):
    """Segments of ten chromosomes of 100 Mb. An event is "double", or (chromosome, first Mb, stop, haplotype, change)."""
    copies = np.ones((len(histories), 10, 100, 2), dtype=int)
    for genome, events in zip(copies, histories.values(), strict=True):
        for event in events:
            if event == "double":
                genome *= 2
            else:
                chrom, first, stop, haplotype, change = event
                genome[chrom - 1, first:stop, haplotype] += change * (
                    genome[chrom - 1, first:stop, haplotype] > 0
                )
    sample, chrom, start = (index.ravel() for index in np.indices(copies.shape[:3]))
    places = {
        "sample": np.take(list(histories), sample),
        "chrom": chrom + 1,
        "start": start * MB + 1,
        "end": (start + 1) * MB,
    }
    return pd.DataFrame({**places, "cn_a": copies[..., 0].ravel(), "cn_b": copies[..., 1].ravel()})


def unphased(segments):
    alleles = segments[["cn_a", "cn_b"]]
    return segments.drop(columns=alleles.columns).assign(
        major_cn=alleles.max(axis=1), minor_cn=alleles.min(axis=1)
    )


def clades(tree):
    return {
        "".join(group) for group in tree.nodes["samples"] if 1 < len(group) < tree.nodes["observed"].sum()
    }


def doubled_groups(tree):
    return [
        "".join(tree.nodes.at[node, "samples"]) for node in tree.changes.query("kind == 'doubling'")["node"]
    ]


def whole(chromosomes, haplotype=1, change=-1):
    return [(chrom, 0, 100, haplotype, change) for chrom in chromosomes]


TRUNK = [(1, 20, 40, 0, 1), (2, 0, 50, 1, -1), (3, 60, 70, 1, -1)]
LEFT, RIGHT = [*TRUNK, (4, 10, 30, 0, 1), (5, 50, 100, 1, -1)], [*TRUNK, (6, 40, 80, 1, -1), (7, 5, 25, 0, 1)]
FOUR = {
    "A": [*LEFT, (1, 0, 100, 0, -1)],
    "B": [*LEFT, (8, 30, 60, 0, 1)],
    "C": RIGHT,
    "D": [*RIGHT, (3, 0, 100, 1, 1)],
}


def test_each_event_is_found_once_though_later_ones_cover_it():
    tree = cn.build_tree(phased(**FOUR), bootstrap=50)
    assert clades(tree) == {"AB", "CD"} and tree.score == 10 and not tree.changes["homoplasy"].any()
    assert 0.7 < tree.nodes["support"].min() < 0.98  # two chromosomes speak for each clade
    assert tree.changes.query("node == 'A'")[["chrom", "start", "end", "kind"]].to_numpy().tolist() == [
        ["1", 1, 100 * MB, "loss"]
    ]


def test_opposite_parental_copies_are_two_events():
    segments = phased(A=[*TRUNK, *whole([9], 0)], B=[*TRUNK, *whole([9], 1)])
    assert cn.build_tree(segments).changes.query("chrom == '9'")["node"].tolist() == ["A", "B"]
    assert len(cn.build_tree(unphased(segments)).changes.query("chrom == '9'")) == 1


def test_a_region_with_many_losses_does_not_make_the_others_doubled():
    tree = cn.build_tree(unphased(phased(A=LEFT, B=LEFT, C=[*TRUNK, *whole(range(5, 11))])))
    assert doubled_groups(tree) == [] and tree.score == 11


def test_a_doubling_followed_by_losses_is_on_the_trunk():
    trunk = [*TRUNK, "double", *whole(range(1, 11))]
    tree = cn.build_tree(unphased(phased(A=trunk, B=[*trunk, (8, 30, 60, 0, -1)])))
    assert doubled_groups(tree) == ["AB"]


def test_a_doubling_in_one_clade_is_one_event():
    tree = cn.build_tree(
        phased(**{**FOUR, "A": [*LEFT, "double", *whole([9])], "B": [*LEFT, "double", *whole([10])]})
    )
    assert doubled_groups(tree) == ["AB"] and tree.score == 11


def test_relatives_on_both_sides_of_the_line_share_one_doubling():
    trunk = ["double", *whole([1, 2, 3, 4], 0), *whole([1, 2, 3, 4, 5]), (5, 0, 90, 0, -1)]
    assert doubled_groups(
        cn.build_tree(phased(A=trunk, B=trunk, C=[*trunk, (6, 0, 30, 0, -1), (6, 0, 30, 1, -1)]))
    ) == ["ABC"]


def test_missing_chromosomes_are_unknown():
    segments = phased(**FOUR).query("not (sample == 'A' and chrom in (2, 3, 4))")
    tree = cn.build_tree(segments)
    assert clades(tree) == {"AB", "CD"} and tree.score == 10
    assert tree.characters.table.query("chrom == '4'")["A"].isna().all()


@pytest.mark.parametrize("seed", range(5))
def test_separate_calls_give_the_tree_in_any_order(seed):
    rng, segments = np.random.default_rng(seed), unphased(phased(**FOUR))
    keys = segments[["sample", "chrom", "major_cn", "minor_cn"]]
    runs = segments.groupby((keys != keys.shift()).any(axis=1).cumsum()).agg(
        {**dict.fromkeys(keys, "first"), "start": "min", "end": "max"}
    )
    error = rng.integers(-400_000, 400_000, len(runs)) * (runs["start"] > 1)
    runs = runs.assign(
        start=runs["start"] + error, end=runs["end"] + np.roll(error, -1) - rng.integers(9000, size=len(runs))
    )
    tree = cn.build_tree(runs)
    assert clades(tree) == {"AB", "CD"} and tree.score == 10
    assert cn.build_tree(runs.sample(frac=1, random_state=rng)).changes.equals(tree.changes)
    totals = runs.assign(total_cn=runs["major_cn"] + runs["minor_cn"]).drop(columns=["major_cn", "minor_cn"])
    assert clades(cn.build_tree(totals)) == {"AB", "CD"}


def test_a_mans_x_is_no_event():
    x = pd.DataFrame(
        {
            "sample": list("ABCD"),
            "chrom": "X",
            "start": 1,
            "end": 150 * MB,
            "major_cn": [1, 1, 1, 2],
            "minor_cn": 0,
        }
    )
    changes = cn.build_tree(pd.concat([unphased(phased(**FOUR)), x])).changes
    assert changes.query("chrom == 'X'")[["node", "kind"]].to_numpy().tolist() == [["D", "gain"]]


@pytest.mark.parametrize("histories", [{"A": TRUNK}, {"A": [], "normal": []}, {"A": LEFT, "B": []}])
def test_the_smallest_trees_are_built_and_drawn(histories):
    tree = cn.build_tree(phased(**histories))
    assert tree.score == len(histories["A"])
    plot_tree(tree).draw_without_rendering()


def test_the_figure_names_every_branch_and_tells_long_names_apart(tmp_path):
    stem = "a_study_with_a_very_long_identifier_$x$_and_more_of_the_same_"
    tree = cn.build_tree(
        phased(**{f"{stem}{name}_aligned_sorted_deduplicated": events for name, events in FOUR.items()})
    )
    figure = plot_tree(tree)
    texts = [text.get_text() for text in figure.axes[1].texts]
    assert all(sum(f"_{name}_" in text for text in texts) == 1 for name in FOUR)
    assert set(tree.nodes.index[~tree.nodes["observed"]][1:]) <= set(texts)
    for ending, start in (("svg", b"<?xml"), ("pdf", b"%PDF")):
        figure.savefig(tmp_path / f"tree.{ending}")
        assert (tmp_path / f"tree.{ending}").read_bytes().startswith(start)


def test_real_segments_give_medicc2s_tree(real):
    theirs = newick_clades(real("medicc2_trees").set_index("patient").at["A10", "newick"])
    assert theirs <= set(map(frozenset, cn.build_tree(real("medicc2_A10")).nodes["samples"]))


def test_doubling_ignores_what_is_not_known():
    assert is_doubled([2, 1, np.nan], [3, 2, 9]) and not is_doubled([2, 1, np.nan], [2, 3, 9])


def test_lost_dna_does_not_return_below_a_wide_fork():
    """Many changed copies on a node's branches must not add up to something impossible."""
    n = 150
    copies = np.ones((n, 3, 2), dtype=int)
    copies[1:, 1, 0] = 0  # every sample but the first has lost the middle of one haplotype
    places = pd.DataFrame({"chrom": "1", "start": [1, 11, 21], "end": [10, 20, 30]})
    profiles = Profiles(
        [f"S{i}" for i in range(n)],
        places,
        copies,
        np.ones((n, 3), bool),
        np.ones((3, 2), int),
        np.zeros(n, bool),
    )
    genomes = reconstruct(profiles, np.array([-1, 0] + [1] * n), np.arange(n) + 2, np.zeros(n + 2, bool))
    assert genomes[1, :, 0].tolist() == [1, 1, 1]
