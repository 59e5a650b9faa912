"""Bins for numeric columns, learned from real rows and without weights.

A value belongs to bin `b` when `edges[b - 1] < value <= edges[b]`.
"""

import math

import numpy as np

from ..errors import check_count
from ..records import Array
from .dataset import Dataset, real_rows
from .duplicates import run_starts


def fit_edges(data: Dataset, bins: int | None = None) -> tuple[Array | None, ...]:
    """Edges for each numeric column, None for the others: by MDL, or `bins` of equal frequency."""
    data = real_rows(data)

    def edges(values: Array) -> Array:
        return mdl_edges(values, data.class_index) if bins is None else quantile_edges(values, bins)

    pairs = zip(data.categorical, data.encoded.T)
    return tuple(None if categorical else edges(values) for categorical, values in pairs)


def to_codes(encoded: Array, edges: tuple[Array | None, ...]) -> Array:
    """Whole-number codes of levels and bins, with -1 for missing."""
    codes = np.empty(encoded.shape, dtype=np.intp, order="F")
    for j, (values, cuts) in enumerate(zip(encoded.T, edges)):
        if cuts is None:
            codes[:, j] = np.fmax(values, -1)
        else:
            codes[:, j] = np.where(np.isnan(values), -1, cuts.searchsorted(values))
    return codes


def quantile_edges(values: Array, bins: int) -> Array:
    """Edges of at most `bins` bins that hold about as many values each."""
    check_count("bins", bins)
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) == 0:
        return ordered
    bins = min(bins, len(ordered))
    last_in_bin = ordered[np.arange(1, bins) * len(ordered) // bins - 1]
    after = np.unique(ordered.searchsorted(last_in_bin, "right"))
    after = after[after < len(ordered)]
    return midpoint(ordered[after - 1], ordered[after])


def mdl_edges(values: Array, class_index: Array) -> Array:
    """Fayyad and Irani (1993): cut where class entropy falls most, while the cut pays its way."""
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    ordered, labels = values[order], class_index[order]
    if len(ordered) == 0:
        return ordered
    starts = run_starts(ordered)
    counts = np.add.reduceat(labels == np.arange(labels.max() + 1)[:, None], starts, 1, dtype=float)
    # The best cut never parts neighbouring values that both hold one and the same class.
    pure = counts == counts.sum(axis=0)
    runs = np.flatnonzero(np.append(True, ~(pure[:, 1:] & pure[:, :-1]).any(axis=0)))
    counts, starts = np.add.reduceat(counts, runs, axis=1), starts[runs]
    cuts, pending = [], [(0, len(starts))]
    while pending:
        low, high = pending.pop()
        if size := _best_cut(counts[:, low:high]):
            cuts.append(low + size)
            pending += [(low, low + size), (low + size, high)]
    after = starts[sorted(cuts)]
    return midpoint(ordered[after - 1], ordered[after])


def _best_cut(counts: Array) -> int:
    """How many runs (of classes x runs) go below the cut; 0 if there is to be none."""
    if counts.shape[1] < 2:
        return 0
    whole, below = counts.sum(axis=1), counts.cumsum(axis=1)[:, :-1]
    left = information(below) + information(whole[:, None] - below)
    best = int((left <= left.min() + 1e-9).argmax())
    parts = np.array([whole, below[:, best], whole - below[:, best]]).T
    n, classes, bits = whole.sum(), np.count_nonzero(parts, axis=0), information(parts)
    delta = math.log2(3 ** int(classes[0]) - 2) - (classes * bits / parts.sum(axis=0)) @ [1, -1, -1]
    return best + 1 if bits[0] - left[best] > math.log2(n - 1) + delta else 0


def information(counts: Array) -> Array:
    """Entropy in bits times the total count, with the classes along the first axis."""
    return np.asarray(x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0))


def x_log_x(x: Array) -> Array:
    """x log2(x), and 0 at 0."""
    return np.asarray(x * np.log2(np.maximum(x, 1e-300)))


def midpoint(low: Array, high: Array) -> Array:
    """Halfway, unless rounding would put that on `high`."""
    middle = (low + high) / 2
    return np.where(middle < high, middle, low)
