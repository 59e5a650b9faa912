import numpy as np
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.algorithms.discretise import mdl_edges, midpoint, quantile_edges, values_in_bins
from refimpl.data.discretise import to_codes

from ..oracles.bayesnet import mdl_cuts
from ..strategies import seeds
from ..support import blobs


@given(seeds, st.integers(2, 3), st.sampled_from([0, 1, 3]), st.floats(0, 4))
def test_mdl_equals_the_papers_recursion(seed, classes, digits, shift):
    x, y = blobs([25] * classes, 1, shift, seed)
    values = x[:, 0].round(digits)
    expected = mdl_cuts(list(zip(values, y)))
    assert_allclose(mdl_edges(np.append(values, np.nan), np.append(y, 0)), expected)


def test_equal_frequency_bins():
    assert quantile_edges(np.append(np.arange(12.0), np.nan), 3).tolist() == [3.5, 7.5]
    assert quantile_edges(np.array([0.0] * 9 + [4]), 4).tolist() == [2]
    assert quantile_edges(np.array([1.0, 2]), 9).tolist() == [1.5]
    data = ri.dataset([[1, "a"], [2, "b"], [3, None], [None, "a"], [4, "a"]], [0, 0, 1, 1, 1])
    assert to_codes(data.encoded, ri.fit_edges(data, 2)).T.tolist() == [
        [0, 0, 1, -1, 1],
        [0, 1, -1, 0, 0],
    ]
    low = np.nextafter(1.0, 2)
    assert midpoint(low, np.nextafter(low, 2)) == low


def test_mdl_cuts_after_a_run_of_the_first_class():
    values, classes = np.arange(120.0), np.repeat([0, 1, 0], 40)
    assert mdl_edges(values, classes).tolist() == [39.5, 79.5]


def tied_column(seed):
    x, y = blobs((40, 25, 15), 1, 2, seed)
    values = x[:, 0].round(seed % 2)
    values[:3] = np.nan
    return values, y


@given(seeds, st.integers(1, 12))
def test_bins_depend_only_on_the_order_of_the_values(seed, bins):
    values, y = tied_column(seed)
    shuffled = np.random.default_rng(seed).permutation(len(y))
    for cut in (mdl_edges, lambda column, _: quantile_edges(column, bins)):
        edges = cut(values, y)
        assert (np.diff(edges) > 0).all() and not np.isin(edges, values).any()
        assert edges.tolist() == cut(values[shuffled], y[shuffled]).tolist()
        stretched = cut(np.exp(values), 2 - y).searchsorted(np.exp(values))
        assert stretched.tolist() == edges.searchsorted(values).tolist()


@given(seeds, st.integers(1, 80))
def test_without_ties_equal_frequency_bins_differ_by_at_most_one_value(seed, bins):
    values = np.random.default_rng(seed).normal(size=60)
    sizes = np.bincount(quantile_edges(values, bins).searchsorted(values))
    assert len(sizes) == min(bins, 60) and np.ptp(sizes) <= 1


@given(seeds)
def test_a_number_made_from_a_bin_lies_among_that_bins_values(seed):
    rng, (values, _) = np.random.default_rng(seed), tied_column(seed)
    edges, bins = np.unique(rng.normal(2, 3, 4).round()), rng.integers(0, 6, 50)
    for b, number in zip(bins, values_in_bins(values, edges, bins, rng.random(50))):
        own = values[(edges.searchsorted(values) == b) & ~np.isnan(values)]
        assert own.min() <= number <= own.max() if len(own) else np.isnan(number)
