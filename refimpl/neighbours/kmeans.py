"""k-means: Lloyd's iterations from the k-means++ start (Arthur and Vassilvitskii 2007)."""

from __future__ import annotations

import numpy as np

from ..limits import slabs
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
    axes = embed(space.points(rows), space.categorical)[0].T
    known = ~np.isnan(axes)
    mean = axes.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    axes = np.where(known, axes - mean[:, None], 0)
    extended = np.ones((len(axes) + 1, len(rows)), dtype=np.float32)
    extended[:-1] = axes / (np.abs(axes).max() or 1)
    some = extended.take(
        rng.choice(len(rows), min(sample or len(rows), len(rows)), replace=False), axis=1
    )
    cluster = _closest(extended, _centres(some, count, rng))
    # Only repeated rows leave clusters empty; each of those takes a spare row.
    if len(empty := np.flatnonzero(np.bincount(cluster, minlength=count) == 0)):
        _, first = np.unique(cluster, return_index=True)
        cluster[rng.permutation(np.delete(np.arange(len(rows)), first))[: len(empty)]] = empty
    return cluster


def _centres(extended: Array, count: int, rng: np.random.Generator) -> Array:
    """Lloyd's iterations, on axes x points with a last row of ones."""
    axes = extended[:-1].astype(float)
    centres = axes.T[_spread_out(extended[:-1], count, rng)]
    settled = TOLERANCE * axes.var(axis=1).mean()
    for _ in range(MAX_STEPS):
        cluster = _closest(extended, centres)
        sizes = np.bincount(cluster, minlength=count)[:, None]
        sums = np.array([np.bincount(cluster, axis, count) for axis in axes]).T
        before, centres = centres, np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
        if ((centres - before) ** 2).sum() <= settled:
            break
    return np.asarray(centres)


def _spread_out(axes: Array, count: int, rng: np.random.Generator) -> list[int]:
    """Each further centre is drawn in proportion to its squared distance from the others."""
    norms = np.einsum("ij,ij->j", axes, axes)
    chosen, away = [int(rng.integers(len(norms)))], np.full(len(norms), np.inf, dtype=np.float32)
    units = np.float32(2**60 / axes.size)  # running sums of whole numbers are far quicker
    for u in rng.random(count - 1):
        last = chosen[-1]
        np.minimum(away, np.abs(norms + norms[last] - 2 * axes[:, last] @ axes), out=away)
        running = (away * units).astype(np.int64).cumsum()
        chosen.append(int(running.searchsorted(int(u * running[-1]))))
    return chosen


def _closest(extended: Array, centres: Array) -> Array:
    # argmax is quick only on multiples of 64, so centres that cannot win fill up the last.
    terms = np.zeros((len(extended), len(centres) + -len(centres) % 64), dtype=np.float32)
    terms[-1] = -1e30
    terms[:-1, : len(centres)] = centres.T
    terms[-1, : len(centres)] = -np.einsum("ij,ij->i", centres, centres) / 2
    parts = slabs(extended.shape[1], terms.shape[1], least=64)
    return np.concatenate([(extended[:, part].T @ terms).argmax(axis=1) for part in parts])
