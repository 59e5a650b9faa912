"""Adam (Kingma and Ba 2015, Algorithm 1)."""

from collections.abc import Callable

import numpy as np

from .arrays import Array


def adam(
    theta: Array, b1: float = 0.9, b2: float = 0.999, eps: float = 1e-8
) -> Callable[[Array, float], None]:
    """`step(gradient, learning_rate)`, which moves `theta` in place."""
    mu, nu, count = np.zeros_like(theta), np.zeros_like(theta), 0

    def step(gradient: Array, learning_rate: float) -> None:
        nonlocal theta, mu, nu, count
        mu += (1 - b1) * (gradient - mu)  # the moving mean of the gradient
        nu += (1 - b2) * (gradient**2 - nu)  # and of its square
        count += 1
        # Both began at 0, so the paper divides mu by 1 - b1^count and nu by 1 - b2^count.
        mu_scale, root_scale = 1 - b1**count, (1 - b2**count) ** 0.5
        theta -= learning_rate * (root_scale / mu_scale) * mu / (np.sqrt(nu) + eps * root_scale)

    return step
