"""Measures of a classifier. Each is NaN where it is undefined, never 0 or 1 by convention.

`y` is True for a positive row. A confusion table `C` counts the rows of true class i that were
called j in `C[..., i, j]`; with two classes it is [[TN, FP], [FN, TP]].
"""

import numpy as np

from .arrays import Array


def wins(scores: Array, others: Array) -> Array:
    """How many of the others each score beats; a tie counts half."""
    others = np.sort(others)
    below, not_above = others.searchsorted(scores, "left"), others.searchsorted(scores, "right")
    return np.asarray((below + not_above) / 2)


def auc(y: Array, score: Array) -> float:
    """The chance that a positive row outscores a negative one (Mann and Whitney's statistic)."""
    positives, negatives = score[y], score[~y]
    pairs = len(positives) * len(negatives)
    return float(wins(positives, negatives).sum() / pairs) if pairs else np.nan


def placements(y: Array, score: Array) -> Array:
    """DeLong's components: for each row, the share of its pairs that are in the right order."""
    positives, negatives = score[y], score[~y]
    share = np.empty(len(y))
    share[y] = wins(positives, negatives) / len(negatives)
    share[~y] = 1 - wins(negatives, positives) / len(positives)
    return share


def at_least(scores: Array, thresholds: Array) -> Array:
    """How many of the scores reach each threshold."""
    return np.asarray(len(scores) - np.sort(scores).searchsorted(thresholds))


def average_precision(y: Array, score: Array) -> float:
    """The mean, over positive rows, of the precision with that row's score as the threshold."""
    thresholds = score[y]
    precisions = at_least(score[y], thresholds) / at_least(score, thresholds)
    return float(precisions.mean()) if y.any() else np.nan


def brier(y: Array, risk: Array) -> float:
    """The mean squared error of the predicted risk."""
    return float(np.mean((risk - y) ** 2))


def net_benefit(tp: Array, fp: Array, threshold: Array | float) -> Array:
    """Vickers and Elkin (2006): true positives, less false ones at the threshold's odds."""
    return np.asarray(tp - fp * threshold / (1 - threshold))


def recalls(C: Array) -> Array:
    """The share of each class's rows that were called by their class."""
    return ratio(C.diagonal(axis1=-2, axis2=-1), C.sum(axis=-1))


def sensitivity(C: Array) -> Array:
    """TP / (TP + FN)"""
    return recalls(C)[..., 1]


def specificity(C: Array) -> Array:
    """TN / (TN + FP)"""
    return recalls(C)[..., 0]


def precision(C: Array) -> Array:
    """TP / (TP + FP), the positive predictive value."""
    return ratio(C[..., 1, 1], C[..., 1].sum(axis=-1))


def f1(C: Array) -> Array:
    """2 TP / (2 TP + FN + FP), the harmonic mean of precision and sensitivity."""
    return ratio(2 * C[..., 1, 1], 2 * C[..., 1, 1] + C[..., 1, 0] + C[..., 0, 1])


def g_mean(C: Array) -> Array:
    """The geometric mean of the recalls; for two classes, sqrt(sensitivity * specificity)."""
    return np.asarray(recalls(C).prod(axis=-1) ** (1 / C.shape[-1]))


def accuracy(C: Array) -> Array:
    """The share of all rows that were called by their class."""
    return ratio(C.trace(axis1=-2, axis2=-1), C.sum(axis=(-2, -1)))


def mcc(C: Array) -> Array:
    """Matthews' correlation of true and called classes; for more than two, Gorodkin's form."""
    true, called = C.sum(axis=-1, dtype=float), C.sum(axis=-2, dtype=float)
    n, right = true.sum(axis=-1), C.trace(axis1=-2, axis2=-1)
    covariance = n * right - np.vecdot(true, called)
    variances = (n**2 - np.vecdot(true, true)) * (n**2 - np.vecdot(called, called))
    return ratio(covariance, np.sqrt(variances))


def ratio(part: Array, whole: Array) -> Array:
    """part / whole, and NaN where the whole is 0."""
    return np.asarray(part / np.where(whole == 0, np.nan, whole))
