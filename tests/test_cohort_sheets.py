"""Sample sheets: reading them as they are saved, pairing by name, and refitting only what was edited."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cnhmm_nb as cn
from cnhmm_nb.cohort.results import load_results
from cnhmm_nb.gphmm.result import POOR_FIT
from cnhmm_nb.simulate.reads import simulate_counts
from cnhmm_nb.workflow import records
from cnhmm_nb.workflow.sample_sheet import read_sample_sheet
from tests.test_commands import cnhmm, write_report

PURITIES = {"A": 0.5, "B": 0.7}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two people's tumours and normals: in a file each, and all in one file, out of order."""
    folder, arrays = tmp_path_factory.mktemp("data"), {}
    for seed, (name, purity) in enumerate(PURITIES.items()):
        array = cn.simulate_array(12_000, purity=purity, seed=seed)
        normal = cn.simulate_array(12_000, purity=0, seed=seed).probes
        arrays |= {name: array.probes, f"{name} blood": normal}
    for name, probes in arrays.items():
        probes.round(4).to_csv(folder / f"{name}.csv", index=False)
    write_report(folder / "all.txt", {name: arrays[name] for name in ["B blood", "A", "A blood", "B"]})
    write_report(folder / "germline.txt", {name: arrays[f"{name} blood"] for name in "BA"})
    return folder


@pytest.fixture
def fits(monkeypatch):
    """The tumours that are fitted in this process, each with the name of its normal."""
    fitted, fit_gphmm = [], records.fit_gphmm

    def spy(probes, normal=None, **options):
        fitted.append((probes.attrs["sample"], None if normal is None else normal.attrs["sample"]))
        return fit_gphmm(probes, normal=normal, **options)

    monkeypatch.setattr(records, "fit_gphmm", spy)
    return fitted


def run_sheet(data, output, text, *options, workers=1):
    (sheet := data / f"{output.name}.csv").write_text(text)
    return cnhmm("call", "--samples", sheet, "-o", output, *options, workers=workers)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("sample,file,purity,sex\nTé 1,a.txt,0.6,M\n007,b.txt,,\n", "utf-8"),
        ("Sample,File,Purity,Sex,,\r\nTé 1,a.txt,60%,Male,,\r\n007,b.txt,NA,,,\r\n,,,,,\r\n", "utf-8-sig"),
        (
            'sep=;\r\nSample ID;Comment;File;Purity;Gender\r\nTé 1;"a; b\r\nc";a.txt;0,6;XY\r\n007;;b.txt\r\n',
            "cp1252",
        ),
        ("sample\tfile\tpurity\tsex\r\n Té 1 \ta.txt\t.6\tmale\r\n007\tb.txt\t\t\r\n", "utf-16"),
        ('"sample", "file", "purity", "sex"\r"Té 1", "a.txt", 0.6, "m"\r"007", "b.txt", , \r', "utf-8"),
    ],
)
def test_a_sheet_as_it_is_really_saved(tmp_path, text, encoding):
    (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    rows = read_sample_sheet(tmp_path / "sheet.csv").rows
    assert [(row.sample, row.files, row.given) for row in rows] == [
        ("Té 1", (tmp_path / "a.txt",), {"sex": "male", "purity": 0.6}),
        ("007", (tmp_path / "b.txt",), {}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,file,purity\nA,a,0.5\nB,b,60\n", "line 3: purity is 60"),
        ("sample,file,purity\nA,a,high\n", "line 2: purity is 'high'"),
        ("sample,file,purity\nA,a,0,5\n", "more cells than headers"),
        ("sample,file,purty\nA,a,0.5\n", "'purty' would be ignored"),
        ("sample,file,sex,sex\nA,a,m,f\n", "Two columns"),
        ("sample,file\nA,a\nA,b\n", "line 3: The sample 'A' is listed twice"),
        ("sample,file\nA,\n", "line 2: There is no file"),
        ("sample,file,solution\nA,a,0\n", "from 1"),
        ("sample,file,solution,ploidy\nA,a,2,3\n", "fixes both"),
        ("sample,file,normal\nA,a,A\n", "its own normal"),
        ("sample,file\n", "lists no tumour"),
        ("sample,purity\nA,0.5\n", "sample and file"),
    ],
)
def test_a_faulty_sheet_is_refused_by_its_line(tmp_path, text, message):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(cn.InputError, match=message):
        read_sample_sheet(tmp_path / "sheet.csv")


@pytest.mark.parametrize(
    ("rows", "normals"),
    [
        ("A,A.csv,A blood.csv\nB,B.csv,B blood.csv", ["A blood", "B blood"]),
        ("nB,B blood.csv\nA,A.csv,nA\nB,B.csv,nB\nnA,A blood.csv", ["A blood", "B blood"]),
        ("A,all.txt,A blood\nB,all.txt,B blood", ["A blood", "B blood"]),
        ("A,A.csv,germline.txt\nB,all.txt,germline.txt", ["A", "B"]),
    ],
)
def test_normals_pair_by_name(data, tmp_path, fits, rows, normals):
    assert run_sheet(data, tmp_path, f"sample,file,normal\n{rows}\n").exit_code == 0
    assert fits == list(zip("AB", normals, strict=True))
    assert load_results(tmp_path).samples["purity"].tolist() == pytest.approx([0.5, 0.7], abs=0.03)


def test_a_name_that_a_file_lacks_fails_its_row_alone(data, tmp_path):
    rows = "A,all.txt\nC,all.txt\nB,all.txt,nobody\nD,absent.txt\nE,A.csv,nobody\nF,A.csv,absent.txt\n"
    assert run_sheet(data, tmp_path, f"sample,file,normal\n{rows}").exit_code == 1
    errors = load_results(tmp_path).samples.set_index("sample")["error"]
    assert errors["A"] == "" and "no sample 'C'. It holds B blood, A" in errors["C"]
    assert all("'nobody'" in errors[name] for name in "BE") and all(
        "absent.txt" in errors[name] for name in "DF"
    )


def test_editing_a_row_refits_that_sample_alone(data, tmp_path, fits):
    assert run_sheet(data, tmp_path, "sample,file,solution\nA,A.csv,\nB,all.txt,\n").exit_code == 0
    before = load_results(tmp_path)
    chosen = before.solutions.query("sample == 'B' and relation != 'reported'").iloc[0]
    assert (
        run_sheet(
            data, tmp_path, f"sample,file,solution\nB,all.txt,{chosen['solution']}\nA,A.csv,\n"
        ).exit_code
        == 0
    )
    after = load_results(tmp_path)
    assert [name for name, _ in fits] == ["A", "B", "B"]
    assert after.samples["given"].tolist() == ["solution", ""]
    assert after.samples["ploidy"][0] == pytest.approx(chosen["ploidy"], abs=0.1)
    pd.testing.assert_frame_equal(
        *(own.segments.query("sample == 'A'").reset_index(drop=True) for own in (before, after))
    )


def test_review_can_start_from_the_sheet_that_a_run_wrote(data, tmp_path, fits):
    command = ["call", data / "all.txt", data / "A.csv", "-o", tmp_path]
    assert cnhmm(*command).exit_code == 0
    sheet = pd.read_csv(tmp_path / "sheet.csv")
    assert sheet["sample"].tolist() == ["B blood", "A", "A blood", "B", "A (2)"]
    sheet.assign(sex=[None, None, None, "female", None]).to_csv(tmp_path / "sheet.csv", index=False)
    fits.clear()
    assert cnhmm("call", "--samples", tmp_path / "sheet.csv", "-o", tmp_path).exit_code == 0
    assert fits == [("B", None)] and "female" in (tmp_path / "sheet.csv").read_text()


def test_a_sheet_replaces_only_its_own_cohort(data, tmp_path):
    sheet = "sample,file\nA,A.csv\n"
    assert run_sheet(data, tmp_path, sheet).exit_code == 0
    assert "--force" in run_sheet(data, tmp_path, "sample,file\nB,B.csv\n").stderr
    assert "--force" in run_sheet(data, tmp_path, sheet, "--model", "paper").stderr
    (tmp_path / "report.html").write_text("my notes")
    assert "was changed" in run_sheet(data, tmp_path, sheet + "B,B.csv\n").stderr


def test_a_fit_from_other_code_is_never_reused(data, tmp_path, fits, monkeypatch):
    for source in ("old", "old", "new"):
        monkeypatch.setattr(records, "_source_checksum", lambda source=source: source)
        assert cnhmm("call", data / "A.csv", "-o", tmp_path).exit_code == 0
    assert len(fits) == 2


def test_workers_that_read_their_own_files_change_nothing(data, tmp_path):
    sheet = (
        "sample,file,normal\nA,A.csv,A blood.csv\nB,all.txt,germline.txt\nC,absent.txt\nD,B.csv,B blood.csv\n"
    )
    (data / "mixed.csv").write_text(sheet)
    for workers in (1, 2):
        cnhmm("call", "--samples", data / "mixed.csv", "-o", tmp_path / str(workers), workers=workers)
    for name in ("samples.tsv", "segments.tsv", "report.html", "run.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_normals_in_order_must_match_in_number(data, tmp_path, fits):
    normals = ["--normal", data / "A blood.csv", "--normal", data / "B blood.csv"]
    assert "2 normals for 1 samples" in cnhmm("call", data / "A.csv", *normals, "-o", tmp_path).stderr
    assert cnhmm("call", data / "A.csv", data / "B.csv", *normals, "-o", tmp_path).exit_code == 0
    assert fits == [("A", "A blood"), ("B", "B blood")]


def test_read_counts_take_their_normal_from_a_file_a_row_or_a_name(tmp_path):
    counts = simulate_counts(purity=0.6).probes.iloc[::3]
    place = counts[["chrom", "pos"]]
    tumour, normal = (
        place.assign(ref_count=counts[f"{own}ref_count"], alt_count=counts[f"{own}alt_count"])
        for own in ("", "normal_")
    )
    tumour.to_csv(tmp_path / "t.csv", index=False)
    normal.to_csv(tmp_path / "s2.csv", index=False)
    write_report(tmp_path / "both.txt", {"S1": normal, "S2": tumour})
    rows = "A,t.csv,s2.csv\nB,t.csv,other\nother,s2.csv\nS2,both.txt,S1\nC,t.csv,S1\nS1,both.txt\n"
    assert run_sheet(tmp_path, tmp_path / "sheet", f"sample,file,normal\n{rows}").exit_code == 0
    assert cnhmm("call", tmp_path / "both.txt", "--normal", "S1", "-o", tmp_path / "name").exit_code == 0
    assert (
        cnhmm("call", tmp_path / "t.csv", "--normal", tmp_path / "s2.csv", "-o", tmp_path / "file").exit_code
        == 0
    )
    samples = pd.concat([load_results(tmp_path / name).samples for name in ("sheet", "name", "file")])
    assert samples["sample"].tolist() == ["A", "B", "S2", "C", "S2", "t"]
    assert samples["purity"].nunique() == 1 and samples["purity"].iloc[0] == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("poor", ["A", "AB"])
def test_a_poor_fit_is_flagged_and_left_out_of_the_conclusions(data, tmp_path, monkeypatch, real, poor):
    def fit(probes, genome, **options):
        fit = cn.fit_gphmm(probes, **options)
        spoilt = {"purity": np.nan, "ploidy": np.nan, "solutions": fit.solutions.iloc[:0], "alternatives": {}}
        return replace(fit, flags=(POOR_FIT,), **spoilt) if fit.sample in poor else fit

    real("genes_hg18")
    monkeypatch.setattr(records, "fit_gphmm", fit)
    assert cnhmm("call", data / "A.csv", data / "B.csv", "--genome", "hg18", "-o", tmp_path).exit_code == 0
    results = load_results(tmp_path)
    assert results.flags["sample"].tolist() == list(poor)
    assert results.samples["aneuploidy_score"].isna().tolist() == [True, "B" in poor]
    assert results.table("genes")["A"].isna().all()
