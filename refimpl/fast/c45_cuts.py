"""The best place to cut each numeric column in each of many nodes, found at once.

One sort lays all (column, node) groups end to end, each in rising order. Running sums then give the
class weights below every cut. Entropy is concave along rows of one class (Fayyad and Irani 1992),
so it is worked out only where the class changes, and at the first and last cut that is allowed.
"""

import math
from typing import NamedTuple

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.c45_split import SLACK, least_on_a_side
from ..algorithms.discretise import information


class Batch(NamedTuple):
    """The rows of some nodes, end to end. A row with a missing value can be in several."""

    rows: Array
    weights: Array
    class_index: Array
    node: Array  # that each of them is in
    starts: Array  # where each node's rows begin
    totals: Array  # each node's weight
    classes: int


class Cuts(NamedTuple):
    """The best cut of each group. Each field ends in columns x nodes."""

    remaining: Array  # the information in its two sides; infinite if no cut is allowed
    tried: Array  # how many cuts were allowed, or 1
    below: Array  # the weight on its lower side
    known: Array  # each class's weight on both sides
    rows: Array  # the rows just below and just above it


def ranks_of(values: Array) -> Array:
    """Columns x rows: equal values share a rank, from 1. A missing value has rank 0."""
    ranks: Array = np.empty(values.shape, dtype=np.int64)
    for rank, column in zip(ranks, np.fmax(values, -np.inf)):
        order = column.argsort()
        rising = column.take(order)
        rank[order] = np.cumsum(rising > np.append(-np.inf, rising[:-1]))
    return ranks


def best_cuts(ranks: Array, batch: Batch, least: float) -> Cuts:
    """For columns of `ranks`, and every node of the batch."""
    # Weights are counted in whole tiny units: such running sums are exact, and far quicker.
    unit = 2.0 ** (math.frexp(batch.totals.sum() * len(ranks))[1] - 61)
    order, edges, running = _lay_out(ranks, batch, unit)
    starts = np.arange(len(ranks))[:, None] * len(batch.rows) + batch.starts
    bounds = edges.searchsorted(np.append(starts, len(order)))
    first, end = bounds[:-1], bounds[1:]  # of each group, among the edges
    before, after = running.take(edges.take(first), axis=1), running.take(edges.take(end), axis=1)
    size = running.sum(axis=0).take(edges)
    start, stop = size.take(first), size.take(end)
    need = (least_on_a_side((stop - start) * unit, batch.classes, least) / unit).astype(np.int64)
    allowed = size.searchsorted([start + need, stop - need + 1])
    low, high = np.minimum(np.maximum(allowed, first + 1), end)

    is_tried = _by_a_change(batch.class_index.take(order), edges)
    is_tried[np.concatenate([first, low, high - 1])] = True  # the first keeps every group present
    cuts = is_tried[:-1].nonzero()[0]
    at = cuts.searchsorted(bounds)
    group = np.arange(len(first)).repeat(at[1:] - at[:-1])
    reached = running.take(edges.take(cuts), axis=1)
    remaining = information((reached - before.take(group, axis=1)) * unit)
    remaining += information((after.take(group, axis=1) - reached) * unit)
    remaining[(cuts < low.take(group)) | (cuts >= high.take(group))] = np.inf

    lowest = np.minimum.reduceat(remaining, at[:-1]).reshape(starts.shape)
    near = (remaining <= (lowest + SLACK * batch.totals).take(group)).nonzero()[0]
    best = near.take(near.searchsorted(at[:-1])).reshape(starts.shape)
    cut = cuts.take(best)
    return Cuts(
        remaining.take(best),
        np.maximum(high - low, 1).reshape(starts.shape),
        (size.take(cut) - start.reshape(starts.shape)) * unit,
        (after - before).reshape(-1, *starts.shape) * unit,
        batch.rows.take(order.take(edges.take(cut) + np.array([-1, 0])[:, None, None])),
    )


def _lay_out(ranks: Array, batch: Batch, unit: float) -> tuple[Array, Array, Array]:
    """The sorted positions in the batch; where each value begins; each class's units so far."""
    place_bits, rank_bits = len(batch.rows).bit_length(), ranks.shape[1].bit_length()
    keys = ranks.take(batch.rows, axis=1)
    has_gaps = keys.min() == 0
    keys <<= place_bits
    keys |= batch.node.astype(np.int64) << rank_bits + place_bits | np.arange(len(batch.rows))
    keys.sort(axis=1)  # far quicker than an argsort
    order = (keys.ravel() & 2**place_bits - 1).astype(np.intp, copy=False)
    value = keys.ravel() >> place_bits
    is_edge = np.ones(len(order) + 1, dtype=bool)
    np.not_equal(value[1:], value[:-1], out=is_edge[1:-1])
    is_edge[:: len(batch.rows)] = True
    is_of_class = batch.class_index == np.arange(batch.classes)[:, None]
    by_class = (is_of_class * (batch.weights / unit).astype(np.int64)).take(order, axis=1)
    if has_gaps:
        by_class *= value & 2**rank_bits - 1 > 0
    running = np.zeros((batch.classes, len(is_edge)), dtype=np.int64)
    by_class.cumsum(axis=1, out=running[:, 1:])
    return order, is_edge.nonzero()[0], running


def _by_a_change(class_index: Array, edges: Array) -> Array:
    """Which edges lie between two classes, or beside a value that several classes have."""
    changes = (class_index[1:] != class_index[:-1]).nonzero()[0] + 1
    above = edges.searchsorted(changes)
    is_beside = np.zeros(len(edges), dtype=bool)
    is_beside[above] = is_beside[above - (edges.take(above) > changes)] = True
    return is_beside
