"""Ridge logistic regression by Newton's method; multinomial for more than two classes.

    minimise  sum_i weight_i * cross_entropy(x_i @ w + b, y_i)  +  ridge / 2 * |w|^2

With more than two classes the penalty is on every class's slopes about their mean, so that the
choice of the first class as the reference changes nothing.

Shapes: n rows, d columns and m = classes - 1 logits. `theta` is b above w: [1 + d, m].
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .one_hot import Matrix
from .softmax import cross_entropy, expected

MAX_STEPS = 100
TOLERANCE = 1e-9  # on the fall in loss that a step promises, per unit of weight
FLAT = 1e-12  # keeps the Hessian regular when every row is predicted with certainty


class Fit(NamedTuple):
    theta: Array  # [1 + d, m]: the logits are `x @ theta[1:] + theta[0]`
    converged: bool


def hessian(x: Array, p: Array, weights: Array, penalty: Array) -> Array:
    """The loss's second derivatives by `theta.ravel()`, at the probabilities `p` [n, m]."""
    d, m = x.shape[1], p.shape[1]
    h = np.empty((1 + d, m, 1 + d, m))
    for j, k in combinations_with_replacement(range(m), 2):
        s = weights * (p[:, j] * (1 - p[:, j]) + FLAT if j == k else -p[:, j] * p[:, k])
        block = h[:, j, :, k]  # [1, x].T @ diag(s) @ [1, x], and the penalty on the slopes
        block[0, 0] = s.sum()
        block[0, 1:] = block[1:, 0] = s @ x
        block[1:, 1:] = (x.T * s) @ x + penalty[j, k] * np.eye(d)
        h[:, k, :, j] = block
    return h.reshape((1 + d) * m, (1 + d) * m)


def exact_step(x: Array, p: Array, weights: Array, penalty: Array, gradient: Array) -> Array:
    """Solve Hessian @ step = gradient. The work is cubic in the number of coefficients."""
    step = np.linalg.solve(hessian(x, p, weights, penalty), gradient.ravel())
    return step.reshape(gradient.shape)


def logistic_regression(
    x: Matrix,
    y: Array,
    weights: Array,
    ridge: float,
    *,
    offset: Array | float = 0.0,
    start: Array | None = None,
    newton_step: Callable[..., Array] = exact_step,
) -> Fit:
    """Fit rows `x` [n, d] to `y` [n, m], the targets in 0..1 of every class but the first.

    `offset` is added to the logits, and `start` is a first `theta`.
    """
    m = y.shape[1]
    penalty = ridge * (np.eye(1) if m == 1 else np.eye(m) - 1 / (m + 1))

    def loss(theta: Array) -> float:
        w, b = theta[1:], theta[0]
        return float(weights @ cross_entropy(x @ w + b + offset, y) + np.vdot(w @ penalty, w) / 2)

    def slope(theta: Array) -> tuple[Array, Array]:
        p = expected(x @ theta[1:] + (theta[0] + offset))
        return p, by_theta(x, weights[:, None] * (p - y), theta, penalty)

    theta = _intercepts_only(y, weights, x.shape[1]) if start is None else start
    p, gradient = slope(theta)
    for _ in range(MAX_STEPS):
        step = newton_step(x, p, weights, penalty, gradient)
        if np.vdot(gradient, step) <= TOLERANCE * weights.sum():
            return Fit(theta - step, True)
        for _ in range(40):  # halve the step until the loss falls
            p, gradient = slope(after := theta - step)
            # The loss is convex, so it has fallen if it is still falling; that is cheaper to see.
            if np.vdot(gradient, step) >= 0 or loss(after) < loss(theta):
                break
            step = step / 2
        theta = after
    return Fit(theta, False)


def by_theta(x: Matrix, by_logits: Array, theta: Array, penalty: Array) -> Array:
    """The chain rule: from a derivative by the logits to one by theta, with the penalty's."""
    return np.vstack([by_logits.sum(axis=0), x.T @ by_logits + theta[1:] @ penalty])


def _intercepts_only(y: Array, weights: Array, d: int) -> Array:
    first_class = max(weights @ (1 - y.sum(axis=1)), 0)
    theta = np.zeros((1 + d, y.shape[1]))
    theta[0] = np.log(weights @ y + 1e-300) - np.log(first_class + 1e-300)
    return theta
