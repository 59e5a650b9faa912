"""SMO for some rows and a kernel: its cache of kernel rows, and whether it gets the fast start."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from ..algorithms.one_hot import Matrix, dense
from ..algorithms.smo import Solution, smo
from ..fast.svm_start import OFFSET_SCALE, newton_start
from ..limits import MEMORY
from ..records import Array
from .kernels import Kernel
from .smo import step_limit

FEW_FEATURES = 300  # up to here, the start's Newton steps are cheaper than SMO's
MOST_FEATURES = 700  # past this, they cost more than the steps that they save
TRIAL_STEPS = 3  # for each feature: in between, SMO first gets a small part of the start's cost

Solver = Callable[[Array, Array, Array | None], Solution]


def solver(
    kernel: Kernel, z: Matrix, tolerance: float, *, fast_start: bool = True, memory: int = MEMORY
) -> Solver:
    """`solve(signs, bounds, multipliers of a similar problem or None)` for these rows."""
    against_all, size = kernel.against(z), kernel.feature_count(z.shape[1])
    can_start = fast_start and size <= min(MOST_FEATURES, 4 * memory / (8 * len(z)))
    cached_rows = max(2, memory // (8 * len(z) + 256) // 2)  # SMO keeps as many of its own

    @lru_cache(cached_rows)
    def row(i: int) -> Array:
        return against_all(dense(z[i : i + 1]))[:, 0]

    @cache
    def features() -> Array:
        result = kernel.features(dense(z))
        result[0] = OFFSET_SCALE
        return result

    run = partial(
        smo,
        row,
        kernel.diagonal(z),
        tolerance=tolerance,
        max_steps=step_limit(len(z)),
        cached_rows=cached_rows,
    )

    def solve(signs: Array, bounds: Array, near: Array | None) -> Solution:
        if not can_start:
            return run(signs, bounds)
        if near is None and size > FEW_FEATURES:
            # SMO takes few steps if the smaller class is small, or stands well apart.
            if np.bincount(signs > 0, np.maximum(bounds, 1), 2).min() < size / 2:
                return run(signs, bounds)
            if (trial := run(signs, bounds, max_steps=TRIAL_STEPS * int(size))).converged:
                return trial
        return run(signs, bounds, start=newton_start(features(), signs, bounds, tolerance, near))

    return solve
