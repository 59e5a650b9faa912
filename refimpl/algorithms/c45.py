"""Growing a C4.5 tree (Quinlan 1993). `c45_split` chooses its tests, and `c45_prune` prunes it.

A row whose tested value is missing goes down every branch in part, in training and in prediction.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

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
    children: list["Node"] = field(default_factory=list)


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
        level = [
            n for n in level if sum(n.counts) >= 2 * least - SLACK and errors(n.counts) >= SLACK
        ]
        if not level:
            break
        gain, split, threshold = search(table, [(n.rows, n.weights) for n in level], least)
        for k, (node, j) in enumerate(zip(level, best_columns(gain, split, in_average).tolist())):
            if j >= 0:
                node.column, node.threshold = j, float(threshold[j, k])
                node.children = children(table, node)
        level = [child for node in level for child in node.children]
    _collapse(root)
    return root


def errors(counts: Counts) -> float:
    """The weight that a leaf misclassifies."""
    return sum(counts) - max(counts)


def leaf(table: Table, rows: Array, weights: Array) -> Node:
    """A node without a test."""
    return Node(rows, weights, tuple(np.bincount(table.y[rows], weights, table.classes).tolist()))


def children(table: Table, node: Node) -> list[Node]:
    """One leaf for each outcome of the node's test."""
    values, branches = table.x[:, node.column][node.rows], table.levels[node.column]
    parts = divide(values, node.weights, node.threshold, branches)
    return [leaf(table, node.rows[at], weights) for at, weights in parts]


def divide(
    values: Array, weights: Array, threshold: float, levels: int, sizes: Array | None = None
) -> list[tuple[Array, Array]]:
    """Which of the values go down each branch, and with what weights.

    Missing ones are shared in proportion to the branches' `sizes`: by default, their known weight.
    """
    if math.isnan(threshold):
        order = values.argsort(kind="stable")
        places = [order[a:b] for a, b in pairwise(values[order].searchsorted(range(levels + 1)))]
    else:
        places = [(values <= threshold).nonzero()[0], (values > threshold).nonzero()[0]]
    parts = [(at, weights[at]) for at in places]
    if sum(map(len, places)) == len(values):
        return parts
    missing = np.isnan(values).nonzero()[0]
    sizes = np.array([w.sum() for _, w in parts]) if sizes is None else sizes
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    return [
        (np.append(at, missing), np.append(w, share * weights[missing])) if share else (at, w)
        for (at, w), share in zip(parts, shares)
    ]


def breadth_first(root: Node) -> Iterator[Node]:
    """Every node, parents first, with the children of a node side by side."""
    nodes = [root]
    for node in nodes:  # the list grows as it is read
        nodes.extend(node.children)
        yield node


def lower_thresholds(root: Node, table: Table) -> None:
    """Move each threshold down from a midpoint to a value that occurs in training."""
    ordered = cache(lambda column: np.sort(table.x[:, column]) + 0.0)  # no -0 in print
    for node in breadth_first(root):
        if node.children and not math.isnan(node.threshold):
            values = ordered(node.column)
            node.threshold = float(values[values.searchsorted(node.threshold, "right") - 1])


def _collapse(node: Node) -> float:
    """The errors of a subtree, which becomes a leaf unless it has fewer."""
    as_leaf, as_tree = errors(node.counts), sum(map(_collapse, node.children))
    if not node.children or as_tree >= as_leaf - 1e-3:
        node.children = []
        return as_leaf
    return as_tree
