"""Kernels, and the explicit features that a small polynomial kernel is the dot product of."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..algorithms.one_hot import Matrix, dense, squared_norms
from ..limits import slabs
from ..records import Array, record
from .logits import sparing_blas
from .model import product

BLOCK = 2**19  # numbers in one block of a product


@record
class Kernel:
    """`(gamma * <a, b> + coef0) ** degree`, or `exp(-gamma * |a - b|^2)` where `degree` is 0."""

    degree: int
    gamma: float
    coef0: float

    def __call__(self, a: Matrix, b: Array) -> Array:
        """Rows of `a` x rows of `b`."""
        return self.against(a)(b)

    def against(self, a: Matrix) -> Callable[[Array], Array]:
        """The kernel of `a` with other rows, for when it is wanted many times."""
        if self.degree:
            return lambda b: self._polynomial(a @ (self.gamma * b.T))
        norms = self.gamma * squared_norms(a)[:, None]

        def radial(b: Array) -> Array:
            exponent = a @ (2 * self.gamma * b.T)
            exponent -= norms
            exponent -= self.gamma * squared_norms(b)
            return np.asarray(np.exp(exponent, out=exponent))

        return radial

    def diagonal(self, a: Matrix) -> Array:
        """Each row's kernel with itself."""
        return self._polynomial(self.gamma * squared_norms(a)) if self.degree else np.ones(len(a))

    def _polynomial(self, products: Array) -> Array:
        products += self.coef0
        result = products * products if self.degree > 1 else products
        for _ in range(self.degree - 2):  # far quicker than a general power
            result *= products
        return result

    def feature_count(self, width: int) -> float:
        """How many explicit features there are."""
        return math.comb(width + self.degree, width) if self.degree else math.inf

    def features(self, z: Array) -> Array:
        """Features x rows, whose dot products are the kernel. The first feature is constant.

        They are the terms of the multinomial expansion: each monomial, times the root of the
        number of orders in which its factors can be multiplied.
        """
        base = np.vstack([np.full(len(z), self.coef0**0.5), z.T * self.gamma**0.5])
        features, width = base, len(base)
        last, power, orders = np.arange(width), np.ones(width), np.ones(width)  # of the last factor
        for degree in range(2, self.degree + 1):
            # Factor j extends the monomials whose last factor is at most j: the first counts[j].
            counts = np.searchsorted(last, np.arange(width), side="right")
            starts = np.cumsum(counts) - counts
            grown = np.empty((counts.sum(), len(z)))
            for j, (start, count) in enumerate(zip(starts, counts)):
                np.multiply(features[:count], base[j], out=grown[start : start + count])
            parent = np.arange(len(grown)) - starts.repeat(counts)
            factor = np.arange(width).repeat(counts)
            power = np.where(last[parent] == factor, power[parent] + 1, 1)
            features, last, orders = grown, factor, orders[parent] * degree / power
        features *= np.sqrt(orders)[:, None]
        return features

    def expansion(self, coefficients: Array, vectors: Matrix, z: Matrix) -> Array:
        """`coefficients @ kernel(vectors, z)` in blocks, through features where that is cheaper."""
        size = self.feature_count(z.shape[1])
        result = np.zeros((len(coefficients), len(z)))
        if size * (len(vectors) + len(z)) < len(vectors) * len(z):
            w: Any = sum(
                product(coefficients[:, part], self.features(dense(vectors[part])).T)
                for part in _blocks(len(vectors), int(size))
            )
            for part in _blocks(len(z), int(size)):
                result[:, part] = product(w, self.features(dense(z[part])))
        else:
            kernel = self.against(sparing_blas(vectors))
            for part in _blocks(len(z), max(vectors.shape)):
                result[:, part] = product(coefficients, kernel(dense(z[part])))
        return result


def _blocks(count: int, height: int) -> list[slice]:
    return slabs(count, height, least=32, size=BLOCK)
