"""The SVM's dual problem, by sequential minimal optimisation (Platt 1998; Fan, Chen and Lin 2005).

    maximise    sum(alpha) - 1/2 sum_ij alpha_i alpha_j y_i y_j K_ij
    subject to  0 <= alpha_i <= C_i  and  sum(y * alpha) = 0

The symbols are libsvm's. F = y - K @ (y * alpha) is the gain from raising each y * alpha. The rows
of I_up have room to raise it, and those of I_low to lower it. A step raises it at a row i of I_up
and lowers it as much at a row j of I_low, which keeps the sum. That gains while F_i > F_j, so
alpha is optimal once the *gap*, max F over I_up less min F over I_low, is gone.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import Array

TAU = 1e-12  # stands for the curvature along a pair that has none


class Step(NamedTuple):
    i: int
    j: int
    gap: float  # before the step
    multipliers: Array  # after it


class Solution(NamedTuple):
    """The margin of a row x is `sum(multipliers * y * K(rows, x)) + offset`."""

    multipliers: Array
    offset: float
    gap: float  # the largest violation of the KKT conditions
    margins: Array  # of the training rows
    steps: int
    converged: bool


def smo(
    K: Callable[[int], Array],
    diagonal: Array,
    y: Array,
    C: Array,
    *,
    tolerance: float,
    max_steps: int,
    cached_rows: int = 0,
    start: tuple[Array, Array] | None = None,
    watch: Callable[[Step], object] | None = None,
) -> Solution:
    """Solve for signs `y` of +1 and -1. `K(i)` is row i of the kernel matrix.

    `start` is a feasible alpha with its scores, K @ (y * alpha). `watch` is called after each step.
    """

    @lru_cache(cached_rows)
    def root_curvature(i: int) -> Array:  # of the objective, along each pair (i, j)
        return np.asarray(np.sqrt(np.maximum(diagonal[i] + diagonal - 2 * K(i), TAU)))

    alpha, scores = (np.zeros(len(y)), 0) if start is None else (start[0].copy(), start[1])
    F = y - scores
    I_up, I_low = index_sets(alpha, y, C)
    # Added to F, these hide the rows outside each set from a maximum and from a minimum.
    only_up, only_low = np.where(I_up, 0, -np.inf), np.where(I_low, 0, np.inf)

    for steps in range(max_steps + 1):
        F_up, F_low = F + only_up, F + only_low
        i = int(F_up.argmax())
        gap = float(F_up[i] - F_low[F_low.argmin()])
        if gap <= tolerance or steps == max_steps:
            break
        # With slope b and curvature a along a pair, its best step is b / a and gains b^2 / 2a.
        b, root_a = F_up[i] - F_low, root_curvature(i)
        j = int((b / root_a).argmax())

        bound_i, bound_j = C[i] if y[i] > 0 else 0, 0 if y[j] > 0 else C[j]  # where each is heading
        room_i, room_j = abs(bound_i - alpha[i]), abs(bound_j - alpha[j])
        delta = min(b[j] / root_a[j] ** 2, room_i, room_j)
        alpha[i] = bound_i if delta == room_i else alpha[i] + y[i] * delta
        alpha[j] = bound_j if delta == room_j else alpha[j] - y[j] * delta
        F -= delta * (K(i) - K(j))
        only_up[i], only_low[i] = -np.inf if alpha[i] == bound_i else 0, 0
        only_up[j], only_low[j] = 0, np.inf if alpha[j] == bound_j else 0
        if watch:
            watch(Step(i, j, gap, alpha.copy()))

    offset = _offset(F, *index_sets(alpha, y, C))
    return Solution(alpha, offset, max(gap, 0), y - F + offset, steps, gap <= tolerance)


def index_sets(alpha: Array, y: Array, C: Array) -> tuple[Array, Array]:
    """I_up and I_low, as masks."""
    below_bound, above_zero = alpha < C, alpha > 0
    return np.where(y > 0, below_bound, above_zero), np.where(y > 0, above_zero, below_bound)


def _offset(F: Array, I_up: Array, I_low: Array) -> float:
    """Free rows lie on the margin; without any, take the middle of what the others allow."""
    if (free := I_up & I_low).any():
        return float(F[free].mean())
    ends = [pick(F[rows]) for pick, rows in ((np.max, I_up), (np.min, I_low)) if rows.any()]
    return float(np.mean(ends or [0.0]))
