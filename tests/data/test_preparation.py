import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

import refimpl as ri
from refimpl.data.align import as_trained

from ..strategies import datasets, seeds
from ..support import blobs, column, refuses


def test_a_model_knows_only_the_levels_and_ranges_of_its_rows():
    data = ri.dataset([["a", 1], ["b", 9], ["c", 4], [None, 2]], [0, 1, 1, 0])
    seen = as_trained(data[[0, 2, 3]])
    assert seen.schema.columns[0].levels == ("a", "c")
    assert_array_equal(seen.encoded[:, 0], [0, 1, np.nan])
    assert seen.schema.ranges[1].tolist() == [1, 4]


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
