"""kNN, naive Bayes, logistic regression, and the model contract."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.classifiers import newton

from ..oracles import classifiers as oracle
from ..strategies import seeds
from ..support import blobs, column, mixed, refuses, standardised


@given(
    seeds,
    st.sampled_from([(30, 10), (20, 1, 8)]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([0.5, 1]),
)
def test_naive_bayes_equals_the_oracle(seed, counts, gaps, pseudo_count):
    data = mixed(counts, seed, gaps, weights=np.random.default_rng(seed).random(sum(counts)) + 0.5)
    rows = data.encoded, data.class_index, data.weights, data.categorical
    expected = [oracle.naive_bayes(*rows, x, len(counts), pseudo_count) for x in data.encoded[:9]]
    assert_allclose(
        ri.predict_proba(ri.fit_naive_bayes(data, pseudo_count=pseudo_count), data[:9]),
        expected,
        atol=1e-9,
    )


def test_naive_bayes_is_unmoved_by_an_irrelevant_columns_units_or_an_unseen_level():
    x, y = blobs()
    wide = x * [1, 1, 1e6]
    assert_allclose(*(ri.predict_proba(ri.fit_naive_bayes(ri.dataset(v, y)), v) for v in (x, wide)))
    p = ri.predict_proba(ri.fit_naive_bayes(mixed()), [[50, 1, s, 1] for s in ("toe", None, "arm")])
    assert p[0, 0] == p[1, 0] != p[2, 0]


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


@pytest.mark.parametrize("counts", [(300, 60), (100, 50, 30)])
def test_agree_with_scikit_learn(counts):
    pytest.importorskip("sklearn")
    from sklearn import linear_model, naive_bayes, neighbors, pipeline, preprocessing

    (x, y), queries = blobs(counts), blobs(counts, seed=1)[0]
    for learner, peer in (
        (ri.fit_knn, neighbors.KNeighborsClassifier()),
        (ri.fit_naive_bayes, naive_bayes.GaussianNB()),
        (ri.fit_logistic, linear_model.LogisticRegression(tol=1e-10)),
    ):
        expected = (
            pipeline.make_pipeline(preprocessing.StandardScaler(), peer)
            .fit(x, y)
            .predict_proba(queries)
        )
        assert_allclose(ri.predict_proba(learner(ri.dataset(x, y)), queries), expected, atol=1e-5)
    codes = np.digitize(x, [0, 1])
    ours = ri.fit_naive_bayes(ri.dataset(codes, y, categorical=[0, 1, 2]))
    assert_allclose(
        ri.predict_proba(ours, codes),
        naive_bayes.CategoricalNB().fit(codes, y).predict_proba(codes),
    )


@dataclass(frozen=True)
class Constant:
    schema: object
    shares: object

    def probabilities(self, encoded):
        return np.tile(self.shares, (len(encoded), 1))


def test_a_class_without_values_in_a_column_takes_the_columns_distribution():
    model = ri.fit_naive_bayes(ri.dataset(column([2, 4, np.nan]), [0, 0, 1]))
    assert (model.mean[1, 0], model.variance[1, 0]) == (0, 1)


def test_the_limit_on_coefficients(monkeypatch):
    monkeypatch.setattr("refimpl.classifiers.logistic.MAX_COEFFICIENTS", 8)
    assert ri.fit_logistic(ri.dataset(*blobs((9, 9, 9), 3))).coefficients.size == 8
    with refuses("^logistic needs 10 coefficients; the limit is 8"):
        ri.fit_logistic(ri.dataset(*blobs((9, 9, 9), 4)))


@pytest.mark.parametrize("fit", [ri.fit_logistic, ri.fit_mlp])
def test_a_long_table_is_predicted_as_its_parts_are(fit):
    x, y = blobs((12_000, 3000), 12)
    model = fit(ri.dataset(x[::50], y[::50]), rng=0)
    parts = [ri.predict_proba(model, part) for part in np.array_split(x, 30)]
    assert_allclose(ri.predict_proba(model, x), np.vstack(parts), rtol=1e-12)


@pytest.mark.parametrize(("rows", "width"), [(150, 60), (12_000, 6)])
def test_newtons_curvature_is_the_weighted_gram_matrix(rows, width):
    rng = np.random.default_rng(0)
    inputs, weights = rng.normal(size=(width, rows)), rng.random(rows)
    assert_allclose(newton._gram(inputs, weights), (inputs * weights) @ inputs.T, atol=1e-9)


def test_a_fit_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 1)
    assert not ri.fit_logistic(mixed()).converged
    assert ri.cross_validate(ri.fit_logistic, mixed(), folds=2, rng=0).notes == (
        "in 2 of 2 folds, such as: the fit did not converge",
    )
