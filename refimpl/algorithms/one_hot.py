"""A matrix with a column for each level of some categories, held as the levels' codes.

A product with it is a look-up, and a product with its transpose is a tally. So the work and the
memory follow the number of categories, not of levels, and `x @ w` reads as it does for an array.
Categories of few levels share one joint code, which takes one look-up for them all.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .arrays import Array


class Category(NamedTuple):
    """Side-by-side columns, one for each level. A row is all 0 where the level is unknown."""

    first: int  # the first of these columns
    own: Array  # [levels, 1]: a column's value in the rows that have its level
    other: Array  # [levels, 1]: its value in the rows that have another level

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + len(self.own))


def code_counts(group: tuple[Category, ...]) -> list[int]:
    """How many codes each category has: its levels, and a last one for an unknown level."""
    return [len(c.own) + 1 for c in group]


@dataclass(frozen=True)
class OneHot:
    """Stands for an [n, d] array, of which only some columns are stored as numbers."""

    numbers: Array  # [n, stored columns]
    stored: Array  # which of the d columns those are
    groups: tuple[tuple[Category, ...], ...]
    codes: Array  # [n, groups]: a group's codes, joined as by np.ravel_multi_index

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.stored) + sum(len(c.own) for g in self.groups for c in g)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> "OneHot":
        """`x[rows]` or `x[..., rows, :]`. Columns cannot be picked."""
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def __pow__(self, k: int) -> "OneHot":
        groups = [tuple(Category(c.first, c.own**k, c.other**k) for c in g) for g in self.groups]
        return replace(self, numbers=self.numbers**k, groups=tuple(groups))

    def __matmul__(self, w: Array) -> Array:
        """[n, d] @ [d, m] -> [n, m], or that for each of a stack of w."""
        if w.ndim == 3:
            return np.array([self @ one for one in w])
        product: Array = self.numbers @ w[self.stored]
        zero = np.zeros((1, w.shape[1]), dtype=product.dtype)
        for group, codes in zip(self.groups, self.codes.T):
            by_code = zero
            for c in group:
                part = w[c.columns]
                by_level = (c.other * part).sum(axis=0) + (c.own - c.other) * part
                pairs = by_code[:, None] + np.concatenate([by_level, zero], dtype=zero.dtype)
                by_code = pairs.reshape(len(pairs) * (len(part) + 1), w.shape[1])
            product += by_code.take(codes, axis=0)
        return product

    @property
    def T(self) -> "_Transposed":
        return _Transposed(self)

    mT = T


class _Transposed(NamedTuple):
    x: OneHot

    def __matmul__(self, g: Array) -> Array:
        """[d, n] @ [n, m] -> [d, m], or that for each of a stack of g."""
        if g.ndim == 3:
            return np.array([self @ one for one in g])
        x, m = self.x, g.shape[1]
        product = np.empty((x.shape[1], m), dtype=g.dtype)
        product[x.stored] = x.numbers.T @ g
        series = np.ascontiguousarray(g.T, dtype=float)
        for group, codes in zip(x.groups, x.codes.T):
            sizes = code_counts(group)
            joint = np.reshape(
                [np.bincount(codes, s, math.prod(sizes)) for s in series], (m, *sizes)
            )
            for axis, c in enumerate(group, 1):
                rest = tuple(a for a in range(1, joint.ndim) if a != axis)
                sums = joint.sum(axis=rest).T[:-1]  # [levels, m]: of the rows with each level
                product[c.columns] = c.own * sums + c.other * (sums.sum(axis=0) - sums)
        return product


Matrix: TypeAlias = Array | OneHot


def with_ones(x: Matrix, dtype: type = float) -> Matrix:
    """`x` after a first column of ones, whose weight is a bias."""
    if not isinstance(x, OneHot):
        return np.concatenate([np.ones((len(x), 1)), x], axis=1, dtype=dtype)
    moved = tuple(tuple(c._replace(first=c.first + 1) for c in group) for group in x.groups)
    return OneHot(dense(with_ones(x.numbers, dtype)), np.append(0, x.stored + 1), moved, x.codes)


def dense(x: Matrix) -> Array:
    """`x` as an array."""
    if not isinstance(x, OneHot):
        return x
    array = np.empty(x.shape, dtype=x.numbers.dtype)
    array[:, x.stored] = x.numbers
    for group, codes in zip(x.groups, x.codes.T):
        for c, code in zip(group, np.unravel_index(codes, code_counts(group))):
            is_own = np.arange(len(c.own))[:, None] == code
            array[:, c.columns] = (np.where(is_own, c.own, c.other) * (code < len(c.own))).T
    return array


def squared_norms(x: Matrix) -> Array:
    """The squared length of each row."""
    if isinstance(x, OneHot):
        return (x**2 @ np.ones((x.shape[1], 1)))[:, 0]
    return np.asarray(np.vecdot(x, x))
