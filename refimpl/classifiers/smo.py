"""`algorithms/smo.py` for a caller's own kernel matrix, with its input checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..algorithms import smo as algorithm
from ..algorithms.smo import Solution, Step
from ..errors import InputError, check_count, check_number
from ..records import Array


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
    watch: Callable[[Step], object] | None = None,
) -> Solution:
    """Solve an SVM's dual problem by sequential minimal optimisation.

    Args:
        kernel: the kernel matrix, or a function that gives its row `i`.
        signs: +1 or -1 for each row.
        bounds: the largest multiplier, C: one number, or one for each row.
        start: any feasible multipliers to begin from; by default, zeros.
        scores: `kernel @ (signs * start)`, if it is at hand.
        diagonal: the kernel's diagonal, if it is at hand.
        tolerance: stop once no pair of rows violates the KKT conditions by more.
        max_steps: stop after this many steps; by default 10,000 and 50 for each row.
        watch: called after each step with its rows `i` and `j`, the `gap` before it and the
            `multipliers` after it.

    Returns:
        The `multipliers`, `offset`, `gap`, training `margins`, `steps` and `converged`.

    >>> x = np.array([0, 1, 2, 4])
    >>> def show(step):
    ...     print(step.i, step.j, step.gap, step.multipliers)
    >>> ri.smo(np.outer(x, x), signs=[-1, 1, -1, 1], bounds=1, watch=show).offset
    1 0 2.0 [1. 1. 0. 0.]
    0 2 2.0 [0.5 1.  0.5 0. ]
    3 2 2.0 [0.5 1.  1.  0.5]
    0 3 2.0 [0.375 1.    1.    0.375]
    -1.0
    """
    check_number("tolerance", tolerance)
    row = kernel if callable(kernel) else np.asarray(kernel, dtype=float).__getitem__
    y, C, alpha = _checked(signs, bounds, start)
    if max_steps is None:
        max_steps = step_limit(len(y))
    check_count("max_steps", max_steps, least=0)
    if diagonal is None:
        diagonal = np.array([row(i)[i] for i in range(len(y))])
    if scores is None:
        terms = (y[i] * alpha[i] * row(i) for i in np.flatnonzero(alpha).tolist())
        scores = sum(terms, np.zeros(len(y)))
    return algorithm.smo(
        row,
        diagonal,
        y,
        C,
        tolerance=tolerance,
        max_steps=max_steps,
        start=(alpha, scores),
        watch=watch,
    )


def step_limit(rows: int) -> int:
    """Far more steps than a problem that can be solved takes."""
    return 10_000 + 50 * rows


def _checked(signs: Any, bounds: Any, start: Array | None) -> tuple[Array, Array, Array]:
    y = np.asarray(signs, dtype=float)
    if y.ndim != 1 or not len(y) or not (np.abs(y) == 1).all():
        raise InputError("signs must be +1 or -1, one for each row")
    if np.shape(bounds) not in ((), y.shape) or not (np.asarray(bounds) >= 0).all():
        raise InputError("bounds must be one number, or one for each row, of at least 0")
    C = np.full(len(y), bounds, dtype=float)
    alpha = np.zeros(len(y)) if start is None else np.asarray(start, dtype=float)
    is_inside = alpha.shape == y.shape and ((alpha >= 0) & (alpha <= C)).all()
    if not is_inside or abs(y @ alpha) > 1e-8 * C.max():
        raise InputError("start must lie within the bounds, with sum(signs * start) = 0")
    return y, C, alpha
