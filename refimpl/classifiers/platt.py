"""Platt's (1999) sigmoid from a score to a probability."""

import numpy as np

from ..records import Array
from .newton import logistic_regression
from .softmax import from_logits, softmax, with_ones


def fit_platt(scores: Array, targets: Array, weights: Array) -> Array:
    """Logits x (intercept, slopes) from scores x rows and 0/1 classes x rows, with the weights.

    Targets are smoothed: a class of total weight n keeps (n + 1) / (n + classes) for itself.
    """
    own = (targets @ weights) @ targets
    smoothed = (targets * own + 1) / (own + len(targets))
    centre = scores.mean(axis=1)
    # The slight ridge keeps a slope finite when all its scores are the same.
    b, _ = logistic_regression(with_ones(scores.T - centre), smoothed[1:], weights, 1e-6)
    b[:, 0] -= b[:, 1:] @ centre
    return b


def apply_sigmoids(scores: Array, sigmoids: Array) -> Array:
    """Classes x rows, from one score for two classes or else one per class, normalised."""
    logits = sigmoids[:, :1] + sigmoids[:, 1:] * scores
    return from_logits(logits) if len(logits) < 2 else softmax(-np.logaddexp(0, -logits))


def one_against_rest(targets: Array) -> Array:
    """Which rows are positive in each two-class problem: two classes make only one."""
    return np.asarray(targets[len(targets) <= 2 :] > 0)
