from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.classifiers.model import holds_rows, nested
from refimpl.evaluation.methods import LEARNERS
from refimpl.evaluation.selection import CLASSIFIERS

from ..support import blobs, refuses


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
    def needs_equal_classes(data, *, rng):
        columns = data.encoded * (data.counts.min() == data.counts.max())
        return ri.fit_knn(replace(data, encoded=columns))

    data = ri.dataset(*blobs((300, 20)))
    model = ri.fit_best(data, samplers="random-undersample", classifiers=needs_equal_classes, rng=0)
    assert model.sampler == "random-undersample"
    assert len(list(nested(model))[-1].points) == 40


def test_a_default_search_holds_no_rows_where_a_named_one_does():
    x = np.random.default_rng(0).normal(size=(300, 2))
    ring = ri.dataset(x, np.hypot(*x.T) > 1.8)  # made for the SVM's quadratic kernel
    assert holds_rows(ri.fit_best(ring, classifiers=["svm", *CLASSIFIERS], rng=0))
    assert not any(holds_rows(LEARNERS[name](ring, rng=0)) for name in CLASSIFIERS)
    model = ri.fit_best(ring, rng=0)
    assert model.classifier != "logistic"
    assert not holds_rows(model)
    assert ri.verify(model, ring).failed == ()


def test_a_large_table_is_spared_the_folds_that_it_does_not_need():
    sizes = []

    def counted(data, *, rng):
        sizes.append(len(data))
        return ri.fit_logistic(data)

    data = ri.dataset(*blobs((9_001, 3_000), 2, 1))
    model = ri.fit_best(data, classifiers=counted, threshold="sensitivity", value=0.9, rng=0)
    assert sizes == approx([9_600, 9_600, 12_001], abs=1)
    assert ri.verify(model, data).failed == ()
    x, y = blobs((9_000, 3_000), 2, 1, seed=1)
    assert ri.sensitivity(y, ri.predict(model, x)) == approx(0.9, abs=0.03)
    assert ri.predict_proba(model, x)[:, 1].mean() == approx(0.25, abs=0.02)  # the SE is 0.005


def test_a_candidate_that_fails_is_noted_and_the_rest_go_on():
    def broken(data, *, rng):
        raise ri.InputError("no luck")

    data = ri.dataset(*blobs())
    model = ri.fit_best(data, classifiers=[broken, "logistic"], rng=0)
    assert model.classifier == "logistic"
    assert "broken could not be fitted: no luck" in model.notes
    with refuses("no luck"):
        ri.fit_best(data, classifiers=broken, rng=0)
    with refuses("at least one"):
        ri.fit_best(data, classifiers=[], rng=0)


def test_an_executor_changes_nothing():
    data = ri.dataset(*blobs())
    fit = partial(ri.fit_best, data, classifiers="forest:trees=5", rng=0)
    with ThreadPoolExecutor(2) as pool:
        assert_array_equal(*(ri.predict_proba(fit(executor=e), data) for e in (None, pool)))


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
