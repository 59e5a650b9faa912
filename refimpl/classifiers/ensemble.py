"""What the models of forests and of boosting share: their trees, and how rows descend them."""

from collections.abc import Iterator

import numpy as np

from ..algorithms.trees import descend
from ..data.schema import Schema
from ..data.values import slots
from ..limits import slabs
from ..records import Array, record
from ..text import aligned

SHOWN = 15  # columns in a description


@record
class Ensemble:
    """Binary trees in flat arrays. A node i >= 0 is split i, and a node i < 0 is leaf -1 - i."""

    schema: Schema
    present: Array  # the classes that had training rows
    ranks: tuple[Array | None, ...]  # columns: the number that each level, then missing, counts as
    importance: Array  # columns: the share of all splits' gain
    root: Array  # trees
    column: Array  # splits
    threshold: Array  # splits: a greater value goes right; at +-1e300, only missing ones are parted
    missing_right: Array  # splits: 1 if a missing value goes right
    child: Array  # splits x (left, right); a split's children come after it
    value: Array  # leaves x outputs

    def leaf_sums(self, encoded: Array) -> Array:
        """Rows x outputs: the sum of the leaves that each row reaches."""
        is_used = np.bincount(self.column, minlength=len(self.ranks)) > 0
        used = np.flatnonzero(is_used)
        x = encoded[:, used]
        for i, j in enumerate(used.tolist()):
            if (rank := self.ranks[j]) is not None:
                x[:, i] = rank[slots(x[:, i], len(rank) - 1)]
        # Each column is there twice: with missing values lowest, and then with them highest.
        feature = (is_used.cumsum() - 1)[self.column] + len(used) * self.missing_right
        sums, value = np.empty((len(x), self.value.shape[1])), self.value.T.copy()
        for part in slabs(len(x), len(self.root), size=2**15):
            twice = np.hstack([np.fmax(x[part], -np.inf), np.fmin(x[part], np.inf)])
            leaf = descend(self.root, feature, self.threshold, self.child, twice)
            sums[part] = value.take(leaf, axis=1).sum(axis=2).T
        return sums

    def check(self) -> None:
        after = self.child > np.arange(len(self.child))[:, None]
        if self.child.shape != (len(self.column), 2) or not (after | (self.child < 0)).all():
            raise ValueError("its nodes form a loop")
        nodes = np.append(self.root, self.child)
        if nodes.max() >= len(self.column) or ~nodes.min() >= len(self.value):
            raise ValueError("it names a node that it lacks")
        if np.bincount(nodes[nodes >= 0]).max(initial=0) > 1:
            raise ValueError("a split has two parents")

    def describe_columns(self) -> Iterator[str]:
        """The columns that matter most."""
        order = np.argsort(-self.importance, kind="stable")[: np.count_nonzero(self.importance)]
        if len(order) == 0:
            return
        names = self.schema.names
        yield "The columns that matter, by their share of the splits' gain in training:"
        rows = [[f"  {names[j]}", f"{self.importance[j]:.1%}"] for j in order[:SHOWN]]
        if len(rest := order[SHOWN:]):
            rows.append([f"  ({len(rest):,} more)", f"{self.importance[rest].sum():.1%}"])
        yield aligned(rows)

    def arrivals(self, root: int, x: Array) -> Iterator[tuple[int, Array]]:
        """For certificates: each node of a tree, and the rows of x (columns x rows) that reach it.

        It shares no code with `leaf_sums`. Levels in x are already ranks.
        """
        pending = [(root, np.arange(x.shape[1]))]
        while pending:
            node, rows = pending.pop()
            yield node, rows
            if node >= 0:
                values = x[self.column[node], rows]
                right = values > self.threshold[node]
                right[np.isnan(values)] = self.missing_right[node]
                pending += zip(self.child[node].tolist(), (rows[~right], rows[right]))

    def hides_values(self, x: Array) -> bool:
        """For certificates: whether no threshold is a value in x that could have been avoided."""
        for j in np.unique(self.column):
            if self.ranks[j] is None:
                clashes = np.intersect1d(self.threshold[self.column == j], x[j])
                if not np.isin(np.nextafter(clashes, np.inf), x[j]).all():
                    return False
        return True
