"""A start for SMO that leaves it almost nothing to do, for kernels with few explicit features.

This is the method of multipliers on the primal problem. A round fixes the multipliers a and
minimises a smoothed hinge loss, whose own multipliers are

    clip(a + bound * (1 - y f(x)) / width, 0, bound),

by Newton steps in feature space; those become the next a, and the width shrinks. Only rows that
are not clipped bend the loss, and they are few, so a step is cheap. SMO remains the judge.
"""

from collections.abc import Callable

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.smo import index_sets

OFFSET_SCALE = 10.0  # the constant feature; the larger, the less a step in the offset is damped
MAX_ROUNDS, MAX_STEPS = 30, 40
NARROWEST = 1e-4


def newton_start(
    features: Array, signs: Array, bounds: Array, tolerance: float, near: Array | None = None
) -> tuple[Array, Array]:
    """Feasible multipliers and their scores, from features x rows with OFFSET_SCALE first.

    `near` holds the multipliers of a similar problem, to begin from.
    """
    alpha, w, width = np.zeros(len(signs)), np.zeros(len(features)), 2.0
    if near is not None:
        alpha, w, width = np.minimum(near, bounds), _weights(features, signs * near), 0.05
        is_free = (near > 0) & (near < bounds)
        w[0] = np.median((signs - w @ features)[is_free if is_free.any() else near > 0])
        w[0] /= OFFSET_SCALE
    slack = 1 - signs * (w @ features)
    for _ in range(MAX_ROUNDS):
        rate = bounds / width
        for _ in range(MAX_STEPS):
            if (
                _newton_step(features, signs, bounds, alpha + rate * slack, rate, w, slack)
                < width**2
            ):
                break
        alpha = _clip(alpha + rate * slack, bounds)
        start = _balanced(alpha, signs, bounds)
        scores = _weights(features, signs * start) @ features
        if _gap(start, signs, bounds, scores) <= tolerance:
            break
        width = max(width / 2, NARROWEST)
    return start, scores


def _newton_step(
    features: Array, signs: Array, bounds: Array, raw: Array, rate: Array, w: Array, slack: Array
) -> float:
    """Update `w` and `slack` in place; return the fall in loss that the step promised."""
    alpha = _clip(raw, bounds)
    gradient = w - features @ (signs * alpha)
    gradient[0] -= w[0]  # the offset is not penalised
    free = np.flatnonzero(alpha == raw)
    bent = features.take(free, axis=1)
    bent *= np.sqrt(rate.take(free))
    if len(free) < len(w):  # Woodbury's identity: solve the smaller system
        direction = bent @ _solve_shifted(bent.T @ bent, gradient @ bent) - gradient
    else:
        direction = -_solve_shifted(bent @ bent.T, gradient)
    change = signs * (direction @ features)
    pull, along, length = rate * change, w[1:] @ direction[1:], direction[1:] @ direction[1:]
    promised = -float(gradient @ direction)
    size = _step_size(
        lambda t: along + t * length - change @ _clip(raw - t * pull, bounds), promised
    )
    w += size * direction
    slack -= size * change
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
    diagonal = gram.reshape(-1)[:: len(gram) + 1]
    diagonal += 1 + 1e-13 * diagonal  # the second part survives rounding beside huge entries
    return np.linalg.solve(gram, vector)


def _clip(alpha: Array, bounds: Array) -> Array:
    return np.asarray(np.minimum(np.maximum(alpha, 0), bounds))


def _weights(features: Array, beta: Array) -> Array:
    w: Array = features @ beta
    w[0] = 0
    return w


def _balanced(alpha: Array, signs: Array, bounds: Array) -> Array:
    """Restore sum(y * alpha) = 0, moving only free multipliers if they have the room."""
    excess = signs @ alpha
    if excess == 0:
        return alpha
    way = -np.sign(excess) * signs
    room = np.where(way > 0, bounds - alpha, alpha) * ((alpha > 0) & (alpha < bounds))
    if room.sum() < abs(excess):
        room = alpha * (way < 0)
    return _clip(alpha + way * room * (abs(excess) / room.sum()), bounds)


def _gap(alpha: Array, signs: Array, bounds: Array, scores: Array) -> float:
    F, (I_up, I_low) = signs - scores, index_sets(alpha, signs, bounds)
    return float(F.max(where=I_up, initial=-np.inf) - F.min(where=I_low, initial=np.inf))
