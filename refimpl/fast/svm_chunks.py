"""A start for SMO on many rows, for any kernel: decomposition (Osuna et al. 1997; Joachims 1999).

An SMO step goes through every row, yet moves two. So hold most multipliers fixed, let SMO work on
the rows that violate the KKT conditions most, and then bring all the scores up to date in one
matrix product. SMO on all the rows remains the judge.
"""

from collections.abc import Callable

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.smo import Solution, index_sets

WORKING_SET = 1_024  # rows, or half as many again as there are free multipliers
SHRINK = 0.25  # a round brings its own rows' gap down to this share of the whole gap


def chunked_start(
    smo_on: Callable[[Array], Callable[..., Solution]],
    scores_of: Callable[[Array], Array],
    y: Array,
    C: Array,
    start: tuple[Array, Array],
    tolerance: float,
    max_steps: int,
) -> tuple[Array, Array]:
    """Better multipliers and scores than `start`'s.

    `smo_on(rows)` is `smo` with those rows' kernel, and `scores_of(beta)` is K @ beta.
    """
    alpha, scores = start[0].copy(), start[1].copy()
    while max_steps > 0:
        I_up, I_low = index_sets(alpha, y, C)
        F_up, F_low = np.where(I_up, y - scores, -np.inf), np.where(I_low, y - scores, np.inf)
        gap = F_up.max() - F_low.min()
        half = int(max(WORKING_SET, 1.5 * np.count_nonzero(I_up & I_low))) // 2
        if gap <= tolerance or 2 * half >= len(y):
            break
        rows = np.union1d(np.argpartition(-F_up, half)[:half], np.argpartition(F_low, half)[:half])
        own = alpha[rows], scores[rows]
        part = smo_on(rows)(
            y[rows], C[rows], start=own, tolerance=max(SHRINK * gap, 0.9 * tolerance)
        )
        change = np.zeros(len(y))
        change[rows] = y[rows] * (part.multipliers - alpha[rows])
        alpha[rows] = part.multipliers
        scores += scores_of(change)
        max_steps -= max(part.steps, 1)
    return alpha, scores
