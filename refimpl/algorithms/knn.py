"""The k-nearest-neighbour classifier (Cover and Hart 1967).

Each of the k training rows nearest to a query votes for its class. All rows tied at the k-th
distance share the places that are left, so the order of the rows does not matter.
"""

import numpy as np

from .arrays import Array
from .nearest import Candidates, Distance, euclidean, every_point, ranked

TIE = 1e-9  # standardising leaves equal distances unequal in their last digits
OTHER_LEVEL = 2  # the squared distance between two different one-hot vectors


def knn(
    points: Array,
    counts: Array,
    votes: Array,
    queries: Array,
    k: int,
    distance: Distance = euclidean,
    candidates: Candidates = every_point,
) -> Array:
    """Class probabilities, queries x classes.

    A point stands for `counts` identical rows, with `votes` (points x classes) as their weight.

    >>> import numpy as np
    >>> x, y = np.array([[0.0], [1.0], [3.0], [9.0]]), np.array([0, 0, 1, 1])
    >>> knn(x, np.ones(4), np.eye(2)[y], np.array([[2.0]]), k=2)
    array([[0.5, 0.5]])
    """
    p = np.empty((len(queries), votes.shape[1]))
    for asked, index, squared in ranked(points, queries, k, distance, candidates):
        p[asked] = vote(squared, counts[index], votes[index], k)
    return p


def vote(squared: Array, counts: Array, votes: Array, k: int) -> Array:
    """Class probabilities from each query's neighbours (queries x neighbours), nearest first."""
    rows_so_far = counts.cumsum(axis=1)
    places = np.minimum(k, rows_so_far[:, -1:])
    last = (rows_so_far >= places).argmax(axis=1, keepdims=True)
    kth = np.take_along_axis(squared, last, axis=1)
    inside = squared < kth * (1 - TIE)
    tied = ~inside & (squared <= kth * (1 + TIE))
    places_left = places - (counts * inside).sum(axis=1, keepdims=True)
    share = inside + tied * (places_left / (counts * tied).sum(axis=1, keepdims=True))
    total = (share[:, :, None] * votes).sum(axis=1)  # queries x classes
    return np.asarray(total / total.sum(axis=1, keepdims=True))


def one_hot(a: Array, b: Array, to_missing: Array) -> Array:
    """`euclidean`, as if the last columns, which hold codes, were one-hot vectors.

    A missing code (NaN) stands for the mean vector. `to_missing` (those columns x levels) is the
    squared distance from each level to it.
    """
    numbers = a.shape[-1] - len(to_missing)
    u, v = a[..., numbers:], b[..., numbers:]
    level = np.nan_to_num(np.fmin(u, v)).astype(np.intp)  # of the row that has one
    one_is_missing = np.isnan(u) != np.isnan(v)
    terms = np.where(
        one_is_missing,
        to_missing[np.arange(len(to_missing)), level],
        OTHER_LEVEL * (np.abs(u - v) > 0),
    )
    return np.asarray(euclidean(a[..., :numbers], b[..., :numbers]) + terms.sum(axis=-1))


def distances_to_missing(shares: Array) -> Array:
    """The squared distance from each level's one-hot vector to their mean, the levels' shares."""
    return np.asarray(np.maximum(1 - 2 * shares + shares @ shares, 0))
