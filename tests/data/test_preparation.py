from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import refimpl as ri
from refimpl.data.align import as_trained
from refimpl.data.design import fit_design
from refimpl.data.discretise import mdl_edges, midpoint, quantile_edges, to_codes

from ..oracles.bayesnet import mdl_cuts
from ..strategies import datasets, seeds
from ..support import blobs, column, mixed, refuses


def test_the_design_matrix_by_hand():
    x = {"n": [1, 3, None, 2], "same": [7] * 4, "two": list("abba"), "three": ["p", "q", "r", None]}
    data = ri.dataset(x, [0, 0, 1, 1], weights=[9, 1, 1, 1])
    s, third = 1.5**0.5, 1 / 3
    expected = [
        [-s, 0, -0.5, 1 - third, -third, -third],
        [s, 0, 0.5, -third, 1 - third, -third],
        [0, 0, 0.5, -third, -third, 1 - third],
        [0, 0, -0.5, 0, 0, 0],
    ]
    assert_allclose(fit_design(data)(data.encoded), expected)


def test_preparation_is_learned_from_real_rows_only():
    data = mixed((200, 40))
    grown = ri.smote(data, rng=0).data
    assert_equal(vars(fit_design(grown)), vars(fit_design(data)))
    assert_equal(ri.fit_edges(grown), ri.fit_edges(data))
    assert_array_equal(ri.fit_naive_bayes(grown).centre, ri.fit_naive_bayes(data).centre)
    no_real_minority = replace(data, real=data.class_index == 0)
    assert_equal(vars(fit_design(no_real_minority)), vars(fit_design(data)))


def test_a_model_knows_only_the_levels_and_ranges_of_its_rows():
    data = ri.dataset([["a", 1], ["b", 9], ["c", 4], [None, 2]], [0, 1, 1, 0])
    seen = as_trained(data[[0, 2, 3]])
    assert seen.schema.columns[0].levels == ("a", "c")
    assert_array_equal(seen.encoded[:, 0], [0, 1, np.nan])
    assert seen.schema.ranges[1].tolist() == [1, 4]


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


@given(datasets(fewest=3), st.integers(2, 3), seeds)
def test_folds_are_stratified_and_keep_groups_whole(data, folds, seed):
    fold = ri.assign_folds(data, folds, rng=seed)
    assert set(fold) == set(range(folds))
    if data.groups is None:
        for rows in (*data.members, slice(None)):
            assert np.ptp(np.bincount(fold[rows], minlength=folds)) <= 1
    else:
        assert len(set(zip(data.groups, fold))) == len(set(data.groups))


@pytest.mark.parametrize("seed", range(10))
def test_every_fold_has_every_class_where_that_is_possible(seed):
    data = ri.dataset(column(range(6)), [1, 1, 0, 0, 2, 2], groups=list("abbccd"))
    assert len(set(zip(ri.assign_folds(data, 2, rng=seed), data.class_index))) == 6


def test_grouped_folds_are_even_and_shuffled():
    x, y = blobs((540, 60))
    data = ri.dataset(x, y, groups=np.random.default_rng(0).integers(0, 150, 600))
    fold = ri.assign_folds(data, 5, rng=0)
    assert np.ptp(np.bincount(fold[y == 1])) <= 2
    assert np.ptp(np.bincount(fold)) <= 12
    assert (fold != ri.assign_folds(data, 5, rng=1)).any()


def test_folds_refuse_what_cannot_be_split():
    data = ri.dataset(*blobs((6, 3)), groups=[0, 1, 2] * 3)
    with refuses("only 3 groups"):
        ri.assign_folds(data, 4, rng=0)
    with refuses("folds must be"):
        ri.assign_folds(data, 1, rng=0)
    with refuses("3 rows are copies or synthetic"):
        ri.assign_folds(ri.random_oversample(data, rng=0).data, 2, rng=0)


def test_too_many_indicator_columns_are_refused():
    x = np.tile(np.arange(1000)[:, None], 21)
    with refuses("with one column for each level, the table has 21,000 columns"):
        ri.fit_knn(ri.dataset(x, np.arange(1000) % 2, categorical=range(21)))


def test_mdl_cuts_after_a_run_of_the_first_class():
    values, classes = np.arange(120.0), np.repeat([0, 1, 0], 40)
    assert mdl_edges(values, classes).tolist() == [39.5, 79.5]


def test_a_constant_level_has_no_factor():
    assert fit_design(ri.dataset([["a", "u"], ["a", "v"]], [0, 1])).factor.tolist() == [0, 1]
