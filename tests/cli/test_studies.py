import csv
import io
import json

from pytest import approx

import refimpl as ri

from ..support import mixed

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
