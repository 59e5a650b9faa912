import csv
import io

import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS

from ..evaluation.test_guards import TABLES
from ..support import mixed, shared

QUICK = ("--samplers", "smote", "--classifiers", "logistic", "--folds", 3)


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


@pytest.mark.parametrize("name", TABLES)
def test_every_shared_table_runs_through_the_commands(run, name):
    path, rows = shared(name), len(ri.read_table(shared(name)))
    run("compare", path, *QUICK)
    run("resample", path, "-o", "out.csv")
    balanced = ri.read_table("out.csv")
    assert len(set(balanced.counts)) == 1
    assert_array_equal(ri.to_arrays(balanced)[1][:rows], ri.to_arrays(ri.read_table(path))[1])
    run("train", path, "--classifier", "naive-bayes", "--folds", 3, "-o", "m.json")
    assert len(run("predict", "m.json", path)[0].splitlines()) == rows + (name != "mammography.csv")


def test_resample_leaves_original_cells_as_they_were_written(run, tmp_path):
    lines = ["mrn;dose;grade;note;y"] + [
        f"{i:03};{'?' if i == 11 else f'{i % 5},50'};{['+', '-', '++'][i % 3]};"
        f"{'=1+1' if i % 2 else ' ok'};{'ab'[i > 8]}"
        for i in range(12)
    ]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    out, err = run("resample", "in.csv", "--provenance", "p.csv")
    assert out.splitlines()[:13] == [line.replace("=", "'=").replace(" ok", "ok") for line in lines]
    new, provenance = cells(out, ";")[13:], cells((tmp_path / "p.csv").read_text())
    assert [(row[0], row[4]) for row in new] == [("", "b")] * 6
    assert "'mrn' looks like an identifier" in err and "k lowered" in err and "'b' 3 -> 9" in err
    assert provenance[:2] == [
        ["row", "kind", "source_line", "neighbour_line", "gap"],
        ["1", "original", "2", "", ""],
    ]
    for row, (_, _, a, b, gap) in zip(new, provenance[13:], strict=True):
        if {a, b} == {"11", "12"}:
            dose = {"11": 4.5, "12": 0.5}
            assert float(row[1].replace(",", ".")) == approx(
                dose[a] + float(gap) * (dose[b] - dose[a])
            )


@pytest.mark.parametrize(
    "name", [name for name in SAMPLERS if name not in ("class-weights", "smote-n")]
)
def test_resample_writes_what_any_sampler_makes(run, name, tmp_path):
    run("resample", "data.csv", "--sampler", name, "-o", "out.csv.gz", "--provenance", "p.csv")
    expected = SAMPLERS[name](mixed(), rng=0).data
    assert_array_equal(ri.read_table("out.csv.gz").encoded, expected.encoded)
    assert len((tmp_path / "p.csv").read_text().splitlines()) == len(expected) + 1


def test_comparing_or_training_on_a_resampled_table_is_refused(run):
    run("resample", "hepatitis", "-o", "out.csv")
    for command in (["compare", *QUICK], ["train", "--classifier", "logistic", "-o", "m.json"]):
        assert "already oversampled" in run(*command, "out.csv", status=2)[1]
        run(*command, "out.csv", "--allow-oversampled")


def test_resample_keeps_codes_and_gives_new_rows_their_patient(run, tmp_path):
    lines = [f"{i // 2},{['02139', '00501'][i % 2]},{i}.5,{int(i < 10)}" for i in range(40)]
    (tmp_path / "in.csv").write_text("\n".join(["mrn,area,dose,y", *lines]))
    new = cells(run("resample", "in.csv")[0])[41:]
    assert {row[1] for row in new} == {"02139", "00501"}
    assert {row[0] for row in new} == set("01234")


def test_notes_and_errors_name_the_options(run, tmp_path):
    lines = (tmp_path / "data.csv").read_text().splitlines()
    (tmp_path / "twice.csv").write_text("\n".join(lines + lines[1:]))
    assert "pass --no-groups" in run("compare", "twice.csv", *QUICK)[1]
    assert "twin" not in run("compare", "twice.csv", "--no-groups", *QUICK)[1]
    (tmp_path / "odd.csv").write_text("\n".join([*lines, "<5,1,arm,0,1"]))
    assert "pass --missing '<5'" in run("resample", "odd.csv", status=2)[1]
    run("resample", "odd.csv", "--missing", "age=<5")


def test_outputs_are_checked_before_any_work(run, tmp_path, monkeypatch):
    before = (tmp_path / "data.csv").read_text()
    with (tmp_path / "data.csv").open() as source:
        monkeypatch.setattr("sys.stdin", source)
        assert "also an input" in run("resample", "-", "-o", "data.csv", status=2)[1]
        run("resample", "-", "-o", "other.csv")
    assert (tmp_path / "data.csv").read_text() == before
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    assert "no permission" in run("resample", "absent.csv", "-o", "out.csv", status=2)[1]


def test_a_carriage_return_is_quoted(tmp_path):
    ri.write_table(ri.dataset({"note": ["a\rb", "c"]}, [0, 1]), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == b'note,class\n"a\rb",0\nc,1\n'
