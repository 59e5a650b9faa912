import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri
from refimpl.evaluation.statistics import delong, holm, over_folds, t_quantile, t_tail

from ..oracles import classifiers
from ..oracles.metrics import delong_variance
from ..support import blobs


@pytest.mark.parametrize(
    ("freedom", "t"),
    [(1, 12.7062), (2, 4.3027), (3, 3.1824), (9, 2.2622), (30, 2.0423), (10**6, 1.9612)],
)
def test_students_t_equals_the_tables(freedom, t):
    assert t_quantile(0.05, freedom) == approx(t, abs=1e-4)
    assert t_tail(t, freedom) == approx(0.05, abs=1e-5)


def test_the_corrected_t_test_by_hand():
    gap = over_folds(np.array([3.0, 5, 7, 9]), 1 / 3) - over_folds(np.array([2.0, 3, 4, 3]), 1 / 3)
    error = math.sqrt(14 / 3 * (1 / 4 + 1 / 3))
    assert (gap.value, gap.standard_error, gap.freedom) == approx((3, error, 3))
    assert gap.p_value == approx(t_tail(3 / error, 3))
    assert gap.interval == approx((3 - 3.1824 * error, 3 + 3.1824 * error), abs=1e-3)
    assert ((gap - 3).p_value, (gap - gap).p_value, over_folds(np.ones(1), 0).p_value) == (1, 1, 1)
    assert over_folds(np.ones(3), 0).p_value == approx(0)


def test_holm():
    assert_allclose(holm([0.04, 0.01, 0.03, 0.6, 0.7]), [0.12, 0.05, 0.12, 1, 1])


def test_delong_equals_the_covariance_form():
    x, y = blobs((30, 12), 2, 0.7)
    first, second = x.round(1).T
    gap = delong(y == 1, first, np.arange(42)) - delong(y == 1, second, np.arange(42))
    assert gap.value == approx(ri.auc(y, first) - ri.auc(y, second))
    assert (gap.standard_error**2, gap.freedom) == approx((delong_variance(y, first, second), 11))


def test_calibration_intercept_and_slope():
    rng = np.random.default_rng(0)
    logit = rng.normal(-1, 1.5, 3000)
    y = rng.random(3000) < 1 / (1 + np.exp(-logit))
    claimed = 2 * logit.clip(-3, 3) + 1
    intercept, slope = ri.calibration(y, 1 / (1 + np.exp(-claimed)))
    assert (1 / (1 + np.exp(-claimed - intercept))).mean() == approx(y.mean(), abs=1e-4)
    assert slope == approx(classifiers.logistic(claimed[:, None], y, 1, 0)[1], abs=1e-3)
    for shift in (-6, 6):
        assert ri.calibration(y, 1 / (1 + np.exp(shift - logit)))[0] == approx(shift, abs=0.15)
