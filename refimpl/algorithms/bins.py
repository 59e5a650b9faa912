"""Columns as small whole numbers, which is all that forests and boosting see of them.

A number becomes one of 256 codes, spread evenly over the column's distinct values. A category
first becomes a number: its level's rank, when the levels are sorted by their outcomes.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Array

CODES = 256
FAR = 1e300  # stands for infinity in a threshold
SHRINK = 10  # rows outside the largest class


class Bins(NamedTuple):
    """Coded columns, and what is needed to turn a cut between codes back into a threshold."""

    codes: Array  # features x rows, of one byte each
    value: Array  # the distinct values of each feature in turn, rising
    key: Array  # of each of those: feature * CODES + code

    def thresholds(self, feature: Array, cut: Array) -> Array:
        """A number above every value whose code is at most `cut`, and below all the others."""
        above = self.key.searchsorted(feature * CODES + cut, "right")
        return between(self.value[above - 1], self.value[above])


def bin_features(x: Array) -> Bins:
    """Code x (features x rows). It may hold infinities, but no NaN."""
    codes, value, key = np.empty(x.shape, dtype=np.uint8), [], []
    step = max(1, 2**16 // x.shape[1])  # features at a time, to stay in the cache
    for first in range(0, len(x), step):
        part = x[first : first + step]
        order = part.argsort(axis=1)
        ordered = np.take_along_axis(part, order, axis=1)
        is_new = np.ones(part.shape, dtype=bool)
        is_new[:, 1:] = ordered[:, 1:] > ordered[:, :-1]
        rank = is_new.cumsum(axis=1) - 1
        code = np.rint(rank * ((CODES - 1) / np.maximum(rank[:, -1:], 1))).astype(np.uint8)
        np.put_along_axis(codes[first : first + step], order, code, axis=1)
        value.append(ordered[is_new])
        key.append((first + is_new.nonzero()[0]) * CODES + code[is_new])
    return Bins(codes, np.concatenate(value), np.concatenate(key))


def between(low: Array, high: Array) -> Array:
    """About halfway, but rounded, so that neither value can be worked out from the other."""
    with np.errstate(all="ignore"):
        unit = np.ldexp(1.0, np.frexp(high - low)[1] - 3)  # a power of 2, at most 1/4 of the gap
        middle = np.rint((low + high) / 2 / unit) * unit
    return np.clip(np.where(middle < high, middle, np.where(high > FAR, FAR, low)), -FAR, FAR)


def rank_levels(
    level: Array, levels: int, y: Array, weight: Array, fold: Array | None = None
) -> tuple[Array, Array]:
    """Sort a category's levels so that a threshold parts them well (Breiman et al. 1984).

    Args:
        level: each row's level, below `levels`.
        levels: how many there are.
        y: each row's class, counted from 0.
        weight: of each row.
        fold: of each row. Among many levels, some look good by chance. With folds, a row takes
            the rank that its level earns in the other folds, so chance does not look like signal.

    Returns:
        The rank of each level, for new rows; and the rank of each training row.
    """
    classes = int(y.max()) + 1
    totals = np.bincount(level * classes + y, weight, levels * classes).reshape(levels, classes)
    prior = totals.sum(axis=0) / totals.sum()

    def excess(totals: Array) -> Array:
        """Class shares less the prior, shrunk by adding some ordinary rows to each level."""
        size = totals.sum(axis=-1, keepdims=True)
        return np.asarray((totals - size * prior) / (size + SHRINK / (1 - prior.max() + 1e-12)))

    direction = np.arange(classes)
    if classes > 2:  # the first principal component (Coppersmith, Hong and Hosking 1999)
        spread = excess(totals).T * totals.sum(axis=1) @ excess(totals)
        direction = np.linalg.eigh(spread)[1][:, -1]
        direction *= np.sign(direction[np.abs(direction).argmax()])
    score = excess(totals) @ direction
    if fold is None:
        rank = score.argsort(kind="stable").argsort()
        rank[~totals.any(axis=1)] = np.sort(rank[level])[len(y) // 2]
        return rank, rank[level]
    in_fold = np.zeros((fold.max() + 1, levels, classes))
    np.add.at(in_fold, (fold, level, y), weight)
    ordered, out_of_fold = np.sort(score), excess(totals - in_fold) @ direction
    return ordered.searchsorted(score), ordered.searchsorted(out_of_fold)[fold, level]
