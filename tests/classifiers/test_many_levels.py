"""Columns of many levels stay codes, and give what a column for each level would."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.algorithms.one_hot import OneHot, dense, squared_norms, with_ones
from refimpl.classifiers.certificates import design_matrix
from refimpl.data.design import fit_design

from ..strategies import seeds

LEARNERS = {
    "logistic": ri.fit_logistic,
    "mlp": partial(ri.fit_mlp, epochs=20, rng=0),
    "svm": partial(ri.fit_svm, tolerance=1e-6),
    "rbf": partial(ri.fit_svm, kernel="rbf", tolerance=1e-6),
    "linear": partial(ri.fit_svm, kernel="linear", tolerance=1e-6),
}


@pytest.fixture
def always_codes(monkeypatch):
    monkeypatch.setattr("refimpl.classifiers.mlp.SMALL_TABLE", 0)


def coded(rows, levels, classes=2, seed=0):
    """Two numbers, a flag, columns of 3 and 4 levels and two of many, with missing values."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, [2, 4, levels, levels, 3], (rows, 5))
    x = np.column_stack([rng.normal(size=rows), codes, rng.normal(size=rows)])
    y = (codes[:, 2] + (x[:, 0] > 1)) % classes
    x[rng.random(x.shape) < 0.1] = np.nan
    return ri.dataset(x, y, categorical=[1, 2, 3, 4, 5], groups=False)


@given(seeds, st.sampled_from([1, 16]), st.sampled_from([(), (3,)]))
def test_codes_multiply_as_the_matrix_that_they_stand_for(seed, few_levels, stack):
    data, rng = coded(200, 90, seed=seed), np.random.default_rng(seed)
    design = fit_design(data[:150])  # some levels have no row here
    x = with_ones(design.compact(data.encoded, few_levels))
    plain = np.column_stack([np.ones(200), design_matrix(design, data.encoded)])
    w, g = rng.normal(size=(*stack, plain.shape[1], 2)), rng.normal(size=(*stack, 200, 2))
    assert isinstance(x, OneHot) and x.shape == plain.shape
    assert_allclose(dense(x[5:9]), plain[5:9], atol=1e-12)
    assert_allclose(design(data.encoded), plain[:, 1:], atol=1e-12)
    assert_allclose(x @ w, plain @ w, atol=1e-10)
    assert_allclose((x**2).T @ g, (plain**2).T @ g, atol=1e-10)
    assert_allclose(squared_norms(x), (plain**2).sum(axis=1))


@pytest.mark.usefixtures("always_codes")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_model_on_codes_is_the_model_on_columns(monkeypatch, tmp_path, recwarn, name, classes):
    data, queries = coded(300, 90, classes), coded(50, 90, classes, seed=1)
    model = LEARNERS[name](data)
    assert model.design.has_many_levels and ri.verify(model, data)
    assert not ri.verify(model, coded(300, 90, classes, seed=2))
    ri.save(model, tmp_path / "model.json")
    found = ri.predict_proba(ri.load(tmp_path / "model.json"), queries)
    monkeypatch.setattr("refimpl.data.design.SPARE_COLUMNS", 10**6)
    assert_allclose(found, ri.predict_proba(LEARNERS[name](data), queries), atol=1e-3)


def test_a_small_table_gives_the_network_that_its_codes_would(request):
    data = coded(300, 90)
    found = ri.predict_proba(LEARNERS["mlp"](data), data)
    request.getfixturevalue("always_codes")
    assert_allclose(found, ri.predict_proba(LEARNERS["mlp"](data), data), atol=1e-3)


@pytest.mark.usefixtures("always_codes")
@pytest.mark.parametrize(
    ("shortcut", "settings"),
    [
        (ri.logistic_leave_one_out, {}),
        (ri.svm_leave_one_out, {"tolerance": 1e-6}),
        (ri.mlp_leave_one_out, {"epochs": 3}),
    ],
)
def test_so_are_the_leave_one_out_probabilities(monkeypatch, shortcut, settings):
    found = shortcut(coded(200, 90), [0, 1, 2], rng=0, **settings)
    monkeypatch.setattr("refimpl.data.design.SPARE_COLUMNS", 10**6)
    assert_allclose(found, shortcut(coded(200, 90), [0, 1, 2], rng=0, **settings), atol=1e-3)


@pytest.mark.parametrize(
    "fit",
    [ri.fit_logistic, ri.fit_naive_bayes, LEARNERS["mlp"], partial(ri.fit_svm, memory=2**20)],
    ids=["logistic", "naive-bayes", "mlp", "svm"],
)
def test_memory_follows_the_columns_and_not_the_levels(fit):
    data = coded(2400, 900)
    tracemalloc.start()
    fit(data).probabilities(data.encoded[:500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2400 * len(fit_design(data).source) * 8  # what a column for each level takes
