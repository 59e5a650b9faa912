import json

import pytest

import refimpl as ri

QUICK = ("--samplers", "smote", "--classifiers", "logistic", "--folds", 3)


def test_json_is_what_the_api_gives_and_a_bad_table_is_reported(run, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,x\n2,x\n")
    tables = ["haberman", "bad.csv", "data.csv"]
    out, err = run("benchmark", *tables, *QUICK, "--json", "--jobs", 2)
    printed, result = json.loads(out), ri.benchmark(tables, "smote", "logistic", folds=3, rng=0)
    assert [t["name"] for t in printed["tables"] if not t["error"]] == ["haberman", "data.csv"]
    assert "bad.csv is left out" in err and "only one class" in printed["tables"][1]["error"]
    keys = "sampler", "classifier", "mean", "mean_rank"
    assert [[m[key] for key in keys] for m in printed["methods"]] == [
        [getattr(m, key) for key in keys] for m in result.methods
    ]


def test_an_oversampled_table_is_left_out(run):
    run("resample", "spectf", "-o", "balanced.csv")
    out, err = run("benchmark", "haberman", "balanced.csv", *QUICK)
    assert "looks already oversampled" in err and "Over 1 of 2 tables" in out


def test_the_report_keeps_names_as_text(run, tmp_path):
    (tmp_path / "data.csv").rename(tmp_path / "<b>.csv")
    run("benchmark", "haberman", "<b>.csv", *QUICK, "--report", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;b&gt;.csv" in page and "<b>" not in page


def test_the_figure_joins_the_methods_that_are_not_shown_to_differ():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    result = ri.benchmark(["haberman", "spectf"], "smote", "logistic", folds=3, rng=0)
    bar, dots = ri.plot_critical_difference(result, figure.subplots()).lines
    ranks = sorted(method.mean_rank for method in result.methods)
    assert list(dots.get_xdata()) == ranks and list(bar.get_xdata()) == [ranks[0], ranks[-1]]
    assert "<table>" in result._repr_html_()
