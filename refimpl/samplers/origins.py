"""Where new rows come from. An origin is the plan that they are built by, so it cannot lie.

Every origin has `base`, the input row whose class, weight and group each new row takes, and
`rows(data)`, which builds the new rows from the input.
"""

from typing import Protocol

import numpy as np

from ..algorithms.smote import between
from ..data.dataset import Dataset, take_rows
from ..data.design import fit_scaling
from ..data.dummies import one_hot_blocks
from ..limits import slabs
from ..records import Array, record


class Origin(Protocol):
    """The plan of the new rows."""

    @property
    def base(self) -> Array: ...

    def rows(self, data: Dataset) -> Array: ...


@record
class Copied:
    """Exact copies of the base rows."""

    base: Array

    def rows(self, data: Dataset) -> Array:
        return take_rows(data.encoded, self.base)


@record
class Interpolated:
    """Points at `gap` of the way from a base row to its neighbour.

    A category, and a value that one end lacks, comes from the nearer end. SMOTERAND also records
    each base's `probability` and the `weight` with which it was drawn.
    """

    base: Array
    neighbour: Array
    gap: Array
    probability: Array | None = None
    weight: Array | None = None

    def rows(self, data: Dataset) -> Array:
        return self.fill(np.empty((len(self.base), len(data.names)), order="F"), data)

    def fill(self, out: Array, data: Dataset) -> Array:
        """Write the rows into `out`, a few columns at a time, which stay in the cache."""
        categorical, nearer = data.categorical, np.where(self.gap < 0.5, self.base, self.neighbour)
        for part in slabs(out.shape[1], len(out)):
            x = data.encoded[:, part]
            new = between(take_rows(x, self.base), take_rows(x, self.neighbour), self.gap)
            from_nearer = np.isnan(new) | categorical[part]
            if from_nearer.any():
                new = np.where(from_nearer, take_rows(x, nearer), new)
            out[:, part] = new
        return out


def class_moments(data: Dataset, base: Array) -> tuple[Array, Array]:
    """The means and standard deviations (classes x columns) of the classes that `base` is from."""
    mean, factor = np.zeros((2, len(data.classes), len(data.names)))
    for c in np.flatnonzero(np.bincount(data.class_index[base])).tolist():
        mean[c], factor[c] = fit_scaling(take_rows(data.encoded, data.rows_of(c)))
    return mean, np.divide(1, factor, out=np.zeros_like(factor), where=factor > 0)


def modes(data: Dataset, member: Array, owner: Array, owners: int) -> Array:
    """Owners x columns: each category's most common level among an owner's members; else NaN.

    Dummy columns vote as the one variable that they spell, so that exactly one of them is 1.
    """
    x, blocks = take_rows(data.encoded, member), one_hot_blocks(data)
    result = np.full((owners, x.shape[1]), np.nan, order="F")
    for j in np.setdiff1d(np.flatnonzero(data.categorical), np.concatenate([[-1], *blocks])):
        result[:, j] = most_common(x[:, j], owner, owners)
    for block in blocks:
        is_one = x[:, block] == 1
        level = np.where(is_one.any(axis=1), is_one.argmax(axis=1), np.nan)
        winner = most_common(level, owner, owners)[:, None]
        result[:, block] = np.where(np.isnan(winner), np.nan, winner == np.arange(len(block)))
    return result


def most_common(codes: Array, owner: Array, owners: int) -> Array:
    """Each owner's most frequent known code; on a tie the one listed first. NaN if it has none."""
    known = ~np.isnan(codes)
    size = int(np.fmax.reduce(codes, initial=0)) + 1
    cell = owner[known].astype(np.int64) * size + codes[known].astype(np.int64)
    cells, first, votes = np.unique(cell, return_index=True, return_counts=True)
    ranked = cells[np.lexsort((first, -votes))]
    who, best = np.unique(ranked // size, return_index=True)
    result = np.full(owners, np.nan)
    result[who] = ranked[best] % size
    return result
