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


def obuchowski_variance(y, score, patient):
    """Of one AUC on clustered rows: Obuchowski's (1997) three sums of squares."""
    psi = pair_scores(y, score)
    auc, (m, n) = psi.mean(), psi.shape
    clusters = sorted(set(patient))
    of_positives, of_negatives = patient[y == 1], patient[y == 0]
    v10 = np.array([(psi.mean(axis=1) - auc)[of_positives == c].sum() for c in clusters])
    v01 = np.array([(psi.mean(axis=0) - auc)[of_negatives == c].sum() for c in clusters])
    i10, i01, i = len(set(of_positives)), len(set(of_negatives)), len(clusters)
    s10 = i10 / ((i10 - 1) * m) * (v10 @ v10)
    s01 = i01 / ((i01 - 1) * n) * (v01 @ v01)
    s11 = i / (i - 1) * (v10 @ v01)
    return s10 / m + s01 / n + 2 * s11 / (m * n)


def literal_average_precision(y, score):
    """The sum, down the distinct scores, of each rise in recall times the precision there."""
    total = recall = 0
    for threshold in sorted(set(score), reverse=True):
        called = [label for label, s in zip(y, score) if s >= threshold]
        total += (sum(called) / sum(y) - recall) * sum(called) / len(called)
        recall = sum(called) / sum(y)
    return total
