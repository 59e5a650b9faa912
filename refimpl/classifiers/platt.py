"""Platt's (1999) sigmoid from a score to a probability."""

import numpy as np

from ..records import Array
from .newton import logistic_regression
from .softmax import from_logits, softmax, with_ones


def fit_sigmoid(score: Array, is_positive: Array, weights: Array) -> Array:
    """(intercept, slope) of the log odds, fitted with the weights to Platt's smoothed targets."""
    positives, negatives = weights[is_positive].sum(), weights[~is_positive].sum()
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    centre = score.mean()
    # The slight ridge keeps the slope finite when all scores are the same.
    (b,), _ = logistic_regression(with_ones(score[:, None] - centre), targets[None], weights, 1e-6)
    return np.array([b[0] - b[1] * centre, b[1]])


def apply_sigmoids(scores: Array, sigmoids: Array) -> Array:
    """Classes x rows, from one score for two classes or else one per class, normalised."""
    logits = sigmoids[:, :1] + sigmoids[:, 1:] * scores
    return from_logits(logits) if len(logits) < 2 else softmax(-np.logaddexp(0, -logits))


def one_against_rest(targets: Array) -> Array:
    """Which rows are positive in each two-class problem: two classes make only one."""
    return np.asarray(targets[len(targets) <= 2 :] > 0)
