"""C4.5's choice of a test (Quinlan 1993, with the 1996 charge for numeric thresholds).

Among the tests whose information gain is at least the average, take the best gain ratio. Gain is
computed on the rows where the column is known, and scaled by their share.
"""

import numpy as np

from ..data.discretise import information, x_log_x
from ..records import Array, record

SLACK = 1e-6  # weights and gains closer than this are equal


@record
class Columns:
    """The training columns, arranged so that all of a kind are scored at once."""

    numeric: Array  # which columns
    values: Array  # numeric columns x rows
    categorical: Array
    slots: Array  # categorical columns x rows: starts[column] + code, or the last slot if missing
    starts: Array  # where each column's levels begin, and at the end how many there are in all
    counts_in_average: Array  # by column; one with very many levels would inflate the average
    class_index: Array
    classes: int


def arrange(encoded: Array, sizes: Array, class_index: Array, classes: int) -> Columns:
    """`sizes` gives each column's number of levels, or -1 if it is numeric."""
    numeric, categorical = np.flatnonzero(sizes < 0), np.flatnonzero(sizes > 1)
    starts = np.append(0, np.cumsum(sizes[categorical]))
    slots = np.fmin(encoded.T[categorical] + starts[:-1, None], starts[-1]).astype(np.intp)
    few = sizes < 0.3 * len(encoded)
    values = encoded.T[numeric]
    return Columns(
        numeric, values, categorical, slots, starts, few | ~few.any(), class_index, classes
    )


def best_test(
    columns: Columns, rows: Array, weights: Array, least: float
) -> tuple[int, float] | None:
    """A column and its threshold (NaN for a categorical one), or None if no test is of use."""
    gain, ratio, threshold = np.full((3, len(columns.counts_in_average)), np.nan)
    if len(at := columns.numeric):
        gain[at], ratio[at], threshold[at] = _numeric_tests(columns, rows, weights, least)
    if len(at := columns.categorical):
        gain[at], ratio[at] = _categorical_tests(columns, rows, weights, least)
    averaged = gain[(gain == gain) & columns.counts_in_average]
    if len(averaged) == 0:
        return None
    ratio = np.where(gain >= averaged.sum() / len(averaged) - 1e-3, ratio, 0)
    best = int((ratio >= ratio.max() - SLACK).argmax())
    return (best, float(threshold[best])) if ratio[best] > SLACK else None


def _categorical_tests(
    columns: Columns, rows: Array, weights: Array, least: float
) -> tuple[Array, Array]:
    """One branch per level, if at least two of them get `least` weight."""
    starts, levels, total = columns.starts[:-1], columns.starts[-1] + 1, weights.sum()
    cell = columns.slots.take(rows, axis=1) + columns.class_index.take(rows) * levels
    counts = np.bincount(cell.ravel(), np.tile(weights, len(cell)), levels * columns.classes)
    counts = counts.reshape(columns.classes, levels)[:, :-1]
    branch, known = counts.sum(axis=0), np.add.reduceat(counts, starts, axis=1)
    gain = (information(known) - np.add.reduceat(information(counts), starts)) / total
    spread = np.add.reduceat(x_log_x(branch), starts)
    gain[np.add.reduceat(branch >= least - SLACK, starts, dtype=np.intp) < 2] = np.nan
    return gain, _gain_ratio(gain, spread, known.sum(axis=0), total)


def _numeric_tests(
    columns: Columns, rows: Array, weights: Array, least: float
) -> tuple[Array, Array, Array]:
    """The cut with the best gain in each column, less log2(cuts tried) / weight."""
    values, total = columns.values.take(rows, axis=1), weights.sum()
    np.fmin(values, np.inf, out=values)  # missing values sort last
    order, each = values.argsort(axis=1), np.arange(len(values))
    values = values.take(order + each[:, None] * len(rows))
    by_class = (columns.class_index.take(rows) == np.arange(columns.classes)[:, None]) * weights
    below = by_class.take(order, axis=1)  # classes x columns x rows
    is_known = values < np.inf
    if not is_known[:, -1].all():
        below *= is_known
    below.cumsum(axis=2, out=below)
    size = below.sum(axis=0)
    whole, known = below[:, :, -1], size[:, -1]
    need = np.maximum(least, np.minimum(0.1 * known / columns.classes, 25))[:, None] - SLACK
    allowed = (size >= need) & (size <= known[:, None] - need)
    allowed[:, :-1] &= values[:, 1:] > values[:, :-1]
    cuts = np.flatnonzero(allowed)
    left = below.reshape(columns.classes, -1).take(cuts, axis=1)
    remaining = np.full(size.shape, np.inf)
    remaining.put(cuts, information(left) + information(whole.take(cuts // len(rows), 1) - left))
    best = (remaining <= remaining.min(axis=1)[:, None] + SLACK * total).argmax(axis=1)
    tried = np.maximum(np.count_nonzero(allowed, axis=1), 1)
    gain = (information(whole) - remaining[each, best] - np.log2(tried)) / total
    gain[gain <= SLACK] = np.nan
    spread = x_log_x(size[each, best]) + x_log_x(known - size[each, best])
    middle = (values[each, best] + values[each, np.minimum(best + 1, len(rows) - 1)]) / 2
    threshold = np.where(middle < values[each, (best + 1) % len(rows)], middle, values[each, best])
    return gain, _gain_ratio(gain, spread, known, total), threshold


def _gain_ratio(gain: Array, spread: Array, known: Array, total: Array) -> Array:
    """Gain over the entropy of the split itself, in which the missing rows are one more branch."""
    split = (x_log_x(total) - spread - x_log_x(total - known)) / total
    return np.asarray(gain / np.maximum(split, 1e-12))
