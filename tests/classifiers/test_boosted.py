from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.algorithms.adaboost import adaboost
from refimpl.classifiers.model import balances

from ..oracles.ensembles import adaboost_m2
from ..strategies import seeds
from ..support import blobs, mixed, refuses


@given(seeds, st.integers(2, 4))
def test_it_is_adaboost_m2(seed, classes):
    data = ri.dataset(*blobs((12, 8, 6, 5)[:classes], 2, 0.7, seed))
    learner = partial(ri.fit_logistic, ridge=10)

    def weak_learn(shares):
        return ri.predict_proba(learner(replace(data, weights=np.array(shares) * len(data))), data)

    wanted = np.array(adaboost_m2(weak_learn, data.class_index, classes, 2))
    model = ri.boosted(None, learner, rounds=2)(data, rng=0)
    assert_allclose(ri.predict_proba(model, data) * model.votes.sum(), wanted, atol=1e-6)


def test_with_two_classes_and_hard_votes_it_is_scikit_learns_adaboost():
    ensemble, tree = pytest.importorskip("sklearn.ensemble"), pytest.importorskip("sklearn.tree")
    x, y = blobs((150, 50), 3, 1)

    def stump(weights):
        model = tree.DecisionTreeClassifier(max_depth=1).fit(x, y, weights)
        return model, np.eye(2)[model.predict(x)]

    _, votes = adaboost(stump, y, np.ones(200), 2, 15)
    assert_allclose(
        votes, ensemble.AdaBoostClassifier(n_estimators=15).fit(x, y).estimator_weights_
    )


def test_a_round_no_better_than_chance_is_left_out_and_a_perfect_one_is_the_last():
    y = np.array([0, 0, 0, 1])
    right, wrong, fair = np.eye(2)[y], np.eye(2)[1 - y], np.eye(2)[[0, 0, 0, 0]]

    def run(*rounds):
        each = iter(enumerate(rounds))
        return adaboost(lambda _: next(each), y, np.ones(4), 2, len(rounds))

    models, votes = run(wrong, fair, right, fair)
    assert models == [1, 2]
    assert votes[0] == pytest.approx(np.log(3))
    assert np.isfinite(votes[1])
    assert run(wrong, wrong)[0] == [1]


def test_each_round_resamples_all_the_rows_afresh_with_their_new_weights():
    data, given_weights, kept = mixed(), [], []

    def sampler(rows, *, rng):
        out = ri.random_undersample(rows, rng=rng)
        given_weights.append(rows.weights), kept.append(tuple(out.kept))
        return out

    ri.boosted(sampler, ri.fit_naive_bayes, rounds=3)(data, rng=0)
    assert len(set(kept)) == 3
    assert_allclose(np.sum(given_weights, axis=1), len(data))
    assert np.ptp(given_weights[0]) == 0 < np.ptp(given_weights[1])


def test_only_boosting_with_a_sampler_balances():
    assert balances(ri.boosted(ri.smote, ri.fit_c45))
    assert not balances(ri.boosted(None, ri.fit_c45))
    with refuses("^rounds must be"):
        ri.boosted(None, ri.fit_c45, rounds=0)


def test_the_certificate_checks_the_votes_and_each_rounds_model():
    data = mixed()
    model = ri.boosted(ri.smote, ri.fit_c45, rounds=3)(data, rng=0)
    assert ri.verify(model, data).failed == ()
    assert "AdaBoost of 3 models" in ri.describe(model)
    failed = ri.verify(replace(model, votes=model.votes * 1.1), data).failed
    assert "each vote is what the model's pseudo-loss earns" in failed
    assert "each node's counts are those of the rows that reach it" in failed
