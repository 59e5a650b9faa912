"""Screening in float32: a short list of pairs that is sure to hold every true neighbour.

A query's reach is a squared distance within which k points are known to lie. A point whose lower
bound exceeds it is ruled out. Points are bounded in groups, by the least bound in each, so that one
pass over all pairs rules out nearly all of them.
"""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..data.duplicates import run_starts
from ..limits import slabs
from ..records import Array
from . import tree
from .bounds import BEYOND, FAR, error, lower_bounds, products, upper_bounds, where
from .distance import squared_distance

FEW_PAIRS = 2**17  # up to here, buckets and merging twins cost more than they save
MOST_AXES = 32  # more would prune nothing further

Found = tuple[Array, Array, Array, Array]
"""Pairs: query, point, lower bound, upper bound."""


def lone_candidates(points: Array, query: Array, k: int, categorical: Array) -> Array:
    """The points that one query must consider. Measuring all is quicker than preparing a screen."""
    parts = slabs(len(points), len(query), least=2**13)
    rough = np.concatenate([squared_distance(points[at] - query, categorical) for at in parts])
    # Summed in another order, a distance can differ in its last digits.
    return np.flatnonzero(rough <= np.partition(rough, k - 1)[k - 1] * (1 + 1e-8) + 1e-300)


def few_candidates(space: Array, count: int, asked: int, k: int) -> tuple[Array, Array]:
    """`candidates` for a small search without missing values: all pairs, in one batch."""
    centred = space.T - space[0, :, None]
    axes = np.ones((len(centred) + 1, len(space)), dtype=np.float32)
    values = np.multiply(centred, 1 / (np.abs(centred).max() + 1e-300), out=axes[:-1])
    norms = np.einsum("ij,ij->j", values, values)
    depth = max(1, count // (5 * k))
    left = np.zeros((len(axes), count + -count % depth), dtype=np.float32)
    left[:-1, :count] = values[:, :count] * -2
    left[-1, :count], left[-1, count:] = norms[:count], BEYOND
    scores = products(left, axes[:, -asked:], depth)  # the squared distance, less |q|^2
    reach = _kth_least(scores.min(axis=0), k) + 4 * error(len(values)) * norms.max()
    is_near = scores.reshape(depth, -1) <= reach[None].repeat(scores.shape[1], axis=0).ravel()
    point, query = where(is_near.reshape(-1, asked))
    return sorted_pairs(query, point)


def candidates(
    space: Array, count: int, asked: int, shares: Array, k: int, memory: int
) -> Iterator[tuple[Array, Array]]:
    """Batches of (query, point) pairs, sorted. All pairs of a query are in one batch.

    The points are the first `count` rows of `space`, and the queries its last `asked`. `shares`
    says what part of a column each coordinate stands for.
    """
    largest = max(
        np.fmax.reduce(space, None, initial=1e-150), -np.fmin.reduce(space, None, initial=0)
    )
    axes = np.multiply(space.T, 2.0 ** -math.frexp(largest)[1], order="C")
    gappy, first = np.isnan(axes.sum(axis=1)), len(space) - asked
    # A missing value has no place in a tree; the other columns still bound the distance.
    used = np.flatnonzero(~gappy)[:MOST_AXES]
    coordinates = axes[used] if len(used) else np.zeros((1, len(space)))
    root = tree.build(coordinates, count, bucket_size(len(shares), asked, k, memory))

    def search(batch: Array) -> tuple[Array, Array] | None:
        """The batch's pairs; None if ties make them too many to hold."""
        reach, everyone = np.full(len(batch), FAR), np.arange(len(batch))
        queries, places = (part.take(first + batch, axis=1) for part in (axes, coordinates))
        others = tree.visits(root, places, everyone, np.full(len(batch), -1.0), reach.take)
        found: list[Found] = []
        held, due = 0, 3 * k * len(batch)
        for bucket, who in chain(tree.homes(root, places, everyone), others):
            if len(who) == 0:
                continue
            sides = axes.take(bucket, axis=1), queries.take(who, axis=1)
            for block, lower, slack in lower_bounds(*sides, gappy, shares, k, memory):
                found.append(_sift(lower, slack, who[block], bucket, reach, k, len(shares)))
                if (held := held + len(found[-1][0])) > due:
                    found = [_narrowed(found, reach, k)]
                    held = len(found[0][0])
                    due = max(due, 2 * held)
                    if held > memory // 128 and len(batch) > 1:
                        return None
        if held > 1.5 * k * len(batch):
            found = [_narrowed(found, reach, k)]
        query, point = (np.concatenate([part[i] for part in found]) for i in (0, 1))
        return sorted_pairs(batch.take(query), point)

    # Queries that lie together visit the same buckets, so they go into the same batch.
    homes = tree.homes(root, coordinates[:, first:], np.arange(asked))
    order = np.concatenate([queries for _, queries in homes])
    pending = np.array_split(order, min(math.ceil(asked * k * 250 / memory), asked))
    while pending:
        if (pairs := search(batch := pending.pop())) is None:
            pending += np.array_split(batch, 2)
        else:
            yield pairs


def bucket_size(width: int, asked: int, k: int, memory: int) -> int:
    """Small buckets pay only for many queries in few columns."""
    return max(8 * k, 512 << min((width - 1) // 4, 3), min(2**22, memory // 16) // asked)


def _sift(
    lower: Array, slack: Array, who: Array, bucket: Array, reach: Array, k: int, width: int
) -> Found:
    """The pairs within reach, from lower bounds (depth x groups x queries). `reach` may shrink."""
    depth, groups, count = lower.shape
    least, limit = lower.min(axis=0), reach.take(who)  # the only pass over all pairs
    is_near = least <= limit
    if np.count_nonzero(is_near) > k * count:  # the reach is loose, or not yet known
        reach[who] = limit = np.minimum(limit, upper_bounds(_kth_least(least, k), slack, width))
        is_near = least <= limit
    cell = is_near.ravel().nonzero()[0]
    group = cell // count
    query = cell - group * count
    members = lower.reshape(depth, -1).take(cell, axis=1)
    layer, pair = where(members <= limit.take(query))
    bound, query = members.take(layer * len(cell) + pair), query.take(pair)
    point = bucket.take(layer * groups + group.take(pair))
    return who.take(query), point, bound, upper_bounds(bound, slack.take(query), width)


def _kth_least(least: Array, k: int) -> Array:
    """For each column, a value that at least k of its entries do not exceed; nearly the least."""
    if (fold := len(least) // (5 * k)) > 1:
        least = least[: len(least) - len(least) % fold].reshape(fold, -1, least.shape[1]).min(0)
    ranked = least.T.copy()
    ranked.sort(axis=1)
    return ranked[:, k - 1].copy()


def _narrowed(found: list[Found], reach: Array, k: int) -> Found:
    """Shrink each reach to the query's k-th least upper bound, and keep the pairs within it."""
    query, point, lower, upper = map(np.concatenate, zip(*found))
    # Positive floats are in the same order as their bits.
    owner, bits = sorted_pairs(query, upper.view(np.int32))
    starts = run_starts(owner)
    who, kth = owner.take(starts), bits.take(starts + k - 1).astype(np.int32).view(np.float32)
    reach[who] = np.minimum(reach.take(who), kth)
    close = (lower <= reach.take(query)).nonzero()[0]
    return query.take(close), point.take(close), lower.take(close), upper.take(close)


def sorted_pairs(major: Array, minor: Array) -> tuple[Array, Array]:
    """Pairs of numbers below 2**31 in order; sorting them as one number is far quicker."""
    pairs = major.astype(np.int64, copy=False) << 32 | minor
    pairs.sort()
    major, minor = pairs >> 32, pairs & 2**32 - 1
    return major.astype(np.intp, copy=False), minor.astype(np.intp, copy=False)
