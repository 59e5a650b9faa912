"""One solution to each "Write it yourself" of the course. Try yours before you read on."""

from math import lgamma

import numpy as np


def auc(y, score):
    margin = score[y][:, None] - score[~y]  # positives x negatives
    return np.mean((margin > 0) + (margin == 0) / 2)


def smote(x, y, rng, k=5):
    labels, counts = np.unique(y, return_counts=True)
    rare = x[y == labels[counts.argmin()]]
    if len(rare) < 2:
        raise ValueError("SMOTE needs two rows of the rare class")
    distance = np.linalg.norm(rare[:, None] - rare, axis=2)
    np.fill_diagonal(distance, np.inf)
    nearest = distance.argsort(axis=1)[:, : min(k, len(rare) - 1)]

    wanted = counts.max() - counts.min()
    a = np.arange(wanted) % len(rare)
    b = nearest[a, rng.integers(nearest.shape[1], size=wanted)]
    new = rare[a] + rng.random((wanted, 1)) * (rare[b] - rare[a])
    return np.vstack([x, new]), np.append(y, np.full(wanted, labels[counts.argmin()]))


def base_weights(p, ascending):
    reliability = 1 - 2 * p * (1 - p)
    preference = 1.5 - reliability if ascending else reliability
    return np.where(p < 0.5, 0.5, preference) ** 4


def k2_score(counts):
    r = counts.shape[1]
    # ln n! is lgamma(n + 1)
    return sum(lgamma(r) - lgamma(n.sum() + r) + sum(map(lgamma, n + 1)) for n in counts)


def gradients(w1, w2, x, y):
    hidden = np.tanh(x @ w1)
    error = 1 / (1 + np.exp(-hidden @ w2)) - y
    hidden_error = np.outer(error, w2) * (1 - hidden**2)
    return x.T @ hidden_error, hidden.T @ error


def folds(patient, k, rng):
    patients, inverse = np.unique(patient, return_inverse=True)
    return (rng.permutation(len(patients)) % k)[inverse]


def best_cut(values, y):
    def impurity(cut):
        sides = y[values <= cut], y[values > cut]
        return sum(len(side) * 2 * side.mean() * (1 - side.mean()) for side in sides)

    distinct = np.unique(values)
    return min((distinct[:-1] + distinct[1:]) / 2, key=impurity)
