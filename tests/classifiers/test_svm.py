import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.classifiers.kernels import Kernel
from refimpl.classifiers.svm_solver import solver
from refimpl.fast.svm_start import feasible

from ..oracles import classifiers as oracle
from ..strategies import datasets, seeds
from ..support import blobs, column, refuses, shared, standardised


def gram(kernel, a, b):
    if kernel.degree:
        return (kernel.gamma * a @ b.T + kernel.coef0) ** kernel.degree
    return np.exp(-kernel.gamma * ((a[:, None] - b) ** 2).sum(axis=2))


kernels = st.builds(
    Kernel, st.integers(0, 4), st.sampled_from([0.1, 0.3]), st.sampled_from([0.0, 1.0, 2.0])
)


@given(kernels, seeds, st.sampled_from([0.05, 1, 5]), st.booleans(), st.floats(0, 3))
def test_multipliers_are_feasible_and_meet_the_kkt_conditions(kernel, seed, c, fast_start, shift):
    x, y = blobs((40, 12), 3, shift, seed)
    z = standardised(x)
    signs = 2.0 * y - 1
    bounds = c * np.random.default_rng(seed).integers(1, 4, 52)
    found = solver(kernel, z, 1e-3, fast_start=fast_start)(signs, bounds, None)
    alpha, matrix = found.multipliers, gram(kernel, z, z)
    assert ((alpha >= 0) & (alpha <= bounds)).all()
    assert abs(alpha @ signs) < 1e-9
    assert_allclose(found.margins, matrix @ (alpha * signs) + found.offset, atol=1e-7)
    assert found.converged
    assert (
        oracle.kkt_violation(matrix, signs, bounds, alpha, found.offset)
        <= found.gap + 1e-7
        <= 1.001e-3
    )


@given(kernels, seeds, st.sampled_from([3, 300]))
def test_features_and_blocks_give_the_kernel(kernel, seed, rows):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=(rows, 3))
    b = rng.normal(size=(2000, 3))
    coefficients = rng.normal(size=(2, rows))
    assert_allclose(
        kernel.expansion(coefficients, a, b), coefficients @ gram(kernel, a, b), atol=1e-7
    )


def test_smo_takes_the_papers_steps():
    x, y = blobs((20, 10), 2, 1)
    matrix, signs = gram(Kernel(2, 0.5, 1), x, x), 2.0 * y - 1
    # Later, the two rows of a step tie for the next, and rounding chooses between them.
    for steps, alpha in enumerate(islice(oracle.smo_steps(matrix, signs, 0.01, 1e-3), 6), 1):
        found = ri.smo(matrix, signs, 0.01, max_steps=steps)
        assert_allclose(found.multipliers, alpha, atol=1e-12)
        assert (found.steps, found.converged) == (steps, False)
    done = ri.smo(matrix, signs, 1.0)
    assert ri.smo(lambda i: matrix[i], signs, 1.0, start=done.multipliers).steps == 0


@given(kernels, seeds, st.sampled_from([0.1, 5]))
def test_each_watched_step_moves_one_pair_stays_feasible_and_raises_the_objective(kernel, seed, c):
    x, y = blobs((20, 10), 2, 1, seed)
    matrix, signs, steps = gram(kernel, x.round(), x.round()), 2.0 * y - 1, []
    found = ri.smo(matrix, signs, c, max_steps=300, watch=steps.append)
    alphas = np.array([np.zeros(30)] + [step.multipliers for step in steps])
    objective = alphas.sum(axis=1) - np.vecdot(alphas * signs @ matrix, alphas * signs) / 2
    assert len(steps) == found.steps and (alphas[-1] == found.multipliers).all()
    assert (np.diff(objective) > -1e-9).all() and objective[-1] > 0
    assert ((alphas >= 0) & (alphas <= c)).all() and np.abs(alphas @ signs).max() < 1e-9
    for step, change in zip(steps, np.diff(alphas, axis=0)):
        assert set(np.flatnonzero(change)) <= {step.i, step.j} and step.gap > 1e-3


@given(datasets(), st.integers(1, 2))
def test_the_start_leads_to_the_margins_of_plain_smo(data, degree):
    fast, plain = (
        ri.fit_svm(data, degree=degree, tolerance=1e-8, fast_start=on) for on in (True, False)
    )
    assert ri.verify(fast, data)
    if plain.converged:  # the offset need not be unique
        assert np.ptp(fast.margins(data.encoded) - plain.margins(data.encoded), axis=1).max() < 1e-3


def test_smo_by_hand():
    matrix = np.outer([0, 2], [0, 2])
    free, bounded = ri.smo(matrix, [-1, 1], 9), ri.smo(matrix, [-1, 1], 0.25)
    assert (free.multipliers.tolist(), free.offset, free.steps) == ([0.5, 0.5], -1, 1)
    assert (bounded.multipliers.tolist(), bounded.offset, bounded.gap) == ([0.25, 0.25], -0.5, 0)
    for settings, message in (
        ({"signs": [0, 1]}, "signs"),
        ({"bounds": -1}, "bounds"),
        ({"bounds": [1, 1, 1]}, "bounds"),
        ({"start": np.array([1, 0])}, "start"),
        ({"start": np.array([2, 2])}, "start"),
    ):
        with refuses(message):
            ri.smo(matrix, **({"signs": [-1, 1], "bounds": 1} | settings))


@pytest.mark.parametrize(("rows", "width", "shift"), [(1500, 5, 0.5), (150, 14, 0.3), (600, 3, 0)])
def test_the_fast_start_leaves_smo_little_to_do(rows, width, shift):
    data = ri.dataset(*blobs((rows, rows // 5), width, shift))
    fast, plain = ri.fit_svm(data), ri.fit_svm(data, fast_start=False)
    assert fast.steps <= 3 and plain.steps > 100
    assert_allclose(ri.margins(fast, data), ri.margins(plain, data), atol=0.02)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {"kernel": "poly", "degree": 2, "coef0": 1}),
        (
            {"degree": 3, "c": 0.3, "coef0": 2, "gamma": 0.1},
            {"kernel": "poly", "C": 0.3, "coef0": 2, "gamma": 0.1},
        ),
        ({"kernel": "linear", "c": 0.05}, {"kernel": "linear", "C": 0.05}),
        ({"kernel": "rbf", "memory": 10_000}, {}),
    ],
)
def test_margins_agree_with_libsvm(ours, theirs):
    peer = pytest.importorskip("sklearn.svm").SVC(tol=1e-6, **theirs)
    x, y = blobs((200, 50, 40), 4, 1)
    x[:20], weights = x[20:40], np.random.default_rng(0).random(290) + 0.5
    z = standardised(x)
    expected = np.array([peer.fit(z, y == c, weights).decision_function(z) for c in range(3)])
    for labels, margins in ((y, expected.T), (y == 2, expected[2])):
        model = ri.fit_svm(ri.dataset(x, labels, weights=weights), tolerance=1e-6, **ours)
        assert_allclose(ri.margins(model, x), margins, atol=2e-3)


def test_platts_sigmoid_fits_smoothed_targets_with_the_weights():
    x, y = blobs()
    weights = np.where(y, 3.0, 0.5)
    model = ri.fit_svm(ri.dataset(x, y, weights=weights))
    margin = ri.margins(model, x)
    a, b = oracle.logistic(margin[:, None], np.where(y, 46 / 47, 1 / 32), weights, 0)
    assert_allclose(ri.predict_proba(model, x)[:, 1], 1 / (1 + np.exp(-a - b * margin)), atol=1e-5)
    x, y = blobs((30, 20, 10))
    model = ri.fit_svm(ri.dataset(x, y))
    each = 1 / (1 + np.exp(-model.sigmoids[:, 0] - model.sigmoids[:, 1] * ri.margins(model, x)))
    assert_allclose(ri.predict_proba(model, x), each / each.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("x", "y", "settings"),
    [
        ([[1, 99999], [2, 99999]], [0, 1], {}),
        (column([-1, 1, 0, 0.1]), [1, 1, 0, 0], {"c": 100, "degree": 3}),
        ([[0], [10]], [0, 1], {}),
    ],
)
def test_small_cases_that_others_get_wrong(x, y, settings):
    model = ri.fit_svm(ri.dataset(x, y), **settings)
    assert model.converged
    assert_array_equal(ri.predict(model, x), y)
    assert_array_equal(ri.predict_proba(model, x).argmax(axis=1), y)


def test_class_weights_reach_the_probabilities_on_mammography():
    learner = ri.with_sampler(ri.class_weights, ri.fit_svm)
    assert ri.cross_validate(learner, ri.read_table(shared("mammography.csv")), rng=0).g_mean > 0.88


def test_kernel_memory_is_bounded():
    data = ri.dataset(*blobs((1500, 1000), 3, 0.5))
    tracemalloc.start()
    ri.fit_svm(data, kernel="rbf", memory=2**20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6  # the whole kernel is 50 MB
    with refuses("needs a model from fit_svm"):
        ri.margins(ri.fit_knn(data), data)


def test_the_start_is_skipped_when_its_features_would_pass_the_memory():
    data = ri.dataset(*blobs((400, 100), 3, 0.5))  # 10 features x 500 rows x 8 bytes
    assert ri.fit_svm(data, memory=10_000).steps < 5 < ri.fit_svm(data, memory=9_999).steps


@given(seeds, st.floats(0, 1))
def test_balancing_restores_the_equality_within_the_bounds(seed, free):
    rng = np.random.default_rng(seed)
    signs, bounds = np.resize([1.0, -1.0], 20), rng.random(20) + 1
    alpha = bounds * np.where(rng.random(20) < free, rng.random(20), rng.integers(0, 2, 20))
    balanced = feasible(alpha, signs, bounds)
    assert abs(signs @ balanced) < 1e-12
    assert ((balanced >= 0) & (balanced <= bounds)).all()
    assert np.abs(balanced - alpha).sum() == pytest.approx(abs(signs @ alpha))


def test_many_vectors_are_summed_in_blocks(monkeypatch):
    monkeypatch.setattr("refimpl.classifiers.kernels.BLOCK", 1)
    a, kernel = np.random.default_rng(0).normal(size=(100, 2)), Kernel(2, 0.5, 1)
    assert_allclose(kernel.expansion(a.T, a, a), a.T @ gram(kernel, a, a))
    assert ri.fit_svm(ri.dataset(a, a[:, 0] > 0)[a[:, 0] > 0]).gap == 0


@pytest.mark.parametrize("kernel", [Kernel(3, 0.5, 1), Kernel(0, 0.5, 1)])
def test_a_models_kernel_can_be_called(kernel):
    a, b = np.split(np.random.default_rng(0).normal(size=(9, 3)), [4])
    assert_allclose(kernel(a, b), gram(kernel, a, b))


@given(kernels, seeds, st.sampled_from([4, 20]), st.booleans())
def test_working_on_some_rows_at_a_time_reaches_smos_margins(kernel, seed, size, from_near):
    x, y = blobs((60, 20), 3, 1, seed)
    z, signs, bounds = standardised(x.round()), 2.0 * y - 1, np.full(80, 0.2)
    plain = solver(kernel, z, 1e-7, fast_start=False)
    near = plain(signs, bounds, None).multipliers if from_near else None
    bounds[:5] = 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("refimpl.classifiers.svm_solver.FEW_FEATURES", 0)
        patch.setattr("refimpl.fast.svm_chunks.WORKING_SET", size)
        found = solver(kernel, z, 1e-7)(signs, bounds, near)
    alpha, matrix = found.multipliers, gram(kernel, z, z)
    assert oracle.kkt_violation(matrix, signs, bounds, alpha, found.offset) <= found.gap + 1e-7
    assert abs(alpha @ signs) < 1e-9
    if (expected := plain(signs, bounds, None)).converged:
        assert np.ptp(found.margins - expected.margins) < 1e-3


def test_a_tall_table_gets_a_start_with_any_kernel():
    data = ri.dataset(*blobs((1500, 500), 6, 0.5))
    fast, plain = (ri.fit_svm(data, kernel="rbf", fast_start=on) for on in (True, False))
    assert fast.steps < plain.steps / 10
    assert_allclose(ri.margins(fast, data), ri.margins(plain, data), atol=0.02)


@given(seeds, st.integers(1, 3), st.sampled_from([1, 30]))
def test_the_gap_is_true_on_nearly_singular_kernels(seed, width, c):
    x, y = blobs((45, 15), width, 0.5, seed)
    z, signs, kernel = x.round(1), 2.0 * y - 1, Kernel(0, 0.5, 0)  # with equal rows, too
    bounds = np.full(60, float(c))
    found = solver(kernel, z, 1e-3)(signs, bounds, None)
    matrix, alpha = gram(kernel, z, z), found.multipliers
    assert_allclose(found.margins, matrix @ (alpha * signs) + found.offset, atol=1e-8)
    assert oracle.kkt_violation(matrix, signs, bounds, alpha, found.offset) <= found.gap + 1e-7
    assert found.converged == (found.gap <= 1e-3)
