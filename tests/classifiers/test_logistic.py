import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri
from refimpl.algorithms import logistic
from refimpl.algorithms.conjugate_gradients import conjugate_gradients
from refimpl.algorithms.logistic import hessian, logistic_regression
from refimpl.algorithms.logistic_large import row_space, truncated_step
from refimpl.algorithms.softmax import cross_entropy, expected, from_logits
from refimpl.classifiers.model import log_proba

from ..oracles import classifiers as oracle
from ..strategies import datasets, seeds
from ..support import blobs, mixed, standardised


def tied(seed, rows, width, classes):
    """Coarse rows that repeat under other classes: `(x, targets, weights)`."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (rows, width))[rng.integers(0, rows, rows)] * 1.0
    return x, np.eye(classes)[np.arange(rows) % classes, 1:], rng.random(rows) + 0.5


@given(seeds, st.sampled_from([0.1, 1, 30]), st.floats(0, 3))
def test_logistic_equals_reweighted_least_squares(seed, ridge, shift):
    x, y = blobs(shift=shift, seed=seed)
    weights = np.random.default_rng(seed).random(len(y)) + 0.5
    model = ri.fit_logistic(ri.dataset(x, y, weights=weights), ridge=ridge)
    assert model.converged
    assert_allclose(
        model.coefficients[0], oracle.logistic(standardised(x), y, weights, ridge), atol=1e-5
    )


def test_logistic_converges_on_separable_rows_with_outliers():
    x, y = blobs((200, 3), 4, 8)
    x[0] *= 300
    data = ri.dataset(x, y)
    model = ri.fit_logistic(data, ridge=1e-6)
    assert model.converged
    assert ri.verify(model, data)


@given(datasets(), st.sampled_from([0.01, 1, 30]))
def test_the_gradient_is_0_and_the_risks_add_up_to_the_class_totals(data, ridge):
    model = ri.fit_logistic(data, ridge=ridge)
    assert model.converged and ri.verify(model, data)
    assert_allclose(data.weights @ ri.predict_proba(model, data), data.totals, atol=1e-4)


@given(seeds, st.integers(1, 3))
def test_the_losss_slope_is_the_error_and_extreme_logits_stay_finite(seed, m):
    rng = np.random.default_rng(seed)
    logits, y = rng.normal(size=(5, m)), rng.dirichlet(np.ones(m + 1), 5)
    assert_allclose(cross_entropy(logits, y[:, 1:]), -(y * np.log(from_logits(logits))).sum(axis=1))
    (slope,) = oracle.finite_differences(lambda z: cross_entropy(z, y[:, 1:]).sum(), [logits])
    assert_allclose(slope, expected(logits) - y[:, 1:], atol=1e-6)
    assert np.isfinite(cross_entropy(logits * 1e6, y[:, 1:])).all()
    assert_allclose(from_logits(logits * 1e6).sum(axis=1), 1)


@given(seeds, st.integers(2, 4))
def test_the_hessian_is_the_slope_of_the_gradient(seed, classes):
    x, y, weights = tied(seed, 12, 2, classes)
    theta, along = np.random.default_rng(seed).normal(size=(2, 3, classes - 1))
    penalty = 2 * np.eye(classes - 1) - 0.25

    def gradient(theta):
        errors = weights[:, None] * (expected(x @ theta[1:] + theta[0]) - y)
        return np.vstack([errors.sum(axis=0), x.T @ errors + theta[1:] @ penalty]).ravel()

    change = (gradient(theta + 1e-6 * along) - gradient(theta - 1e-6 * along)) / 2e-6
    h = hessian(x, expected(x @ theta[1:] + theta[0]), weights, penalty)
    assert_allclose(h @ along.ravel(), change, atol=1e-6)


@given(seeds, st.integers(1, 8))
def test_conjugate_gradients_solve_a_system_in_as_many_steps_as_it_has_rows(seed, size):
    rng = np.random.default_rng(seed)
    root, b = rng.normal(size=(size, size)), rng.normal(size=size)
    a = root @ root.T + np.eye(size)
    x = conjugate_gradients(a.dot, b, lambda r: r / a.diagonal(), 1e-12, max_steps=size)
    assert_allclose(a @ x, b, atol=1e-7)


@given(seeds, st.sampled_from([(40, 4), (12, 30)]), st.integers(2, 4), st.sampled_from([0.1, 1]))
def test_truncated_steps_and_the_rows_space_give_newtons_fit(seed, shape, classes, ridge):
    x, y, weights = tied(seed, *shape, classes)
    exact = logistic_regression(x, y, weights, ridge).theta
    # Any grouping of the columns is only a preconditioner, so it cannot change the answer.
    for widths in (np.ones(shape[1], dtype=int), np.full(shape[1] // 2, 2)):
        step = partial(truncated_step, widths=widths)
        fit = logistic_regression(x, y, weights, ridge, newton_step=step)
        assert fit.converged
        assert_allclose(fit.theta, exact, atol=1e-3)
    z, basis = row_space(x)
    theta = logistic_regression(z, y, weights, ridge).theta
    assert z.shape[1] == np.linalg.matrix_rank(x)
    assert_allclose(np.vstack([theta[0], x.T @ (basis @ theta[1:])]), exact, atol=1e-6)


def test_an_offset_is_a_term_whose_slope_is_1():
    x, y, weights = tied(0, 40, 2, 2)
    free = logistic_regression(x, y, weights, 0).theta
    fixed = logistic_regression(x[:, :1], y, weights, 0, offset=x[:, 1:] * free[2]).theta
    assert_allclose(fixed, free[:2], atol=1e-8)


@pytest.mark.parametrize(
    ("counts", "width"),
    [((300, 60), 3), ((100, 50, 30), 3), ((30, 10), 9000), ((400, 200), 150), ((15,) * 30, 12)],
    ids=["two classes", "three", "wide", "many columns", "many classes"],
)
def test_agrees_with_scikit_learn(counts, width):
    peer = pytest.importorskip("sklearn.linear_model").LogisticRegression(tol=1e-10, max_iter=9999)
    (x, y), queries = blobs(counts, width, 0.1), blobs(counts, width, 0.1, seed=1)[0]
    theirs = peer.fit(standardised(x), y).predict_log_proba((queries - x.mean(0)) / x.std(0))
    model = ri.fit_logistic(ri.dataset(x, y))
    assert_allclose(ri.predict_proba(model, queries), np.exp(theirs), atol=1e-4)
    assert_allclose(log_proba(model, queries), theirs, atol=2e-3)


@pytest.mark.parametrize("fit", [ri.fit_logistic, ri.fit_mlp])
def test_a_long_table_is_predicted_as_its_parts_are(fit):
    x, y = blobs((12_000, 3000), 12)
    model = fit(ri.dataset(x[::50], y[::50]), rng=0)
    parts = [ri.predict_proba(model, part) for part in np.array_split(x, 30)]
    assert_allclose(ri.predict_proba(model, x), np.vstack(parts), rtol=1e-12)


def test_a_fit_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(logistic, "MAX_STEPS", 1)
    assert not ri.fit_logistic(mixed()).converged
    assert ri.cross_validate(ri.fit_logistic, mixed(), folds=2, rng=0).notes == (
        "in 2 of 2 folds, such as: the fit did not converge",
    )


def patients():
    rng = np.random.default_rng(0)
    x = {
        "visits": rng.poisson(0.3, 600),
        "age": rng.normal(60, 14, 600).round(),
        "creatinine": rng.normal(1, 0.3, 600),
        "platelets": rng.normal(250_000, 60_000, 600).round(),
        "sex": rng.choice(["f", "m"], 600),
        "ward": rng.choice(["a", "b", "c"], 600, p=[0.2, 0.5, 0.3]),
    }
    score = x["visits"] + x["age"] / 20 + x["creatinine"] + (x["sex"] == "m") + (x["ward"] == "c")
    return ri.dataset(x, np.where(score + rng.logistic(size=600) > 7, "ill", "well"))


@pytest.mark.parametrize("calibration", [None, "platt", "prior"])
def test_the_description_gives_the_risk_that_the_model_predicts(calibration):
    learner = ri.with_sampler(ri.smote, ri.fit_logistic)
    learner = ri.with_calibration(learner, calibration) if calibration else learner
    model = learner(patients(), rng=0)
    text = ri.describe(model)
    table = re.findall(r"^(\w+) +(\+[\d.]+|\w vs \w) +([\d.]+)$", text, re.MULTILINE)
    changes = [change for _, change, _ in table]
    assert changes == ["+1", "+1", "+0.1", "+10000", "m vs f", "a vs b", "c vs b"]
    intercept = float(re.search(r"Intercept: (\S+)", text)[1])
    for row, steps in (
        ([0, 0, 0, 0, "f", "b"], [0, 0, 0, 0, 0, 0, 0]),
        ([2, 50, 1.5, 200_000, "m", "c"], [2, 50, 15, 20, 1, 0, 1]),
    ):
        ill, well = ri.predict_proba(model, [row])[0]
        log_odds = intercept + np.log([float(ratio) for *_, ratio in table]) @ steps
        assert log_odds == approx(np.log(ill / well), abs=0.001 + 0.0005 * sum(steps))


def test_a_linear_map_of_the_log_odds_folds_into_the_coefficients():
    data = mixed((30, 20, 20))
    model, affine = ri.fit_logistic(data), np.array([[1, 2, -1], [0.5, 0, 3]])
    wanted = affine[:, 0] + model.logits(data.encoded) @ affine[:, 1:].T
    assert_allclose(model.mapped(affine).logits(data.encoded), wanted)
    assert ri.fit_logistic(data[data.class_index < 2]).mapped(affine) is None
