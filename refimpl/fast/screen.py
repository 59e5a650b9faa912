"""`candidates` for `nearest`: short lists that are sure to hold every true neighbour.

A query's reach is a squared distance within which k points are known to lie. A bucket beyond it is
skipped, and a point whose lower bound exceeds it is ruled out. Points are bounded in groups, by the
least bound in each, so that one pass over all pairs rules out nearly all of them.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from ..algorithms.nearest import Shortlists
from ..limits import MEMORY, slabs
from ..records import Array
from . import buckets
from .bounds import FAR, Bounds

MOST_AXES = 32  # a tree on more would skip nothing further


class Pairs(NamedTuple):
    """Pairs that are not ruled out, with bounds on their squared distance."""

    query: Array
    point: Array
    lower: Array
    upper: Array


def screen(
    points: Array,
    queries: Array,
    k: int,
    categorical: Array | None = None,
    to_missing: Array | None = None,
    memory: int = MEMORY,
    blas: bool = True,
) -> Shortlists:
    """Shortlists for `euclidean`; given `categorical` for `mixed`; given both for `one_hot`."""
    if len(queries) == 0:
        return
    k, width = min(k, len(points)), points.shape[1]
    categorical = np.zeros(width, dtype=bool) if categorical is None else categorical
    bounds = Bounds(points, queries, categorical, to_missing, blas)
    # A missing value has no place in a tree; the other columns still bound the distance.
    size = _bucket_size(width, len(queries), k, memory)
    axes = np.flatnonzero(~bounds.gappy)[: MOST_AXES if len(points) > size else 0]
    root = buckets.build(bounds.points.numbers.T[axes], size)

    # Queries that lie together visit the same buckets, so they go into the same batch.
    homes = buckets.homes(root, bounds.queries.numbers.T[axes], np.arange(len(queries)))
    order = np.concatenate([asked for _, asked in homes])
    batches = [order[part] for part in slabs(len(order), k, size=memory // 160)]
    while batches:
        batch = batches.pop()
        pairs = _search(bounds.of(batch), root, axes, k, memory)
        if pairs is None:
            batches += np.array_split(batch, 2)
        else:
            yield from _shortlists(pairs, batch, width)


def _bucket_size(width: int, queries: int, k: int, memory: int) -> int:
    """Small buckets pay only for many queries in few columns."""
    size = 512 << min((width - 1) // 4, 3)  # doubles with every four columns, up to 4,096
    return max(8 * k, 1024, size, min(2048 * size, memory // 16) // queries)


def _search(bounds: Bounds, root: buckets.Node, axes: Array, k: int, memory: int) -> Pairs | None:
    """The pairs that the queries must measure; None if ties make them too many to hold."""
    places, count = bounds.queries.numbers.T[axes], len(bounds.queries.numbers)
    reach, everyone = np.full(count, FAR), np.arange(count)
    homes = buckets.homes(root, places, everyone)
    others = buckets.visits(root, places, everyone, np.full(count, -1.0), reach)
    found: list[Pairs] = []
    held, room = 0, 3 * k * count
    for bucket, visitors in chain(homes, others):
        for asked, lower, slack in bounds.lower(bucket, visitors, k, memory // 32):
            found.append(_sift(bounds, lower, slack, asked, bucket, reach, k))
            held += len(found[-1].query)
            if held > room:
                found = [_narrowed(_joined(found), reach, k)]
                held = len(found[0].query)
                room = max(room, 2 * held)
                if held > memory // 100 and count > 1:
                    return None
    pairs = _joined(found)
    return _narrowed(pairs, reach, k) if held > 1.2 * k * count else pairs


def _sift(
    bounds: Bounds, lower: Array, slack: Array, asked: Array, bucket: Array, reach: Array, k: int
) -> Pairs:
    """The pairs within reach, from lower bounds (depth x groups x queries). `reach` may shrink."""
    depth, groups, _ = lower.shape
    least = lower.min(axis=0)  # the only pass over all pairs
    limit = reach.take(asked)
    is_near = least <= limit
    if np.count_nonzero(is_near) > k * len(asked):  # the reach is loose, or not yet known
        reach[asked] = limit = np.minimum(limit, bounds.upper(_kth_least(least, k), slack))
        is_near = least <= limit
    cell, group, query = _where(is_near)
    members = lower.reshape(depth, -1).take(cell, axis=1)  # depth x near groups
    member, layer, near = _where(members <= limit.take(query))
    bound, query = members.take(member), query.take(near)
    point = bucket.take(layer * groups + group.take(near))
    return Pairs(asked.take(query), point, bound, bounds.upper(bound, slack.take(query)))


def _kth_least(least: Array, k: int) -> Array:
    """For each column, a value that at least k of its entries do not exceed; nearly the least."""
    if (fold := len(least) // (10 * k)) > 1:
        least = least[: len(least) - len(least) % fold].reshape(fold, -1, least.shape[1]).min(0)
    ranked = least.T.copy()
    ranked.sort(axis=1)
    return ranked[:, k - 1]


def _narrowed(pairs: Pairs, reach: Array, k: int) -> Pairs:
    """Shrink each reach to the query's k-th least upper bound, and keep the pairs within it."""
    # Positive floats are in the same order as their bits.
    starts, bits = _by_query(pairs.query, pairs.upper.view(np.int32))
    met = np.flatnonzero(np.diff(starts, append=len(bits)))  # those that have been home already
    reach[met] = np.minimum(reach[met], bits.take(starts[met] + k - 1).view(np.float32))
    close = np.flatnonzero(pairs.lower <= reach.take(pairs.query))
    return Pairs(*(field.take(close) for field in pairs))


def _shortlists(pairs: Pairs, batch: Array, width: int) -> Shortlists:
    """The queries whose lists are equally long go together, in blocks that stay in the cache."""
    starts, point = _by_query(pairs.query, pairs.point)
    lengths = np.diff(starts, append=len(point))
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        alike = np.flatnonzero(lengths == length)
        for block in slabs(len(alike), length * width):
            asked = alike[block]
            yield batch[asked], point.take(starts[asked, None] + np.arange(length)).astype(np.intp)


def _by_query(query: Array, value: Array) -> tuple[Array, Array]:
    """Where each query's values start, and the values (int32) in order of query, then of value."""
    keys = query.astype(np.int64, copy=False) << 32 | value  # far quicker to sort than two keys
    keys.sort()
    sizes = np.bincount(query)
    return sizes.cumsum() - sizes, keys.astype(np.int32)


def _joined(found: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*found)))


def _where(mask: Array) -> tuple[Array, Array, Array]:
    """The flat index, row and column of each true cell; several times quicker than `nonzero`."""
    cell = np.flatnonzero(mask)
    row = cell // max(1, mask.shape[1])
    return cell, row, cell - row * mask.shape[1]
