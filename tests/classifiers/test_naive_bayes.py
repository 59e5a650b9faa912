import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.algorithms.naive_bayes import sufficient_statistics
from refimpl.classifiers.model import log_proba

from ..oracles import classifiers as oracle
from ..strategies import datasets, seeds
from ..support import blobs, column, mixed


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


def test_a_class_without_values_in_a_column_takes_the_columns_distribution():
    model = ri.fit_naive_bayes(ri.dataset(column([2, 4, np.nan]), [0, 0, 1]))
    assert (model.mean[1, 0], model.variance[1, 0]) == (0, 1)


@given(seeds, st.integers(0, 30))
def test_the_sums_of_two_parts_add_up_to_those_of_the_whole(seed, cut):
    rng = np.random.default_rng(seed)
    x, codes = rng.choice([-1, 0, 2, np.nan], (30, 2)), rng.integers(0, 4, (1, 30))
    y, weights = rng.integers(0, 3, 30), rng.random(30)

    def sums(rows):
        return sufficient_statistics(x[rows], codes[:, rows], [3], y[rows], weights[rows], 3)

    for whole, first, second in zip(sums(np.s_[:]), sums(np.s_[:cut]), sums(np.s_[cut:])):
        assert_allclose(whole, first + second, atol=1e-12)


@given(datasets())
def test_a_row_without_values_gets_the_prior_and_every_fit_is_certified(data):
    model = ri.fit_naive_bayes(data)
    blank = np.full((1, len(data.names)), np.nan)
    assert_allclose(model.probabilities(blank)[0], data.totals / data.weights.sum())
    assert ri.verify(model, data)


@pytest.mark.parametrize("counts", [(300, 60), (100, 50, 30)])
def test_agrees_with_scikit_learn(counts):
    peer = pytest.importorskip("sklearn.naive_bayes")
    (x, y), queries = blobs(counts), blobs(counts, seed=1)[0] * 30
    ours, theirs = ri.fit_naive_bayes(ri.dataset(x, y)), peer.GaussianNB(var_smoothing=0).fit(x, y)
    assert_allclose(log_proba(ours, queries), theirs.predict_log_proba(queries), atol=1e-8)
    codes = np.digitize(x, [0, 1])
    ours = ri.fit_naive_bayes(ri.dataset(codes, y, categorical=[0, 1, 2]))
    expected = peer.CategoricalNB().fit(codes, y).predict_proba(codes)
    assert_allclose(ri.predict_proba(ours, codes), expected)


def test_log_probabilities_rank_rows_whose_probabilities_all_tie():
    (x, y), (queries, truth) = (blobs((180, 20), 10_000, 0.2, seed) for seed in (0, 1))
    model = ri.fit_naive_bayes(ri.smote(ri.dataset(x, y), rng=0).data)
    log_p = log_proba(model, queries)
    assert ri.auc(truth, model.probabilities(queries)[:, 1]) < 0.6
    assert ri.auc(truth, log_p[:, 1] - log_p[:, 0]) > 0.8


def test_the_description_is_in_the_columns_own_units():
    data = ri.dataset(column([10, 30] * 50 + [100, 200] * 50), [0] * 100 + [1] * 100, infer=False)
    assert ri.describe(ri.fit_naive_bayes(data)).split()[-4:] == ["20", "(10)", "150", "(50)"]
