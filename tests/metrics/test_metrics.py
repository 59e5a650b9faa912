import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri
from refimpl.algorithms import metrics

from ..oracles.metrics import literal_average_precision, pair_scores
from ..support import refuses


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5) | st.floats(-1e150, 1e150))))
def test_auc_equals_the_pair_count(rows):
    y, score = np.array([(0, 1), (1, 2), *rows], dtype=float).T
    assert ri.auc(y, score) == approx(pair_scores(y, score).mean())
    fpr, tpr, _ = ri.roc_curve(y, score)
    assert np.trapezoid(tpr, fpr) == approx(ri.auc(y, score))


def test_auc_ties():
    assert ri.auc([0, 1, 1], [0.5, 0.9, 0.5]) == 0.75
    assert ri.auc([0, 1, 1], [0.5, 0.9, 0.5 + 1e-10]) == 1
    assert ri.auc(["a", "b"], [1, 0], positive="a") == 1


def test_what_is_undefined_is_nan():
    undefined = [
        ri.g_mean([0, 0], [0, 0]),
        ri.g_mean([0, 0], [0, 1]),
        ri.sensitivity([0, 0], [0, 0]),
        ri.precision([0, 1], [0, 0]),
        ri.mcc([0, 1], [0, 0]),
        ri.auc([0, 0], [1, 2]),
        ri.auc([1, 1], [1, 2]),
        ri.average_precision([0, 0], [1, 2]),
        *ri.calibration([1, 1], [0.5, 0.6]),
        ri.calibration([0, 1], [0.4, 0.6])[1],
    ]
    assert all(map(math.isnan, undefined))


def test_counts_by_hand():
    y, called = list("nnnnnppp"), list("nnnppppn")
    table = ri.confusion(y, called)
    assert (table.counts.tolist(), table.classes) == ([[3, 2], [1, 2]], ("n", "p"))
    assert table.against_rest("p") == (2, 1, 2, 3)
    rates = [
        f(y, called, positive="p") for f in (ri.sensitivity, ri.specificity, ri.precision, ri.f1)
    ]
    assert rates == approx([2 / 3, 3 / 5, 1 / 2, 4 / 7])
    assert [f(y, called) for f in (ri.accuracy, ri.g_mean, ri.mcc)] == approx(
        [5 / 8, 0.4**0.5, 4 / 240**0.5]
    )


def test_risk_curves_by_hand():
    y, p = [0, 0, 1, 1, 0], [0.0, 0.2, 0.2, 1.0, 0.6]
    assert_allclose(ri.calibration_curve(y, p, bins=2), [[0.4 / 3, 0.8], [1 / 3, 0.5]])
    assert len(ri.calibration_curve([0, 1] * 500, np.linspace(0, 1, 1000))[0]) == 10
    assert len(ri.calibration_curve([0, 1], [0.1, 0.9])[0]) == 2
    assert ri.accuracy([0, 2], [0.0, 1.0]) == 0.5
    assert_allclose(ri.net_benefit(y, p, [0.2, 0.75]), [(2 - 2 / 4) / 5, 1 / 5])


@pytest.mark.parametrize("classes", [2, 3])
def test_agrees_with_the_peers(classes):
    peer = pytest.importorskip("sklearn.metrics")
    imbalanced = pytest.importorskip("imblearn.metrics")
    rng = np.random.default_rng(0)
    y, called, p = *rng.integers(0, classes, (2, 300)), rng.dirichlet([1] * classes, 300)
    assert ri.mcc(y, called) == approx(peer.matthews_corrcoef(y, called))
    assert ri.g_mean(y, called) == approx(imbalanced.geometric_mean_score(y, called))
    assert ri.f1(y, called) == approx(peer.f1_score(y, called, average=None)[1])
    assert ri.auc(y, p) == approx(
        peer.roc_auc_score(y, p if classes > 2 else p[:, 1], multi_class="ovr")
    )
    y, score = y == 1, p[:, 1].round(1)
    assert ri.average_precision(y, score) == approx(peer.average_precision_score(y, score))
    assert ri.brier(y, score) == approx(peer.brier_score_loss(y, score))
    assert_allclose(ri.roc_curve(y, score), peer.roc_curve(y, score, drop_intermediate=False))
    for ours, theirs in zip(
        ri.precision_recall_curve(y, score), peer.precision_recall_curve(y, score)
    ):
        assert_allclose(ours[::-1], theirs[: len(ours)])


@pytest.mark.parametrize(
    ("metric", "y", "other", "message"),
    [
        (ri.auc, [0, 1], [1], "shape"),
        (ri.auc, [0, 1], [1, np.nan], "score is missing in row 1"),
        (ri.auc, ["a", "b"], [1, 2], "positive is 1"),
        (ri.auc, [2, 3], [1, 2], "positive is 1"),
        (ri.auc, [0, 1], ["a", "b"], "one number per row"),
        (ri.auc, [0, 1], np.ones((2, 3)), "3 columns for 2"),
        (ri.brier, [0, 1], [0, 2], "lie in 0..1"),
        (ri.g_mean, range(4), [0.1, 0.2, 0.3, 0.4], "0.3 and 1 more, but y holds 0, 1, 2 and 1"),
        (ri.g_mean, [0, 1], ["0", "1"], "predicted holds '0'"),
        (ri.g_mean, [0, 1], np.eye(2), "not probabilities"),
        (ri.g_mean, [0, None], [0, 1], "no missing"),
        (ri.sensitivity, ["a", "a"], ["a", "a"], "positive is 1"),
    ],
)
def test_bad_input(metric, y, other, message):
    with refuses(message):
        metric(y, other)


def test_large_counts_do_not_overflow():
    table = ri.confusion([0, 0, 0, 1, 1], [0, 0, 1, 1, 0])
    assert replace(table, counts=table.counts * 10**10).mcc() == approx(table.mcc())


@pytest.mark.parametrize("threshold", [5, -0.1, 1, np.nan, "high", [0.1, 2]])
def test_net_benefit_takes_only_risks_as_thresholds(threshold):
    with refuses("thresholds must be risks"):
        ri.net_benefit([0, 1], [0.2, 0.8], threshold)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4))), st.randoms())
def test_rankings_depend_only_on_order_and_not_on_the_rows_order(rows, random):
    rows = [(0, 1), (1, 2), *rows]
    y, score = np.array(rows).T
    assert ri.average_precision(y, score) == approx(literal_average_precision(y, score))
    again, moved = np.array(random.sample(2 * rows, 2 * len(rows))).T  # each row twice, shuffled
    for metric in (ri.auc, ri.average_precision):
        assert metric(again, np.exp(moved)) == approx(metric(y, score))
    assert ri.auc(y, -score) == approx(1 - ri.auc(y, score))


@given(st.lists(st.integers(1, 50), min_size=4, max_size=4), st.integers(1, 9))
def test_g_mean_ignores_the_prevalence_and_mcc_is_a_correlation(cells, factor):
    table = np.reshape(cells, (2, 2))
    assert metrics.g_mean(table * [[factor], [1]]) == approx(metrics.g_mean(table))
    y, called = np.repeat([0, 0, 1, 1], cells), np.repeat([0, 1, 0, 1], cells)
    assert metrics.mcc(table) == approx(np.corrcoef(y, called)[0, 1], abs=1e-12)
