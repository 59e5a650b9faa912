"""Random forests (Breiman 2001) and extra trees (Geurts, Ernst and Wehenkel 2006).

Both split a node by the best of a few random features. A random forest grows each tree on a
bootstrap and finds each feature's best cut. Extra trees draw the cut at random, and need no
bootstrap. Many trees grow at once, a level at a time.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .gini import Cutter, Nodes, best_cuts, best_split, random_cuts
from .trees import Level, Trees, assemble

AT_ONCE = 2**20  # rows x tries in the trees that grow together


def forest(
    codes: Array,
    y: Array,
    weight: Array,
    *,
    trees: int,
    tries: int,
    min_rows: float,
    draws: Array,
    extra: bool,
    balanced: bool,
    rng: np.random.Generator,
) -> Trees:
    """Grow a forest. Its probabilities are the mean of the leaves that a row reaches.

    Args:
        codes: features x rows, of one byte each.
        y: each row's class, counted from 0. Every class has a row.
        weight: of each row.
        trees: how many.
        tries: the features that are tried in a node.
        min_rows: a node with fewer rows, and less weight, is a leaf.
        draws: how many rows a tree draws from each class.
        extra: extra trees, or else a random forest.
        balanced: leave the classes as drawn (Chen, Liaw and Breiman 2004). Otherwise a drawn row
            also stands for those of its class that were not.
        rng: draws the rows, features and cuts.

    Returns:
        The trees, with class shares in their leaves.
    """
    members = [np.flatnonzero(y == c) for c in range(len(draws))]
    stands_for = np.ones(len(draws)) if balanced else np.bincount(y) / draws
    weight, together = weight * stands_for[y], max(1, AT_ONCE // (tries * int(draws.sum())))
    grown = []
    for first in range(0, trees, together):
        count = min(together, trees - first)
        roots = draw_roots(members, weight, draws, count, balanced or not extra, rng)
        cutter = random_cuts if extra else best_cuts
        grown.append(grow(codes, roots, stands_for, tries, min_rows, cutter, rng))
    return assemble(grown)


def draw_roots(
    members: list[Array],
    weight: Array,
    draws: Array,
    trees: int,
    bootstrap: bool,
    rng: np.random.Generator,
) -> Nodes:
    """Each tree's rows, drawn class by class. Only a bootstrap can draw a row twice."""
    row = np.concatenate(
        [
            rng.choice(rows, count, bootstrap) if bootstrap or count < len(rows) else rows
            for _ in range(trees)
            for rows, count in zip(members, draws.tolist())
        ]
    )
    return Nodes(row, weight[row], np.tile(draws[:, None], trees), np.full(trees, draws.sum()))


def grow(
    codes: Array,
    nodes: Nodes,
    stands_for: Array,
    tries: int,
    min_rows: float,
    cutter: Cutter,
    rng: np.random.Generator,
) -> list[Level]:
    """Split every node that is large enough and has several classes, until none is left."""
    levels = []
    while True:
        totals = nodes.class_sums(nodes.weight)  # classes x nodes
        size = np.maximum(nodes.size, (totals / stands_for[:, None]).sum(axis=0))
        is_split = (size >= min_rows) & (nodes.counts.max(axis=0) < nodes.size)
        nodes = nodes.only(is_split)
        feature, cut, gain = choose_splits(codes, nodes, tries, cutter, rng)
        is_split[is_split] = found = gain >= 0
        nodes, feature, cut = nodes.only(found), feature[found], cut[found]
        leaves = totals.compress(~is_split, axis=1)
        levels.append(Level(is_split, feature, cut, gain[found], (leaves / leaves.sum(axis=0)).T))
        if not found.any():
            return levels
        nodes = nodes.children(nodes.values(codes, feature) > cut.repeat(nodes.size))


def choose_splits(
    codes: Array, nodes: Nodes, tries: int, cutter: Cutter, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """As `best_split`, from random features. A node in which all are constant tries more."""
    d, m = len(codes), len(nodes.size)
    feature, cut, gain = np.zeros(m, dtype=np.intp), np.zeros(m, dtype=np.uint8), np.full(m, -1.0)
    # Each node reads one shuffled ring of the features, from a place of its own.
    ring, place, tried = rng.permutation(d), rng.integers(d, size=m), 0
    while tried < d and (stuck := gain < 0).any():
        steps = np.arange(tried, min(d, tried + max(tries, 2 * tried)))
        features = ring.take(place[stuck] + steps[:, None], mode="wrap")
        found = best_split(codes, nodes.only(stuck), features, cutter, rng)
        feature[stuck], cut[stuck], gain[stuck] = found
        tried += len(steps)
    return feature, cut, gain
