"""Conjugate gradients (Hestenes and Stiefel 1952): solve A x = b from products with A alone."""

from collections.abc import Callable

import numpy as np

from .arrays import Array

Linear = Callable[[Array], Array]


def conjugate_gradients(
    times_a: Linear, b: Array, precondition: Linear, tolerance: float, max_steps: int
) -> Array:
    """An x whose residual is at most `tolerance` times b, for a positive definite A.

    `times_a(v)` is A v, and `precondition(v)` is a cheap guess at the inverse of A times v.
    """
    x, r = np.zeros(b.shape), b  # r is the residual, b - A x
    direction = precondition(r)
    size = np.vdot(r, direction)
    small_enough = tolerance**2 * size
    for _ in range(max_steps):
        if size <= small_enough:
            break
        product = times_a(direction)
        alpha = size / np.vdot(direction, product)
        x, r = x + alpha * direction, r - alpha * product
        z = precondition(r)
        size, before = np.vdot(r, z), size
        direction = z + size / before * direction
    return x
