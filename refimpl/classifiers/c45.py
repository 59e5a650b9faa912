"""Quinlan's C4.5 decision tree, with the defaults of Weka's J48.

Departure: J48 treats numbers within 1e-5 of each other as equal, which depends on their units;
here only equal numbers are.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.c45 import Node, divide, grow, lower_thresholds
from ..algorithms.c45_split import Table
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.duplicates import merge_duplicates
from ..data.schema import Schema
from ..errors import check_number
from ..randomness import Rng
from ..records import Array, record
from .model import Check

if TYPE_CHECKING:
    from ..c.program import Program


@record
class Tree:
    """Nodes stored parents first, with the children of a node side by side."""

    citation: ClassVar[str] = "Quinlan 1993"

    schema: Schema
    column: Array  # the column that each node tests; -1 at a leaf
    threshold: Array  # values up to it take the first branch; NaN for a branch per level
    first_child: Array
    branches: Array
    counts: Array  # nodes x classes: the training weight that arrives

    def probabilities(self, encoded: Array) -> Array:
        """The class shares at the leaves that each row reaches, weighted by how much of it does."""
        sizes, shares = self.counts.sum(axis=1), self.leaf_shares()
        p = np.zeros((shares.shape[1], len(encoded)))
        pending = [(0, np.arange(len(encoded)), np.ones(len(encoded)))]
        while pending:
            node, rows, weights = pending.pop()
            if self.column[node] < 0:
                for p_class, share in zip(p, shares[node]):
                    p_class[rows] += share * weights
                continue
            first, branches = self.first_child[node], self.branches[node]
            values, test = encoded[:, self.column[node]][rows], (self.threshold[node], branches)
            parts = divide(values, weights, *test, sizes[first : first + branches])
            pending += [(first + branch, rows[at], part) for branch, at, part in parts]
        return np.asarray(np.minimum(p, 1).T)

    def leaf_shares(self) -> Array:
        """Nodes x classes. A node that no training row reached takes its parent's shares."""
        nodes = np.arange(len(self.column))
        parent = np.append(0, nodes.repeat(self.branches))
        counts = self.counts[np.where(self.counts.any(axis=1), nodes, parent)]
        return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300))

    def describe(self) -> Iterator[str]:
        yield f"C4.5 tree of {len(self.column)} nodes:\n{self}"

    def check(self) -> None:
        if (self.first_child <= np.arange(len(self.column)))[self.branches > 0].any():
            raise ValueError("its nodes form a loop")

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        arriving, holds = {0: (np.arange(len(x)), data.weights)}, True
        for node, j in enumerate(self.column):
            rows, weights = arriving.pop(node)
            counts = np.bincount(data.class_index[rows], weights, len(data.classes))
            holds &= np.allclose(self.counts[node], counts)
            if j < 0:
                continue
            values, cut, branches = x[rows, j], self.threshold[node], self.branches[node]
            missing = np.isnan(values)
            branch = np.where(missing, branches, values if np.isnan(cut) else values > cut)
            sizes = np.bincount(branch.astype(int), weights, branches + 1)[:branches]
            shares = sizes / sizes.sum() if sizes.any() else np.full(branches, 1 / branches)
            for b, share in enumerate(shares):
                part = weights * np.where(missing, share, branch == b)
                arriving[self.first_child[node] + b] = rows[part > 0], part[part > 0]
        yield "each node's counts are those of the rows that reach it", holds and not arriving

    def __str__(self) -> str:
        return "\n".join(self._lines(0, "")) if self.column[0] >= 0 else self.leaf_text(0)

    def _lines(self, node: int, indent: str) -> Iterator[str]:
        name = self.schema.columns[self.column[node]].name
        for child, test in self.tests(node):
            if self.column[child] < 0:
                yield f"{indent}{name} {test}: {self.leaf_text(child, node)}"
            else:
                yield f"{indent}{name} {test}"
                yield from self._lines(child, indent + "|   ")

    def tests(self, node: int) -> Iterator[tuple[int, str]]:
        """Each child of a node, and the test that leads to it."""
        tests = [f"= {level}" for level in self.schema.columns[self.column[node]].levels or ()]
        tests = tests or [f"{sign} {self.threshold[node]:.10g}" for sign in ("<=", ">")]
        return enumerate(tests, self.first_child[node])

    def leaf_text(self, node: int, parent: int = 0) -> str:
        """A leaf's class, which is its parent's if it is empty, and its training weight."""
        counts = self.counts[node]
        label = self.schema.classes[(counts if counts.any() else self.counts[parent]).argmax()]
        size, wrong = round(counts.sum(), 2), round(counts.sum() - counts.max(), 2)
        return f"{label} ({size:g}, {wrong:g} wrong)" if wrong else f"{label} ({size:g})"

    def c_form(self, c: Program) -> str:
        classes, nodes = len(self.schema.classes), np.arange(len(self.column))
        parent, size = np.append(0, np.repeat(nodes, self.branches)), self.counts.sum(axis=1)
        leaves = np.flatnonzero(self.column < 0)
        answers, which = np.unique(self.leaf_shares()[leaves], axis=0, return_inverse=True)
        first_child = self.first_child.copy()
        first_child[leaves] = which.ravel()
        waiting = np.zeros(len(nodes), dtype=int)  # siblings put aside on the way to each node
        for node in nodes[1:]:
            waiting[node] = waiting[parent[node]] + self.branches[parent[node]] - 1
        room = c.workspace(2 ** int(waiting.max()).bit_length())  # round, so trees share the code
        body = f"""
            int pending[{room}], count = 0, node = 0;
            real shares[{room}], share = 1;
            for (int k = 0; k < {classes}; k++) p[k] = 0;
            for (;;) {{
                while (branches[node]) {{
                    real value = x[column[node]];
                    int first = first_child[node];
                    int branch = isnan(threshold[node]) ? level_of(value, branches[node])
                                 : isnan(value) ? -1 : value > threshold[node];
                    if (branch < 0) {{ /* missing: a share of the row goes down each branch */
                        for (branch = branches[node] - 1; branch > 0; branch--, count++) {{
                            pending[count] = first + branch;
                            shares[count] = share * fraction[first + branch];
                        }}
                        share *= fraction[first];
                    }}
                    node = first + branch;
                }}
                for (int k = 0; k < {classes}; k++)
                    p[k] += share * answer[first_child[node] * {classes} + k];
                if (count == 0) return;
                node = pending[--count];
                share = shares[count];
            }}
        """
        return c.function(
            "tree",
            "A C4.5 tree. A leaf has no branches, and its first_child is its row in answer.",
            body,
            column=self.column,
            threshold=c.thresholds(self.threshold),
            branches=self.branches,
            first_child=first_child,
            fraction=size / np.where(size > 0, size, 1)[parent],
            answer=answers,
        )


def fit_c45(
    data: Dataset,
    *,
    min_rows: float = 2,
    confidence: float = 0.25,
    pruned: bool = True,
    raising: bool = True,
    midpoints: bool = False,
    rng: Rng = None,
) -> Tree:
    """Grow and prune a C4.5 decision tree.

    Args:
        data: the training rows. One with a missing value goes down every branch in part.
        min_rows: the weight that two branches of a test need.
        confidence: of the error estimates; a lower one prunes harder.
        pruned: False keeps the tree as it grew.
        raising: whether pruning may put a subtree's largest branch in its place.
        midpoints: keep each threshold halfway between two values, rather than at the lower.
        rng: unused; every learner takes it.

    Returns:
        The tree, which prints as text.

    >>> print(ri.fit_c45(ri.dataset({"dose": [1, 2, 3, 7, 8, 9]}, ["ill"] * 3 + ["well"] * 3)))
    dose <= 3: ill (3)
    dose > 3: well (3)
    """
    from ..algorithms.c45_prune import prune  # scoring does without these
    from ..fast.c45_search import batched_search

    check_number("min_rows", min_rows)
    check_number("confidence", confidence, most=0.5)
    data = as_trained(data)
    merged, _, _ = merge_duplicates(data)
    # A category whose values are all missing has no level, but is still no number.
    levels = [0 if c.levels is None else max(len(c.levels), 1) for c in data.schema.columns]
    table = Table(merged.encoded, merged.class_index, np.array(levels), len(data.classes))
    root = grow(table, merged.weights, min_rows, rows=len(data), search=batched_search(table))
    if not midpoints:
        lower_thresholds(root, table)
    if pruned:
        root = prune(root, table, confidence, raising=raising)
    return _as_arrays(root, table, data.schema)


def _as_arrays(root: Node, table: Table, schema: Schema) -> Tree:
    empty = Node(root.rows[:0], root.weights[:0], (0.0,) * table.classes)
    nodes, sizes = [root], []
    for node in nodes:  # breadth first: the list grows as it is read
        sizes.append((table.levels[node.column] or 2) if node.children else 0)
        nodes += [node.children.get(branch, empty) for branch in range(sizes[-1])]
    branches = np.array(sizes)
    return Tree(
        schema,
        np.array([node.column if node.children else -1 for node in nodes]),
        np.array([node.threshold if node.children else np.nan for node in nodes]),
        1 + np.cumsum(branches) - branches,
        branches,
        np.array([node.counts for node in nodes], dtype=float),
    )
