"""A short cut from a rough SMO solution to the end, for kernels without a small feature map.

SMO soon finds which multipliers are free, and spends most steps on their last digits. Given that
set, the free rows lie on the margin, which is one linear system. Solving it, and choosing the set
again from the result, is the primal-dual active set method. It may wander where the kernel matrix
is nearly singular; then it gives up, and SMO goes on from where it was. SMO remains the judge.
"""

import numpy as np

from ..records import Array
from .kernels import BLOCK, Kernel
from .smo import FLAT, Solution

ROUGH_GAPS = (0.2, 0.03)  # at which to try; the free set is then nearly known
MAX_ROUNDS = 10
WILD = 20  # a change of this many times the bounds shows a nearly singular system


def active_set_start(
    kernel: Kernel,
    z: Array,
    diagonal: Array,
    signs: Array,
    bounds: Array,
    rough: Solution,
    memory: int,
) -> tuple[Array, Array]:
    """Feasible multipliers and their scores: the optimum if it is found, else the rough ones."""
    unchanged = rough.multipliers, rough.margins - rough.offset
    if memory < 32 * BLOCK:  # no room for the blocks of `_effect`
        return unchanged
    beta, offset, residual = signs * rough.multipliers, rough.offset, signs - rough.margins
    low, high = np.minimum(signs * bounds, 0), np.maximum(signs * bounds, 0)
    curvature, free = np.maximum(diagonal, FLAT), np.empty(0, dtype=np.intp)
    most = min(2 * np.count_nonzero((low < beta) & (beta < high)), (memory / 32) ** 0.5)
    for _ in range(MAX_ROUNDS):
        wish = (beta + residual / curvature).clip(low, high)  # if each row could move alone
        free, before = np.flatnonzero((low < wish) & (wish < high)), free
        wish[free] = beta[free]
        if not 0 < len(free) <= most:
            break
        if np.array_equal(free, before) and np.array_equal(wish, beta):
            is_inside = np.array_equal(beta, beta.clip(low, high))
            if is_inside and abs(beta.sum()) < 1e-9 * bounds.max():
                return np.abs(beta), signs - residual - offset
            break
        pulled = residual[free] - _effect(kernel, z, wish - beta, z[free])
        change, shift = _onto_margin(kernel(z[free], z[free]), pulled, -wish.sum())
        if not np.abs(change).max() <= WILD * bounds.max():
            break
        wish[free] += change
        residual = residual - _effect(kernel, z, wish - beta, z) - shift
        beta, offset = wish, offset + shift
    return unchanged


def _effect(kernel: Kernel, z: Array, change: Array, rows: Array) -> Array:
    """What a change in beta adds to the scores of some rows."""
    moved = change.nonzero()[0]
    return np.asarray(kernel.expansion(change[None, moved], z[moved], rows)[0])


def _onto_margin(gram: Array, residual: Array, total: float) -> tuple[Array, float]:
    """The changes in beta, which add up to `total`, and in the offset that clear the residual."""
    diagonal = gram.reshape(-1)[:: len(gram) + 1]
    diagonal += 1e-10 * diagonal + FLAT  # equal rows of two classes make it singular
    own, common = np.linalg.solve(gram, np.array([residual, np.ones(len(gram))]).T).T
    shift = (own.sum() - total) / common.sum()
    return own - shift * common, float(shift)
