"""The split with the least Gini impurity, in many nodes at once.

The nodes' rows lie end to end, sorted by node and then by class. A sum over each node is then one
`reduceat`, and `repeat` hands something of each node to its rows.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .bins import CODES


class Nodes(NamedTuple):
    """The rows in several nodes, none of them empty. A row may be in many nodes."""

    row: Array
    weight: Array  # of each of those
    counts: Array  # classes x nodes: how many rows
    size: Array  # nodes: how many rows

    def class_sums(self, values: Array) -> Array:
        """[..., rows] -> [..., classes, nodes]."""
        runs = self.counts.T.ravel()
        sums = np.add.reduceat(values, starts(runs[runs > 0]), axis=-1)
        place = (np.cumsum(runs > 0) - 1).reshape(self.counts.T.shape).T
        return np.asarray(sums.take(place, axis=-1) * (self.counts > 0))

    def values(self, codes: Array, feature: Array) -> Array:
        """[..., nodes] -> [..., rows]: each row's code for its node's feature."""
        cell = (feature * codes.shape[1]).repeat(self.size, axis=-1)
        cell += self.row
        return np.asarray(codes.take(cell))

    def only(self, chosen: Array) -> Nodes:
        """The nodes in a mask."""
        if chosen.all():
            return self
        kept = chosen.repeat(self.size)
        counts = self.counts.compress(chosen, axis=1)
        return Nodes(self.row[kept], self.weight[kept], counts, self.size[chosen])

    def children(self, right: Array) -> Nodes:
        """Every node's left child, and then every node's right child."""
        order = np.concatenate([np.flatnonzero(~right), np.flatnonzero(right)])
        on_right = self.class_sums(right)
        counts = np.hstack([self.counts - on_right, on_right])
        return Nodes(self.row.take(order), self.weight.take(order), counts, counts.sum(axis=0))


Cutter = Callable[[Array, Nodes, "np.random.Generator"], Array]
"""From codes [tries, rows] to cuts [tries, nodes]. A greater code goes right."""


def starts(sizes: Array) -> Array:
    """Where each of several runs begins."""
    return np.asarray(sizes.cumsum() - sizes)


def purity(totals: Array) -> Array:
    """Weight times (1 - Gini impurity), from the weight of each class: [..., classes, nodes]."""
    return np.asarray((totals**2).sum(axis=-2) / np.maximum(totals.sum(axis=-2), 1e-300))


def random_cuts(values: Array, nodes: Nodes, rng: np.random.Generator) -> Array:
    """Uniform between the node's least and greatest code, as in extra trees."""
    low = np.minimum.reduceat(values, starts(nodes.size), axis=1)
    high = np.maximum.reduceat(values, starts(nodes.size), axis=1)
    return np.asarray(low + (rng.random(low.shape) * (high - low)).astype(np.uint8))


def best_cuts(values: Array, nodes: Nodes, rng: np.random.Generator) -> Array:
    """The best of all cuts, as in a random forest: halfway between two neighbouring codes."""
    (classes, m), first = nodes.counts.shape, starts(nodes.size)
    y = np.tile(np.arange(classes), m).repeat(nodes.counts.T.ravel())
    order = (np.arange(m).repeat(nodes.size) * CODES + values).argsort(axis=1)
    below = np.take_along_axis(values, order, axis=1)
    above = np.roll(below, -1, axis=1)
    above[:, first + nodes.size - 1] = 0  # no cut follows a node's last row
    weight = (nodes.weight * (y == np.arange(classes)[:, None])).take(order, axis=1).swapaxes(0, 1)
    left = weight.cumsum(axis=-1)  # tries x classes x rows
    left -= (left[..., first] - weight[..., first]).repeat(nodes.size, axis=-1)
    right = nodes.class_sums(nodes.weight).repeat(nodes.size, axis=-1) - left
    score = np.where(below < above, purity(left) + purity(right), -1)
    is_best = score == np.maximum.reduceat(score, first, axis=1).repeat(nodes.size, axis=1)
    halfway = np.where(below < above, below + (above - below - 1) // 2, below)
    return np.asarray(np.maximum.reduceat(halfway * is_best, first, axis=1))


def best_split(
    codes: Array, nodes: Nodes, features: Array, cutter: Cutter, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Cut each node's `features` [tries, nodes], and keep the best.

    Returns:
        Each node's feature, cut and fall in weighted impurity, which is -1 if none parts its rows.
    """
    values = nodes.values(codes, features)
    cuts = cutter(values, nodes, rng)
    totals = nodes.class_sums(nodes.weight)
    right = nodes.class_sums((values > cuts.repeat(nodes.size, axis=1)) * nodes.weight)
    gain = np.maximum(purity(totals - right) + purity(right) - purity(totals), 0)
    gain[~right.any(axis=1)] = -1
    best = gain.argmax(axis=0), np.arange(len(nodes.size))
    return features[best], cuts[best], gain[best]
