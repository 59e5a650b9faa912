"""Where new rows come from. An origin is the plan that they are built by, so it cannot lie.

Every origin has `base`, the input row whose class, weight and group each new row takes, and
`column(data, j)`, which gives the new rows' values in one column.
"""

from typing import Protocol

import numpy as np

from ..data.dataset import Dataset
from ..records import Array, record


class Origin(Protocol):
    """The plan of the new rows."""

    @property
    def base(self) -> Array: ...

    def column(self, data: Dataset, j: int) -> Array: ...


@record
class Copied:
    """Exact copies of the base rows."""

    base: Array

    def column(self, data: Dataset, j: int) -> Array:
        return data.encoded[:, j].take(self.base)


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

    @property
    def nearer(self) -> Array:
        return np.where(self.gap < 0.5, self.base, self.neighbour)

    def column(self, data: Dataset, j: int) -> Array:
        values = data.encoded[:, j]
        if data.schema.columns[j].levels is not None:
            return values.take(self.nearer)
        start = values.take(self.base)
        new: Array = start + self.gap * (values.take(self.neighbour) - start)
        missing = np.isnan(new)
        return np.where(missing, values.take(self.nearer), new) if missing.any() else new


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


def mean_known(values: Array, owner: Array, owners: int) -> Array:
    """Each owner's mean over its known values; NaN if it has none."""
    known = ~np.isnan(values)
    counts = np.bincount(owner[known], minlength=owners)
    return np.asarray(
        np.bincount(owner[known], values[known], owners) / np.where(counts, counts, np.nan)
    )
