"""Scaling, one-hot encoding and imputation, learned from real rows and without weights."""

import numpy as np

from ..algorithms.one_hot import Category, Matrix, OneHot
from ..limits import check_size, slabs
from ..records import Array, record
from .dataset import Dataset, real_rows
from .values import slots

FARTHEST = 1e9  # standard deviations; beyond this, powers and sums would overflow
FEW_LEVELS = 16  # up to here, a column for each level is as cheap as codes
JOINT_CODES = 4_096
SPARE_COLUMNS = 100  # a design that adds no more than this to the table's columns is small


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
        """Rows x design columns."""
        check_size(len(encoded), len(self.source), "with one column for each level, the table")
        return self._columns(encoded, np.arange(len(self.source)))

    @property
    def has_many_levels(self) -> bool:
        """Whether a column for each level would make the table much wider."""
        return bool(len(self.source) > self.source[-1] + 1 + SPARE_COLUMNS)

    def columns_of_each(self) -> list[Array]:
        """The design columns of each encoded column."""
        return np.split(np.arange(len(self.source)), np.flatnonzero(np.diff(self.source)) + 1)

    def compact(self, encoded: Array, few_levels: int = FEW_LEVELS) -> Matrix:
        """The same matrix, for products: if it has many levels, they stay codes."""
        if not self.has_many_levels:
            return self._columns(encoded, np.arange(len(self.source)))
        widths = np.bincount(self.source)
        stored = np.flatnonzero(widths[self.source] <= few_levels)
        groups = _joinable(widths, np.flatnonzero(widths > few_levels))
        codes = np.zeros((len(encoded), len(groups)), dtype=np.intp, order="F")
        for joint, group in zip(codes.T, groups):
            for j in group:
                joint *= widths[j] + 1
                joint += slots(encoded[:, j], widths[j])
        categories = tuple(tuple(map(self._category, group)) for group in groups)
        return OneHot(self._columns(encoded, stored), stored, categories, codes)

    def _category(self, j: int) -> Category:
        first, end = self.source.searchsorted([j, j + 1]).tolist()
        share, factor = self.centre[first:end, None], self.factor[first:end, None]
        return Category(first, (1 - share) * factor, -share * factor)

    def _columns(self, encoded: Array, wanted: Array) -> Array:
        source, level = self.source[wanted], self.level[wanted]
        z: Array = encoded.T[source].T
        missing = np.isnan(z)
        for j in np.flatnonzero(level >= 0):
            z[:, j] = z[:, j] == level[j]
        standardise(z, self.centre[wanted], self.factor[wanted], out=z)
        z[missing] = 0
        return z.clip(-FARTHEST, FARTHEST, out=z)


def _joinable(widths: Array, columns: Array) -> list[list[int]]:
    """The columns in groups, each of one column or with at most JOINT_CODES combinations."""
    groups: list[list[int]] = []
    for j in sorted(columns.tolist(), key=widths.__getitem__):
        if groups and np.prod(widths[[*groups[-1], j]] + 1) <= JOINT_CODES:
            groups[-1].append(j)
        else:
            groups.append([j])
    return groups


def fit_design(data: Dataset) -> Design:
    """Learn the design matrix of `data`."""
    encoded = real_rows(data).encoded
    sizes = np.array([len(column.levels or ()) for column in data.schema.columns])
    widths = np.where(sizes > 2, sizes, 1)
    source = np.arange(len(sizes)).repeat(widths)
    level = np.where(data.categorical, 1, -1)[source]
    centre, factor = (values[source] for values in fit_scaling(encoded))
    for j, first in zip(np.flatnonzero(sizes > 2), source.searchsorted(np.flatnonzero(sizes > 2))):
        counts = np.bincount(slots(encoded[:, j], sizes[j]), minlength=sizes[j] + 1)[:-1]
        own, share = slice(first, first + sizes[j]), counts / max(counts.sum(), 1)
        level[own], centre[own], factor[own] = np.arange(sizes[j]), share, share * (1 - share)
    return Design(source, level, centre, np.where(level < 0, factor, factor > 0))


def fit_scaling(values: Array) -> tuple[Array, Array]:
    """Each column's mean and 1 / standard deviation over its known values; 0 if it is constant."""
    centre, spread = np.empty((2, values.shape[1]))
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


def standardise(values: Array, centre: Array, factor: Array, out: Array | None = None) -> Array:
    """`(values - centre) * factor`, stored by column."""
    z: Array = np.subtract(values, centre, out=out, order="F")
    with np.errstate(over="ignore"):
        z *= factor
    return z
