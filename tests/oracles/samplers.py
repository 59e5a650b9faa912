"""Each rule as its paper words it. The rarest class is `rare`; results are sets of rows."""

from collections import Counter

import numpy as np

from .neighbours import distance, distances, nearest_to


def strangers(x, y, i, m):
    return sum(y[j] != y[i] for j in nearest_to(x, i, range(len(y)), m))


def tomek_links(x, y, categorical=None):
    d = distances(x, x, categorical)
    np.fill_diagonal(d, np.inf)
    pairs = ((i, j) for i in range(len(y)) for j in range(len(y)) if y[i] != y[j])
    return {i for i, j in pairs if d[i, j] < np.inf and d[i, j] <= min(d[i].min(), d[j].min())}


def outvoted(x, y, k, among):
    def loses(i):
        votes = Counter(y[j] for j in nearest_to(x, i, among, k))
        return votes[y[i]] < max(votes.values())

    return set(filter(loses, among))


def edited(x, y, k, rare, among=None):
    return {i for i in outvoted(x, y, k, among or range(len(y))) if y[i] != rare}


def repeatedly_edited(x, y, k, rare):
    left = set(range(len(y)))
    while removed := edited(x, y, k, rare, sorted(left)):
        left -= removed
    return set(range(len(y))) - left


def all_knn(x, y, k, rare):
    return set().union(*(edited(x, y, size, rare) for size in range(1, k + 1)))


def neighbourhood_cleaning(x, y, k, rare):
    victims = [i for i in outvoted(x, y, k, range(len(y))) if y[i] == rare]
    culprits = {j for i in victims for j in nearest_to(x, i, range(len(y)), k) if y[j] != rare}
    return edited(x, y, k, rare) | culprits


def near_miss(x, y, k, rare, variant):
    minority = np.flatnonzero(y == rare)

    def score(i):
        return np.mean(sorted((distance(x[i], x[j]) for j in minority), reverse=variant == 2)[:k])

    return set(sorted(np.flatnonzero(y != rare), key=score)[: len(minority)])


def proximity_levels(x, y, k, rare, levels):
    left, level = set(np.flatnonzero(y == rare)), {}
    for depth in range(levels - 1):
        layer = {j for i in np.flatnonzero(y != rare) for j in nearest_to(x, i, sorted(left), k)}
        level |= dict.fromkeys(layer, depth)
        left -= layer
    return level | dict.fromkeys(left, levels - 1)


def value_difference(x, y, a, b):
    """Cost and Salzberg's metric with r = 2, squared."""

    def share(j, value, c):
        return np.mean(y[x[:, j] == value] == c)

    deltas = [
        sum(abs(share(j, a[j], c) - share(j, b[j], c)) for c in set(y)) for j in range(len(a))
    ]
    return sum(delta**2 for delta in deltas)
