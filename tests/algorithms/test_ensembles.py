"""Bins, forests and boosting on plain arrays, against their oracles and scikit-learn."""

import random
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from refimpl.algorithms.bins import FAR, between, bin_features, rank_levels
from refimpl.algorithms.boosting import boosting, draw_rows
from refimpl.algorithms.forest import draw_roots, forest, grow
from refimpl.algorithms.gini import best_cuts
from refimpl.algorithms.softmax import as_scores, softmax
from refimpl.algorithms.trees import assemble, descend

from ..oracles import ensembles as oracle
from ..strategies import matrices, seeds

classes = st.integers(2, 4)


def table(seed, classes=2, rows=40, values=6):
    """Codes with ties and duplicates. Uneven weights keep different splits from tying."""
    rng = np.random.default_rng(seed)
    codes = rng.choice(256, values, replace=False)[rng.integers(values, size=(3, rows))]
    y = np.where(rng.random(rows) < 0.5, codes[0] * classes // 256, np.arange(rows) % classes)
    y[:classes] = range(classes)
    return codes.astype(np.uint8), y, rng.uniform(0.2, 1, rows)


def leaves(trees, codes):
    """Rows x trees x outputs."""
    return trees.value[descend(trees.root, trees.feature, trees.cut, trees.child, codes.T)]


def cart(codes, y, weight, min_rows):
    """Two trees of a random forest that have every row and try every feature."""
    rng, members = np.random.default_rng(0), [np.flatnonzero(y == c) for c in np.unique(y)]
    roots = draw_roots(members, weight, np.bincount(y), 2, False, rng)
    levels = grow(codes, roots, np.ones(len(members)), len(codes), min_rows, best_cuts, rng)
    return leaves(assemble([levels]), codes).mean(axis=1)


def extra_trees(codes, y, weight, seed=0, **settings):
    settings = {"trees": 5, "tries": 2, "min_rows": 2, "draws": np.bincount(y)} | settings
    settings = {"extra": True, "balanced": False} | settings
    return forest(codes, y, weight, rng=np.random.default_rng(seed), **settings)


def exact_boosting(codes, y, weight, **settings):
    """Probabilities from trees that see every row, feature and cut."""
    settings = {"rounds": 3, "rate": 0.3, "depth": 2, "ridge": 0.3, "bins": 256} | settings
    rng = np.random.default_rng(0)
    start, trees = boosting(codes, y, weight, tries=len(codes), draws=None, rng=rng, **settings)
    scores = start + leaves(trees, codes).sum(axis=1)
    return softmax(as_scores(scores) if y.max() == 1 else scores)


@given(matrices(60), st.integers(0, 254))
def test_a_threshold_parts_the_values_as_its_cut_parts_the_codes(matrix, cut):
    x = np.where(np.isnan(matrix[0]), [[-np.inf], [np.inf]] * 30, matrix[0]).T
    bins = bin_features(x)
    for j in np.flatnonzero(x.min(axis=1) < x.max(axis=1)):
        (threshold,) = bins.thresholds(np.array([j]), np.array([cut]))
        assert_array_equal(x[j] > threshold, bins.codes[j] > cut)
        assert threshold not in x[j]
        assert len(np.unique(bins.codes[j])) == len(np.unique(x[j]))


def test_codes_spread_evenly_over_many_values_and_many_features():
    x = np.random.default_rng(0).lognormal(size=(40, 2550))
    bins = bin_features(x)
    assert {np.ptp(np.bincount(codes)[1:-1]) for codes in bins.codes} <= {0, 1}
    thresholds = bins.thresholds(np.arange(40), np.arange(40))
    assert_array_equal(x > thresholds[:, None], bins.codes > np.arange(40)[:, None])


def test_a_threshold_is_short_and_survives_the_edges_of_arithmetic():
    low = np.array([47, 0.1, 1, -np.inf, 3, 0])
    high = np.array([48, 0.2, np.nextafter(1, 2), 3, np.inf, 5e-324])
    assert between(low, high).tolist() == [47.5, 0.15625, 1, -FAR, FAR, 0]


def test_levels_are_ranked_by_outcome_and_out_of_fold_ranks_ignore_a_rows_own_fold():
    level, y = np.repeat([0, 1, 2], 4), np.array([1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0])
    assert rank_levels(level, 3, y, np.ones(12))[0].tolist() == [2, 0, 1]
    rng = np.random.default_rng(0)
    level, y, fold = (rng.integers(count, size=3000) for count in (500, 2, 5))
    for folds, low, high in ((None, 0.3, 1), (fold, -0.08, 0.08)):
        ranks = rank_levels(level, 500, y, np.ones(3000), folds)[1]
        assert low < np.corrcoef(ranks, y)[0, 1] < high


def test_levels_with_the_same_class_lie_together_among_several_classes():
    level = np.arange(600) % 6
    y = np.array([0, 1, 2, 0, 2, 0])[level]
    by_rank = np.array([0, 1, 2, 0, 2, 0])[rank_levels(level, 6, y, np.ones(600))[0].argsort()]
    assert np.count_nonzero(np.diff(by_rank)) == 2


@given(seeds, classes, st.integers(2, 15))
def test_best_cuts_grow_the_tree_of_the_book(seed, classes, min_rows):
    codes, y, weight = table(seed, classes)
    x = codes.T.tolist()
    wanted = oracle.tree_shares(x, y, weight, min_rows, partial(oracle.every_cut, x=x))
    assert_allclose(cart(codes, y, weight, min_rows), wanted, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_best_cuts_grow_scikit_learns_tree(seed):
    tree = pytest.importorskip("sklearn.tree").DecisionTreeClassifier(min_samples_split=20)
    codes, y, weight = table(seed, 3, 500, 100)
    wanted = tree.fit(codes.T, y, weight).predict_proba(codes.T)
    assert_allclose(cart(codes, y, weight, 20), wanted, atol=1e-12)


@pytest.mark.parametrize("tries", [1, 3])
def test_extra_trees_average_to_those_of_the_paper(tries):
    codes, y, weight = table(1, rows=30, values=100)
    x = codes.T.tolist()
    cuts = partial(oracle.random_cuts, x=x, tries=tries, random=random.Random(0))
    wanted = np.array([oracle.tree_shares(x, y, weight, 12, cuts) for _ in range(600)])
    found = leaves(extra_trees(codes, y, weight, trees=3000, tries=tries, min_rows=12), codes)
    error = wanted.std(axis=0) * (1 / 600 + 1 / 3000) ** 0.5
    assert (np.abs(found.mean(axis=1) - wanted.mean(axis=0)) < 4 * error).all()


@given(seeds, classes)
def test_a_full_tree_stops_only_at_identical_rows_however_many_features_are_constant(seed, classes):
    codes, y, weight = table(seed, classes, values=3)
    same = (codes[:, :, None] == codes[:, None]).all(axis=0)
    totals = (same * weight) @ np.eye(classes)[y]
    codes = np.vstack([codes, np.zeros((20, len(y)), np.uint8)])
    found = leaves(extra_trees(codes, y, weight, seed, tries=1), codes).mean(axis=1)
    assert_allclose(found, totals / totals.sum(axis=1, keepdims=True), atol=1e-12)


@given(seeds, classes)
def test_a_weight_of_two_is_a_repeated_row_and_order_does_not_matter(seed, classes):
    codes, y, weight = table(seed, classes)
    weight = weight + 1
    rows = np.random.default_rng(seed).permutation(np.append(np.arange(40), np.arange(10)))
    doubled, back = weight * np.bincount(rows), np.unique(rows, return_index=True)[1]

    def extra(*table):
        return leaves(extra_trees(*table, tries=1, min_rows=9), table[0]).mean(axis=1)

    for fit in (extra, partial(cart, min_rows=9), exact_boosting):
        assert_allclose(fit(codes[:, rows], y[rows], weight[rows])[back], fit(codes, y, doubled))


@pytest.mark.parametrize(("balanced", "share"), [(False, 0.1), (True, 0.5)])
def test_a_drawn_row_stands_for_its_class_unless_the_forest_is_balanced(balanced, share):
    y, codes = np.repeat([0, 1], [90, 10]), np.zeros((1, 100), np.uint8)
    trees = extra_trees(codes, y, np.ones(100), draws=np.array([10, 10]), balanced=balanced)
    assert_allclose(trees.value[:, 1], share)


def test_a_bootstrap_has_two_thirds_of_the_rows():
    draw = partial(draw_roots, [np.arange(3000)], np.ones(3000), rng=np.random.default_rng(0))
    assert len(set(draw(np.array([2000]), 1, False).row)) == 2000
    assert len(set(draw(np.array([3000]), 1, True).row)) == pytest.approx(1896, abs=60)


@given(seeds, classes, st.integers(1, 3))
def test_boosting_is_the_exact_greedy_algorithm_given_every_cut(seed, classes, depth):
    codes, y, weight = table(seed, classes, 30)
    scores = oracle.boosted_scores(codes.T.tolist(), y, weight, 3, 0.3, depth, 0.3)
    assert_allclose(exact_boosting(codes, y, weight, depth=depth), softmax(np.array(scores)))


def test_boosting_without_a_penalty_is_scikit_learns():
    ensemble = pytest.importorskip("sklearn.ensemble")
    codes, y, weight = table(0, 2, 600, 20)
    peer = ensemble.HistGradientBoostingClassifier(
        max_iter=20, max_depth=3, min_samples_leaf=1, learning_rate=0.1
    )
    found = exact_boosting(codes, y, weight, rounds=20, rate=0.1, depth=3, ridge=1e-9)
    assert_allclose(found, peer.fit(codes.T, y, weight).predict_proba(codes.T), atol=1e-5)


@given(seeds, st.integers(2, 256))
def test_a_splits_gain_from_coarse_bins_is_that_of_the_rows_on_its_two_sides(seed, bins):
    codes, y, weight = table(seed, values=200)
    settings = {"rounds": 1, "rate": 1, "depth": 1, "ridge": 0.01, "tries": 3, "draws": None}
    _, trees = boosting(codes, y, weight, bins=bins, rng=np.random.default_rng(seed), **settings)
    p = np.average(y, weights=weight)
    g, h = weight * (p - y), weight * p * (1 - p)
    right = codes[trees.feature[0]] > trees.cut[0]
    gain = sum(g[s].sum() ** 2 / (h[s].sum() + 0.01 * h.sum() ** 0.5) for s in (right, ~right))
    assert trees.gain[0] == pytest.approx(gain)


def test_drawn_rows_stand_for_all_and_those_with_a_large_gradient_are_always_drawn():
    rng, g = np.random.default_rng(0), np.append(np.full(990, 0.01), np.full(10, -1))[None]
    draws = [draw_rows(g, 100, rng) for _ in range(200)]
    assert all((rows[-10:] == np.arange(990, 1000)).all() and len(rows) < 100 for rows, _ in draws)
    assert np.mean([(1 / chance).sum() for _, chance in draws]) == pytest.approx(1000, rel=0.04)
