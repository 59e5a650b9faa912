"""kNN, and its leave-one-out shortcut."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.algorithms.knn import knn
from refimpl.classifiers.knn import as_points
from refimpl.data.align import as_trained, recode
from refimpl.data.design import fit_design

from ..oracles import classifiers as oracle
from ..strategies import datasets, seeds
from ..support import blobs, column, mixed


def with_codes(rows, levels, seed=0, gaps=0.2):
    """Two numbers and three columns of skewed codes, with missing values."""
    rng = np.random.default_rng(seed)
    x = np.hstack([rng.normal(size=(rows, 2)), np.floor(levels * rng.random((rows, 3)) ** 3)])
    x[rng.random(x.shape) < gaps] = np.nan
    return ri.dataset(x, rng.random(rows) < 0.2, categorical=[2, 3, 4])


@given(datasets(magnitudes=(1.0,)), st.integers(1, 7))
def test_knn_equals_the_oracle_on_one_hot_rows(data, k):
    model = ri.fit_knn(data[1:], k=k)
    z = fit_design(as_trained(data[1:]))(recode(data.encoded, data.schema, model.schema))
    rows = z[1:], data.class_index[1:], data.weights[1:]
    expected = [
        oracle.knn(*rows, query, min(k, len(data) - 1), len(data.classes)) for query in z[:6]
    ]
    assert_allclose(ri.predict_proba(model, data[:6]), expected, atol=1e-12)


@given(seeds, st.integers(3, 200), st.sampled_from([0, 0.2, 0.8]), st.integers(1, 9))
def test_the_screen_changes_no_probability(seed, levels, gaps, k):
    data = with_codes(400, levels, seed, gaps)
    model = ri.fit_knn(data[30:], k=k)
    encoded = recode(data.encoded[:30], data.schema, model.schema)
    queries = as_points(encoded, model.design, model.coded)
    plain = knn(model.points, model.counts, model.votes, queries, k, model.metric()[0])
    assert_array_equal(model.probabilities(encoded), plain)


def test_rows_tied_at_the_kth_distance_share_its_vote():
    for x, query in (([-1, 1], 0), ([1, -1], 0), ([0.1, 0.5, 7], 0.3)):
        model = ri.fit_knn(ri.dataset(column(x), [0, 1, 1][: len(x)]), k=1)
        assert ri.predict_proba(model, [[query]]).tolist() == [[0.5, 0.5]]
    assert ri.fit_knn(ri.dataset(column([2, 3]), [0, 1])).notes == (
        "k lowered from 5 to the 2 training rows",
    )


@pytest.mark.parametrize("counts", [(300, 60), (200, 60, 30)])
def test_agrees_with_scikit_learn(counts):
    peer = pytest.importorskip("sklearn.neighbors").KNeighborsClassifier
    (x, y), (new, _) = blobs(counts), blobs(counts, seed=1)
    mean, sd = x.mean(axis=0), x.std(axis=0)
    expected = peer(7).fit((x - mean) / sd, y).predict_proba((new - mean) / sd)
    assert_allclose(ri.predict_proba(ri.fit_knn(ri.dataset(x, y), k=7), new), expected)


@given(
    datasets(magnitudes=(1.0,), fewest=3), st.integers(1, 7), st.sampled_from([1.1, 2, 9]), seeds
)
def test_leaving_out_takes_the_vote_from_a_group_of_any_size(data, k, skew, seed):
    groups = np.random.default_rng(seed).zipf(skew, len(data))
    groups[0] = 0
    data = as_trained(replace(data, groups=groups))
    z, expected = fit_design(data)(data.encoded), []
    for query, group in zip(z, groups):
        rest = groups != group
        rows = z[rest], data.class_index[rest], data.weights[rest]
        expected.append(oracle.knn(*rows, query, min(k, rest.sum()), len(data.classes)))
    assert_allclose(ri.knn_leave_one_out(data, k=k), expected, atol=1e-12)


def test_the_certificate_sees_a_changed_vote_point_or_code():
    data = mixed()
    model = ri.fit_knn(data)
    assert ri.verify(model, data)
    assert not ri.verify(replace(model, votes=model.votes[:, ::-1].copy()), data)
    for j in (0, -1):
        points = model.points.copy()
        points[:, j] = points[::-1, j]
        assert not ri.verify(replace(model, points=points), data)


@pytest.mark.parametrize("method", [ri.fit_knn, ri.smote, ri.smoterand_asc, ri.kmeans_smote])
def test_many_levels_are_never_given_a_column_each(method):
    data = with_codes(6000, 900)
    tracemalloc.start()
    result = method(data, rng=0)
    if method is ri.fit_knn:
        ri.predict_proba(result, data[:500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # 6,000 rows x 2,400 levels would be 58 MB even in float32
