"""C4.5's choice of a test (Quinlan 1993, with the 1996 charge for numeric thresholds).

Among the tests whose information gain is at least the average, take the best gain ratio. Gain is
computed on the rows where the column is known, and scaled by their share.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .discretise import information, midpoint, x_log_x

SLACK = 1e-6  # weights and gains closer than this are equal
NO_TEST = np.nan, np.nan, np.nan


class Table(NamedTuple):
    x: Array  # [n, d]: numbers or the codes of levels, NaN where missing
    y: Array  # [n]: class indices
    levels: Array  # [d]: how many each column has; 0 for a numeric one
    classes: int


def score_tests(table: Table, nodes: Sequence[tuple[Array, Array]], least: float) -> Array:
    """[3, d, nodes]: gain, split information and threshold, for each node's (rows, weights).

    They are NaN for a column that has no test with `least` weight in two branches.
    """
    scores = np.empty((3, len(table.levels), len(nodes)))
    for k, (rows, weights) in enumerate(nodes):
        by_class = np.eye(table.classes)[:, table.y[rows]] * weights  # [classes, rows]
        for j, levels in enumerate(table.levels):
            known = ~np.isnan(table.x[rows, j])
            values, index = np.unique(table.x[rows[known], j], return_inverse=True)
            counts = np.array([np.bincount(index, w, len(values)) for w in by_class[:, known]])
            test = _categorical_test if levels else _numeric_test
            scores[:, j, k] = test(values, counts, weights.sum(), least)
    return scores


def _categorical_test(_: Array, counts: Array, total: float, least: float) -> tuple[float, ...]:
    """A branch for each level. `counts` is [classes, the values that occur]."""
    branches = counts.sum(axis=0)
    if np.count_nonzero(branches >= least - SLACK) < 2:
        return NO_TEST
    gain = information_gain(counts.sum(axis=1), information(counts).sum(), total)
    return (
        float(gain),
        float(split_information(x_log_x(branches).sum(), branches.sum(), total)),
        np.nan,
    )


def _numeric_test(values: Array, counts: Array, total: float, least: float) -> tuple[float, ...]:
    """The cut with the best gain, between two neighbouring values."""
    known = counts.sum(axis=1)
    below = counts.cumsum(axis=1)[:, :-1]  # [classes, cuts]
    above = known[:, None] - below
    sides = np.array([below.sum(axis=0), above.sum(axis=0)])
    allowed = sides.min(axis=0) >= least_on_a_side(known.sum(), len(known), least)
    if not allowed.any():
        return NO_TEST
    remaining = np.where(allowed, information(below) + information(above), np.inf)
    cut = (remaining <= remaining.min() + SLACK * total).argmax()
    gain = information_gain(known, remaining[cut], total, tried=allowed.sum())
    if gain <= SLACK:
        return NO_TEST
    split = split_information(x_log_x(sides[:, cut]).sum(), known.sum(), total)
    return float(gain), float(split), float(midpoint(values[cut], values[cut + 1]))


def least_on_a_side(known: Array, classes: int, least: float) -> Array:
    """Each side of a cut needs `least` weight, and a tenth of the mean class's, up to 25."""
    return np.asarray(np.maximum(least, np.minimum(0.1 * known / classes, 25)) - SLACK)


def information_gain(
    known: Array, remaining: Array, total: Array | float, tried: Array | int = 1
) -> Array:
    """Bits gained for each unit of weight, less those that say which of the cuts `tried` it is."""
    return np.asarray((information(known) - remaining - np.log2(tried)) / total)


def split_information(branches_x_log_x: Array, known: Array, total: Array | float) -> Array:
    """The entropy of the split itself, in which the missing rows are one more branch."""
    missing = total - known
    return np.asarray((x_log_x(known + missing) - branches_x_log_x - x_log_x(missing)) / total)


def best_columns(gain: Array, split: Array, in_average: Array) -> Array:
    """Each node's column, or -1 if no test is of use. `gain` and `split` are [d, nodes]."""
    counted = ~np.isnan(gain) & in_average[:, None]
    count = counted.sum(axis=0)
    average = gain.sum(axis=0, where=counted) / np.maximum(count, 1)
    is_good = (gain >= average - 1e-3) & (count > 0)
    ratio = np.where(is_good, gain / np.maximum(split, 1e-12), 0)
    best = (ratio >= ratio.max(axis=0) - SLACK).argmax(axis=0)
    return np.where(ratio[best, np.arange(len(best))] > SLACK, best, -1)
