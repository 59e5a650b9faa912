"""Exact nearest neighbours: measure the distance from a query to each point, and sort.

Nothing else is needed to be right. To be quick, pass `candidates` that leave out the points which
cannot be among the nearest; the result is the same.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from .arrays import Array

Distance: TypeAlias = Callable[[Array, Array], Array]
"""The squared distance between rows that lie along the last axis. The other axes broadcast."""
Shortlists: TypeAlias = Iterator[tuple[Array, Array]]
"""Blocks of `(asked, shortlist)`: some queries, and for each of them points in increasing order."""
Candidates: TypeAlias = Callable[[Array, Array, int], Shortlists]
"""From points, queries and k: shortlists that hold every point up to the k-th distance."""


def euclidean(a: Array, b: Array) -> Array:
    """The squared Euclidean distance."""
    return _sum_of_squares(a - b)


def mixed(a: Array, b: Array, categorical: Array) -> Array:
    """The squared distance between rows with categories (a mask) and missing values (NaN).

    A category adds 1 if it differs. Columns that either row lacks are skipped, and the sum is
    scaled up to all columns (Dixon 1979). Rows that share no column are infinitely far apart.
    """
    difference = a - b
    difference[..., categorical] = np.sign(difference[..., categorical])
    total = _sum_of_squares(difference)
    if not np.isnan(total).any():
        return total
    known = ~np.isnan(difference)
    shared = known.sum(axis=-1)
    total = _sum_of_squares(np.where(known, difference, 0))
    return np.where(shared > 0, total * (len(categorical) / np.maximum(shared, 1)), np.inf)


def _sum_of_squares(difference: Array) -> Array:
    return np.asarray(np.einsum("...j,...j->...", difference, difference))


def every_point(points: Array, queries: Array, k: int) -> Shortlists:
    """The plain `candidates`: all the points, for one query at a time."""
    for query in range(len(queries)):
        yield np.array([query]), np.arange(len(points))[None]


def ranked(
    points: Array, queries: Array, k: int, distance: Distance, candidates: Candidates
) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of `(asked, index, squared distance)`, nearest first. Ties go to the lower index."""
    for asked, shortlist in candidates(points, queries, k):
        squared = distance(queries[asked, None], points.take(shortlist, axis=0))  # asked x listed
        order = np.argsort(squared, axis=1, kind="stable")
        order += np.arange(len(asked))[:, None] * shortlist.shape[1]  # as flat positions
        yield asked, shortlist.take(order), squared.take(order)


def nearest(
    points: Array,
    queries: Array,
    k: int,
    distance: Distance = euclidean,
    candidates: Candidates = every_point,
) -> tuple[Array, Array]:
    """The `k` nearest points to each query: their indices and distances, both queries x k.

    >>> import numpy as np
    >>> nearest(np.array([[0.0], [3.0], [4.0]]), np.array([[5.0]]), k=2)
    (array([[2, 1]]), array([[1., 2.]]))
    """
    index = np.empty((len(queries), k), dtype=np.intp)
    squared = np.empty((len(queries), k))
    for asked, found, how_far in ranked(points, queries, k, distance, candidates):
        index[asked], squared[asked] = found[:, :k], how_far[:, :k]
    return index, np.sqrt(squared)


def is_other(index: Array, own: Array) -> Array:
    """Which k of a row's k + 1 nearest are its neighbours: all but itself, or else the last.

    A row is told from its twins by index, so a twin at distance 0 is a neighbour.
    """
    other: Array = index != own[:, None]
    other[other.all(axis=1), -1] = False
    return other
