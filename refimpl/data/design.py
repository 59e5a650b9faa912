"""Scaling, one-hot encoding and imputation, learned from real rows and without weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..limits import check_size, slabs
from ..records import Array, record
from .dataset import Dataset, copy_by_column, real_rows
from .values import largest

FARTHEST = 1e9  # standard deviations; beyond this, powers and sums would overflow


@record
class Design:
    """Turns encoded rows into a matrix of plain numbers: `(value - centre) * factor`.

    A numeric column is standardised. A level becomes a centred 0/1 indicator, unscaled so that a
    rare level does not become a huge number; two levels share one. A missing value becomes 0,
    which is the mean.
    """

    source: Array  # the encoded column behind each design column
    level: Array  # the code that it indicates, or -1 for a numeric column
    centre: Array
    factor: Array  # 0 for a constant column

    def __call__(self, encoded: Array) -> Array:
        z = standardise(_expand(encoded, self.source, self.level), self.centre, self.factor)
        if not is_tame(z):
            z[np.isnan(z)] = 0
            z.clip(-FARTHEST, FARTHEST, out=z)
        return z


def fit_design(data: Dataset) -> Design:
    """Learn the design matrix of `data`."""
    plan = []
    for j, column in enumerate(data.schema.columns):
        size = None if column.levels is None else len(column.levels)
        codes = [-1] if size is None else range(size) if size > 2 else [1]
        plan += [(j, code) for code in codes]
    check_size(len(data), len(plan), "with one column for each level, the table")
    source, level = np.array(plan).T.copy()
    centre, factor = fit_scaling(_expand(real_rows(data).encoded, source, level))
    return Design(source, level, centre, np.where(level < 0, factor, factor > 0))


def fit_scaling(values: Array) -> tuple[Array, Array]:
    """Each column's mean and 1 / standard deviation over its known values; 0 if it is constant."""
    centre, spread = np.empty((2, values.shape[1]))
    with _by_column():
        for part in slabs(values.shape[1], len(values)):
            centre[part], spread[part] = _mean_and_spread(values[:, part])
    # The mean of a constant column can be off by rounding, which is not spread.
    varies = spread > 1e-14 * np.abs(centre)
    return centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies)


def _mean_and_spread(values: Array) -> tuple[Array, Array]:
    count = np.full(values.shape[1], len(values))
    mean = values.sum(axis=0) / count
    deviations = values - mean
    for j in np.flatnonzero(np.isnan(mean)):
        known = values[:, j].compress(~np.isnan(values[:, j]))
        count[j] = max(len(known), 1)
        mean[j] = known.sum() / count[j]
        deviations[: len(known), j], deviations[len(known) :, j] = known - mean[j], 0
    return mean, np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / count)


def standardise(values: Array, centre: Array, factor: Array) -> Array:
    """`(values - centre) * factor`."""
    turned = None if values.flags.f_contiguous else copy_by_column(values)
    with _by_column():
        z: Array = np.subtract(values if turned is None else turned, centre, out=turned)
        z *= factor
    return z


@contextmanager
def _by_column() -> Iterator[None]:
    """numpy would join short columns through a buffer, which takes longer than the arithmetic."""
    with np.errstate(over="ignore"):  # leaving it restores the buffer's size too
        np.setbufsize(256)
        yield


def is_tame(z: Array) -> bool:
    """Whether standardised values are all known and within FARTHEST."""
    return largest(z) <= FARTHEST


def _expand(encoded: Array, source: Array, level: Array) -> Array:
    if len(source) == encoded.shape[1]:
        return encoded  # the code of two levels is its own indicator
    columns = encoded.T[source]
    for j in np.flatnonzero(np.bincount(source)[source] > 1):
        # 1 - |sign| is 1 at the level and 0 elsewhere, and keeps NaN.
        columns[j] = 1 - np.abs(np.sign(columns[j] - level[j]))
    return columns.T
