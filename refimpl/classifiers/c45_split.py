"""C4.5's choice of a test (Quinlan 1993, with the 1996 charge for numeric thresholds).

Among the tests whose information gain is at least the average, take the best gain ratio. Gain is
computed on the rows where the column is known, and scaled by their share. Many nodes are served at
once, so results are columns x nodes.
"""

import numpy as np

from ..data.dataset import Dataset
from ..data.discretise import information, midpoint, x_log_x
from ..limits import slabs
from ..records import Array, record
from .c45_cuts import SLACK, Batch, best_cuts, ranks_of


@record
class Columns:
    """The training columns, arranged so that all of a kind are scored at once."""

    numeric: Array  # which columns
    values: Array  # numeric columns x rows
    ranks: Array  # of those values
    categorical: Array
    slots: Array  # categorical columns x rows: starts[column] + code, or the last slot if missing
    starts: Array  # where each column's levels begin, and at the end how many there are in all
    counts_in_average: Array  # by column; one with very many levels would inflate the average


def arrange(data: Dataset, rows: int) -> Columns:
    """Sort the numbers and number the levels, once for the whole tree. `rows` counts twins."""
    sizes = np.array([-1 if c.levels is None else len(c.levels) for c in data.schema.columns])
    numeric, categorical = np.flatnonzero(sizes < 0), np.flatnonzero(sizes > 1)
    starts = np.append(0, np.cumsum(sizes[categorical]))
    slots = np.fmin(data.encoded.T[categorical] + starts[:-1, None], starts[-1]).astype(np.intp)
    values, few = data.encoded.T[numeric], sizes < 0.3 * rows
    return Columns(numeric, values, ranks_of(values), categorical, slots, starts, few | ~few.any())


def best_tests(columns: Columns, batch: Batch, least: float) -> tuple[Array, Array]:
    """Each node's column, or -1 if no test is of use; and its threshold, NaN if categorical."""
    nodes = np.arange(len(batch.totals))
    gain, ratio, threshold = np.full((3, len(columns.counts_in_average), len(nodes)), np.nan)
    for part in slabs(len(columns.numeric), len(batch.rows)):
        at = columns.numeric[part]
        gain[at], ratio[at], threshold[at] = _numeric_tests(columns, part, batch, least)
    if len(at := columns.categorical):
        gain[at], ratio[at] = _categorical_tests(columns, batch, least)
    counted = (gain == gain) & columns.counts_in_average[:, None]
    count = counted.sum(axis=0)
    average = gain.sum(axis=0, where=counted) / np.maximum(count, 1)
    ratio = np.where((gain >= average - 1e-3) & (count > 0), ratio, 0)
    best = (ratio >= ratio.max(axis=0) - SLACK).argmax(axis=0)
    return np.where(ratio[best, nodes] > SLACK, best, -1), threshold[best, nodes]


def _categorical_tests(columns: Columns, batch: Batch, least: float) -> tuple[Array, Array]:
    """One branch per level, if at least two of them get `least` weight."""
    starts, levels, nodes = columns.starts[:-1], columns.starts[-1] + 1, len(batch.totals)
    cell = columns.slots.take(batch.rows, axis=1)
    cell += batch.class_index * levels
    cell *= nodes
    cell += batch.node
    weights = batch.weights[None].repeat(len(cell), axis=0)
    counts = np.bincount(cell.ravel(), weights.ravel(), batch.classes * levels * nodes)
    counts = counts.reshape(batch.classes, levels, nodes)[:, :-1]
    branch, known = counts.sum(axis=0), np.add.reduceat(counts, starts, axis=1)
    gain = (information(known) - np.add.reduceat(information(counts), starts)) / batch.totals
    spread = np.add.reduceat(x_log_x(branch), starts)
    gain[np.add.reduceat(branch >= least - SLACK, starts, dtype=np.intp) < 2] = np.nan
    return gain, _gain_ratio(gain, spread, known.sum(axis=0), batch.totals)


def _numeric_tests(
    columns: Columns, part: slice, batch: Batch, least: float
) -> tuple[Array, Array, Array]:
    """The cut with the best gain in each column, less log2(cuts tried) / weight."""
    cut = best_cuts(columns.ranks[part], batch, least)
    gain = (information(cut.known) - cut.remaining - np.log2(cut.tried)) / batch.totals
    gain[gain <= SLACK] = np.nan
    known, values = cut.known.sum(axis=0), columns.values[part]
    spread = x_log_x(cut.below) + x_log_x(known - cut.below)
    low, high = values[np.arange(len(values))[:, None], cut.rows]
    return gain, _gain_ratio(gain, spread, known, batch.totals), midpoint(low, high)


def _gain_ratio(gain: Array, spread: Array, known: Array, total: Array) -> Array:
    """Gain over the entropy of the split itself, in which the missing rows are one more branch."""
    split = (x_log_x(total) - spread - x_log_x(total - known)) / total
    return np.asarray(gain / np.maximum(split, 1e-12))
