import numpy as np


def pair_scores(y, score):
    """Positives x negatives: 1 for a win and a half for a tie."""
    high, low = ([s for label, s in zip(y, score) if label == side] for side in (1, 0))
    return np.array([[(a > b) + (a == b) / 2 for b in low] for a in high])


def delong_variance(y, first, second):
    """Of the difference of two AUCs, from the covariance matrices of the paper."""
    pairs, contrast = [pair_scores(y, score) for score in (first, second)], np.array([1, -1])
    parts = [np.array([psi.mean(axis=axis) for psi in pairs]) for axis in (1, 0)]
    return sum(contrast @ np.cov(v) @ contrast / v.shape[1] for v in parts)
