import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.algorithms import nearest as plain
from refimpl.fast.screen import screen
from refimpl.neighbours import kmeans as kmeans_module
from refimpl.neighbours.kmeans import kmeans
from refimpl.neighbours.space import space_of

from ..oracles.neighbours import distances
from ..strategies import matrices
from ..support import blobs, column, refuses


@given(matrices(60), st.integers(1, 9), st.booleans(), st.sampled_from([2000, 2**26]))
def test_distances_are_the_k_least(matrix, k, own, memory):
    x, mask = matrix
    points, queries = (x, None) if own else (x[:45], x[45:])
    index, distance = ri.nearest(points, queries, k=k, categorical=mask, memory=memory)
    every = distances(points, x if own else queries, mask)
    assert_allclose(np.take_along_axis(every, index, axis=1), distance, rtol=1e-12, atol=1e-160)
    if own:
        assert (index != np.arange(len(x))[:, None]).all()
        np.fill_diagonal(every, np.inf)
    assert_allclose(distance, np.sort(every)[:, :k], rtol=1e-12, atol=1e-160)
    assert all(len(set(row)) == k for row in index.tolist())


@given(matrices(700), st.integers(1, 40), st.booleans(), st.sampled_from([2**14, 2**26]))
def test_the_screen_and_merging_repeats_change_nothing(matrix, k, own, memory):
    x, mask = matrix
    points, queries = (x, x) if own else (x[:500], x[400:])
    expected = plain.nearest(points, queries[-40:], k, partial(plain.mixed, categorical=mask))
    index, distance = ri.nearest(points, queries, k=k, categorical=mask, memory=memory)
    assert_array_equal(index[-40:], expected[0])
    assert_array_equal(distance[-40:], expected[1])


@pytest.mark.parametrize("width", [3, 40, 3000])
def test_the_screen_leaves_little_more_than_k_to_measure(width):
    x = 1e6 + 1e-3 * np.random.default_rng(0).normal(size=(300, width))
    assert sum(shortlist.size for _, shortlist in screen(x, x, 5)) < 2 * 5 * len(x)


@pytest.mark.parametrize("width", [1, 2, 3, 7])
@pytest.mark.parametrize("shape", ["normal", "lattice", "clusters", "gaps"])
def test_many_buckets_give_the_brute_force_answer_with_ties_by_index(shape, width):
    rng = np.random.default_rng(width)
    x = rng.normal(size=(2500, width))
    if shape == "lattice":
        x = np.rint(x * 6 / width)
    if shape == "clusters":  # far beyond what single precision resolves
        x += 1e6 * rng.integers(0, 7, (2500, 1))
    if shape == "gaps":
        x[rng.random(2500) < 0.3, 0] = np.nan
    squares = (x[:400, None] - x[400:]) ** 2
    shared = (~np.isnan(squares)).sum(axis=2)
    every = np.where(shared, np.nansum(squares, axis=2) * (width / np.maximum(shared, 1)), np.inf)
    index, _ = ri.nearest(x[400:], x[:400], k=6, memory=2**18)
    assert_array_equal(index, np.argsort(every, axis=1, kind="stable")[:, :6])


@pytest.mark.parametrize(
    ("count", "width", "k"), [(7, 2, 7), (211, 3, 1), (499, 30, 6), (360, 9, 42), (60, 600, 3)]
)
@pytest.mark.parametrize(
    "shape", ["normal", "lattice", "nearly tied", "clusters", "tiny", "underflowing", "huge"]
)
def test_the_screen_gives_the_brute_force_order(shape, count, width, k):
    rng = np.random.default_rng(count)
    x = rng.normal(size=(count + 150, width))
    x = {
        "lattice": np.rint(3 * x),
        "nearly tied": np.rint(x) + 1e-7 * rng.normal(size=x.shape),
        "clusters": x + 3e2 * rng.integers(0, 3, (len(x), 1)),
        "tiny": x * 1e-140,
        "underflowing": x * 1e-162,
        "huge": x * 1e140,
    }.get(shape, x)
    points, queries = x[:count], x[count - 5 :]
    every = ((queries[:, None] - points) ** 2).sum(axis=2)
    index, _ = ri.nearest(points, queries, k=k)
    assert_array_equal(index, np.argsort(every, axis=1, kind="stable")[:, :k])


@given(matrices(60), st.integers(1, 9), st.sampled_from("CF"))
def test_a_query_finds_alone_what_it_finds_among_others(matrix, k, order):
    x, mask = matrix
    points = np.array(x[:45], order=order)
    alone, among = (ri.nearest(points, x[45:end], k=k, categorical=mask) for end in (46, 60))
    assert_array_equal(alone[0], among[0][:1])
    assert_array_equal(alone[1], among[1][:1])


def test_near_ties_are_ranked_in_double_precision():
    rng = np.random.default_rng(0)
    rays = rng.normal(size=(900, 20))
    radius = 1 + 1e-10 * rng.permutation(900)
    points = rays * (radius / np.linalg.norm(rays, axis=1))[:, None]
    assert_array_equal(ri.nearest(points, np.zeros((1, 20)), k=5)[0][0], np.argsort(radius)[:5])


def test_a_large_offset_costs_no_precision():
    index, distance = ri.nearest(1.7e9 + column([0, 3, 4, 10]), [[1.7e9 + 4]], k=2)
    assert (index.tolist(), distance.tolist()) == ([[2, 1]], [[0, 1]])


def test_a_row_is_not_its_own_neighbour_but_its_twin_is():
    assert ri.nearest(column([0, 0, 0, 5]), k=1)[0].ravel().tolist() == [1, 0, 0, 0]


def test_a_category_counts_one_whatever_its_codes():
    assert ri.nearest([[0, 1], [9, 1], [2, 4]], [[2, 1]], k=3, categorical=[0])[1].tolist() == [
        [1, 1, 3]
    ]


def test_memory_is_bounded_even_when_everything_ties():
    tracemalloc.start()
    ri.nearest(np.arange(900.0)[:, None], k=1, categorical=[0], memory=2**20)
    ri.nearest(np.random.default_rng(0).normal(size=(6000, 12)), k=3, memory=2**20)
    ri.nearest(np.zeros((6000, 2)), k=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # 6,000 x 6,000 distances are 288 MB


def test_agrees_with_scikit_learn():
    peer = pytest.importorskip("sklearn.neighbors").NearestNeighbors
    x = blobs((1500, 100), 5)[0]
    x[::3, 1] = np.nan
    distance, index = peer(n_neighbors=4, metric="nan_euclidean").fit(x).kneighbors()
    assert_array_equal(ri.nearest(x, k=4)[0], index)
    assert_allclose(ri.nearest(x, k=4)[1], distance)


@pytest.mark.parametrize(
    ("arguments", "k", "message"),
    [
        (([[1], [2]],), 2, "only 1 points"),
        (([[1], [2]],), 0, "k must be"),
        (([1, 2],), 1, "points must be rows by columns"),
        (([["a"], ["b"]],), 1, "matrix of numbers"),
        (([[1], [np.inf]],), 1, "infinite"),
        (([[1], [2]], [[1, 2]]), 1, "queries have 2 columns"),
    ],
)
def test_bad_input(arguments, k, message):
    with refuses(message):
        ri.nearest(*arguments, k=k)


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_finds_clear_clusters_and_ends_at_a_fixed_point(seed):
    x, y = blobs((80, 5, 5, 20), 2, 200, seed)
    space = space_of(ri.dataset(x, y), scale=False)
    assert len(set(zip(kmeans(space, np.arange(110), 4, np.random.default_rng(seed)), y))) == 4
    rows = np.flatnonzero(y == 0)
    cluster = kmeans(space, rows, 5, np.random.default_rng(seed))
    centres = np.array([x[rows[cluster == c]].mean(axis=0) for c in range(5)])
    assert_array_equal(distances(centres, x[rows]).argmin(axis=1), cluster)


def test_kmeans_finds_from_codes_what_it_finds_from_one_hot_vectors(monkeypatch):
    rng = np.random.default_rng(0)
    x = np.hstack([rng.normal(size=(400, 2)) / 3, rng.zipf(1.5, (400, 2)) % 50])
    x[rng.random(x.shape) < 0.1] = np.nan
    space = space_of(ri.dataset(x, np.arange(400) % 2, categorical=[2, 3]), scale=False)
    found = []
    for levels in (2, 50):
        monkeypatch.setattr(kmeans_module, "MANY_LEVELS", levels)
        found.append(kmeans(space, np.arange(400), 8, np.random.default_rng(0)))
    assert_array_equal(*found)
