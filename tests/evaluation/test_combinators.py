from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.evaluation.thresholds import Rule, at_rule

from ..support import blobs, refuses

BALANCED = ri.with_sampler(ri.smote, ri.fit_logistic)


def test_the_prevalence_threshold_is_one_over_the_prior_that_the_model_assumes():
    data = ri.dataset(*blobs((60, 30, 10)))
    model = ri.with_threshold(ri.fit_logistic)(data, rng=0)
    assert_allclose(model.decision_weights, [1 / 0.6, 1 / 0.3, 1 / 0.1])
    assert_array_equal(ri.predict_proba(model, data), ri.predict_proba(ri.fit_logistic(data), data))
    for learner in (BALANCED, ri.with_indicators(BALANCED)):
        assert_allclose(ri.with_threshold(learner)(data, rng=0).decision_weights, 3)
    with refuses("needs two classes"):
        ri.with_threshold(ri.fit_logistic, "g-mean")(data, rng=0)


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(("rule", "value"), [("g-mean", None), ("sensitivity", 0.8), ("cost", 7)])
def test_a_rule_is_met_on_out_of_fold_predictions(rule, value, positive):
    x, y = blobs((150, 40), shift=0.8)
    w = np.random.default_rng(0).random(190) + 0.5
    data, hit = ri.dataset(x, y, positive=positive, weights=w), y == positive
    weights = ri.with_threshold(ri.fit_logistic, rule, value, folds=3)(data, rng=4).decision_weights
    p = ri.out_of_fold(ri.fit_logistic, data, folds=3, rng=4)[:, positive]

    def merit(called):
        tp, fp = w @ (called & hit), w @ (called & ~hit)
        if rule == "sensitivity":
            return (tp >= value * (w @ hit), -called.sum())
        return tp * (w @ ~hit - fp) if rule == "g-mean" else value * tp - fp

    threshold = weights[1 - positive] / weights.sum()
    assert merit(p > threshold) == max(merit(p >= cut) for cut in p)
    assert threshold == approx((p[p > threshold].min() + p[p < threshold].max()) / 2)


def test_an_unreachable_sensitivity_is_noted():
    learner = ri.with_threshold(partial(ri.fit_knn, k=1), "sensitivity", 1)
    assert "no threshold meets" in learner(ri.dataset(*blobs(shift=0)), rng=0).notes[0]
    assert learner(ri.dataset(*blobs(shift=20)), rng=0).notes == ()
    for arguments in (("sensitivity", 90), ("cost",), ("youden",), ("g-mean", 1)):
        with refuses(arguments[0]):
            ri.with_threshold(ri.fit_knn, *arguments)


def test_a_table_sorted_by_a_risk_factor_does_as_well_as_a_shuffled_one():
    (x, y), (tx, ty) = blobs((400, 40), 1, 2.5), blobs((400, 40), 1, 2.5, 1)
    order, learner = np.argsort(x[:, 0]), ri.with_threshold(ri.fit_logistic, "g-mean")
    g = [
        ri.g_mean(ty, ri.predict(learner(ri.dataset(x[o], y[o]), rng=0), tx))
        for o in (order, slice(None))
    ]
    assert g[0] == approx(g[1], abs=0.03)


@pytest.mark.parametrize("counts", [(1900, 100), (1500, 300, 200)])
@pytest.mark.parametrize("method", ["prior", "platt"])
def test_calibration_undoes_the_inflated_risk(method, counts):
    data = ri.dataset(*blobs(counts, 2, 1))
    inflated, repaired = (
        ri.predict_proba(fit(data, rng=0), data)
        for fit in (BALANCED, ri.with_calibration(BALANCED, method))
    )
    assert_allclose(ri.with_calibration(BALANCED, method)(data, rng=0).prior, data.counts / 2000)
    assert inflated[:, 1].mean() > 1.7 * counts[1] / 2000
    assert_allclose(repaired.mean(axis=0), np.divide(counts, 2000), rtol=0.1)
    assert ri.calibration(data.class_index == 1, repaired[:, 1])[1] == approx(1, abs=0.2)


def test_platt_treats_no_votes_as_unlikely_not_impossible():
    data = ri.dataset(*blobs((900, 100), 2, 1))
    model = ri.with_calibration(ri.fit_knn)(data, rng=0)
    p = ri.predict_proba(model, data)[:, 1]
    assert (model.floor, ri.with_calibration(ri.fit_logistic)(data, rng=0).floor) == (0.01, 1e-12)
    assert 0.01 < p.min() < 0.06 < 0.6 < p.max()


def test_a_rule_may_call_nobody_or_everybody_and_keeps_the_assumed_prior():
    data = ri.dataset(*blobs((60, 15), shift=0))
    for rule, value, called in (("cost", 0.001, 0), ("cost", 1e4, 75), ("sensitivity", 0.01, 1)):
        held_out = np.column_stack([np.linspace(0.1, 0.9, 75), np.linspace(0.9, 0.1, 75)])
        rows = data[np.argsort(data.class_index != (rule == "sensitivity"), kind="stable")]
        model = at_rule(BALANCED(rows, rng=0), rows, held_out, Rule(rule, value))
        assert (held_out * model.decision_weights).argmax(axis=1).sum() == called
        assert_allclose(model.prior, 0.5)
    with refuses("^the calibration method must be"):
        ri.with_calibration(BALANCED, "isotonic")


def test_the_edges_of_the_combinators():
    data = ri.dataset(*blobs())
    assert_allclose(ri.with_threshold(ri.fit_knn)(data, rng=0).prior, [0.8, 0.2])
    with refuses("^the threshold rule must be"):
        ri.with_threshold(ri.fit_knn, "youden")
    with refuses("41 classes, but risks can be calibrated for at most 40"):
        ri.with_calibration(ri.fit_naive_bayes)(ri.dataset(*blobs([10] * 41)), rng=0)


def test_inner_fits_draw_from_the_seed_and_differ_from_each_other():
    drawn = []

    def spy(data, *, rng):
        drawn.append(rng.random())
        return ri.fit_logistic(data)

    for seed in (0, 1):
        ri.with_calibration(spy, folds=3)(ri.dataset(*blobs()), rng=seed)
    assert len(set(drawn)) == 8


def test_calibration_says_when_saturated_probabilities_leave_it_nothing():
    learner = ri.with_calibration(ri.with_sampler(ri.smote, ri.fit_naive_bayes))
    for width, is_said in ((3000, True), (3, False)):
        model = learner(ri.dataset(*blobs((80, 20), width, 0.05)), rng=0)
        assert any("cannot tell" in note for note in model.notes) == is_said
