"""Screening in float32: a short list of pairs that is sure to hold every true neighbour.

One matrix product gives |p|^2 + |q|^2 - 2 p.q for a bucket of points and a block of queries.
Rounding moves that by at most e (|p|^2 + |q|^2), so shrinking the norms by 1 - e makes it a lower
bound L on the squared distance D. As |p|^2 <= 2 |q|^2 + 2 D, also D <= (L + 6 e |q|^2) / (1 - 4 e).
The k-th least upper bound is a query's reach; a point whose lower bound exceeds it is ruled out.
"""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..records import Array
from . import tree

FAR = np.float32(1e30)  # stands for an infinite distance; real ones are at most 4 per column
UNDERFLOW = 1e-35
FEW_PAIRS = 2**17  # up to here, buckets and merging twins cost more than they save
MOST_AXES = 32  # more would prune nothing further


def few_candidates(space: Array, count: int, asked: int, k: int) -> tuple[Array, Array]:
    """`candidates` for a small search without missing values: all pairs, in one batch."""
    centred = space - space[0]
    rows = (centred * (1 / (np.abs(centred).max() + 1e-300))).astype(np.float32)
    norms = np.einsum("ij,ij->i", rows, rows)
    scores = (rows[-asked:] * -2) @ rows[:count].T  # the squared distance, less |q|^2
    scores += norms[:count]
    # The k-th least of some groups' minima is no less than the k-th least of all.
    depth = max(1, count // (5 * k))
    least = scores[:, : count - count % depth].reshape(asked, depth, -1).min(axis=1)
    least.sort(axis=1)
    reach = least[:, k - 1 : k] + 4 * _error(rows.shape[1]) * norms.max()
    return _where(scores <= reach)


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
    space = space * 2.0 ** -math.frexp(largest)[1]
    points, queries, gappy = space[:count], space[-asked:], np.isnan(np.einsum("ij->j", space))
    # A missing value has no place in a tree; the other columns still bound the distance.
    used = np.flatnonzero(~gappy)[:MOST_AXES]
    coordinates = space.T[used] if len(used) else np.zeros((1, len(space)))
    size = max(
        _bucket_size(len(shares), k), min(2**20, memory // 64) // asked
    )  # few queries repay no tree
    root = tree.build(np.ascontiguousarray(coordinates[:, :count]), size)
    query_axes = np.ascontiguousarray(coordinates[:, -asked:])

    def search(batch: Array) -> Array | None:
        """The batch's pairs as query << 32 | point; None if ties make them too many to hold."""
        best = np.full((len(batch), k), FAR)  # each query's k least upper bounds
        reach = np.full(len(batch), FAR)
        axes, everyone = query_axes.take(batch, axis=1), np.arange(len(batch))
        others = tree.visits(root, axes, everyone, np.full(len(batch), -1.0), reach.take)
        found, held = [], 0
        for bucket, who in chain(tree.homes(root, axes, everyone), others):
            rows = queries.take(batch.take(who), axis=0)
            blocks = _lower_bounds(points.take(bucket, axis=0), rows, gappy, shares, k, memory)
            for block, lower, slack in blocks:
                query, member, bound = _sift(lower, slack, who[block], best, reach, len(shares))
                found.append((query, bucket.take(member), bound))
                held += len(query)
                if held > memory // 64 and len(batch) > 1:
                    return None
        query, point, bound = map(np.concatenate, zip(*found))
        close = np.flatnonzero(bound <= reach.take(query))
        return np.sort(batch.take(query.take(close)).astype(np.int64) << 32 | point.take(close))

    # Queries that lie together visit the same buckets, so they go into the same batch.
    order = np.concatenate([q for _, q in tree.homes(root, query_axes, np.arange(len(queries)))])
    pending = np.array_split(order, min(math.ceil(len(order) * k * 200 / memory), len(order)))
    while pending:
        if (pairs := search(batch := pending.pop())) is None:
            pending += np.array_split(batch, 2)
        else:
            yield (pairs >> 32).astype(np.intp), (pairs & 0xFFFFFFFF).astype(np.intp)


def _bucket_size(width: int, k: int) -> int:
    """Small buckets pay in few columns only; in many, every query visits every bucket."""
    return max(8 * k, 512 if width <= 4 else 1024 if width <= 10 else 4096)


def _error(width: int) -> float:
    return (3 * width + 12) * 2.0**-23


def _lower_bounds(
    points: Array, queries: Array, gappy: Array, shares: Array, k: int, memory: int
) -> Iterator[tuple[slice, Array, Array]]:
    """For each block of queries: lower bounds (depth x groups x queries), and 6 e |q|^2."""
    if len(queries) == 0:
        return
    count, error, has_gaps = len(points), _error(len(shares)), gappy.any()
    sample = np.sort(points[:: max(1, count // 9)], axis=0)
    centre = sample[len(sample) // 2]  # a rough median keeps the norms, and so the error, small
    if has_gaps:
        centre = np.where(np.isnan(centre), np.fmax(sample[0], -1), centre)
    depth = max(1, min(int(math.sqrt(count / k) * 0.8), count // (4 * k)))
    groups = -(-count // depth)
    left, _ = _terms(points - centre, gappy, error, is_query=False)
    right, norms = _terms(queries - centre, gappy, error, is_query=True)
    slack = norms * np.float32(6 * error * (len(shares) if has_gaps else 1)) + np.float32(UNDERFLOW)
    # Small blocks stay in the cache; wide rows need larger ones to keep BLAS busy.
    step = max(1, min(max(2**18 // count, 4 * len(shares)), memory // (32 * count)))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        lower = np.empty((depth * groups, len(norms[block])), dtype=np.float32)
        np.matmul(left, right[block].T, out=lower[:count])
        if has_gaps:
            _scale_up(lower[:count], points, queries[block], gappy, shares)
        lower[count:] = np.inf
        yield block, lower.reshape(depth, groups, -1), slack[block]


def _terms(rows: Array, gappy: Array, error: float, *, is_query: bool) -> tuple[Array, Array]:
    """Rows extended so that a point's dot product with a query is the lower bound; and norms."""
    width, gaps = rows.shape[1], np.count_nonzero(gappy)
    terms = np.empty((len(rows), width + 2 + 2 * gaps), dtype=np.float32)
    values = terms[:, :width]
    values[:] = rows
    square_at, one_at = width + is_query * (1 + gaps), width + (not is_query) * (1 + gaps)
    terms[:, one_at] = 1
    if gaps:
        terms[:, one_at + 1 : one_at + 1 + gaps] = ~np.isnan(values[:, gappy])
        values[np.isnan(values)] = 0
        terms[:, square_at + 1 : square_at + 1 + gaps] = values[:, gappy] ** 2 * (1 - error)
    norms = np.einsum("ij,ij->i", values, values)
    complete = np.einsum("ij,ij,j->i", values, values, ~gappy) if gaps else norms
    terms[:, square_at] = complete * np.float32(1 - error)
    if is_query:
        values *= -2
    return terms, norms


def _scale_up(lower: Array, points: Array, queries: Array, gappy: Array, shares: Array) -> None:
    """Scale sums over the shared columns up to all columns."""
    part = (shares[gappy] / shares.sum()).astype(np.float32)
    shared = (~np.isnan(points[:, gappy]) * part) @ (~np.isnan(queries[:, gappy])).T.astype("f4")
    shared += np.float32(shares[~gappy].sum() / shares.sum())
    if gappy.all():
        lower[shared == 0], shared[shared == 0] = FAR, 1
    lower /= shared


def _sift(
    lower: Array, slack: Array, who: Array, best: Array, reach: Array, width: int
) -> tuple[Array, Array, Array]:
    """Tighten `best` and `reach`; return the (query, member, lower bound) still within reach."""
    depth, groups, count = lower.shape
    least = lower.min(axis=0)  # the only pass over all pairs
    near = np.flatnonzero(least.min(axis=0) <= reach.take(who) + np.float32(UNDERFLOW))
    who, least = who.take(near), least.T[near]
    upper = (least + slack.take(near)[:, None]) * np.float32(1 + 8 * _error(width))
    merged = np.concatenate([best.take(who, axis=0), upper], axis=1)
    merged.sort(axis=1)
    best[who] = merged[:, : best.shape[1]]
    reach[who] = limit = merged[:, best.shape[1] - 1] + np.float32(UNDERFLOW)
    row, group = _where(least <= limit[:, None])
    members = lower.reshape(depth, -1).take(group * count + near.take(row), axis=1)
    layer, pair = _where(members <= limit.take(row))
    bound = members.take(layer * len(row) + pair)
    return who.take(row.take(pair)), layer * groups + group.take(pair), bound


def _where(mask: Array) -> tuple[Array, Array]:
    """`np.nonzero` of a matrix, but quicker."""
    flat = mask.ravel().nonzero()[0]
    row = flat // max(1, mask.shape[1])
    return row, flat - row * mask.shape[1]
