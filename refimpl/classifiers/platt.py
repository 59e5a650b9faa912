"""Platt's (1999) sigmoid from a score to a probability."""

import numpy as np

from ..algorithms.logistic import logistic_regression
from ..algorithms.softmax import from_logits, softmax
from ..records import Array


def fit_platt(scores: Array, targets: Array, weights: Array) -> Array:
    """Logits x (intercept, slopes) from scores x rows and 0/1 classes x rows, with the weights.

    Targets are smoothed: a class of total weight n keeps (n + 1) / (n + classes) for itself.
    """
    own = (targets @ weights) @ targets
    smoothed = (targets * own + 1) / (own + len(targets))
    centre = scores.mean(axis=1)
    # The slight ridge keeps a slope finite when all its scores are the same.
    theta, _ = logistic_regression(scores.T - centre, smoothed[1:].T, weights, ridge=1e-6)
    return np.column_stack([theta[0] - centre @ theta[1:], theta[1:].T])


def apply_sigmoids(scores: Array, sigmoids: Array) -> Array:
    """Classes x rows, from one score for two classes or else one per class, normalised."""
    logits = (sigmoids[:, :1] + sigmoids[:, 1:] * scores).T
    if len(sigmoids) < 2:
        return from_logits(logits).T
    return softmax(-np.logaddexp(0, -logits)).T  # the sigmoids' logarithms cannot all round to 0


def one_against_rest(targets: Array) -> Array:
    """Which rows are positive in each two-class problem: two classes make only one."""
    return np.asarray((targets[1:] if len(targets) <= 2 else targets) > 0)
