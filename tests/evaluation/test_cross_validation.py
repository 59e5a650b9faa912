from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pytest import approx

import refimpl as ri
from refimpl.metrics.catalogue import METRICS

from ..support import blobs, mixed, refuses


def test_scores_are_averaged_or_pooled_as_stated():
    x, y = blobs((90, 30))
    scores = ri.cross_validate(
        ri.fit_logistic, ri.dataset(x, 1 - y, positive=0), folds=4, repeats=2, rng=0
    )
    assert (scores.fold[0] != scores.fold[1]).any()
    repeats = list(zip(scores.fold, scores.probabilities[:, :, 0]))
    for name in ("auc", "average_precision", "brier"):
        each = [
            getattr(ri, name)(y[fold == f], p[fold == f]) for fold, p in repeats for f in range(4)
        ]
        assert getattr(scores, name) == approx(np.mean(each))
        assert scores.estimate(name).standard_error == approx(
            np.std(each, ddof=1) * (1 / 8 + 1 / 3) ** 0.5
        )
    for name in ("g_mean", "accuracy", "mcc", "sensitivity", "specificity", "precision", "f1"):
        metric = getattr(ri, name)
        assert getattr(scores, name) == approx(
            np.mean([metric(y, (p > 0.5) * 1) for _, p in repeats])
        )
        pseudo = [
            4 * metric(y, (p > 0.5) * 1) - 3 * metric(y[fold != f], (p[fold != f] > 0.5) * 1)
            for fold, p in repeats
            for f in range(4)
        ]
        assert scores.estimate(name).standard_error == approx(
            np.std(pseudo, ddof=1) * (1 / 8 + 1 / 3) ** 0.5
        )
    line = np.mean([ri.calibration(y, p) for _, p in repeats], axis=0)
    assert_allclose([scores.calibration_intercept, scores.calibration_slope], line)
    assert_allclose(scores.recalls, [scores.sensitivity, scores.specificity])
    assert repr(scores).startswith(f"Scores(auc={scores.auc:.3f}, g_mean=")


def test_more_classes():
    x, y = blobs((60, 30, 20))
    scores = ri.cross_validate(ri.fit_logistic, ri.dataset(x, y), folds=2, rng=0)
    fold, p = scores.fold[0], scores.probabilities[0]
    assert scores.auc == approx(np.mean([ri.auc(y[fold == f], p[fold == f]) for f in range(2)]))
    assert scores.brier == approx(((p - np.eye(3)[y]) ** 2).sum(axis=1).mean())
    assert scores.g_mean == approx(ri.g_mean(y, p.argmax(axis=1)))
    assert np.isnan([scores.sensitivity, scores.average_precision, scores.calibration_slope]).all()


def test_a_class_smaller_than_the_folds_is_allowed_and_noted():
    scores = ri.cross_validate(ri.fit_logistic, ri.dataset(*blobs((60, 4), shift=3)), rng=0)
    assert "class 1 has 4 rows for 10 folds" in scores.notes[0]
    assert (scores.estimate("auc").freedom, scores.estimate("g-mean").freedom) == (3, 9)
    assert np.isfinite(scores.estimate("g-mean").standard_error)
    assert ri.cross_validate(ri.fit_logistic, ri.dataset(*blobs((60, 10))), rng=0).notes == ()


def test_no_test_row_reaches_a_sampler_or_any_preparation():
    """Changing a fold's own rows, levels included, changes nothing that its fit learns."""
    data = mixed((60, 24), groups=np.arange(84) % 30)

    def fits(data):
        seen = []

        def spy(train, *, rng):
            models = [
                ri.with_sampler(ri.mds, fit)(train, rng=rng).model
                for fit in (ri.fit_logistic, ri.fit_bayes_net)
            ]
            seen.append(
                (
                    set(train.groups),
                    models[0].coefficients,
                    models[0].schema.ranges,
                    models[1].network.tables,
                )
            )
            return models[0]

        return ri.cross_validate(spy, data, folds=3, rng=0).fold[0], seen

    fold, before = fits(data)
    columns = ri.to_columns(data)
    columns["age"][fold == 0], columns["site"][fold == 0] = 1e6, "ankle"
    _, after = fits(
        ri.dataset({n: columns[n] for n in data.names}, columns["class"], groups=data.groups)
    )
    assert_equal(after[0], before[0])
    assert not before[0][0] & set(data.groups[fold == 0])
    assert (after[1][1][0, 1] != before[1][1][0, 1]).all()


def mean_auc(make):
    return np.mean([make(seed).auc for seed in range(6)])


def test_smote_before_the_split_is_refused_and_inside_it_noise_stays_noise():
    def noise(seed):
        return ri.dataset(*blobs((180, 20), 10, 0, seed))

    learner = ri.with_sampler(ri.smote, ri.fit_knn)
    assert mean_auc(lambda s: ri.cross_validate(learner, noise(s), rng=s)) == approx(0.5, abs=0.08)
    with refuses("split would leak"):
        ri.cross_validate(ri.fit_knn, ri.smote(noise(0), rng=0).data, rng=0)
    with refuses("split would leak"):
        ri.with_sampler(ri.smote, ri.with_threshold(ri.fit_knn, "g-mean"))(noise(0), rng=0)


def test_near_copies_of_a_patient_need_groups():
    def run(seed, grouped):
        x, y = blobs((70, 30), 5, 0, seed)
        x = np.repeat(x, 3, axis=0) + np.random.default_rng(seed).normal(0, 0.01, (300, 5))
        data = ri.dataset(x, np.repeat(y, 3), groups=np.arange(300) // 3 if grouped else None)
        return ri.cross_validate(partial(ri.fit_knn, k=1), data, rng=seed)

    assert mean_auc(partial(run, grouped=False)) > 0.97
    assert mean_auc(partial(run, grouped=True)) == approx(0.5, abs=0.08)


def test_a_separate_test_set():
    (x, y), (tx, ty) = blobs(), blobs((50, 30), seed=1)
    data, test = ri.dataset(x, y), ri.dataset(tx, ty)
    scores = ri.cross_validate(ri.fit_logistic, data, test=test, rng=0)
    p = ri.predict_proba(ri.fit_logistic(data), tx)
    assert_allclose(scores.probabilities[0], p)
    assert scores.interval("auc") == approx(ri.auc_interval(ty, p[:, 1]))
    assert (scores.brier, scores.g_mean) == approx(
        (ri.brier(ty, p[:, 1]), ri.g_mean(ty, p.argmax(1)))
    )
    binomial = (scores.accuracy * (1 - scores.accuracy) / 80) ** 0.5
    assert scores.estimate("accuracy").standard_error == approx(binomial, rel=0.35)
    grouped = replace(test, groups=np.arange(80) // 2)
    assert (
        ri.cross_validate(ri.fit_logistic, data, test=grouped, rng=0).estimate("f1").freedom == 19
    )
    with refuses("40 groups have rows in both"):
        ri.cross_validate(ri.fit_logistic, replace(data, groups=np.arange(75)), test=grouped, rng=0)
    with refuses("100% of the test rows are also training rows"):
        ri.cross_validate(ri.fit_logistic, data, test=data[:30], rng=0)
    repeats = ri.read_table("asia")
    assert ri.cross_validate(ri.fit_logistic, repeats[::2], test=repeats[1::2], rng=0).auc > 0.7
    with refuses("class 2 is not among"):
        ri.cross_validate(ri.fit_logistic, data, test=ri.dataset(tx, 2 * ty), rng=0)


def test_agrees_with_the_peers_on_the_same_folds():
    pytest.importorskip("sklearn")
    from sklearn import linear_model, model_selection

    x, y = blobs((200, 40))
    ours = ri.cross_validate(
        ri.from_sklearn(linear_model.LogisticRegression()), ri.dataset(x, y), rng=0
    )
    theirs = model_selection.cross_val_score(
        linear_model.LogisticRegression(),
        x,
        y,
        scoring="roc_auc",
        cv=model_selection.PredefinedSplit(ours.fold[0]),
    )
    assert ours.auc == approx(theirs.mean(), abs=0.003)


def test_an_interval_is_on_the_logit_scale_and_repeats_do_not_narrow_it():
    scores = ri.cross_validate(ri.fit_logistic, ri.dataset(*blobs(shift=0.7)), repeats=3, rng=0)
    value, error = scores.g_mean, scores.estimate("g_mean").standard_error
    as_one_repeat = error * ((1 / 10 + 1 / 9) / (1 / 30 + 1 / 9)) ** 0.5
    half = 2.0452 * METRICS["g_mean"].caution.factor * as_one_repeat / (value * (1 - value))
    odds = value / (1 - value) * np.exp([-half, half])
    assert scores.interval("g_mean") == approx(odds / (1 + odds), abs=1e-4)


def test_a_perfect_score_on_few_positives_is_not_certain():
    scores = ri.cross_validate(ri.fit_logistic, ri.dataset(*blobs((60, 30), shift=9)), rng=0)
    assert [scores.interval(name) for name in ("auc", "mcc")] == [(0.95, 1), (0.95, 1)]


def test_the_interval_of_average_precision_allows_for_the_bias_of_small_folds():
    """On noise the truth is the prevalence, but folds of two positives average far above it."""
    runs = [
        ri.cross_validate(ri.fit_logistic, ri.dataset(*blobs((480, 20), 3, 0, seed)), rng=seed)
        for seed in range(10)
    ]
    assert np.mean([scores.average_precision for scores in runs]) > 2 * 0.04
    assert sum(scores.interval("average_precision")[0] < 0.04 for scores in runs) >= 9


def test_rows_whose_probabilities_round_alike_are_ranked_by_log_odds():
    x, y = blobs((90, 30), 3, 1.0)

    class Sure:
        """Its log odds are in order, but so far below 0 that each probability is 0."""

        def __init__(self, data, *, rng):
            self.schema = data.schema

        def log_probabilities(self, encoded):
            return np.column_stack([np.zeros(len(encoded)), encoded[:, 0] - 1000])

        def probabilities(self, encoded):
            return np.exp(self.log_probabilities(encoded))

    scores = ri.cross_validate(ri.with_sampler(ri.smote, Sure), ri.dataset(x, y), folds=3, rng=0)
    fold = scores.fold[0]
    assert not scores.probabilities[..., 1].any()
    assert scores.auc == approx(np.mean([ri.auc(y[fold == f], x[fold == f, 0]) for f in range(3)]))


def test_a_small_test_set_is_cut_the_same_way_each_time_and_may_lack_a_class():
    data, learner = ri.dataset(*blobs((40, 4))), ri.with_sampler(ri.smote, ri.fit_knn)
    test = ri.dataset(*blobs((30, 1)))
    first, again = (ri.cross_validate(learner, data, test=test, rng=0) for _ in range(2))
    assert_array_equal(first.fold, again.fold)
    assert (first.fold.max(), first.notes) == (1, ("class 1: k lowered from 5 to 3",))
    assert np.isnan(ri.cross_validate(learner, data, test=test[test.rows_of(0)], rng=0).auc)
