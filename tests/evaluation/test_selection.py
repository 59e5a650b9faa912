from functools import partial

import numpy as np
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri

from ..support import blobs


def test_fit_best_keeps_the_simplest_of_equals_and_finds_what_needs_more():
    x, y = blobs((270, 30), 2, 3)
    model = ri.fit_best(ri.dataset(x, y), rng=0)
    assert (model.classifier, model.sampler) == ("logistic", "none")
    assert ri.predict_proba(model, x)[:, 1].mean() == approx(0.1, abs=0.02)
    x = np.random.default_rng(0).normal(size=(400, 2))
    ring = ri.dataset(x, np.hypot(*x.T) > 2)
    model = ri.fit_best(ring, classifiers="logistic,svm", threshold="sensitivity", value=1, rng=0)
    assert model.classifier == "svm"
    assert ri.sensitivity(ring.class_index == 1, ri.predict(model, x)) == 1


def test_fit_best_refits_the_winning_sampler():
    data = ri.dataset(*blobs((300, 20), 3, 0.9))
    model = ri.fit_best(data, samplers="random-undersample", classifiers="knn:k=3", rng=0)
    assert model.sampler == "random-undersample"
    assert len(model.model.model.model.model.points) == 40


def test_fit_best_repeats_itself_with_a_learner_that_draws():
    data = ri.dataset(*blobs())
    models = [ri.fit_best(data, classifiers="mlp:epochs=2", samplers=[], rng=s) for s in (0, 0, 1)]
    first, again, other = (ri.predict_proba(model, data) for model in models)
    assert_array_equal(first, again)
    assert (first != other).all()


def test_fit_bests_default_threshold():
    for counts, rule in (((60, 15), "g-mean"), ((40, 20, 15), "prevalence")):
        fit = partial(ri.fit_best, ri.dataset(*blobs(counts)), classifiers="logistic", rng=0)
        assert_array_equal(fit().decision_weights, fit(threshold=rule).decision_weights)
