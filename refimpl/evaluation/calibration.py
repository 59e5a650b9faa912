"""Measuring calibration, and repairing the inflated risks that resampling leaves."""

from functools import partial
from typing import Any

import numpy as np

from ..classifiers.adjusted import SURE, Adjusted, assumed_prior, class_shares, log_odds
from ..classifiers.model import Learner, Model
from ..classifiers.newton import logistic_regression
from ..classifiers.out_of_fold import out_of_fold
from ..classifiers.platt import fit_platt
from ..classifiers.softmax import later_classes, with_ones
from ..data.dataset import Dataset
from ..data.schema import Label
from ..errors import InputError, check_choice
from ..metrics.probability import risks
from ..randomness import Rng, generator
from ..records import Array

METHODS = ("platt", "prior")
MAX_PLATT_CLASSES = 40  # the map has a coefficient for each pair of classes


def calibration(y: Any, probability: Any, *, positive: Label = 1) -> tuple[float, float]:
    """Intercept (0 is right; below 0, risks are too high) and slope (1 is right; below, extreme).

    The slope is that of a logistic regression on the log odds; the intercept has it fixed at 1.
    """
    is_positive, p = risks(y, probability, positive)
    if is_positive.all() or not is_positive.any():
        return np.nan, np.nan
    x, observed = log_odds(np.array([1 - p, p]).T, 1e-6), np.count_nonzero(is_positive)
    intercept = 0.0
    for _ in range(60):
        q = later_classes(x + intercept)[0]
        step = (observed - q.sum()) / max(q @ (1 - q), 1e-9)
        intercept += np.clip(step, -1.5, 1.5)
        if abs(step) < 1e-7:
            break
    high, low = x[0, is_positive], x[0, ~is_positive]
    if high.min() >= low.max() or high.max() <= low.min():  # no finite slope fits
        return float(intercept), np.nan
    (b,), _ = logistic_regression(with_ones(x.T), is_positive[None] * 1.0, np.ones(len(p)), 1e-9)
    return float(intercept), float(b[1])


def with_calibration(learner: Learner, method: str = "platt", *, folds: int = 5) -> Learner:
    """A learner whose probabilities suit the real prevalence. Put any threshold outside it.

    "prior" undoes the change of class shares by Bayes' rule. "platt" fits a sigmoid to the
    out-of-fold log odds of the real rows; with more classes, a multinomial regression.
    """
    check_choice("the calibration method", method, METHODS)
    return partial(_fit, learner, method, folds)


def _fit(learner: Learner, method: str, folds: int, data: Dataset, *, rng: Rng) -> Adjusted:
    draw = generator(rng)
    model = learner(data, rng=draw)
    if method == "platt":
        return calibrated(model, data, out_of_fold(learner, data, folds=folds, rng=draw))
    real, assumed = class_shares(data), assumed_prior(model, data)
    factors = np.divide(real, assumed, out=np.ones(len(real)), where=assumed > 0)
    return Adjusted(model, real, np.ones(len(real)), factors=factors)


def calibrated(model: Model, data: Dataset, held_out: Array) -> Adjusted:
    """The model with Platt's sigmoid fitted to its held-out probabilities."""
    # Votes and leaf counts give exact zeros, which mean "under one in several", not "never".
    floor = 0.01 if (held_out == 0).any() else SURE
    classes = np.arange(len(data.classes))
    if len(classes) > MAX_PLATT_CLASSES:
        raise InputError(f"Platt's method takes {MAX_PLATT_CLASSES} classes, not {len(classes)}")
    platt = fit_platt(log_odds(held_out, floor), data.class_index == classes[:, None], data.weights)
    return Adjusted(model, class_shares(data), np.ones(len(classes)), platt=platt, floor=floor)
