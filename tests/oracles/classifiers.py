import math

import numpy as np

from .neighbours import distance


def knn(points, y, weights, query, k, classes):
    d = np.array([distance(query, p) for p in points])
    kth = np.sort(d)[k - 1]
    tied = np.isclose(d, kth, rtol=1e-10, atol=0)
    inside = (d < kth) & ~tied
    votes = weights * (inside + tied * (k - inside.sum()) / tied.sum())
    return np.array([votes[y == c].sum() for c in range(classes)]) / votes.sum()


def naive_bayes(x, y, weights, categorical, query, classes, pseudo_count=1):
    logs = []
    for c in range(classes):
        total = math.log(weights[y == c].sum())
        for j, value in enumerate(query):
            known = ~np.isnan(x[:, j])
            values, w = x[known & (y == c), j], weights[known & (y == c)]
            if (
                value not in x[:, j]
                if categorical[j]
                else (value != value or len(set(x[known, j])) < 2)
            ):
                continue
            if categorical[j]:
                levels = len(set(x[known, j]))
                total += math.log(
                    (w[values == value].sum() + pseudo_count) / (w.sum() + pseudo_count * levels)
                )
            else:
                values, w = (values, w) if len(values) else (x[known, j], None)
                mean = np.average(values, weights=w)
                variance = max(
                    np.average((values - mean) ** 2, weights=w), 1e-4 * x[known, j].var()
                )
                total -= (math.log(2 * math.pi * variance) + (value - mean) ** 2 / variance) / 2
        logs.append(total)
    return np.exp(logs - np.logaddexp.reduce(logs))


def logistic(z, target, weights, ridge):
    """Iteratively reweighted least squares, for two classes."""
    x, b = np.column_stack([np.ones(len(z)), z]), np.zeros(z.shape[1] + 1)
    penalty = ridge * np.diag([0] + [1] * z.shape[1])
    for _ in range(50):
        p = 1 / (1 + np.exp(-x @ b))
        w = weights * p * (1 - p)
        b = np.linalg.solve(
            x.T @ (w[:, None] * x) + penalty, x.T @ (w * (x @ b) + weights * (target - p))
        )
    return b


def kkt_violation(kernel, signs, bounds, alpha, offset):
    slack = 1 - signs * (kernel @ (signs * alpha) + offset)
    return max(0, *slack[alpha < bounds * (1 - 1e-12)], *-slack[alpha > 0])


def smo_steps(kernel, y, c, tolerance):
    """Fan, Chen and Lin's working set selection 3, in terms of alpha. Yields each iterate."""
    alpha, rows = np.zeros(len(y)), range(len(y))
    while True:
        g = y - kernel @ (y * alpha)
        up = [t for t in rows if (alpha[t] < c - 1e-12 if y[t] > 0 else alpha[t] > 1e-12)]
        low = [t for t in rows if (alpha[t] > 1e-12 if y[t] > 0 else alpha[t] < c - 1e-12)]
        i = max(up, key=lambda t: g[t])
        if g[i] - min(g[low]) <= tolerance:
            return
        a = kernel[i, i] + np.diag(kernel) - 2 * kernel[i]
        j = min((t for t in low if g[t] < g[i]), key=lambda t: -((g[i] - g[t]) ** 2) / a[t])
        room = (c - alpha[i] if y[i] > 0 else alpha[i]), (alpha[j] if y[j] > 0 else c - alpha[j])
        alpha[[i, j]] += min((g[i] - g[j]) / a[j], *room) * np.array([y[i], -y[j]])
        yield alpha.copy()


def network_loss(first, second, bias, z, y, weights, ridge=0.0):
    total = ridge / 2 * ((first[:, 1:] ** 2).sum() + (second**2).sum())
    for row, c, weight in zip(z, y, weights):
        scores = [0, *(second @ np.tanh(first[:, 0] + first[:, 1:] @ row) + bias)]
        total += weight * (math.log(sum(map(math.exp, scores))) - scores[c])
    return total


def finite_differences(function, arrays):
    slopes = [np.zeros(array.shape) for array in arrays]
    for array, slope in zip(arrays, slopes):
        for at in np.ndindex(array.shape):
            for h in (1e-6, -1e-6):
                array[at] += h
                slope[at] += function(*arrays) / (2 * h)
                array[at] -= h
    return slopes


def adam(gradient, arrays, rate, epochs):
    """Kingma and Ba's Algorithm 1 on full batches, with a rate that falls in a straight line."""
    m, v = ([np.zeros(a.shape) for a in arrays] for _ in range(2))
    for t in range(1, epochs + 1):
        for i, g in enumerate(gradient(arrays)):
            m[i], v[i] = 0.9 * m[i] + 0.1 * g, 0.999 * v[i] + 0.001 * g * g
            step = m[i] / (1 - 0.9**t) / (np.sqrt(v[i] / (1 - 0.999**t)) + 1e-10)
            arrays[i] -= rate * (1 - (t - 1) / epochs) * step
    return arrays
