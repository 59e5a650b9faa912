"""Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin 2005).

    maximise    sum(alpha) - 1/2 sum_ij alpha_i alpha_j y_i y_j K_ij
    subject to  0 <= alpha_i <= bound_i  and  sum(y * alpha) = 0

In terms of beta = y * alpha the gradient is y - K beta, and a step moves an amount from one beta
to another, which keeps their sum. The gap is the steepest such move that the bounds allow.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError, check_number
from ..records import Array, record

FLAT = 1e-12  # stands for the curvature along a pair that has none


@record
class Solution:
    """The margin of a row x is `sum(multipliers * signs * K(rows, x)) + offset`."""

    multipliers: Array
    offset: float
    gap: float  # the largest violation of the KKT conditions
    margins: Array  # of the training rows
    steps: int
    converged: bool


def smo(
    kernel: Array | Callable[[int], Array],
    signs: Any,
    bounds: Any,
    *,
    start: Array | None = None,
    scores: Array | None = None,
    diagonal: Array | None = None,
    tolerance: float = 1e-3,
    max_steps: int | None = None,
) -> Solution:
    """Solve for a kernel matrix, or a function that gives its row `i`, and signs of +1 and -1.

    `start` is any feasible set of multipliers. `scores` (K @ (signs * start)) and the kernel's
    `diagonal` are worked out from its rows unless they are given.
    """
    check_number("tolerance", tolerance)
    row = kernel if callable(kernel) else np.asarray(kernel, dtype=float).__getitem__
    y, low, high, beta = _problem(signs, bounds, start)
    if diagonal is None:
        diagonal = np.array([row(i)[i] for i in range(len(y))])
    if scores is None:
        scores = sum((beta[i] * row(int(i)) for i in np.flatnonzero(beta)), np.zeros(len(y)))
    gradient, half = y - scores, diagonal / 2
    # Added to the gradient, these hide the rows that cannot rise, or cannot fall.
    rises, falls = np.where(beta < high, 0, -np.inf), np.where(beta > low, 0, np.inf)
    flat = np.full(len(y), FLAT)  # twice as quick to compare with as one number
    limit = 10_000 + 50 * len(y) if max_steps is None else max_steps

    for steps in range(limit + 1):
        rising = gradient + rises
        i = int(rising.argmax())
        slope = rising[i] - (gradient + falls)
        gap = slope[slope.argmax()]
        if gap <= tolerance or steps == limit:
            break
        row_i = row(i)
        curvature = np.maximum(half - row_i + half[i], flat)  # halved
        j = int((slope * np.abs(slope) / curvature).argmax())
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        move = min(slope[j] / curvature[j] / 2, room_i, room_j)
        beta[i] = high[i] if move == room_i else beta[i] + move
        beta[j] = low[j] if move == room_j else beta[j] - move
        gradient -= move * (row_i - row(j))
        for m in (i, j):
            rises[m] = 0 if beta[m] < high[m] else -np.inf
            falls[m] = 0 if beta[m] > low[m] else np.inf

    offset = _offset(gradient, rises == 0, falls == 0)
    margins = y - gradient + offset
    return Solution(
        np.abs(beta), offset, max(float(gap), 0), margins, steps, bool(gap <= tolerance)
    )


def _problem(signs: Any, bounds: Any, start: Array | None) -> tuple[Array, Array, Array, Array]:
    """The signs, the least and greatest beta, and the first beta."""
    y = np.asarray(signs, dtype=float)
    if y.ndim != 1 or not (np.abs(y) == 1).all():
        raise InputError("signs must be +1 or -1, one for each row")
    if np.shape(bounds) not in ((), y.shape) or not (np.asarray(bounds) >= 0).all():
        raise InputError("bounds must be one number, or one for each row, of at least 0")
    low, high = np.minimum(y * bounds, 0), np.maximum(y * bounds, 0)
    beta = np.zeros(len(y)) if start is None else y * start
    if not ((low <= beta) & (beta <= high)).all() or abs(beta.sum()) > 1e-8 * (high - low).max():
        raise InputError("start must lie within the bounds, with sum(signs * start) = 0")
    return y, low, high, beta


def _offset(gradient: Array, rises: Array, falls: Array) -> float:
    """Free rows lie on the margin; without any, take the middle of what the others allow."""
    if (free := rises & falls).any():
        return float(gradient[free].mean())
    ends = [pick(gradient[can]) for pick, can in ((np.max, rises), (np.min, falls)) if can.any()]
    return float(np.mean(ends or [0.0]))
