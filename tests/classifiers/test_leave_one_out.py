"""Each shortcut against real refits. Preparation is held fixed by patching it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.classifiers import logistic, mlp, naive_bayes, svm
from refimpl.data.design import fit_design
from refimpl.randomness import root_seed, stream

from ..support import blobs, mixed, refuses

ROWS = [7, 0, 3, 3, 40, 22, 41, 13, 29]


@pytest.fixture(params=["plain", "grouped", "three classes"])
def data(request):
    counts = (25, 15, 12) if request.param == "three classes" else (36, 16)
    groups = np.arange(52) % 20 if request.param == "grouped" else None
    data = mixed(counts, groups=groups, weights=np.linspace(0.5, 2, 52))
    return data[np.append(np.arange(52), [0, 3, 7, 7])] if request.param != "plain" else data


def fix_design(monkeypatch, module, data):
    design = fit_design(data)
    monkeypatch.setattr(module, "fit_design", lambda _: design)


def test_refits_leave_out_the_whole_group(data):
    seen = []

    def spy(rest, *, rng):
        seen.append(rest)
        return ri.fit_naive_bayes(rest)

    p = ri.leave_one_out(spy, data, [5])
    out = np.arange(len(data)) == 5 if data.groups is None else data.groups == data.groups[5]
    np.testing.assert_array_equal(seen[0].encoded, data.encoded[~out])
    assert_allclose(p, ri.predict_proba(ri.fit_naive_bayes(data[~out]), data[[5]]))
    with refuses("indices below"):
        ri.leave_one_out(spy, data, [99])
    with refuses("copies or synthetic"):
        ri.leave_one_out(spy, ri.random_oversample(data, rng=0).data, [0])
    with refuses("at least two rows"):
        ri.logistic_leave_one_out(data[:1])


def test_logistic(monkeypatch, data):
    found = ri.logistic_leave_one_out(data, ROWS, ridge=2)
    fix_design(monkeypatch, logistic, data)
    assert_allclose(
        found, ri.leave_one_out(partial(ri.fit_logistic, ridge=2), data, ROWS), atol=1e-6
    )


def test_logistic_on_a_wide_table(monkeypatch):
    data = ri.dataset(*blobs((30, 12), 200, 0.2))
    found = ri.logistic_leave_one_out(data, ROWS)
    fix_design(monkeypatch, logistic, data)
    assert_allclose(found, ri.leave_one_out(ri.fit_logistic, data, ROWS), atol=1e-5)


def test_naive_bayes(monkeypatch, data):
    found, full = ri.naive_bayes_leave_one_out(data, ROWS, pseudo_count=2), ri.fit_naive_bayes(data)
    monkeypatch.setattr(naive_bayes, "fit_scaling", lambda _: (full.centre, full.factor))
    assert_allclose(
        found, ri.leave_one_out(partial(ri.fit_naive_bayes, pseudo_count=2), data, ROWS)
    )


def test_bayes_net(data):
    full = ri.fit_bayes_net(data, bins=3)
    edges = dict(zip(data.names[:2], full.learned.edges))
    learner = partial(
        ri.fit_bayes_net,
        max_parents=0,
        knowledge=ri.knowledge(edges=edges, required=full.network.arcs),
    )
    assert_allclose(
        ri.bayes_net_leave_one_out(data, ROWS, bins=3), ri.leave_one_out(learner, data, ROWS)
    )


@pytest.mark.parametrize("kernel", ["polynomial", "rbf"])
def test_svm(monkeypatch, data, kernel):
    settings = {"kernel": kernel, "tolerance": 1e-7, "c": 2}
    found, full = ri.svm_leave_one_out(data, ROWS, **settings), ri.fit_svm(data, **settings)
    fix_design(monkeypatch, svm, data)

    def learner(rest, *, rng):
        return replace(ri.fit_svm(rest, **settings), sigmoids=full.sigmoids)

    assert_allclose(found, ri.leave_one_out(learner, data, ROWS), atol=1e-4)


def test_mlp(monkeypatch, data):
    """On full batches, and from the same first parameters, a zero weight is an absent row."""
    settings = {"batch": 99, "epochs": 15, "hidden": 3}
    found = ri.mlp_leave_one_out(data, rng=0, **settings)[ROWS]
    start = mlp.initial(7, 3, np.eye(len(data.classes))[data.class_index, 1:], stream(root_seed(0)))
    fix_design(monkeypatch, mlp, data)
    monkeypatch.setattr(mlp, "initial", lambda *_: start)
    assert_allclose(found, ri.leave_one_out(partial(ri.fit_mlp, **settings), data, ROWS), atol=1e-4)


def test_refits_are_seeded():
    learner, rows = partial(ri.fit_mlp, epochs=1), mixed()
    first, again, other = (ri.leave_one_out(learner, rows, [0, 1], rng=s) for s in (0, 0, 1))
    assert (first == again).all() and (first != other).all()
