"""Bounds on squared distances in float32, from matrix products.

One product gives |p|^2 + |q|^2 - 2 p.q for a bucket of points and a block of queries. Rounding
moves that by at most e (|p|^2 + |q|^2), so shrinking the norms by 1 - e makes it a lower bound L on
the squared distance D. As |p|^2 <= 2 |q|^2 + 2 D, also D <= (L + 6 e |q|^2) / (1 - 4 e).

Categories stay codes, and add what they cost afterwards. The steps after the product can move L by
ROUNDING of itself, which the upper bounds allow for.
"""

import copy
import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..algorithms.knn import OTHER_LEVEL
from ..limits import slabs
from ..records import Array

FAR = np.float32(1e30)  # stands for an infinite distance
BEYOND = 1e33  # the distance of points that only fill up the last group
UNDERFLOW = 1e-35
ROUNDING = 2.0**-18  # relative; covers the few steps in float32 that follow the product
WIDEST = 512  # terms in a product


class Side(NamedTuple):
    """The points, or the queries."""

    numbers: Array  # rows x numeric columns
    codes: Array  # categorical columns x rows
    known: Array  # columns with gaps x rows: what `mixed` scales up by
    extra: Array  # terms x rows: what `one_hot` adds for missing codes


class Bounds:
    """Points and queries, prepared for bounding `mixed`, or `one_hot` if given `to_missing`."""

    def __init__(
        self,
        points: Array,
        queries: Array,
        categorical: Array,
        to_missing: Array | None,
        blas: bool,
    ) -> None:
        sides = (points,) if queries is points else (points, queries)
        gaps = np.any([_gaps(rows) for rows in sides], axis=0)
        numbers = [rows.compress(~categorical, 1) if categorical.any() else rows for rows in sides]
        codes = [rows.T[categorical] for rows in sides]

        # Scaling by a power of two is exact, and keeps the squares within float32's range. What
        # is too small to square in float64 must stay too small here, so that it ties in both.
        largest = max(*map(_largest, numbers), 1.0 if categorical.any() else 1e-140)
        scale = 1.0 if 1e-6 < largest < 1e6 else 2.0 ** -math.frexp(largest)[1]
        numbers = numbers if scale == 1 else [side * scale for side in numbers]

        nothing = [np.empty((0, len(rows))) for rows in sides]
        if to_missing is None:
            known, extra, other_level = [~np.isnan(rows.T[gaps]) for rows in sides], nothing, 1
        else:
            # A level against a missing one is a product too: its cost times the other's flag.
            table = to_missing[gaps[categorical]] * scale**2
            p, q = (_costs_and_flags(table, codes[i][gaps[categorical]]) for i in (0, -1))
            known, extra, other_level = nothing, [np.vstack(p), np.vstack(q[::-1])], OTHER_LEVEL
        self.points, self.queries = (
            Side(numbers[i], codes[i], known[i], extra[i]) for i in (0, -1)
        )

        self.matmul = np.matmul if blas else partial(np.einsum, "...ij,jk->...ik")
        self.columns, self.gappy = len(categorical), gaps[~categorical]
        self.gaps = int(self.gappy.sum())
        self.terms = len(self.gappy) + 2 + 2 * self.gaps + len(extra[0])
        # float32 cannot tell apart rows that are very wide, or that may share a single column.
        is_coarse = self.terms > WIDEST or (self.gaps > 0 and gaps.all())
        self.precision = np.float64 if is_coarse else np.float32
        self.e = (1.5 * self.terms + 12) * float(np.finfo(self.precision).eps)
        self.other_level = other_level * scale**2

    def of(self, batch: Array) -> "Bounds":
        """The same for some of the queries, which are then numbered from 0."""
        some, (numbers, *others) = copy.copy(self), self.queries
        some.queries = Side(numbers.take(batch, axis=0), *(part[:, batch] for part in others))
        return some

    def lower(
        self, bucket: Array, asked: Array, k: int, most: int
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Blocks of at most about `most` pairs: queries, lower bounds and each query's slack.

        The bounds are depth x groups x queries, with the bucket's points dealt out to the groups.
        """
        count = len(bucket)
        depth = max(1, min(int(math.sqrt(count / k) * 0.65), count // (4 * k)))
        bucket = np.concatenate([bucket, bucket[: -count % depth]])
        centre = self._centre(bucket)
        left, _ = self._terms(self.points, bucket, centre, is_query=False)
        right, norms = self._terms(self.queries, asked, centre, is_query=True)
        scaled_up = self.columns / max(1, self.columns - len(self.points.known))  # at most
        slack = (norms * (6 * self.e * scaled_up) + UNDERFLOW).astype(np.float32, copy=False)
        levels = [np.unique(codes[bucket], return_inverse=True) for codes in self.points.codes]

        # Small blocks stay in the cache; wide rows need larger ones to keep BLAS busy.
        for block in slabs(len(asked), count, size=min(max(2**19, 6 * left.size), most)):
            lower = self._product(left, right[:, block], depth)
            if levels:
                differing = _differing(levels, self.queries.codes[:, asked[block]])
                lower += np.float32(self.other_level) * differing
            if len(self.points.known):
                self._scale_up(lower, bucket, asked[block])
            lower[count:] = BEYOND
            yield asked[block], lower.reshape(depth, -1, lower.shape[1]), slack[block]

    def upper(self, lower: Array, slack: Array) -> Array:
        """Upper bounds, from lower bounds and their queries' slack. They are above 0."""
        return np.asarray((lower + slack) * (1 + 8 * self.e + ROUNDING) + UNDERFLOW)

    def _centre(self, bucket: Array) -> Array:
        """A rough median, which keeps the norms, and with them the error, small."""
        sample = self.points.numbers.take(bucket[:: max(1, len(bucket) // 9)], axis=0)
        sample.sort(axis=0)  # NaN goes last
        centre: Array = sample[len(sample) // 2]
        if self.gaps:
            least = np.fmin.reduce(self.points.numbers.take(bucket, axis=0))
            centre = np.nan_to_num(np.where(np.isnan(centre), least, centre))
        return centre

    def _terms(self, side: Side, rows: Array, centre: Array, is_query: bool) -> tuple[Array, Array]:
        """Terms x rows, such that a point's dot product with a query is the bound; and the norms.

            point: [    p, |p|^2,     1, extra]
            query: [-2 q,     1, |q|^2, extra]

        A square counts only if the other row has that column too. So the complete columns share
        one square and one 1, and each column with gaps has its own.
        """
        width, each = len(centre), 1 + self.gaps
        # numpy is quickest along the longer runs.
        terms = np.empty((self.terms, len(rows)), self.precision, "C" if width < 32 else "F")
        values, extra = terms[:width], terms[width + 2 * each :]
        first, second = terms[width : width + each], terms[width + each : width + 2 * each]
        squares, ones = (second, first) if is_query else (first, second)
        np.subtract(side.numbers.take(rows, axis=0).T, centre[:, None], out=values)
        ones[0] = 1
        if self.gaps:
            ones[1:] = ~np.isnan(values[self.gappy])
            values[np.isnan(values)] = 0
            squares[1:] = values[self.gappy] ** 2
        complete = values[~self.gappy] if self.gaps else values
        squares[0] = np.einsum("ij,ij->j", complete, complete)
        norms = squares.sum(axis=0)
        squares *= 1 - self.e
        if len(extra):
            extra[:] = side.extra[:, rows]
        if is_query:
            values *= -2
        return terms, norms

    def _product(self, left: Array, right: Array, depth: int) -> Array:
        """`left.T @ right` in float32."""
        # BLAS has a quicker way with small products, so all but large ones are taken in layers.
        layers = depth if left.size * right.shape[1] < 2**23 else 1
        product: Array = self.matmul(left.T.reshape(layers, -1, len(left)), right)
        return product.reshape(-1, right.shape[1]).astype(np.float32, copy=False)

    def _scale_up(self, lower: Array, bucket: Array, asked: Array) -> None:
        """Scale sums over the shared columns up to all columns, in place."""
        p, q = self.points.known[:, bucket], self.queries.known[:, asked]
        shared = self.matmul(p.T.astype(np.float32), q.astype(np.float32))
        shared += self.columns - len(p)
        lower *= self.columns
        if len(p) == self.columns:
            share_none = shared == 0
            lower += FAR * share_none
            shared += share_none
        lower /= shared


def _differing(levels: list[tuple[Array, Array]], codes: Array) -> Array:
    """Points x queries: in how many categories both have a level, and not the same one."""
    count = np.zeros((len(levels[0][1]), codes.shape[1]), np.min_scalar_type(len(levels)))
    for (level, level_of_point), code in zip(levels, codes):
        differs = (level[:, None] < code) | (level[:, None] > code)  # false for NaN
        count += differs.view(np.uint8).take(level_of_point, axis=0)
    return count


def _costs_and_flags(table: Array, codes: Array) -> tuple[Array, Array]:
    """Each code's entry in its column's row of the table, or 0; and whether it is missing."""
    entries = np.take_along_axis(table, np.nan_to_num(codes).astype(np.intp), axis=1)
    return np.where(np.isnan(codes), 0, entries), np.isnan(codes)


def _gaps(rows: Array) -> Array:
    """Which columns have a missing value."""
    if np.isnan(rows.max()):
        return np.asarray(np.isnan(rows).any(axis=0))
    return np.zeros(rows.shape[1], dtype=bool)


def _largest(values: Array) -> float:
    high, low = np.fmax.reduce(values, None, initial=0), np.fmin.reduce(values, None, initial=0)
    return float(max(high, -low))
