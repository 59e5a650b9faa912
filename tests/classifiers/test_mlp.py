from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri
from refimpl.algorithms.adam import adam
from refimpl.algorithms.mlp import Network, backward, progress
from refimpl.algorithms.one_hot import with_ones
from refimpl.classifiers.mlp import Training, fit_mlp_stack

from ..oracles import classifiers as oracle
from ..strategies import seeds
from ..support import blobs, standardised


@given(seeds, st.integers(2, 4), st.integers(1, 3))
def test_gradients_equal_finite_differences(seed, classes, hidden):
    rng = np.random.default_rng(seed)
    z, y, weights = rng.normal(size=(6, 2)), rng.integers(0, classes, 6), rng.random((2, 6))
    shapes = (3, hidden), (hidden, classes - 1), (1, classes - 1)
    net = Network(*(rng.normal(size=(2, *shape)) for shape in shapes))
    slopes, _ = backward(net, with_ones(z), np.eye(classes)[y, 1:], weights[..., None])
    for i in range(2):
        loss = partial(oracle.network_loss, z=z, y=y, weights=weights[i])
        expected = oracle.finite_differences(loss, [net.w1[i].T, net.w2[i].T, net.b2[i, 0]])
        for found, slope in zip(slopes, expected):
            assert_allclose(found[i].ravel(), slope.T.ravel(), atol=1e-6)


@given(seeds, st.sampled_from([(30, 10), (20, 10, 10)]))
def test_a_network_learns_in_a_stack_what_it_would_alone(seed, counts):
    x, y = blobs(counts, seed=seed)
    data, training = ri.dataset(x.round(), y), Training(hidden=3, epochs=12, patience=1)
    weights = np.random.default_rng(seed).integers(1, 4, (3, 40)) * 1.0
    for own, model in zip(weights, fit_mlp_stack([data], weights, seed, training)):
        (alone,) = fit_mlp_stack([data], own[None], seed, training)
        assert_allclose(model.loss_curve, alone.loss_curve, atol=1e-4)
        assert_allclose(model.first, alone.first, atol=1e-3)


def test_a_network_that_has_stopped_is_unmoved_while_the_others_go_on():
    data, training = ri.dataset(*blobs((30, 10))), Training(hidden=3, epochs=200, patience=1)
    weights = np.array([[0.1], [100]]) * np.ones(40)
    early, late = fit_mlp_stack([data], weights, 0, training)
    (alone,) = fit_mlp_stack([data], weights[:1], 0, training)
    assert len(alone.loss_curve) == len(early.loss_curve) < len(late.loss_curve)
    assert_allclose(early.first, alone.first, atol=1e-4)


def test_training_is_adam_on_the_stated_loss():
    x, y = blobs((9, 5), 2)
    weights = np.linspace(0.5, 2, 14)
    fit = partial(ri.fit_mlp, ri.dataset(x, y, weights=weights), hidden=2, batch=99, ridge=3, rng=0)
    start, end = fit(epochs=1, rate=1e-12), fit(epochs=8, rate=0.1)

    def loss(*layers):
        return oracle.network_loss(*layers, standardised(x), y, weights, 3) / weights.sum()

    layers = [start.first.copy(), start.second.copy(), start.bias.copy()]
    assert end.loss_curve[0] == approx(loss(*layers), abs=0.06)
    assert start.loss_curve.tolist() == approx([loss(*layers)], abs=1e-5)
    assert start.bias == approx([np.log(5 / 9)])
    expected = oracle.adam(partial(oracle.finite_differences, loss), layers, 0.1, 8)
    for found, layer in zip((end.first, end.second, end.bias), expected):
        assert_allclose(found, layer, atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_converges_on_imbalanced_data_on_every_seed(seed):
    model = ri.fit_mlp(ri.dataset(*blobs((285, 15), 5, 3, seed)), rng=seed)
    x, y = blobs((285, 15), 5, 3, 99)
    assert model.converged
    assert ri.auc(y, ri.predict_proba(model, x)[:, 1]) > 0.99


def test_a_stack_can_hold_a_table_for_each_network():
    x, y = blobs()
    tables = [ri.dataset(x, y), ri.dataset(-x, y), ri.dataset(x, y)]
    models = fit_mlp_stack(tables, np.ones((3, 75)), 0, Training())
    assert all(map(ri.verify, models, tables))
    assert not ri.verify(models[0], tables[1])
    assert (models[0].first != models[2].first).all()


def test_it_stops_on_training_loss_and_says_when_it_did_not_converge():
    x = np.random.default_rng(0).normal(size=(400, 2))
    data = ri.dataset(x, x[:, 0] * x[:, 1] > 0)
    model = ri.fit_mlp(data, epochs=2000, patience=3, rng=0)
    gains = -np.diff(np.minimum.accumulate(model.loss_curve))
    assert 4 < len(model.loss_curve) < 2000
    assert gains[-3:].sum() < 1e-4 <= gains[-4:-1].sum()
    assert ri.accuracy(data.class_index, ri.predict(model, x)) > 0.9
    assert not ri.fit_mlp(data, epochs=3, rng=0).converged
    assert len(ri.fit_mlp(data, rng=0, patience=99).loss_curve) == 50


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_is_as_good_as_scikit_learns():
    peer = pytest.importorskip("sklearn.neural_network").MLPClassifier(
        16, "tanh", learning_rate_init=0.01, random_state=0
    )
    (x, y), (tx, ty) = blobs((400, 100, 80), 4, 1), blobs((400, 100, 80), 4, 1, 1)
    ours = ri.auc(ty, ri.predict_proba(ri.fit_mlp(ri.dataset(x, y), rng=0), tx))
    assert ours > ri.auc(ty, peer.fit(x, y).predict_proba(tx)) - 0.01


def test_the_first_weights_are_glorots():
    model = ri.fit_mlp(ri.dataset(*blobs((30, 10), 9)), hidden=200, epochs=1, rate=1e-12, rng=0)
    for layer, fan in ((model.first, 210), (model.second, 201)):
        assert (layer.min(), layer.max()) == approx(
            (-((6 / fan) ** 0.5), (6 / fan) ** 0.5), rel=0.05
        )


def test_adam_forgets_at_the_papers_rates():
    flat = np.zeros(1)
    step = adam(flat)
    gradients = iter(np.linspace(3, -1, 900))
    for done, g in enumerate(np.linspace(3, -1, 900)):
        step(np.array([g]), 1 - done / 900)
    assert flat == approx(oracle.adam(lambda _: [next(gradients)], [np.zeros(1)], 1, 900)[0])


def test_each_epoch_shows_each_row_once(monkeypatch):
    seen = []

    def spy(net, x, y, weights):
        seen.append(x[weights[0, :, 0] > 0, 1])
        return backward(net, x, y, weights)

    monkeypatch.setattr("refimpl.algorithms.mlp.backward", spy)
    for rows in (75, 320, 20_003):
        seen.clear()
        x, y = blobs((rows - 15, 15))
        ri.fit_mlp(ri.dataset(x, y), epochs=1, rng=0)
        assert_allclose(np.sort(np.concatenate(seen)), np.sort(standardised(x)[:, 0]), atol=1e-6)
    assert progress(np.array([9, 8, 1, 7, 6, 5.0]), 2) == -4
