"""A start for SMO that leaves it almost nothing to do, for kernels with few explicit features.

This is the augmented Lagrangian method on the primal problem, whose weights are w. A round fixes
the multipliers alpha and minimises a smoothed hinge loss, whose own multipliers are

    clip(alpha + C * slack / width, 0, C),  where  slack = 1 - y * (w @ features),

by Newton steps; those become the next alpha, and the width shrinks. Only the free rows, which are
not clipped, add to the Hessian. They are few, so a step is cheap. SMO remains the judge.
"""

from collections.abc import Callable

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.smo import index_sets

OFFSET_SCALE = 10.0  # the constant feature; the larger, the less a step in the offset is damped
MAX_ROUNDS, MAX_STEPS = 30, 40
NARROWEST = 1e-4


def newton_start(
    features: Array, y: Array, C: Array, tolerance: float, near: Array | None = None
) -> tuple[Array, Array]:
    """Feasible multipliers and their scores, from features x rows with OFFSET_SCALE first.

    `near` holds the multipliers of a similar problem, to begin from.
    """
    alpha, w, width = np.zeros(len(y)), np.zeros(len(features)), 2.0
    if near is not None:
        alpha, w, width = np.minimum(near, C), _weights(features, y * near), 0.05
        is_free = (near > 0) & (near < C)
        w[0] = np.median((y - w @ features)[is_free if is_free.any() else near > 0]) / OFFSET_SCALE
    slack = 1 - y * (w @ features)
    for _ in range(MAX_ROUNDS):
        rho = C / width  # the penalty parameter
        for _ in range(MAX_STEPS):
            promised = _newton_step(features, y, C, alpha + rho * slack, rho, w, slack)
            if promised < width**2:
                break
        alpha = _clip(alpha + rho * slack, C)
        start = feasible(alpha, y, C)
        scores = _weights(features, y * start) @ features
        if _gap(start, y, C, scores) <= tolerance:
            break
        width = max(width / 2, NARROWEST)
    return start, scores


def _newton_step(
    features: Array, y: Array, C: Array, unclipped: Array, rho: Array, w: Array, slack: Array
) -> float:
    """Update `w` and `slack` in place; return the fall in loss that the step promised."""
    alpha = _clip(unclipped, C)
    gradient = w - features @ (y * alpha)
    gradient[0] -= w[0]  # the offset is not penalised
    free = np.flatnonzero(alpha == unclipped)
    root = features.take(free, axis=1)  # the Hessian is I + root @ root.T
    root *= np.sqrt(rho.take(free))
    if len(free) < len(w):  # Woodbury's identity: solve the smaller system
        direction = root @ _solve_shifted(root.T @ root, gradient @ root) - gradient
    else:
        direction = -_solve_shifted(root @ root.T, gradient)
    d_margin = y * (direction @ features)
    d_alpha, along, length = rho * d_margin, w[1:] @ direction[1:], direction[1:] @ direction[1:]

    def slope(t: float) -> float:  # of the loss, at t times the direction
        return float(along + t * length - d_margin @ _clip(unclipped - t * d_alpha, C))

    promised = -float(gradient @ direction)
    size = _step_size(slope, promised)
    w += size * direction
    slack -= size * d_margin
    return promised


def _step_size(slope: Callable[[float], float], promised: float) -> float:
    """A step of at most 1 at which the loss has nearly stopped falling, by false position."""
    low, high, at_low, at_high = 0.0, 1.0, -promised, slope(1.0)
    size, value = 1.0, max(at_high, 0)
    for _ in range(20):
        if promised <= 0 or abs(value) <= 0.1 * promised:
            break
        size = low - (high - low) * at_low / (at_high - at_low)
        value = slope(size)
        if value > 0:
            high, at_high, at_low = size, value, at_low / 2
        else:
            low, at_low, at_high = size, value, at_high / 2
    return size


def _solve_shifted(gram: Array, vector: Array) -> Array:
    """Solve (I + gram) x = vector. It overwrites `gram`."""
    diagonal = gram.reshape(-1)[:: len(gram) + 1]
    diagonal += 1 + 1e-13 * diagonal  # the second part survives rounding beside huge entries
    return np.linalg.solve(gram, vector)


def _clip(alpha: Array, C: Array) -> Array:
    return np.asarray(np.minimum(np.maximum(alpha, 0), C))


def _weights(features: Array, beta: Array) -> Array:
    w: Array = features @ beta
    w[0] = 0
    return w


def feasible(alpha: Array, y: Array, C: Array) -> Array:
    """Restore sum(y * alpha) = 0, moving only free multipliers if they have the room."""
    excess = y @ alpha
    if excess == 0:
        return alpha
    way = -np.sign(excess) * y
    room = np.where(way > 0, C - alpha, alpha) * ((alpha > 0) & (alpha < C))
    if room.sum() < abs(excess):
        room = alpha * (way < 0)
    return _clip(alpha + way * room * (abs(excess) / room.sum()), C)


def _gap(alpha: Array, y: Array, C: Array, scores: Array) -> float:
    F, (I_up, I_low) = y - scores, index_sets(alpha, y, C)
    return float(F.max(where=I_up, initial=-np.inf) - F.min(where=I_low, initial=np.inf))
