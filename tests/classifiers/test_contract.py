"""kNN, naive Bayes, logistic regression, and the model contract."""

from dataclasses import dataclass

import numpy as np
from numpy.testing import assert_allclose

import refimpl as ri

from ..support import blobs, mixed, refuses


@dataclass(frozen=True)
class Constant:
    schema: object
    shares: object

    def probabilities(self, encoded):
        return np.tile(self.shares, (len(encoded), 1))


def fit_prior(data, *, rng):
    return Constant(data.schema, data.counts / len(data))


def test_a_users_own_model_works_wherever_ours_do(tmp_path):
    data = ri.dataset(*blobs())
    assert ri.predict(fit_prior(data, rng=0), [[0, 0, 0]]).tolist() == [0]
    assert_allclose(ri.leave_one_out(fit_prior, data, data.rows_of(1))[:, 1], 14 / 74)
    # Pooled over folds, a model that knows only the prior would score far below a half.
    assert ri.cross_validate(fit_prior, data, rng=0).auc == 0.5
    assert (
        ri.compare(data, [ri.smote], [fit_prior], rng=0).result("smote", "prior").scores.auc == 0.5
    )
    with refuses("own models can be saved"):
        ri.save(fit_prior(data, rng=0), tmp_path / "model.json")
    assert ri.predict_proba(Constant(data.schema, [0, 1 + 1e-15]), data).max() == 1
    with refuses("expected a fitted model first, not Dataset"):
        ri.predict(data, data)
    for shares in ([1], [np.nan, 1], [-0.1, 1], [0, 1.1]):
        with refuses(r"probabilities in 0..1, of shape \(75, 2\)"):
            ri.predict(Constant(data.schema, shares), data)


def test_indicators_let_a_model_use_missingness():
    x, y = blobs((100, 100), 2, 0)
    x[y == 1, 0] = np.nan
    data = ri.dataset(x, y)
    assert ri.cross_validate(ri.fit_logistic, data, rng=0).auc < 0.7
    assert ri.cross_validate(ri.with_indicators(ri.fit_logistic), data, rng=0).auc == 1


def test_only_columns_with_missing_values_get_an_indicator():
    assert ri.with_indicators(ri.fit_knn)(mixed(), rng=0).gappy.tolist() == [1, 2, 3]


def test_indicators_pass_the_seed_on():
    fit = ri.with_indicators(ri.fit_mlp)
    first, again, other = (fit(mixed(), rng=seed).model.first for seed in (0, 0, 1))
    assert (first == again).all() and (first != other).all()
