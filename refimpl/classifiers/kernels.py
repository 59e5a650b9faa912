"""Kernels, and the explicit features that a small polynomial kernel is the dot product of."""

import math

import numpy as np

from ..limits import slabs
from ..records import Array, record

BLOCK = 2**19  # numbers in one block of a product


@record
class Kernel:
    """`(gamma * <a, b> + coef0) ** degree`, or `exp(-gamma * |a - b|^2)` where `degree` is 0."""

    degree: int
    gamma: float
    coef0: float

    def __call__(self, a: Array, b: Array) -> Array:
        """Rows of `a` x rows of `b`."""
        return self.of_products(self.left(a) @ self.right(b))

    def left(self, a: Array) -> Array:
        """Rows extended so that one matrix product gives all but the last step of the kernel."""
        if self.degree:
            return np.column_stack([a * self.gamma, np.full(len(a), self.coef0)])
        return np.column_stack([2 * a, -np.einsum("ij,ij->i", a, a), -np.ones(len(a))]) * self.gamma

    def right(self, b: Array) -> Array:
        """The other factor of that product."""
        extra = [] if self.degree else [np.einsum("ij,ij->i", b, b)]
        return np.vstack([b.T, np.ones(len(b)), *extra])

    def of_products(self, products: Array) -> Array:
        """The last step. It may overwrite `products`."""
        if not self.degree:
            return np.asarray(np.exp(np.minimum(products, 0, out=products), out=products))
        result = products * products if self.degree > 1 else products
        for _ in range(self.degree - 2):  # far quicker than a general power
            result *= products
        return result

    def feature_count(self, width: int) -> float:
        """How many explicit features there are."""
        return math.comb(width + self.degree, width) if self.degree else math.inf

    def features(self, z: Array) -> Array:
        """Features x rows, whose dot products are the kernel. The first feature is constant."""
        base = np.vstack([np.full(len(z), self.coef0**0.5), z.T * self.gamma**0.5])
        features, width = base, len(base)
        last, run = np.arange(width), np.ones(width)  # a monomial's last factor and its power
        orders = np.ones(width)  # in how many orders its factors can be multiplied
        for degree in range(2, self.degree + 1):
            ends = np.searchsorted(last, np.arange(width), side="right")
            grown = np.empty((ends.sum(), len(z)))
            for j, (at, end) in enumerate(zip(np.cumsum(ends) - ends, ends)):
                np.multiply(features[:end], base[j], out=grown[at : at + end])
            parent = np.arange(len(grown)) - np.repeat(np.cumsum(ends) - ends, ends)
            factor = np.repeat(np.arange(width), ends)
            run = np.where(last[parent] == factor, run[parent] + 1, 1)
            features, last, orders = grown, factor, orders[parent] * degree / run
        features *= np.sqrt(orders)[:, None]
        return features

    def expansion(self, coefficients: Array, vectors: Array, z: Array) -> Array:
        """`coefficients @ kernel(vectors, z)` in blocks, through features where that is cheaper."""
        size = self.feature_count(z.shape[1])
        result = np.zeros((len(coefficients), len(z)))
        if size * (len(vectors) + len(z)) < len(vectors) * len(z):
            w = sum(
                coefficients[:, part] @ self.features(vectors[part]).T
                for part in _blocks(len(vectors), int(size))
            )
            for part in _blocks(len(z), int(size)):
                result[:, part] = w @ self.features(z[part])
        else:
            left, right = self.left(vectors), self.right(z)
            for part in _blocks(len(z), len(vectors)):
                result[:, part] = coefficients @ self.of_products(left @ right[:, part])
        return result


def _blocks(count: int, height: int) -> list[slice]:
    return slabs(count, height, least=32, size=BLOCK)
