"""Growing and pruning a C4.5 tree. A row whose value is missing goes down every branch in part."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from statistics import NormalDist

import numpy as np

from ..data.dataset import Dataset
from ..records import Array
from .c45_cuts import SLACK, Batch
from .c45_split import Columns, best_tests

MAX_DEPTH = 200
BATCH = 2**15
Counts = tuple[float, ...]


@dataclass
class Node:
    """A tree under construction, with the rows that reach it."""

    rows: Array
    weights: Array
    counts: Counts
    column: int = -1
    threshold: float = math.nan
    children: list["Node"] = field(default_factory=list)

    def cost(self, of_leaf: Callable[[Counts], float]) -> float:
        """The sum of `of_leaf(counts)` over the leaves."""
        if not self.children:
            return of_leaf(self.counts)
        return sum([child.cost(of_leaf) for child in self.children])


def grow(data: Dataset, columns: Columns, least: float, *, midpoints: bool) -> Node:
    """Split, a level at a time, until nodes are pure or small. Keep what lowers the error."""
    root = _leaf(np.arange(len(data)), data.weights, data)
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [node for node in level if _may_split(node.counts, least)]):
            break
        for nodes in _batches(level, int(columns.starts[-1])):
            tests = best_tests(columns, _joined(nodes, data), least)
            for node, column, threshold in zip(nodes, *tests):
                if column >= 0:
                    node.column, node.threshold = int(column), float(threshold)
                    node.children = _divide(node, data)
        level = [child for node in level for child in node.children]
    _collapse(root)
    if not midpoints:
        _lower_thresholds(root, data)
    return root


def _may_split(counts: Counts, least: float) -> bool:
    return sum(counts) >= 2 * least - SLACK and errors(counts) >= SLACK


def _collapse(node: Node) -> float:
    """The errors of a subtree, which becomes a leaf unless it has fewer."""
    as_leaf, as_tree = errors(node.counts), sum(map(_collapse, node.children))
    if not node.children or as_tree >= as_leaf - 1e-3:
        node.children = []
        return as_leaf
    return as_tree


def _lower_thresholds(root: Node, data: Dataset) -> None:
    """Move each threshold down to a value that occurs in training."""
    ordered = cache(lambda column: np.sort(data.encoded[:, column]) + 0.0)  # no -0 in print
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
        if node.children and not math.isnan(node.threshold):
            values = ordered(node.column)
            node.threshold = float(values[values.searchsorted(node.threshold, "right") - 1])


def _batches(level: list[Node], levels: int) -> Iterator[list[Node]]:
    """As many nodes at a time as fit in BATCH rows and counts; a larger one goes alone."""
    nodes: list[Node] = []
    held = 0
    for node in level:
        size = len(node.rows) + levels
        if nodes and held + size > BATCH:
            yield nodes
            nodes, held = [], 0
        nodes.append(node)
        held += size
    yield nodes


def _joined(nodes: list[Node], data: Dataset) -> Batch:
    rows, sizes = np.concatenate([n.rows for n in nodes]), np.array([len(n.rows) for n in nodes])
    return Batch(
        rows,
        np.concatenate([node.weights for node in nodes]),
        data.class_index.take(rows),
        np.arange(len(nodes)).repeat(sizes),
        sizes.cumsum() - sizes,
        np.array([sum(node.counts) for node in nodes]),
        len(data.classes),
    )


def prune(node: Node, data: Dataset, confidence: float, *, raising: bool) -> Node:
    """From the leaves up, prefer a leaf or the largest branch if it is estimated no worse."""
    z = NormalDist().inv_cdf(1 - confidence)

    @cache
    def estimate(counts: Counts) -> float:
        return errors(counts) + added_errors(sum(counts), errors(counts), confidence, z)

    def cut(node: Node) -> Node:
        if not node.children:
            return node
        node.children = [cut(child) for child in node.children]
        largest = max(reversed(node.children), key=lambda child: sum(child.counts))
        raised = _refill(largest, node, data) if raising else node
        as_tree, as_raised = node.cost(estimate), raised.cost(estimate)
        if estimate(node.counts) <= min(as_tree, as_raised) + 0.1:
            return Node(node.rows, node.weights, node.counts)
        return cut(raised) if raising and as_raised <= as_tree + 0.1 else node

    return cut(node)


def errors(counts: Counts) -> float:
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
    return Node(rows, weights, tuple(counts.tolist()))


def _divide(node: Node, data: Dataset) -> list[Node]:
    """One leaf for each outcome of the node's test."""
    values = data.encoded[:, node.column].take(node.rows)
    levels = data.schema.columns[node.column].levels
    if levels is None:
        masks = [values <= node.threshold, values > node.threshold]
    else:
        masks = [values == code for code in range(len(levels))]
    places = [mask.nonzero()[0] for mask in masks]
    if sum(map(len, places)) == len(values):
        return [_leaf(node.rows.take(at), node.weights.take(at), data) for at in places]
    missing = np.isnan(values)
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
