"""Growing a C4.5 tree (Quinlan 1993). `c45_split` chooses its tests, and `c45_prune` prunes it.

A row whose tested value is missing goes down every branch in part, in training and in prediction.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from .arrays import Array
from .c45_split import SLACK, Table, best_columns, score_tests

MAX_DEPTH = 200
Counts = tuple[float, ...]
Search = Callable[[Table, Sequence[tuple[Array, Array]], float], Array]


@dataclass
class Node:
    """A tree, with the training rows that reach it."""

    rows: Array
    weights: Array
    counts: Counts  # each class's weight
    column: int = -1
    threshold: float = math.nan  # values up to it take the first branch; NaN for one per level
    children: dict[int, "Node"] = field(default_factory=dict)  # by branch; none for an empty one


def grow(
    table: Table,
    weights: Array,
    least: float,
    *,
    rows: int | None = None,
    search: Search = score_tests,
) -> Node:
    """Split, a level at a time, until nodes are pure or small. Keep what lowers the error.

    Two branches of a test need `least` weight. `rows` is how many the table had before any
    duplicates were merged.
    """
    few_levels = table.levels < 0.3 * (rows or len(weights))  # more would inflate the average gain
    in_average = few_levels | ~few_levels.any()
    root = leaf(table, np.arange(len(weights)), weights)
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [node for node in level if _may_split(node.counts, least)]):
            break
        gain, split, threshold = search(table, [(n.rows, n.weights) for n in level], least)
        for k, (node, j) in enumerate(zip(level, best_columns(gain, split, in_average).tolist())):
            if j >= 0:
                node.column, node.threshold = j, float(threshold[j, k])
                node.children = children(table, node)
        level = [child for node in level for child in node.children.values()]
    _collapse(root)
    return root


def errors(counts: Counts) -> float:
    """The weight that a leaf misclassifies."""
    return sum(counts) - max(counts)


def leaf(table: Table, rows: Array, weights: Array) -> Node:
    """A node without a test."""
    return Node(rows, weights, tuple(np.bincount(table.y[rows], weights, table.classes).tolist()))


def children(table: Table, node: Node) -> dict[int, Node]:
    """A leaf for each outcome of the node's test that its rows have."""
    values, levels = table.x[:, node.column][node.rows], table.levels[node.column]
    parts = divide(values, node.weights, node.threshold, levels)
    return {branch: leaf(table, node.rows[at], weights) for branch, at, weights in parts}


def divide(
    values: Array, weights: Array, threshold: float, levels: int, sizes: Array | None = None
) -> Iterator[tuple[int, Array, Array]]:
    """Each branch that some of the values go down, which they are, and their weights there.

    Missing ones are shared in proportion to the branches' `sizes`: by default, their known weight.
    """
    if math.isnan(threshold):
        order = values.argsort(kind="stable")
        ends = values[order].searchsorted(np.arange(levels + 1))
        places = {b: order[ends[b] : ends[b + 1]] for b in np.diff(ends).nonzero()[0].tolist()}
    else:
        places = {0: (values <= threshold).nonzero()[0], 1: (values > threshold).nonzero()[0]}
    if sum(map(len, places.values())) == len(values):
        yield from ((b, at, weights[at]) for b, at in places.items() if len(at))
        return
    if sizes is None:
        sizes = np.zeros(levels or 2)
        sizes[list(places)] = [weights[at].sum() for at in places.values()]
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    missing = np.isnan(values).nonzero()[0]
    for b in sorted({*places, *shares.nonzero()[0].tolist()}):
        known, shared = places.get(b, missing[:0]), missing if shares[b] else missing[:0]
        if len(at := np.append(known, shared)):
            yield b, at, np.append(weights[known], shares[b] * weights[shared])


def lower_thresholds(root: Node, table: Table) -> None:
    """Move each threshold down from a midpoint to a value that occurs in training."""
    ordered = cache(lambda column: np.sort(table.x[:, column]) + 0.0)  # no -0 in print
    nodes = [root]
    for node in nodes:  # the list grows as it is read
        nodes.extend(node.children.values())
        if node.children and not math.isnan(node.threshold):
            values = ordered(node.column)
            node.threshold = float(values[values.searchsorted(node.threshold, "right") - 1])


def _may_split(counts: Counts, least: float) -> bool:
    return sum(counts) >= 2 * least - SLACK and errors(counts) >= SLACK


def _collapse(node: Node) -> float:
    """The errors of a subtree, which becomes a leaf unless it has fewer."""
    as_leaf, as_tree = errors(node.counts), sum(map(_collapse, node.children.values()))
    if not node.children or as_tree >= as_leaf - 1e-3:
        node.children = {}
        return as_leaf
    return as_tree
