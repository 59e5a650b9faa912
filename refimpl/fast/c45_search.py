"""C4.5's `score_tests` for many nodes and columns at once, which spares most calls to numpy."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.c45 import Search
from ..algorithms.c45_split import SLACK, Table, information_gain, split_information
from ..algorithms.discretise import information, midpoint, x_log_x
from ..limits import slabs
from .c45_cuts import Batch, best_cuts, ranks_of

BATCH = 2**15  # rows and counts that are worked on at once
Nodes = Sequence[tuple[Array, Array]]


def batched_search(table: Table) -> Search:
    """A `search` for `grow` on this table, whose numbers it ranks and levels it numbers once."""
    numeric, categorical = np.flatnonzero(table.levels == 0), np.flatnonzero(table.levels > 1)
    values = table.x.T[numeric]
    ranks = ranks_of(values)
    starts = np.append(0, np.cumsum(table.levels[categorical]))  # and last, the slot for missing
    slots = np.fmin(table.x.T[categorical] + starts[:-1, None], starts[-1]).astype(np.intp)

    def of_batch(batch: Batch, least: float) -> Array:
        scores = np.full((3, len(table.levels), len(batch.totals)), np.nan)
        for part in slabs(len(numeric), len(batch.rows)):
            scores[:, numeric[part]] = _numeric_tests(values[part], ranks[part], batch, least)
        if len(categorical):
            scores[:2, categorical] = _categorical_tests(slots, starts, batch, least)
        return scores

    def search(table: Table, nodes: Nodes, least: float) -> Array:
        batches = (_joined(some, table) for some in _batches(nodes, int(starts[-1])))
        return np.concatenate([of_batch(batch, least) for batch in batches], axis=2)

    return search


def _batches(nodes: Nodes, levels: int) -> Iterator[Nodes]:
    """As many nodes at a time as fit in BATCH; a larger one goes alone."""
    first, held = 0, 0
    for k, (rows, _) in enumerate(nodes):
        if held and held + len(rows) + levels > BATCH:
            yield nodes[first:k]
            first, held = k, 0
        held += len(rows) + levels
    yield nodes[first:]


def _joined(nodes: Nodes, table: Table) -> Batch:
    rows, weights = map(np.concatenate, zip(*nodes))
    sizes = np.array([len(own) for own, _ in nodes])
    node, starts = np.arange(len(nodes)).repeat(sizes), sizes.cumsum() - sizes
    totals = np.add.reduceat(weights, starts)
    return Batch(rows, weights, table.y[rows], node, starts, totals, table.classes)


def _categorical_tests(
    slots: Array, starts: Array, batch: Batch, least: float
) -> tuple[Array, Array]:
    """Gain and split information, from one count of every class, level and node."""
    starts, levels, nodes = starts[:-1], starts[-1] + 1, len(batch.totals)
    cell = slots.take(batch.rows, axis=1)
    cell += batch.class_index * levels
    cell *= nodes
    cell += batch.node
    weights = np.tile(batch.weights, len(cell))
    counts = np.bincount(cell.ravel(), weights, batch.classes * levels * nodes)
    counts = counts.reshape(batch.classes, levels, nodes)[:, :-1]
    branch, known = counts.sum(axis=0), np.add.reduceat(counts, starts, axis=1)
    gain = information_gain(known, np.add.reduceat(information(counts), starts), batch.totals)
    gain[np.add.reduceat(branch >= least - SLACK, starts, dtype=np.intp) < 2] = np.nan
    branches = np.add.reduceat(x_log_x(branch), starts)
    return gain, split_information(branches, known.sum(axis=0), batch.totals)


def _numeric_tests(
    values: Array, ranks: Array, batch: Batch, least: float
) -> tuple[Array, Array, Array]:
    """Gain, split information and threshold of the best cut in each column."""
    cut = best_cuts(ranks, batch, least)
    gain = information_gain(cut.known, cut.remaining, batch.totals, cut.tried)
    gain[gain <= SLACK] = np.nan
    known = cut.known.sum(axis=0)
    sides = x_log_x(cut.below) + x_log_x(known - cut.below)
    low, high = values[np.arange(len(values))[:, None], cut.rows]
    return gain, split_information(sides, known, batch.totals), midpoint(low, high)
