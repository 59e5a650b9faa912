import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.evaluation.methods import LEARNERS, SAMPLERS, by_name, named

from ..support import blobs, mixed, refuses


def test_each_training_fold_is_resampled_once_and_each_cell_stands_alone():
    data, calls, ticks = mixed(), [], []

    def counted(train, *, ratio=1.0, rng):
        calls.append(ratio)
        return ri.smote(train, ratio=ratio, rng=rng)

    mlp = partial(ri.fit_mlp, epochs=3)
    result = ri.compare(
        data,
        [counted, "tomek-links", "none"],
        ["knn", mlp],
        ratios=[0.5, 1],
        folds=3,
        repeats=1,
        progress=lambda *t: ticks.append(t),
        rng=7,
    )
    assert calls == [0.5, 1] * 3
    assert ticks == [(i + 1, 12) for i in range(12)]
    methods = ["none", "threshold", "counted at 0.5", "counted", "tomek-links"]
    assert [(r.classifier, r.method) for r in result.results] == [
        (c, m) for c in ("knn", "mlp:epochs=3") for m in methods
    ]
    for name, learner in (
        ("none", mlp),
        ("threshold", ri.with_threshold(mlp)),
        ("counted", ri.with_sampler(partial(ri.smote, ratio=0.5), mlp)),
    ):
        cell = result.result(name, "mlp:epochs=3").scores
        alone = ri.cross_validate(learner, data, folds=3, rng=7)
        assert_array_equal(cell.probabilities, alone.probabilities)
        assert cell.g_mean == alone.g_mean
    assert result.result("counted", "knn", 1).ratio == 1


@contextmanager
def dask_executor():
    client = pytest.importorskip("distributed").Client
    with client(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster.get_executor()


@pytest.mark.parametrize(
    "pool",
    [
        ThreadPoolExecutor,
        partial(ProcessPoolExecutor, 2, multiprocessing.get_context("spawn")),
        dask_executor,
    ],
    ids=["threads", "processes", "dask"],
)
def test_the_numbers_are_the_same_however_it_runs(pool):
    run = partial(ri.compare, mixed(), "smote,mds", "svm,mlp:epochs=3", folds=3, rng=0)
    with pool() as executor:
        assert ri.to_dict(run(executor=executor)) == ri.to_dict(run())


def test_a_cell_that_fails_is_reported_and_the_rest_go_on():
    def broken(data, *, rng):
        raise RuntimeError("no")

    result = ri.compare(
        ri.dataset(*blobs((40, 2))), "smote,random-oversample", ["knn", broken], folds=2, rng=0
    )
    assert [r.error for r in result.results[:5]] == [
        None, None, "class 1 has one row; interpolation needs two", None, "RuntimeError: no"
    ]  # fmt: skip
    assert "too few positives to tell" in result.verdict.lines[0]
    assert "5 of 8 cells could not be fitted." in result.verdict.lines
    assert "none with broken: not fitted: RuntimeError: no" in result.notes
    assert "smote: not fitted: class 1 has one row; interpolation needs two" in result.notes
    with refuses("nothing could be fitted: RuntimeError"):
        ri.compare(mixed(), [], [broken], rng=0)


def test_notes_of_the_folds_are_said_once():
    notes = ri.compare(ri.dataset(*blobs((40, 5))), "smote", "logistic,knn", folds=3, rng=0).notes
    assert len(notes) == 1
    assert notes[0].startswith("smote: in 9 of 9 folds, such as: class 1: k lowered from 5 to ")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"samplers": "smotte"}, "sampler must be one of"),
        ({"samplers": "smote:k=0"}, "k must be"),
        ({"samplers": "smote:kk=3"}, "smote has ratio, .*k, scale"),
        ({"samplers": "smote:scale=2"}, "scale must be"),
        ({"samplers": {"none": ri.smote}}, "stand for no resampling"),
        ({"classifiers": []}, "at least one classifier"),
        ({"ratios": [2]}, "ratio must be"),
        ({"metric": "kappa"}, "metric must be"),
        ({"metric": "f1"}, "needs two classes"),
        ({"repeats": 0}, "repeats must be"),
        ({"margin": -0.01}, "margin must be"),
        ({"metric": ri.brier}, "which way is better"),
    ],
)
def test_a_bad_setting_stops_the_comparison(settings, message):
    with refuses(message):
        ri.compare(
            mixed((30, 12, 12)), **({"samplers": "smote", "classifiers": "knn"} | settings), rng=0
        )


def test_methods_by_name():
    assert list(named("all", SAMPLERS, "sampler")) == list(SAMPLERS)
    assert all(getattr(ri, name.replace("-", "_")) is f for name, f in SAMPLERS.items())
    assert (LEARNERS["naive-bayes"], LEARNERS["forest"]) == (ri.fit_naive_bayes, ri.fit_forest)
    bound = by_name(
        "Smoterand_ASC:k=3:ratio=0.5:scale=False:misclassified=exclude:probabilities=svm",
        SAMPLERS,
        "",
    )
    assert bound.keywords == {
        "k": 3, "ratio": 0.5, "scale": False, "misclassified": "exclude",
        "probabilities": ri.svm_leave_one_out,
    }  # fmt: skip
    assert by_name("instance-hardness:learner=knn", SAMPLERS, "").keywords == {
        "learner": ri.fit_knn
    }
    assert by_name("tomek-links:every-class=TRUE", SAMPLERS, "").keywords == {"every_class": True}
    assert ri.compare(ri.dataset(*blobs(width=1)), [], "knn", rng=0).column_aucs.shape == (1,)
    assert list(named([ri.fit_c45, ri.fit_c45], LEARNERS, "classifier")) == ["c45", "c45#2"]


def test_single_columns_and_leaks():
    x, y = blobs((200, 100), 3, 0)
    levels = np.array(list("abc"))[np.where(y, 1, np.arange(300) % 2 * 2)]
    x[::9, 2] = np.nan
    data = ri.dataset({"noise": x[:, 0], "falls": x[:, 2] - y, "code": levels}, y)
    result = ri.compare(data, [], "logistic", rng=0)
    assert result.column_aucs == approx(
        [0.5, ri.auc(y, np.nan_to_num(y - x[:, 2], nan=1 / 3)), 1], abs=0.06
    )
    assert result.verdict.lines[1] == "The best single column, 'code', has AUC 1.000 alone."
    assert "Likely leak: an AUC of 1.000 is near-perfect, and comes from 'code'." in str(
        result.verdict
    )
    assert [note[:32] for note in ri.column_notes(data)] == ["column 'code' alone gives away t"]
    pair = ri.dataset({"admitted": x[:, 0] * 5, "noise": x[:, 1], "left": x[:, 0] * 5 + y}, y)
    line = ri.compare(pair, "class-weights", "logistic:ridge=0.001", rng=0).verdict.lines[-2]
    assert "'admitted'" in line and "'left'" in line and "'noise'" not in line
    assert "leak" not in str(ri.compare(mixed(), [], "logistic", rng=0).verdict)


def test_missingness_that_depends_on_the_class_is_pointed_out():
    assert ri.column_notes(mixed((400, 100))) == ()
    x, y = blobs((400, 100), 2, 0)
    x[np.flatnonzero(y)[:40], 1] = x[np.flatnonzero(y == 0)[:40], 1] = np.nan
    (note,) = ri.column_notes(ri.dataset(x, y))
    assert "in 1 of the columns (missing in 1 against the rest: 'x2' 40% against 10%)" in note


def test_a_test_set_and_a_lone_function():
    result = ri.compare(mixed(), ri.smote, ri.fit_knn, ratios=0.5, test=mixed((20, 12), 3), rng=0)
    assert result.result("smote", "knn").scores.probabilities.shape == (1, 32, 2)


def test_different_notes_stay_apart():
    data = ri.dataset([[i % 7] for i in range(40)] + [[9]] * 4, [0] * 40 + [1] * 4)
    notes = ri.compare(data, "smote", "logistic", folds=2, rng=0).notes
    assert [("k lowered" in note, "copies" in note) for note in notes] == [(1, 0), (0, 1)]


def test_a_level_scores_its_share_of_positives_whatever_its_size():
    levels = ["common"] * 900 + ["rare"] * 60 + [None] * 40
    y = [1] * 90 + [0] * 810 + [1] * 30 + [0] * 30 + [0] * 40
    alone = ri.compare(ri.dataset({"site": levels}, y), [], "logistic", rng=0).column_aucs
    assert alone == approx([ri.auc(y, [1] * 900 + [2] * 60 + [0] * 40)], abs=0.01)


def test_a_leak_names_all_columns_that_come_close_and_looks_behind_a_sampler():
    x, y = blobs((300, 100), 3, 0)
    close = ri.dataset(x + y[:, None] * [9, 3.4, 0], y)
    assert "comes from 'x1', 'x2'. " in str(ri.compare(close, [], "logistic", rng=0).verdict)

    def only_balanced(data, *, rng):
        return ri.fit_logistic(data, ridge=0.001) if not data.real.all() else 1 / 0

    hidden = ri.dataset(np.column_stack([x[:, 0] * 5, x[:, 1], x[:, 0] * 5 + y]), y)
    line = ri.compare(hidden, "random-oversample", only_balanced, rng=0).verdict.lines[-2]
    assert "'x1'" in line and "'x3'" in line and "'x2'" not in line


def test_missingness_is_listed_by_size_from_three_and_a_half_standard_errors():
    x, y = np.random.default_rng(0).normal(size=(500, 3)), np.arange(500) < 100
    x[100:300] = np.nan  # half of the larger class
    x[:30, 0] = x[:31, 1] = x[:5, 2] = np.nan
    (note,) = ri.column_notes(ri.dataset(x, y))
    assert "'x3' 5% against 50%, 'x1' 30% against 50%)" in note


def test_all_keeps_the_methods_named_before_it():
    assert list(named("smote:k=3,all", SAMPLERS, "sampler")) == ["smote:k=3", *SAMPLERS]


def test_a_column_alone_is_scored_against_each_class_and_on_a_thinned_table(monkeypatch):
    y = np.arange(300) % 3
    data = ri.dataset({"site": np.array(list("abc"))[y], "flat": np.full(300, 7)}, y)
    monkeypatch.setattr("refimpl.evaluation.columns.MOST_ROWS", 60)
    assert ri.compare(data, [], "naive-bayes", folds=2, rng=0).column_aucs.tolist() == [1, 0.5]


def test_a_comparison_records_the_metric_that_it_tested():
    result = ri.compare(mixed(), [], "naive-bayes", metric="G-mean", folds=2, rng=0)
    assert result.metric == "g_mean"


def test_the_column_that_gives_most_away_is_named_first():
    y = np.arange(200) >= 150
    x = np.column_stack([y, y]) + np.random.default_rng(0).random((200, 2)) * [1.03, 0.5]
    x[0, 0] = 1.2
    notes = ri.column_notes(ri.dataset(x, y, names=["nearly", "wholly"]))
    assert [note.split("'")[1] for note in notes] == ["wholly", "nearly"]
