"""Screening all pairs in float32, where buckets would skip too few of them.

Scores are the bounds of `bounds.py` with the norms enlarged by 1 + e, so that a score S for a
squared distance D has D <= S <= (1 + 4 e) D + 6 e |q|^2. If a query's k + 1 least scores lie
further apart than that, its k nearest and their order are settled without measuring any of them.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..data.values import largest
from ..limits import MEMORY, slabs
from ..records import Array
from .bounds import BEYOND, UNDERFLOW, error, products, rough_median, where
from .screen import bucket_size


def suits(space: Array, count: int, asked: int, k: int) -> bool:
    """Whether there are queries, and the points would fill one bucket or, if well spread, three."""
    if asked == 0 or count > 3 * (size := bucket_size(space.shape[1], asked, k, MEMORY)):
        return False
    return count <= size or count <= 3 * bucket_size(_dimensions(space[:count]), count, k, MEMORY)


def _dimensions(points: Array) -> int:
    """In about how many directions the points spread: the participation ratio of a sample."""
    sample = points[:: max(1, len(points) // 200)]
    sample = sample - sample.mean(axis=0)
    sample /= largest(sample) or 1
    gram = sample @ sample.T
    return max(1, round(np.trace(gram) ** 2 / (np.square(gram).sum() or 1)))


def settle(
    space: Array, count: int, asked: int, k: int
) -> tuple[Array, Iterator[tuple[Array, Array]]]:
    """Each query's k best points, and the pairs to measure for the queries that are in doubt.

    The points are the first `count` rows of `space`, and the queries its last `asked`. No value
    may be missing. The pairs come as from `candidates`.
    """
    depth = _depth(count, k + 1)
    e = 0.51 * error(space.shape[1])  # the other half is for the terms that missing values add
    points, queries = _terms(space, count, asked, max(count + -count % depth, k + 1), e)
    mask = 2 ** max(points.shape[1] // depth, (k + 1) * depth).bit_length() - 1
    index, least = np.empty((k + 1, asked), np.intp), np.empty((k + 1, asked), np.float32)
    # Small blocks stay in the cache; wide rows need larger ones to keep BLAS busy.
    for block in slabs(asked, count, size=min(max(2**20, 3 * points.size), MEMORY // 16)):
        scores = products(points, queries[:, block], depth)
        index[:, block], least[:, block] = _least_by_groups(scores, k + 1, mask)
    # A point that scores above another's reach is surely the farther of the two.
    reach = (least[:k] + (queries[-1] * (6 * e) + 4 * UNDERFLOW)) * (1 + 8 * e + mask * 2.0**-21)
    in_doubt = (least[1:] <= reach).any(axis=0)

    def pairs(doubtful: Array) -> Iterator[tuple[Array, Array]]:
        for block in slabs(len(doubtful), count, size=MEMORY // 128):
            who = doubtful[block]
            query, point = where(queries.take(who, 1).T @ points <= reach[-1].take(who)[:, None])
            yield who.take(query), point

    return index[:k].T, pairs(in_doubt.nonzero()[0])


def _depth(count: int, m: int) -> int:
    """Points in a group. About as many groups as members of m groups is the least to sort."""
    return 1 if count <= max(200, 8 * m) else math.ceil(math.sqrt(count / m) * 0.8)


def _terms(space: Array, count: int, asked: int, padded: int, e: float) -> tuple[Array, Array]:
    """Points and queries (terms x rows) whose dot products are the scores."""
    centred = space.T - rough_median(space.T[:, :count])[:, None]
    terms = np.empty((len(centred) + 2, len(space)), dtype=np.float32)
    # What is too small to square in float64 stays too small here.
    values = np.multiply(centred, 1 / (np.abs(centred).max() + 1e-130), out=terms[:-2])
    terms[-2], terms[-1] = 1, np.einsum("ij,ij->j", values, values) * (1 + e) + UNDERFLOW
    points = np.zeros((len(terms), padded), dtype=np.float32)
    np.multiply(values[:, :count], -2, out=points[:-2, :count])
    points[-2, :count], points[-2, count:], points[-1] = terms[-1, :count], BEYOND, 1
    return points, terms[:, -asked:]


def _least_by_groups(scores: Array, m: int, mask: int) -> tuple[Array, Array]:
    """`_least` of depth x groups x queries. The best m groups hold the best m points."""
    depth, groups, asked = scores.shape
    if depth == 1:
        return _least(scores[0], m, mask)
    group, query = _least(scores.min(axis=0), m, mask)[0], np.arange(asked)
    members = scores.reshape(depth, -1).take(group * asked + query, axis=1)
    member, least = _least(members.reshape(-1, asked), m, mask)
    layer = member // m
    return layer * groups + group.take((member - layer * m) * asked + query), least


def _least(scores: Array, m: int, mask: int) -> tuple[Array, Array]:
    """The rows of each column's m least scores, in order, and those scores but for `mask` bits.

    Positive floats are in the same order as their bits, and a row's number in the last of those
    bits is carried along by a plain sort, which is far quicker than argsort.
    """
    keys = scores.view(np.int32).T.copy()
    keys &= ~mask
    keys |= np.arange(len(scores), dtype=np.int32)
    keys.sort(axis=1)
    top = keys.T[:m].copy()
    return top & mask, top.view(np.float32)
