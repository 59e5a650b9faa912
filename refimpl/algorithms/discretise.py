"""Cutting a numeric column into bins: of equal frequency, or by Fayyad and Irani's (1993) MDL rule.

A value belongs to bin b when edges[b - 1] < value <= edges[b]. NaN is missing, and is left out.
"""

import numpy as np

from .arrays import Array

TIE = 1e-9  # bits; the same terms, summed in another order, differ by less


def quantile_edges(values: Array, bins: int) -> Array:
    """Edges of bins that hold about as many values each. Equal values share a bin.

    Args:
        values: one column.
        bins: the most bins to make.

    Returns:
        At most `bins - 1` rising edges, each halfway between two neighbouring values.
    """
    ordered = np.sort(values[~np.isnan(values)])
    n, bins = len(ordered), min(bins, len(ordered))
    last_in_bin = ordered[np.arange(1, bins, dtype=np.int64) * n // max(bins, 1) - 1]
    first_above = np.unique(ordered.searchsorted(last_in_bin, "right"))
    first_above = first_above[first_above < n]
    return midpoint(ordered[first_above - 1], ordered[first_above])


def mdl_edges(values: Array, y: Array) -> Array:
    """Cut where the class entropy falls most, then cut each part, for as long as a cut pays.

    Args:
        values: one column.
        y: each row's class, counted from 0.

    Returns:
        Rising edges; none if no cut shortens the description of the classes.
    """
    known = ~np.isnan(values)
    distinct, rank = np.unique(values[known], return_inverse=True)
    counts = np.zeros((y.max(initial=0) + 1, len(distinct)))  # classes x distinct values
    np.add.at(counts, (y[known], rank), 1)
    cuts, intervals = [], [(0, len(distinct))]
    while intervals:
        low, high = intervals.pop()
        if high - low < 2:
            continue
        total = counts[:, low:high].sum(axis=1)
        below = counts[:, low : high - 1].cumsum(axis=1)  # classes x candidate cuts
        remaining = information(below) + information(total[:, None] - below)
        best = int(np.argmax(remaining <= remaining.min() + TIE))
        if mdl_accepts(below[:, best], total - below[:, best]):
            cut = low + best + 1
            cuts.append(cut)
            intervals += [(low, cut), (cut, high)]
    first_above = np.array(sorted(cuts), dtype=np.intp)
    return midpoint(distinct[first_above - 1], distinct[first_above])


def mdl_accepts(s1: Array, s2: Array) -> Array:
    """The MDL criterion: whether parting a set S into S1 and S2 saves more bits than it costs.

    Args:
        s1, s2: the class counts of the two parts, with the classes along the first axis.

    Returns:
        True or False, for each cut along the other axes.
    """
    s = s1 + s2
    n, n1, n2 = s.sum(axis=0), s1.sum(axis=0), s2.sum(axis=0)
    k, k1, k2 = (np.count_nonzero(part, axis=0) for part in (s, s1, s2))
    ent, ent1, ent2 = information(s) / n, information(s1) / n1, information(s2) / n2
    gain = ent - (n1 * ent1 + n2 * ent2) / n
    delta = np.log2(3.0**k - 2) - (k * ent - k1 * ent1 - k2 * ent2)
    return np.asarray(gain > (np.log2(n - 1) + delta) / n)


def values_in_bins(values: Array, edges: Array, bins: Array, u: Array) -> Array:
    """Turn bins back into numbers that follow the distribution of `values` within each bin.

    Args:
        values: one column.
        edges: of its bins.
        bins: the bin of each number to be made.
        u: for each, a quantile from 0 to 1 among the values in that bin.

    Returns:
        The numbers, interpolated between neighbouring values; NaN where a bin holds none.
    """
    ordered = np.sort(values[~np.isnan(values)])
    bounds = np.array([0, *ordered.searchsorted(edges, "right"), len(ordered)])
    first, end = bounds.take(bins, mode="clip"), bounds.take(bins + 1, mode="clip")
    if len(ordered) == 0:
        return np.full(len(bins), np.nan)
    place = np.clip(first + u * (end - first) - 0.5, first, end - 1)
    return np.where(first < end, np.interp(place, np.arange(len(ordered)), ordered), np.nan)


def information(counts: Array) -> Array:
    """Entropy in bits times the total count, from counts with the classes along the first axis."""
    return np.asarray(x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0))


def x_log_x(x: Array) -> Array:
    """x log2(x), and 0 at 0."""
    return np.asarray(x * np.log2(np.maximum(x, 1e-300)))


def midpoint(low: Array, high: Array) -> Array:
    """Halfway between `low` and `high`, unless rounding would put that on `high`."""
    middle = (low + high) / 2
    return np.where(middle < high, middle, low)
