"""Bounds on squared distances, from matrix products in float32.

One product gives |p|^2 + |q|^2 - 2 p.q for a bucket of points and a block of queries. Rounding
moves that by at most e (|p|^2 + |q|^2), so shrinking the norms by 1 - e makes it a lower bound L on
the squared distance D. As |p|^2 <= 2 |q|^2 + 2 D, also D <= (L + 6 e |q|^2) / (1 - 4 e).

Coordinates are stored as axes x rows, and lie within -1..1.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..limits import slabs
from ..records import Array

FAR = np.float32(1e30)  # stands for an infinite distance; real ones are at most 4 per column
BEYOND = 1e33  # the distance of points that only fill up the last group
UNDERFLOW = 1e-35


def error(width: int) -> float:
    """The e above."""
    return (3 * width + 12) * 2.0**-23


def rough_median(axes: Array) -> Array:
    """A centre that keeps the norms, and with them the error, small."""
    sample = axes[:, :: max(1, axes.shape[1] // 9)].copy()
    sample.sort(axis=1)
    return sample[:, sample.shape[1] // 2]


def lower_bounds(
    points: Array, queries: Array, gappy: Array, shares: Array, k: int, memory: int
) -> Iterator[tuple[slice, Array, Array]]:
    """For each block of queries: lower bounds (depth x groups x queries), and 6 e |q|^2."""
    count, e, has_gaps = points.shape[1], error(len(shares)), gappy.any()
    centre = rough_median(points)
    if has_gaps:
        centre = np.where(np.isnan(centre), np.fmin.reduce(points, axis=1, initial=1), centre)
    depth = max(1, min(int(math.sqrt(count / k) * 0.8), count // (4 * k)))
    points = np.hstack([points, points[:, : -count % depth]])
    left, _ = _terms(points, centre, gappy, e, is_query=False)
    right, norms = _terms(queries, centre, gappy, e, is_query=True)
    slack = norms * np.float32(6 * e * (len(shares) if has_gaps else 1)) + np.float32(UNDERFLOW)
    # Small blocks stay in the cache; wide rows need larger ones to keep BLAS busy.
    size = min(max(2**20, 6 * len(shares) * count), memory // 32)
    for block in slabs(len(norms), count, size=size):
        lower = products(left, right[:, block], depth)
        flat = lower.reshape(points.shape[1], -1)
        if has_gaps:
            _scale_up(flat, points[gappy], queries[gappy, block], gappy, shares)
        flat[count:] = BEYOND
        yield block, lower, slack[block]


def upper_bounds(lower: Array, slack: Array, width: int) -> Array:
    """From lower bounds and their queries' 6 e |q|^2. They are above 0."""
    return np.asarray((lower + slack) * np.float32(1 + 8 * error(width)) + np.float32(UNDERFLOW))


def products(left: Array, right: Array, depth: int) -> Array:
    """`left.T @ right`, as depth x groups x queries."""
    # BLAS has a quicker way with small products, so all but large ones are taken in layers.
    layers = depth if left.size * right.shape[1] < 2**23 else 1
    scores = left.T.reshape(layers, -1, len(left)) @ right
    return np.asarray(scores.reshape(depth, -1, right.shape[1]))


def where(mask: Array) -> tuple[Array, Array]:
    """`np.nonzero` of a matrix, but quicker."""
    flat = mask.ravel().nonzero()[0]
    row = flat // max(1, mask.shape[1])
    return row, flat - row * mask.shape[1]


def _terms(
    axes: Array, centre: Array, gappy: Array, e: float, *, is_query: bool
) -> tuple[Array, Array]:
    """Rows extended so that a point's dot product with a query is the lower bound; and norms."""
    width, gaps = len(axes), np.count_nonzero(gappy)
    terms = np.empty((width + 2 + 2 * gaps, axes.shape[1]), dtype=np.float32)
    values = np.subtract(axes, centre[:, None], out=terms[:width])
    square_at, one_at = width + is_query * (1 + gaps), width + (not is_query) * (1 + gaps)
    terms[one_at] = 1
    if gaps:
        terms[one_at + 1 : one_at + 1 + gaps] = ~np.isnan(values[gappy])
        values[np.isnan(values)] = 0
        terms[square_at + 1 : square_at + 1 + gaps] = values[gappy] ** 2 * (1 - e)
    norms = np.einsum("ij,ij->j", values, values)
    complete = np.einsum("ij,ij,i->j", values, values, ~gappy) if gaps else norms
    terms[square_at] = complete * np.float32(1 - e)
    if is_query:
        values *= -2
    return terms, norms


def _scale_up(lower: Array, points: Array, queries: Array, gappy: Array, shares: Array) -> None:
    """Scale sums over the shared columns up to all columns, given the axes that have gaps."""
    part = (shares[gappy] / shares.sum()).astype(np.float32)
    shared = (~np.isnan(points).T * part) @ (~np.isnan(queries)).astype(np.float32)
    shared += np.float32(shares[~gappy].sum() / shares.sum())
    if gappy.all():
        lower[shared == 0], shared[shared == 0] = FAR, 1
    lower /= shared
