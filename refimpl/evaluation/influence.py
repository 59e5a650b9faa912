"""Metrics of a fixed model on one table, with intervals that respect patients.

Each metric's variance comes from its influence function: how far each row moves it. `y` is True
for a positive row, and `patient` numbers the rows' patients from 0.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ..algorithms import metrics
from ..algorithms.logistic import hessian
from ..algorithms.softmax import sigmoid
from ..metrics.probability import calibration_intercept, calibration_line, logit
from ..records import Array
from .statistics import UNDEFINED, Estimate, Interval, effective_count, over_patients

Z = NormalDist().inv_cdf(0.975)


def mean(values: Array, patient: Array) -> Estimate:
    """The mean of one value for each row."""
    return over_patients(values.mean(), (values - values.mean()) / len(values), patient)


def average_precision(y: Array, score: Array, patient: Array) -> Estimate:
    """A row counts in its own precision, if it is positive, and in that of each positive below."""
    if not y.any():
        return UNDEFINED
    thresholds = np.sort(score[y])
    called = metrics.at_least(score, thresholds)
    precisions = metrics.at_least(thresholds, thresholds) / called
    value = metrics.average_precision(y, score)
    reached = thresholds.searchsorted(score, "right")  # how many thresholds each row reaches

    def summed(terms: Array) -> Array:
        return np.asarray(np.append(0, np.cumsum(terms))[reached])

    own = y * (precisions[reached - 1] - value)
    in_others = y * summed(1 / called) - summed(precisions / called)
    return over_patients(value, (own + in_others) / y.sum(), patient)


def of_counts(
    function: Callable[[Array], Array], true: Array, called: Array, classes: int, patient: Array
) -> Estimate:
    """A function of the confusion table. A row's influence is its slope in that row's cell."""
    cell = true * classes + called
    counts = np.bincount(cell, minlength=classes**2).astype(float)
    value = float(function(counts.reshape(classes, classes)))
    if math.isnan(value):
        return UNDEFINED
    slopes, step = np.zeros(len(counts)), 1e-3
    for c in np.flatnonzero(counts):
        more = counts.copy()
        more[c] += step
        slopes[c] = (function(more.reshape(classes, classes)) - value) / step
    return over_patients(value, slopes[cell], patient)


def intercept(y: Array, risk: Array, patient: Array) -> Estimate:
    """The calibration intercept: each row's residual, over the information."""
    z = logit(risk)
    value = calibration_intercept(y, z)
    fitted = sigmoid(z + value)
    return over_patients(value, (y - fitted) / (fitted @ (1 - fitted)), patient)


def slope(y: Array, risk: Array, patient: Array) -> Estimate:
    """The calibration slope: each row's gradient, through the inverse of the information."""
    z = logit(risk)
    a, b = calibration_line(y, z)
    if math.isnan(b):
        return UNDEFINED
    fitted = sigmoid(a + b * z)
    information = hessian(z[:, None], fitted[:, None], np.ones(len(y)), np.zeros((1, 1)))
    gradients = (y - fitted) * np.array([np.ones(len(y)), z])  # (a, b) x rows
    return over_patients(b, np.linalg.pinv(information)[1] @ gradients, patient)


def observed_over_expected(
    y: Array, risk: Array, patient: Array, freedom: int
) -> tuple[float, Interval]:
    """Positives over the sum of the risks, with an interval that is symmetric in its logarithm."""
    observed, expected = int(y.sum()), float(risk.sum())
    if expected == 0:
        return math.nan, (math.nan, math.nan)
    if observed == 0:  # Poisson's bound for a count of none
        rows_per_patient = len(y) / effective_count(patient)
        return 0.0, (0.0, -math.log(0.025) * rows_per_patient / expected)
    log_ratio = over_patients(
        math.log(observed / expected), y / observed - risk / expected, patient
    )
    low, high = np.exp(replace(log_ratio, freedom=freedom).interval)
    return observed / expected, (float(low), float(high))


def proportion(hit: Array, patient: Array) -> tuple[float, Interval]:
    """A share of rows, with Wilson's (1927) interval for as many rows as they are worth."""
    if len(hit) == 0:
        return math.nan, (math.nan, math.nan)
    p = float(hit.mean())
    n = effective_count(patient)  # the least: as if each patient's rows were all alike
    if n < len(hit) and (observed := mean(hit * 1.0, patient).margin_of_error()) > 0:
        n = float(np.clip(p * (1 - p) * (Z / observed) ** 2, n, len(hit)))
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return p, (min(p, max(centre - half, 0.0)), max(p, min(centre + half, 1.0)))
