"""A Dataset's rows as points, so that samplers can speak of neighbours by row index."""

import numpy as np

from ..algorithms.nearest import is_other, mixed
from ..data.dataset import Dataset, real_rows, take_rows
from ..data.design import fit_scaling, standardise
from ..records import Array, record
from .search import search


@record
class Space:
    """Rows, and the scaling under which they are compared."""

    encoded: Array
    categorical: Array
    scaling: tuple[Array, Array] | None = None  # each column's centre and factor

    def points(self, rows: Array) -> Array:
        """The scaled coordinates of some rows."""
        points = take_rows(self.encoded, rows)
        return standardise(points, *self.scaling) if self.scaling else points

    def near(self, rows: Array, among: Array, k: int) -> tuple[Array, Array]:
        """For each of `rows`, the nearest `k` of `among` (or all there are), with distances."""
        points = self.points(among)
        queries = points if rows is among else self.points(rows)
        index, distance = search(points, queries, min(k, len(among)), self.categorical)
        return among.take(index), distance

    def closest(self, rows: Array, among: Array, k: int) -> Array:
        """`near` without the distances."""
        return self.near(rows, among, k)[0]

    def neighbours(self, rows: Array, k: int, among: Array | None = None) -> Array:
        """Each row's `k` nearest others, among all rows or some that include it."""
        index = self.closest(rows, np.arange(len(self.encoded)) if among is None else among, k + 1)
        return np.asarray(index[is_other(index, rows)].reshape(len(rows), index.shape[1] - 1))

    def distance(self, a: Array, b: Array) -> Array:
        """The squared distance between points."""
        return mixed(a, b, self.categorical)


def space_of(data: Dataset, *, scale: bool) -> Space:
    """With `scale`, numeric columns are in standard deviations of the real rows."""
    categorical = data.categorical
    if not scale:
        return Space(data.encoded, categorical)
    centre, factor = fit_scaling(real_rows(data).encoded)
    centre[categorical], factor[categorical] = 0, 1
    return Space(data.encoded, categorical, (centre, factor))
