"""k-means: Lloyd's iterations from the k-means++ start (Arthur and Vassilvitskii 2007)."""

from __future__ import annotations

import numpy as np

from ..records import Array
from .distance import embed
from .space import Space

MAX_STEPS = 300
TOLERANCE = 1e-4  # on the centres' squared movement, as a share of a column's variance


def kmeans(
    space: Space, rows: Array, count: int, rng: np.random.Generator, sample: int | None = None
) -> Array:
    """The cluster of each row; none of the `count` is empty. A missing value counts as the mean.

    With `sample`, the centres are fitted to that many of the rows.
    """
    points = embed(space.points(rows), space.categorical)[0]
    known = ~np.isnan(points)
    mean = np.where(known, points, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    points = np.where(known, points - mean, 0)
    points /= np.abs(points).max() or 1
    extended = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
    cluster = _closest(
        extended, _centres(extended[rng.permutation(len(rows))[:sample]], count, rng)
    )
    # Only repeated rows leave clusters empty; each of those takes a spare row.
    used, first = np.unique(cluster, return_index=True)
    spare = rng.permutation(np.delete(np.arange(len(cluster)), first))
    cluster[spare[: count - len(used)]] = np.delete(np.arange(count), used)
    return cluster


def _centres(extended: Array, count: int, rng: np.random.Generator) -> Array:
    """Lloyd's iterations, on points with a last column of ones."""
    axes = extended[:, :-1].T.astype(float, order="C")
    centres = axes.T[_spread_out(extended, count, rng)]
    settled = TOLERANCE * axes.var(axis=1).mean()
    for _ in range(MAX_STEPS):
        cluster = _closest(extended, centres)
        sizes = np.bincount(cluster, minlength=count)[:, None]
        sums = np.array([np.bincount(cluster, axis, count) for axis in axes]).T
        before, centres = centres, np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
        if ((centres - before) ** 2).sum() <= settled:
            break
    return np.asarray(centres)


def _spread_out(extended: Array, count: int, rng: np.random.Generator) -> list[int]:
    """Each further centre is drawn in proportion to its squared distance from the others."""
    axes = extended[:, :-1].T.copy()
    norms = np.einsum("ij,ij->j", axes, axes)
    chosen, away = [int(rng.integers(len(norms)))], np.full(len(norms), np.inf, dtype=np.float32)
    for u in rng.random(count - 1):
        last = chosen[-1]
        np.minimum(away, np.abs(norms + norms[last] - 2 * axes[:, last] @ axes), out=away)
        running = away.cumsum(dtype=float)
        chosen.append(int(running.searchsorted(u * running[-1])))
    return chosen


def _closest(extended: Array, centres: Array) -> Array:
    terms = np.vstack([centres.T, -(centres**2).sum(axis=1) / 2]).astype(np.float32)
    step = max(64, 2**17 // len(centres))
    blocks = (extended[at : at + step] @ terms for at in range(0, len(extended), step))
    return np.concatenate([block.argmax(axis=1) for block in blocks])
