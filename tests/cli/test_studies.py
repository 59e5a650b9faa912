import csv
import io
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import refimpl as ri

from ..support import ROOT, blobs, mixed, shared

QUICK = ("--samplers", "smote", "--classifiers", "logistic", "--folds", 3)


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
    run("train", "data.csv", "--knowledge", "k.toml", "--folds", 2, "-o", "m.json")
    run("train", "data.csv", "--classifier", "bayes-net", "--knowledge", "k.toml", "-o", "m.json")
    assert '"age" -> "dose";' in run("show", "m.json", "--dot")[0]
    assert (
        "neither was chosen"
        in run("compare", "data.csv", *QUICK, "--knowledge", "k.toml", status=2)[1]
    )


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
    assert header[5:] == ["predicted", "probability", "reliability", "unfamiliar"]
    assert first[:6] == [
        "1",
        "'=x",
        "arm",
        "1.50",
        "61",
        str(ri.predict(model, [[61, 1.5, "arm", 1]])[0]),
    ]
    assert list(map(float, first[6:8])) == approx([p, 1 - 2 * p * (1 - p)], abs=1e-5)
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


def test_the_margin_reaches_the_verdict(run):
    def finding(*margin):
        verdict = json.loads(run("compare", "data.csv", *QUICK, "--json", *margin)[0])["verdict"]
        return verdict["classifiers"][0]["finding"]

    assert (finding(), finding("--margin", 0.3)) == ("undecided", "no useful gain")
    assert "--margin must be" in run("compare", "data.csv", "--margin", "nan", status=2)[1]


def test_a_test_file_that_lacks_what_training_had_is_pointed_out(run):
    ri.write_table(mixed(seed=3, gaps=0.4), "test.csv")
    _, err = run("compare", "data.csv", *QUICK, "--test", "test.csv")
    assert re.search(r"test.csv: column 'dose': \d+ of 80 values are missing", err)


def test_the_report_draws_patients_rows_only_when_asked(run, tmp_path):
    pytest.importorskip("matplotlib")
    for asked in ([], ["--plot-rows"]):
        run("compare", "data.csv", *QUICK, "--report", "r.html", *asked)
        assert (tmp_path / "r.html").read_text("utf-8").count("<img") == 5 + len(asked)


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("compare --samplers smote --classifiers logistic --csv - --markdown r.md", ["r.md"]),
        ("compare --samplers smote --classifiers logistic --csv r.csv", ["r.csv"]),
        ("train --classifier logistic -o m.json", ["m.json"]),
    ],
)
def test_files_are_written_though_nobody_reads_the_output(command, files, run, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "refimpl", *command.split(), "data.csv", "--folds", "2"]
    environment = os.environ | {"PYTHONPATH": str(Path(ri.__file__).parents[1])}
    subprocess.run(arguments, stdout=writer, stderr=subprocess.DEVNULL, env=environment)
    os.close(writer)
    assert all((tmp_path / name).stat().st_size for name in files)


def test_standard_output_holds_one_thing(run):
    out, _ = run("train", "data.csv", "--classifier", "logistic", "-o", "-")
    assert json.loads(out)["about"]["performance"].startswith("Expected performance")
    assert len(cells(run("compare", "data.csv", *QUICK, "--csv", "-")[0])) == 4
    assert "only one output" in run("train", "data.csv", "-o", "-", "--json", status=2)[1]


def test_train_chooses_from_a_list_and_reports_on_the_final_model(run, tmp_path):
    arguments = "--classifier", "knn:k=1,logistic", "--folds", 3, "--report", "t.html", "--json"
    printed = json.loads(run("train", "data.csv", "-o", "m.json", *arguments)[0])
    assert printed["model"]["classifier"] == ri.load("m.json").classifier == "logistic"
    learner = partial(ri.fit_best, classifiers="knn:k=1,logistic")
    scores, found = ri.cross_validate(learner, mixed(), folds=3, rng=0), printed["performance"]
    assert (found["auc"], *found["intervals"]["auc"]) == (scores.auc, *scores.interval("auc"))
    assert "calibration_intercept" not in found
    page = (tmp_path / "t.html").read_text("utf-8")
    for words in ("imputed with the training mean", "ridge (L2) penalty of strength 1", "Odds rat"):
        assert words in page


def test_a_classifier_that_balances_inside_gets_its_risks_repaired(run):
    data = ri.dataset(*blobs((540, 60), shift=0.5))
    ri.write_table(data, "rare.csv")
    run("train", "rare.csv", "--classifier", "rusboost", "--folds", 2, "-o", "m.json")
    fresh = blobs((540, 60), shift=0.5, seed=1)[0]
    assert ri.predict_proba(ri.load("m.json"), fresh)[:, 1].mean() == approx(0.1, abs=0.04)


@pytest.mark.parametrize("how", [(), ("--sampler", "smote"), ("--threshold", "g-mean")])
def test_too_many_classes_are_refused_before_any_fit(how, run, monkeypatch):
    ri.write_table(ri.dataset(*blobs([12] * 41)), "many.csv")
    monkeypatch.setattr("refimpl.cli.train.workers", None)
    assert "classes" in run("train", "many.csv", "-o", "m.json", *how, status=2)[1]


def test_validate_is_what_the_api_gives_by_a_column_that_is_no_feature(run, tmp_path):
    run("train", "data.csv", "--classifier", "logistic", "-o", "m.json")
    other, ward = mixed((90, 30), seed=4), ["east", "west", "west"] * 40
    ri.write_table(other, "other.csv")
    lines = (tmp_path / "other.csv").read_text().splitlines()
    extra = ["ward,who", *(f"{name},p{i // 2}" for i, name in enumerate(ward))]
    (tmp_path / "other.csv").write_text("".join(f"{a},{b}\n" for a, b in zip(extra, lines)))
    arguments = "validate", "m.json", "other.csv", "--by", "ward", "--group", "who"
    printed = json.loads(run(*arguments, "--json", "--report", "v.html")[0])
    grouped = replace(other, groups=np.arange(120) // 2)
    expected = ri.validate(ri.load("m.json"), grouped, by=ward)
    assert (printed["overall"]["patients"], printed["by"]["east"]["rows"]) == (60, 40)
    assert printed["by"]["west"]["intervals"]["auc"] == approx(expected.by["west"].intervals["auc"])
    assert str(expected) in run(*arguments)[0]
    assert "Obuchowski" in (tmp_path / "v.html").read_text("utf-8")


def test_clevelands_model_in_three_other_hospitals(run, tmp_path):
    """The worked example in docs/validation.md."""
    header, *rows = shared("heart_disease_uci.csv").read_text().splitlines(keepends=True)
    for name, wanted in (("cleveland.csv", True), ("others.csv", False)):
        own = [row for row in rows if (",Cleveland," in row) == wanted]
        (tmp_path / name).write_text("".join([header, *own]))
    page = (ROOT / "docs" / "validation.md").read_text("utf-8")
    for example in re.findall(r"```text\n\$ refimpl (.*?)```", page, re.DOTALL):
        command, *shown = example.splitlines()
        printed = run(*command.split())[0].splitlines()
        assert [line for line in shown if line.strip() != "..." and line not in printed] == []
    assert (tmp_path / "validation.html").exists()
