import csv
import io
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.cli.main import main
from refimpl.evaluation.methods import SAMPLERS

from ..audit.test_audit import TABLES
from ..support import ROOT, blobs, mixed, shared

QUICK = ("--samplers", "smote", "--classifiers", "logistic", "--folds", 3)
COMMAND = [sys.executable, "-m", "refimpl"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ri.write_table(mixed(), "data.csv")

    def run(*arguments, status=0):
        code = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert code == status, err
        return out, err

    return run


def cells(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def test_compare_says_how_it_read_the_data_then_the_table_then_the_verdict(run, tmp_path):
    out, _ = run(
        "compare", "data.csv", *QUICK, "--ratios", "0.5,1", "--csv", "r.csv", "--markdown", "r.md"
    )
    head, table, _, verdict = out.split("\n\n")
    assert head.splitlines()[:4] == [
        "data.csv: 80 rows; target 'class': 0 60, 1 20",
        "  positive class: 1 (25.0%)",
        "  2 numeric: age, dose",
        "  2 categorical: site, smoker",
    ]
    assert len({len(line) for line in table.splitlines()}) == 1
    assert verdict.startswith("Verdict\n")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text())))
    assert [
        f"{float(row['auc']):.3f}" in line
        for row, line in zip(rows, table.splitlines()[1:], strict=True)
    ] == [True] * 4
    assert "| logistic | smote at 0.5 |" in (tmp_path / "r.md").read_text()


def test_json_is_what_the_api_gives(run):
    printed = json.loads(
        run("compare", "data.csv", *QUICK, "--seed", 5, "--metric", "g-mean", "--json")[0]
    )
    assert printed == ri.to_dict(
        ri.compare(mixed(), "smote", "logistic", folds=3, metric="g_mean", rng=5)
    )
    assert printed["data"].items() >= {"rows": 80, "features": 4, "positives": 20}.items()
    assert printed["results"][0].keys() >= {
        "sampler",
        "classifier",
        "auc",
        "g_mean",
        "sensitivity",
        "specificity",
        "accuracy",
    }


def test_a_test_file_knowledge_and_indicators(run, tmp_path):
    ri.write_table(mixed(seed=3), "test.csv")
    (tmp_path / "k.toml").write_text('required = [["age", "dose"]]')
    printed = json.loads(
        run("compare", "data.csv", *QUICK, "--test", "test.csv", "--missing-indicators", "--json")[
            0
        ]
    )
    expected = ri.cross_validate(
        ri.with_indicators(ri.fit_logistic), mixed(), test=mixed(seed=3), rng=0
    )
    assert printed["results"][0]["auc"] == approx(expected.auc)
    run("train", "data.csv", "--classifier", "bayes-net", "--knowledge", "k.toml", "-o", "m.json")
    assert '"age" -> "dose";' in run("show", "m.json", "--dot")[0]
    assert (
        "neither was chosen"
        in run("compare", "data.csv", *QUICK, "--knowledge", "k.toml", status=2)[1]
    )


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


def test_train_show_and_predict(run, tmp_path):
    out, _ = run("train", "data.csv", "--folds", 2, "-o", "m.json")
    model = ri.load("m.json")
    assert f"{ri.cross_validate(ri.fit_best, mixed(), folds=2, rng=0).auc:.3f}" in out
    assert "Expected performance" in run("show", "m.json")[0]
    (tmp_path / "new.csv").write_text(
        "SMOKER,name,site,dose,age\n1,=x,arm,1.50,61\n0,Bo,toe,,200\n"
    )
    out, err = run("predict", "m.json", "new.csv")
    header, first, _ = cells(out)
    p = ri.predict_proba(model, [[61, 1.5, "arm", 1]])[0, 1]
    assert header[5:] == ["predicted", "probability", "reliability"]
    assert first[:6] == [
        "1",
        "'=x",
        "arm",
        "1.50",
        "61",
        str(ri.predict(model, [[61, 1.5, "arm", 1]])[0]),
    ]
    assert list(map(float, first[6:])) == approx([p, 1 - 2 * p * (1 - p)], abs=1e-5)
    assert "'age': 1 of 2 values lie outside" in err and "'toe'" in err
    (tmp_path / "months.csv").write_text("age,dose,site,smoker\n" + "600,1,arm,0\n" * 5)
    assert "other units" in run("predict", "m.json", "months.csv", status=2)[1]
    run("predict", "m.json", "months.csv", "--allow-unfamiliar")
    assert (
        "patients' rows"
        in run(
            "train",
            "data.csv",
            "--classifier",
            "knn",
            "--sampler",
            "smote",
            "--threshold",
            "cost=4",
            "-o",
            "m.json",
        )[1]
    )


def test_audit_exits_by_its_findings(run, tmp_path):
    run("resample", "data.csv", "-o", "out.csv")
    assert run("audit", "data.csv", "out.csv", "--expect", "smote")[0].endswith("No findings.\n")
    (tmp_path / "bad.csv").write_text((tmp_path / "out.csv").read_text() + "999,1,arm,0,1\n")
    assert "out of range: 1 resampled rows" in run("audit", "data.csv", "bad.csv", status=1)[0]
    printed = json.loads(
        run("audit", "data.csv", "bad.csv", "--test", "data.csv", "--json", status=1)[0]
    )
    assert printed["findings"][0]["lines"] == [122]
    assert "test row in training" in [finding["kind"] for finding in printed["findings"]]
    assert printed["rows"][0] == {
        "line": 2, "kind": "original", "base_line": 2, "neighbour_line": None, "gap": None,
        "raw_rank": None, "scaled_rank": None,
    }  # fmt: skip


def test_reproduce(run, tmp_path):
    out = run("reproduce", "reliability", "--tables", 2, "--repeats", 2, "--folds", 3)[0]
    assert "synthetic stand-in" in out and "0.767" in out and 'Claim "smoterand-desc' in out
    x = blobs((600, 0))[0]
    np.savetxt(tmp_path / "own.csv", np.column_stack([x, x.sum(axis=1)]), delimiter=",")
    out = run("reproduce", "reliability", "--data", "own.csv", "--tables", 4, "--folds", 2)[0]
    assert out.count("own.csv, cut at percentile 9") == 2
    out = run("reproduce", "model-driven", "--repeats", 1, "--folds", 2)[0]
    assert "--pima FILE" in out and "consent" in out and "Table 6: bone-marrow" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare absent.csv", "no such file"),
        ("compare data.csv --target outcome", "no column 'outcome'"),
        ("compare data.csv --drop class", "cannot be a feature or be dropped"),
        ("compare data.csv --ratios half", "--ratios must be"),
        ("compare data.csv --seed -1", "--seed must be"),
        ("compare data.csv --report no/folder.html", "cannot be written"),
        ("resample data.csv -o ./data.csv", "also an input"),
        ("resample data.csv -o a.csv --provenance a.csv", "another output"),
        ("resample data.csv -o a.xlsx", "delimited text"),
        ("resample data.csv --sampler class-weights", "changes weights, not rows"),
        ("resample data.csv --sampler none", "must name one method"),
        ("resample data.csv --sampler tomek-links --ratio 0.5", "does not apply"),
        ("train data.csv -o m.json --threshold sensitivity=high", "sensitivity must be"),
        ("train data.csv -o m.json --classifier all", "one classifier"),
        ("show data.csv", "not a saved model"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(run, tmp_path, arguments, message):
    _, err = run(*arguments.split(), status=2)
    assert message in err and len(err.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_list(run):
    out = run("list")[0]
    assert all(f"\n  {name} " in out for name in [*SAMPLERS, "threshold", "c45", "carotid95"])


def test_standard_input_and_jobs_give_the_same_numbers(run, tmp_path):
    arguments = ["--samplers", "smote", "--classifiers", "svm,mlp", "--folds", "3", "--json"]
    piped = subprocess.run(
        [*COMMAND, "compare", "-", "--jobs", "2", *arguments],
        input=(tmp_path / "data.csv").read_bytes(), capture_output=True, check=True, cwd=ROOT,
    )  # fmt: skip
    assert piped.stdout.decode() == run("compare", "data.csv", *arguments)[0]


@pytest.mark.parametrize("command", [["resample"], ["compare", *map(str, QUICK)]])
def test_output_is_utf_8_whatever_the_locale(tmp_path, command):
    x, y = blobs()
    ri.write_table(ri.dataset(x, np.where(y, "боль", "sain")), tmp_path / "data.csv")
    printed = subprocess.check_output(
        [*COMMAND, *command, tmp_path / "data.csv"],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "боль".encode() in printed


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_without_a_traceback_or_a_file(tmp_path, jobs):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    arguments = [
        "compare",
        "hypothyroid",
        "--repeats",
        "50",
        "--jobs",
        jobs,
        "--csv",
        tmp_path / "r.csv",
    ]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=theirs, cwd=ROOT,
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        seen = b""
        while b"fitting: 3 of" not in seen:  # progress is shown on a terminal
            seen += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    os.write(theirs, b"<end>")
    while b"<end>" not in seen:
        seen += os.read(ours, 4096)
    assert b"interrupted" in seen and b"Traceback" not in seen
    assert list(tmp_path.iterdir()) == []
