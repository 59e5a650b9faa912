"""C4.5's error-based pruning (Quinlan 1993).

A leaf's errors on new rows are estimated by the upper confidence limit of its training errors.
From the leaves up, a subtree gives way to a leaf, or to its own largest branch ("raising"), if
that is estimated to be no worse.
"""

import math
from functools import cache
from statistics import NormalDist

from .c45 import Counts, Node, children, errors
from .c45_split import SLACK, Table


def prune(root: Node, table: Table, confidence: float, *, raising: bool = True) -> Node:
    """The pruned tree. A lower `confidence` prunes harder."""

    @cache
    def as_leaf(counts: Counts) -> float:
        return estimated_errors(sum(counts), errors(counts), confidence)

    def as_tree(node: Node) -> float:
        return sum(map(as_tree, node.children.values())) if node.children else as_leaf(node.counts)

    def pruned(node: Node) -> Node:
        if not node.children:
            return node
        node.children = {branch: pruned(child) for branch, child in node.children.items()}
        # Of equal branches take the last, however their fractional weights were rounded.
        largest = max(reversed(node.children.values()), key=lambda c: round(sum(c.counts), 6))
        raised = _refilled(largest, node, table) if raising else node
        if_kept, if_raised = as_tree(node), as_tree(raised)
        if as_leaf(node.counts) <= min(if_kept, if_raised) + 0.1:
            return Node(node.rows, node.weights, node.counts)
        return pruned(raised) if raising and if_raised <= if_kept + 0.1 else node

    return pruned(root)


def estimated_errors(n: float, e: float, confidence: float) -> float:
    """The upper confidence limit on `e` errors among `n` rows."""
    if n < SLACK:
        return e
    if e < 1:  # exact for no errors, and a straight line from there to one
        none = n * (1 - math.pow(confidence, 1 / n))
        return none + e * (estimated_errors(n, 1, confidence) - none)
    if e + 0.5 >= n:
        return max(n, e)
    z, f = NormalDist().inv_cdf(1 - confidence), (e + 0.5) / n  # Wilson's limit, with continuity
    limit = f + z * z / (2 * n) + z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * limit / (1 + z * z / n)


def _refilled(shape: Node, holder: Node, table: Table) -> Node:
    """A copy of the tree `shape`, filled with the rows of `holder`."""
    node = Node(holder.rows, holder.weights, holder.counts, shape.column, shape.threshold)
    if shape.children:
        for branch, part in children(table, node).items():
            child = shape.children.get(branch)
            node.children[branch] = _refilled(child, part, table) if child else part
    return node
