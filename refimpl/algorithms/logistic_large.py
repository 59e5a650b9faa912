"""Logistic regression with too many coefficients for the Hessian to be formed and solved."""

import numpy as np

from .arrays import Array
from .conjugate_gradients import conjugate_gradients
from .logistic import FLAT, by_theta
from .one_hot import Matrix, OneHot


def row_space(x: Array) -> tuple[Array, Array]:
    """For a wide table: `(z, basis)`, where z has the inner products of x in at most n columns.

    The best slopes are a combination of the rows. So slopes v fitted to z are the slopes
    `x.T @ (basis @ v)` on x, with the same logits and the same penalty.
    """
    squares, u = np.linalg.eigh(x @ x.T)
    kept = squares > 1e-13 * squares[-1]
    u, singular_values = u[:, kept], np.sqrt(squares[kept])
    return u * singular_values, u / singular_values


def truncated_step(
    x: Matrix, p: Array, weights: Array, penalty: Array, gradient: Array, *, widths: Array
) -> Array:
    """Nearly Newton's step, by conjugate gradients, from products with x alone.

    `widths` says how many columns of x each variable has: 1, or one for each of its levels.
    """
    s = weights[:, None] * (p * (1 - p) + FLAT)
    if isinstance(x, OneHot):
        squares = (x**2).T @ s
    else:  # nearly the same, without a second array as large as x
        squares = np.vecdot(x.T, x.T)[:, None] * s.mean(axis=0)
    diagonal = np.vstack([s.sum(axis=0), squares + penalty.diagonal()])  # of the Hessian
    widths = np.append(1, widths)  # the intercept comes first
    starts, share = np.cumsum(widths) - widths, np.where(widths > 1, 1 / widths, 0)

    def times_hessian(v: Array) -> Array:
        dz = x @ v[1:] + v[0]  # how the logits change along v
        if p.shape[1] == 1:
            return by_theta(x, s * dz, v, penalty)
        dp = p * (dz - (p * dz).sum(axis=1, keepdims=True)) + FLAT * dz
        return by_theta(x, weights[:, None] * dp, v, penalty)

    def mean_of_levels(v: Array) -> Array:
        return np.asarray(np.add.reduceat(v, starts) * share[:, None]).repeat(widths, axis=0)

    def precondition(r: Array) -> Array:
        # Raising the slopes of all a variable's centred levels changes no logit, so only the
        # penalty curves the loss that way. The diagonal alone would take ten times the steps.
        common = mean_of_levels(r)
        z = (r - common) / diagonal
        return np.asarray(z - mean_of_levels(z) + common / penalty.diagonal())

    return conjugate_gradients(times_hessian, gradient, precondition, tolerance=0.03, max_steps=250)
