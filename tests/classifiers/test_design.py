from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import refimpl as ri
from refimpl.data.design import fit_design

from ..support import mixed, refuses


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


def test_too_many_indicator_columns_are_refused_only_as_an_array():
    x = np.random.default_rng(0).permuted(np.tile(np.arange(2000) % 1000, (21, 1)), axis=1).T
    data = ri.dataset(x, np.arange(2000) % 2, categorical=range(21), groups=False)
    design = fit_design(data)
    assert design.compact(data.encoded).shape == (2000, 21_000)
    with refuses("with one column for each level, the table has 21,000 columns"):
        design(data.encoded)


def test_a_constant_level_has_no_factor():
    assert fit_design(ri.dataset([["a", "u"], ["a", "v"]], [0, 1])).factor.tolist() == [0, 1]
