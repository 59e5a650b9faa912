"""Scaling, one-hot encoding and imputation, learned from real rows and without weights."""

import numpy as np

from ..limits import check_size
from ..records import Array, record
from .dataset import Dataset, real_rows
from .values import sum_of_squares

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
    centre, count = values.mean(axis=0), len(values)
    if np.isnan(centre).any():
        known = ~np.isnan(values)
        count = np.maximum(known.sum(axis=0), 1)
        centre = np.where(known, values, 0).sum(axis=0) / count
        deviations = np.where(known, values - centre, 0)
    else:
        deviations = values - centre
    spread = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / count)
    # The mean of a constant column can be off by rounding, which is not spread.
    varies = spread > 1e-14 * np.abs(centre)
    return centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies)


def standardise(values: Array, centre: Array, factor: Array) -> Array:
    """`(values - centre) * factor`."""
    z: Array = np.subtract(values, centre, order="F")
    with np.errstate(over="ignore"):
        z *= factor
    return z


def is_tame(z: Array) -> bool:
    """Whether standardised values are all known and within FARTHEST, by one quick pass."""
    return sum_of_squares(z) <= FARTHEST**2


def _expand(encoded: Array, source: Array, level: Array) -> Array:
    indicators = np.flatnonzero(level >= 0)
    if len(indicators) == 0:
        return encoded
    columns = encoded.T[source]
    for j in indicators:
        # 1 - |sign| is 1 at the level and 0 elsewhere, and keeps NaN.
        columns[j] = 1 - np.abs(np.sign(columns[j] - level[j]))
    return columns.T
