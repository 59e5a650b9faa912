"""Quinlan's C4.5 decision tree, with the defaults of Weka's J48.

Departure: J48 treats numbers within 1e-5 of each other as equal, which depends on their units;
here only equal numbers are.
"""

from collections.abc import Iterator

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.duplicates import merge_duplicates
from ..data.schema import Schema
from ..data.values import has_gaps
from ..errors import check_number
from ..randomness import Rng
from ..records import Array, record
from .c45_grow import grow, prune
from .c45_split import arrange


@record
class Tree:
    """Nodes stored parents first, with the children of a node side by side."""

    schema: Schema
    column: Array  # the column that each node tests; -1 at a leaf
    threshold: Array  # values up to it take the first branch; NaN for a branch per level
    first_child: Array
    branches: Array
    counts: Array  # nodes x classes: the training weight that arrives

    def probabilities(self, encoded: Array) -> Array:
        parent = np.append(0, np.repeat(np.arange(len(self.column)), self.branches))
        size = self.counts.sum(axis=1)
        speaks = np.where(size > 0, np.arange(len(size)), parent)  # an empty leaf's parent answers
        answer = self.counts[speaks] / np.maximum(size[speaks], 1e-300)[:, None]
        p = np.zeros((len(answer.T), len(encoded)))
        for leaf, rows, share in self._arrivals(encoded, size):
            for p_class, value in zip(p, answer[leaf].tolist()):
                p_class[rows] = value if share is None else p_class.take(rows) + share * value
        return np.asarray(np.minimum(p, 1, out=p).T)

    def _arrivals(self, encoded: Array, size: Array) -> Iterator[tuple[int, Array, Array | None]]:
        """Each leaf, the rows that reach it, and what share of each (None if all are whole)."""
        gappy = has_gaps(encoded)
        pending: list[tuple[int, Array, Array | None]] = [(0, np.arange(len(encoded)), None)]
        while pending:
            node, rows, share = pending.pop()
            if (column := self.column[node]) < 0:
                yield node, rows, share
                continue
            values = encoded[:, column][rows if node else slice(None)]
            cut = self.threshold[node]
            levels = range(self.branches[node])
            tests = [values <= cut, values > cut] if cut == cut else [values == b for b in levels]
            if gappy and share is None and np.isnan(values).any():
                share = np.ones(len(rows))
            for child, test in enumerate(tests, self.first_child[node]):
                if share is not None:  # a row whose value is missing goes down each branch in part
                    part = share * (test + np.isnan(values) * size[child] / (size[node] or 1))
                    test = part > 0
                if len(goes := rows.compress(test)):
                    pending.append((child, goes, None if share is None else part.compress(test)))

    def __str__(self) -> str:
        return "\n".join(self._lines(0, "")) if self.column[0] >= 0 else self._verdict(0)

    def _lines(self, node: int, indent: str) -> Iterator[str]:
        column = self.schema.columns[self.column[node]]
        tests = [f"= {level}" for level in column.levels or ()]
        tests = tests or [f"{sign} {self.threshold[node]:.10g}" for sign in ("<=", ">")]
        for child, test in enumerate(tests, self.first_child[node]):
            if self.column[child] < 0:
                yield f"{indent}{column.name} {test}: {self._verdict(child, node)}"
            else:
                yield f"{indent}{column.name} {test}"
                yield from self._lines(child, indent + "|   ")

    def _verdict(self, node: int, parent: int = 0) -> str:
        counts = self.counts[node]
        label = self.schema.classes[(counts if counts.any() else self.counts[parent]).argmax()]
        wrong = round(counts.sum() - counts.max(), 2)
        return f"{label} ({round(counts.sum(), 2):g}{f', {wrong:g} wrong' * bool(wrong)})"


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
    """Grow until no test gives two branches `min_rows`; a lower `confidence` prunes harder.

    A threshold is lowered to a value that occurs in training, unless `midpoints`.
    """
    check_number("min_rows", min_rows)
    check_number("confidence", confidence, most=0.5)
    data = as_trained(data)
    rows = len(data)
    data, _, _ = merge_duplicates(data)
    root = grow(data, arrange(data, rows), min_rows, midpoints=midpoints)
    nodes = [prune(root, data, confidence, raising=raising) if pruned else root]
    for node in nodes:  # breadth first: the list grows as it is read
        nodes.extend(node.children)
    branches = np.array([len(node.children) for node in nodes])
    return Tree(
        data.schema,
        np.array([node.column if node.children else -1 for node in nodes]),
        np.array([node.threshold if node.children else np.nan for node in nodes]),
        1 + np.cumsum(branches) - branches,
        branches,
        np.array([node.counts for node in nodes], dtype=float),
    )
