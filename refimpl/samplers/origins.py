"""Where new rows come from. An origin is the plan that they are built by, so it cannot lie.

Every origin has `base`, the input row whose class, weight and group each new row takes, and
`rows(data)`, which builds the new rows from the input.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ..data.dataset import Dataset, take_rows
from ..data.values import has_gaps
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
        """Write the rows into `out`, a few columns at a time."""
        categorical = data.categorical
        for part in slabs(out.shape[1], len(out)):
            columns = data.encoded[:, part]
            start, new = take_rows(columns, self.base), take_rows(columns, self.neighbour)
            new -= start
            new *= self.gap[:, None]
            np.add(start, new, out=out[:, part])
            if has_gaps(new) or np.count_nonzero(categorical[part]):
                nearer = take_rows(columns, np.where(self.gap < 0.5, self.base, self.neighbour))
                np.copyto(out[:, part], nearer, where=np.isnan(new) | categorical[part])
        return out


def by_column(column: Callable[[Dataset, int], Array], data: Dataset) -> Array:
    """New rows from a function that makes one column of them."""
    return np.array([column(data, j) for j in range(len(data.names))]).T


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
