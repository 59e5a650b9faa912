"""A matrix with a 0/1 column for each level of some categories, held as the levels' codes.

A product with it is a look-up, and a product with its transpose is a tally. So the work and the
memory follow the number of categories, not of levels, and `x @ w` reads as it does for an array.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .arrays import Array


class Category(NamedTuple):
    """Side-by-side columns, one for each level. A row is all 0 where the level is unknown."""

    first: int  # the first of these columns
    own: Array  # [levels]: a column's value in the rows that have its level
    other: Array  # [levels]: its value in the rows that have another level

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + len(self.own))


@dataclass(frozen=True)
class OneHot:
    """Stands for an [n, d] array, of which only some columns are stored as numbers."""

    numbers: Array  # [n, stored columns]
    stored: Array  # which of the d columns those are
    codes: Array  # [n, categories]; the number of levels stands for an unknown one
    categories: tuple[Category, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.stored) + sum(len(c.own) for c in self.categories)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> "OneHot":
        """`x[rows]` or `x[..., rows, :]`. Columns cannot be picked."""
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def __pow__(self, power: int) -> "OneHot":
        raised = [Category(c.first, c.own**power, c.other**power) for c in self.categories]
        return replace(self, numbers=self.numbers**power, categories=tuple(raised))

    def __matmul__(self, w: Array) -> Array:
        """[n, d] @ [..., d, m] -> [..., n, m]"""
        product: Array = self.numbers @ w[..., self.stored, :]
        for c, codes in zip(self.categories, self.codes.T):
            part = w[..., c.columns, :]
            by_code = np.zeros((*w.shape[:-2], len(c.own) + 1, w.shape[-1]), dtype=product.dtype)
            as_others = (c.other[:, None] * part).sum(axis=-2, keepdims=True)
            by_code[..., :-1, :] = as_others + (c.own - c.other)[:, None] * part
            product += by_code.take(codes, axis=-2)
        return product

    @property
    def T(self) -> "_Transposed":
        return _Transposed(self)

    mT = T


class _Transposed(NamedTuple):
    x: OneHot

    def __matmul__(self, g: Array) -> Array:
        """[d, n] @ [..., n, m] -> [..., d, m]"""
        x = self.x
        product = np.empty((*g.shape[:-2], x.shape[1], g.shape[-1]), dtype=g.dtype)
        product[..., x.stored, :] = x.numbers.T @ g
        for c, codes in zip(x.categories, x.codes.T):
            sums = _tally(codes, g, len(c.own) + 1)[..., :-1, :]
            others = sums.sum(axis=-2, keepdims=True) - sums
            product[..., c.columns, :] = c.own[:, None] * sums + c.other[:, None] * others
        return product


def _tally(codes: Array, g: Array, size: int) -> Array:
    """[..., n, m] -> [..., size, m]: the sum of the rows that have each code."""
    series = np.moveaxis(g, -2, -1).reshape(-1, len(codes))
    sums = np.array([np.bincount(codes, one, size) for one in series])
    return np.moveaxis(sums.reshape(*g.shape[:-2], g.shape[-1], size), -1, -2)


Matrix: TypeAlias = "Array | OneHot"


def with_ones(x: Matrix, dtype: type = float) -> Matrix:
    """`x` after a first column of ones, whose weight is a bias."""
    if isinstance(x, OneHot):
        moved = tuple(c._replace(first=c.first + 1) for c in x.categories)
        numbers = np.asarray(with_ones(x.numbers, dtype))
        return OneHot(numbers, np.append(0, x.stored + 1), x.codes, moved)
    return np.concatenate([np.ones((len(x), 1)), x], axis=1, dtype=dtype)


def dense(x: Matrix) -> Array:
    """`x` as an array."""
    if not isinstance(x, OneHot):
        return x
    array = np.empty(x.shape, dtype=x.numbers.dtype)
    array[:, x.stored] = x.numbers
    for c, codes in zip(x.categories, x.codes.T):
        levels, code = np.arange(len(c.own)), codes[:, None]
        array[:, c.columns] = np.where(code == levels, c.own, c.other) * (code < len(levels))
    return array


def squared_norms(x: Matrix) -> Array:
    """The squared length of each row."""
    if isinstance(x, OneHot):
        return (x**2 @ np.ones((x.shape[1], 1)))[:, 0]
    return np.asarray(np.vecdot(x, x))
