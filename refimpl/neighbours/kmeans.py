"""k-means: Lloyd's iterations from the k-means++ start (Arthur and Vassilvitskii 2007).

A category of three or more levels is a one-hot vector of length 1 / sqrt(2), so that two levels
are 1 apart, as in `mixed`. A missing value is its column's mean.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..data.design import fit_scaling
from ..limits import slabs
from ..records import Array
from .space import Space

MAX_STEPS = 300
TOLERANCE = 1e-4  # on the centres' squared movement, as a share of a column's variance
MANY_LEVELS = 32  # past this, one-hot vectors are not written out
HOT = 0.5**0.5


class Coded(NamedTuple):
    """A column of many levels. The code after the last level stands for a missing one."""

    codes: Array
    shares: Array  # of the levels
    hot: float  # the length of a one-hot vector

    def dots(self, centres: Array) -> Array:
        """Codes x centres: the dot products with centres (centres x levels)."""
        return np.asarray(self.hot * np.vstack([centres.T, centres @ self.shares]), np.float32)

    def sums(self, cluster: Array, count: int) -> Array:
        """Clusters x levels: the sums of their rows' vectors."""
        size = len(self.shares) + 1
        table = np.bincount(cluster * size + self.codes, minlength=count * size).reshape(count, -1)
        return np.asarray(self.hot * (table[:, :-1] + table[:, -1:] * self.shares))

    def norms(self) -> Array:
        """Each row's squared length."""
        is_missing = self.codes == len(self.shares)
        return self.hot**2 * np.where(is_missing, self.shares @ self.shares, 1)

    def of(self, rows: Array) -> Coded:
        return self._replace(codes=self.codes[rows])


def kmeans(
    space: Space, rows: Array, count: int, rng: np.random.Generator, sample: int | None = None
) -> Array:
    """The cluster of each row; none of the `count` is empty.

    With `sample`, the centres are fitted to that many of the rows.
    """
    axes, coded = _coordinates(space.points(rows), space.categorical)
    some = rng.choice(len(rows), min(sample or len(rows), len(rows)), replace=False)
    centres = _lloyd(axes.take(some, axis=1), [column.of(some) for column in coded], count, rng)
    cluster = _closest(axes, coded, centres)
    # Only repeated rows leave clusters empty; each of those takes a spare row.
    if len(empty := np.flatnonzero(np.bincount(cluster, minlength=count) == 0)):
        _, first = np.unique(cluster, return_index=True)
        cluster[rng.permutation(np.delete(np.arange(len(rows)), first))[: len(empty)]] = empty
    return cluster


def total_variance(points: Array, categorical: Array) -> float:
    """The sum of the columns' variances. A category's is half its Gini impurity."""
    _, factor = fit_scaling(points[:, ~categorical])
    variance = ((1 / factor[factor > 0]) ** 2).sum()
    for codes in points.T[categorical]:
        _, rows = np.unique(codes[~np.isnan(codes)], return_counts=True)
        shares = rows / max(1, rows.sum())
        variance += shares @ (1 - shares) / 2
    return float(variance)


def _coordinates(points: Array, categorical: Array) -> tuple[Array, list[Coded]]:
    """Axes x rows in float32, centred and within -1..1, then a row of ones; and coded columns."""
    parts, many = [points.T[~categorical]], []
    for codes in points.T[categorical]:
        levels, rows = np.unique(codes[~np.isnan(codes)], return_counts=True)
        if len(levels) <= 2:
            parts.append(np.sign(codes - np.fmin.reduce(codes))[None])
        elif len(levels) <= MANY_LEVELS:
            parts.append(np.where(np.isnan(codes), np.nan, HOT * (codes == levels[:, None])))
        else:
            many.append((levels.searchsorted(codes), rows / rows.sum()))  # NaN sorts last
    values = np.vstack(parts)
    known = ~np.isnan(values)
    mean = values.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    values = np.where(known, values - mean[:, None], 0)
    largest = np.abs(values).max(initial=1 if many else 0) or 1
    axes = np.ones((len(values) + 1, len(points)), dtype=np.float32)
    axes[:-1] = values / largest
    return axes, [Coded(codes, shares, HOT / largest) for codes, shares in many]


def _lloyd(axes: Array, coded: list[Coded], count: int, rng: np.random.Generator) -> list[Array]:
    """The centres: count x axes, and then count x levels for each coded column."""
    values = axes[:-1].astype(float)
    start = _spread_out(axes[:-1], coded, count, rng)
    centres = [values.T[start], *(c.of(start).sums(np.arange(count), count) for c in coded)]
    variances = [values.var(axis=1), *(c.hot**2 * c.shares * (1 - c.shares) for c in coded)]
    settled = TOLERANCE * np.concatenate(variances).mean()
    for _ in range(MAX_STEPS):
        cluster = _closest(axes, coded, centres)
        sizes = np.bincount(cluster, minlength=count)[:, None]
        sums = [np.array([np.bincount(cluster, v, count) for v in values]).reshape(-1, count).T]
        sums += [column.sums(cluster, count) for column in coded]
        before = centres
        centres = [np.where(sizes > 0, s / np.maximum(sizes, 1), c) for s, c in zip(sums, before)]
        if sum(((new - old) ** 2).sum() for new, old in zip(centres, before)) <= settled:
            break
    return centres


def _spread_out(axes: Array, coded: list[Coded], count: int, rng: np.random.Generator) -> Array:
    """Each further centre is drawn in proportion to its squared distance from the others."""
    norms = np.einsum("ij,ij->j", axes, axes)
    for column in coded:
        norms += column.norms()
    chosen, away = [int(rng.integers(len(norms)))], np.full(len(norms), np.inf, dtype=np.float32)
    # Running sums of whole numbers are far quicker.
    units = np.float32(2**60 / (len(norms) * (len(axes) + len(coded))))
    for u in rng.random(count - 1):
        last = chosen[-1]
        dots = axes[:, last] @ axes
        for column in coded:
            vector = column.of(np.array([last])).sums(np.zeros(1, np.intp), 1)
            dots += column.dots(vector).take(column.codes)
        np.minimum(away, np.abs(norms + norms[last] - 2 * dots), out=away)
        running = (away * units).astype(np.int64).cumsum()
        chosen.append(int(running.searchsorted(int(u * running[-1]))))
    return np.array(chosen)


def _closest(axes: Array, coded: list[Coded], centres: list[Array]) -> Array:
    """Each row's nearest centre c, which is the one with the greatest x.c - |c|^2 / 2."""
    count = len(centres[0])
    # argmax is quick only on multiples of 64, so centres that cannot win fill up the last.
    terms = np.zeros((len(axes), count + -count % 64), dtype=np.float32)
    terms[-1] = -1e30
    terms[:-1, :count] = centres[0].T
    terms[-1, :count] = -sum(np.einsum("ij,ij->i", part, part) for part in centres) / 2
    tables = [column.dots(part) for column, part in zip(coded, centres[1:])]
    cluster = np.empty(axes.shape[1], dtype=np.intp)
    for rows in slabs(len(cluster), terms.shape[1], least=64):
        scores = axes[:, rows].T @ terms
        for column, table in zip(coded, tables):
            scores[:, :count] += table[column.codes[rows]]
        cluster[rows] = scores.argmax(axis=1)
    return cluster
