"""SMO for some rows and a kernel: its cache of kernel rows, and which start it is given."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from ..algorithms.one_hot import Matrix, dense
from ..algorithms.smo import Solution, smo
from ..fast.svm_chunks import chunked_start
from ..fast.svm_start import OFFSET_SCALE, feasible, newton_start
from ..limits import MEMORY, slabs
from ..records import Array
from .kernels import BLOCK, Kernel
from .smo import step_limit

FEW_FEATURES = 300  # past this, Newton's steps cost more than the SMO steps that they save

Solver = Callable[[Array, Array, Array | None], Solution]


def solver(
    kernel: Kernel, z: Matrix, tolerance: float, *, fast_start: bool = True, memory: int = MEMORY
) -> Solver:
    """`solve(y, C, multipliers of a similar problem or None)` for these rows."""
    smo_on_all, against_all = _smo_on(kernel, z, memory), kernel.against(z)
    has_few_features = kernel.feature_count(z.shape[1]) <= min(FEW_FEATURES, memory / 2 / len(z))

    @cache
    def features() -> Array:
        result = kernel.features(dense(z))
        result[0] = OFFSET_SCALE
        return result

    def scores_of(beta: Array) -> Array:
        used, scores = np.flatnonzero(beta), np.zeros(len(z))
        for part in slabs(len(used), max(z.shape), least=8, size=min(BLOCK, memory // 32)):
            scores += against_all(dense(z[used[part]])) @ beta[used[part]]
        return scores

    def smo_on(rows: Array) -> Callable[..., Solution]:
        return _smo_on(kernel, z[rows], memory)

    def start(y: Array, C: Array, near: Array | None) -> tuple[Array, Array]:
        if has_few_features:
            return newton_start(features(), y, C, tolerance, near)
        alpha = np.zeros(len(y)) if near is None else feasible(np.minimum(near, C), y, C)
        first = alpha, scores_of(y * alpha)
        return chunked_start(smo_on, scores_of, y, C, first, tolerance, step_limit(len(y)))

    def solve(y: Array, C: Array, near: Array | None) -> Solution:
        return smo_on_all(
            y, C, tolerance=tolerance, start=start(y, C, near) if fast_start else None
        )

    return solve


def _smo_on(kernel: Kernel, z: Matrix, memory: int) -> Callable[..., Solution]:
    against_all = kernel.against(z)
    cached_rows = max(2, memory // (8 * len(z) + 256) // 2)  # SMO keeps as many of its own

    @lru_cache(cached_rows)
    def K(i: int) -> Array:
        return against_all(dense(z[i : i + 1]))[:, 0]

    return partial(
        smo, K, kernel.diagonal(z), max_steps=step_limit(len(z)), cached_rows=cached_rows
    )
