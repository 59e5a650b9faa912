import math

import numpy as np


def distance(a, b, categorical=None):
    flags = [False] * len(a) if categorical is None else categorical
    shared = [(u, v, flag) for u, v, flag in zip(a, b, flags) if u == u and v == v]
    if not shared:
        return math.inf
    total = math.fsum(float(u != v) if flag else (u - v) ** 2 for u, v, flag in shared)
    return math.sqrt(total * (len(a) / len(shared)))


def distances(points, queries, categorical=None):
    return np.array(
        [[distance(q, p, categorical) for p in points.tolist()] for q in queries.tolist()]
    )


def nearest_to(x, i, among, k):
    """The k rows of `among`, other than i, that are nearest to row i."""
    return sorted((j for j in among if j != i), key=lambda j: distance(x[i], x[j]))[:k]


def scaled(x, categorical):
    z = x.copy()
    for j in np.flatnonzero(~categorical):
        known = x[~np.isnan(x[:, j]), j]
        if len(known):
            z[:, j] = (x[:, j] - known.mean()) / known.std() if np.ptp(known) else 0 * x[:, j]
    return z
