"""Growing and pruning a C4.5 tree. A row whose value is missing goes down every branch in part."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from ..data.dataset import Dataset
from ..records import Array
from .c45_split import SLACK, arrange, best_test

MAX_DEPTH = 200


@dataclass
class Node:
    """A tree under construction, with the rows that reach it."""

    rows: Array
    weights: Array
    counts: list[float]
    column: int = -1
    threshold: float = math.nan
    children: list["Node"] = field(default_factory=list)

    def cost(self, of_leaf: Callable[[list[float]], float]) -> float:
        """The sum of `of_leaf(counts)` over the leaves."""
        if not self.children:
            return of_leaf(self.counts)
        return sum([child.cost(of_leaf) for child in self.children])


def grow(data: Dataset, least: float, *, midpoints: bool) -> Node:
    """Split until nodes are pure or small, keeping only splits that lower the training error."""
    sizes = np.array([-1 if c.levels is None else len(c.levels) for c in data.schema.columns])
    columns = arrange(data.encoded, sizes, data.class_index, len(data.classes))

    def expand(node: Node, depth: int) -> Node:
        small = sum(node.counts) < 2 * least - SLACK
        if small or errors(node.counts) < SLACK or depth == MAX_DEPTH:
            return node
        if test := best_test(columns, node.rows, node.weights, least):
            node.column, node.threshold = test
            node.children = [expand(child, depth + 1) for child in _divide(node, data)]
            if node.cost(errors) >= errors(node.counts) - 1e-3:
                node.children = []
            elif sizes[node.column] < 0 and not midpoints:
                values = data.encoded[:, node.column]
                node.threshold = float(np.where(values <= node.threshold, values, -np.inf).max())
        return node

    return expand(_leaf(np.arange(len(data)), data.weights, data), 0)


def prune(node: Node, data: Dataset, confidence: float, *, raising: bool) -> Node:
    """From the leaves up, prefer a leaf or the largest branch if it is estimated no worse."""
    z = NormalDist().inv_cdf(1 - confidence)

    def estimate(counts: list[float]) -> float:
        return errors(counts) + added_errors(sum(counts), errors(counts), confidence, z)

    def cut(node: Node) -> Node:
        if not node.children:
            return node
        node.children = [cut(child) for child in node.children]
        largest = max(reversed(node.children), key=lambda child: sum(child.counts))
        as_tree, as_leaf = node.cost(estimate), estimate(node.counts)
        raised = _refill(largest, node, data) if raising else node
        if as_leaf <= min(as_tree, raised.cost(estimate)) + 0.1:
            return Node(node.rows, node.weights, node.counts)
        return cut(raised) if raising and raised.cost(estimate) <= as_tree + 0.1 else node

    return cut(node)


def errors(counts: list[float]) -> float:
    """The weight that a leaf misclassifies."""
    return sum(counts) - max(counts)


def added_errors(n: float, e: float, confidence: float, z: float) -> float:
    """How far the upper confidence limit on `e` errors among `n` rows lies above `e`."""
    if n < SLACK:
        return 0
    if e < 1:  # exact for no errors, and a straight line from there to one
        base = n * (1 - math.pow(confidence, 1 / n))
        return base + e * (added_errors(n, 1, confidence, z) - base)
    if e + 0.5 >= n:
        return max(n - e, 0)
    f = (e + 0.5) / n
    limit = f + z * z / (2 * n) + z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * limit / (1 + z * z / n) - e


def _leaf(rows: Array, weights: Array, data: Dataset) -> Node:
    counts = np.bincount(data.class_index.take(rows), weights, len(data.classes))
    return Node(rows, weights, counts.tolist())


def _divide(node: Node, data: Dataset) -> list[Node]:
    """One leaf for each outcome of the node's test."""
    values = data.encoded[:, node.column].take(node.rows)
    levels = data.schema.columns[node.column].levels
    if levels is None:
        masks = [values <= node.threshold, values > node.threshold]
    else:
        masks = [values == code for code in range(len(levels))]
    missing = np.isnan(values)
    if not missing.any():
        return [_leaf(node.rows[mask], node.weights[mask], data) for mask in masks]
    sizes = np.array([node.weights @ mask for mask in masks])
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(masks), 1 / len(masks))
    parts = [node.weights * (mask + share * missing) for mask, share in zip(masks, shares)]
    return [_leaf(node.rows[part > 0], part[part > 0], data) for part in parts]


def _refill(shape: Node, holder: Node, data: Dataset) -> Node:
    """A copy of the tree `shape`, filled with the rows of `holder`."""
    node = Node(holder.rows, holder.weights, holder.counts, shape.column, shape.threshold)
    if shape.children:
        pairs = zip(shape.children, _divide(node, data))
        node.children = [_refill(child, part, data) for child, part in pairs]
    return node
