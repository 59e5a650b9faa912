"""What forests and boosting share: binary trees in flat arrays, grown a level at a time.

Both grow on `codes`, features x rows: each value replaced by the number of its bin.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array


class Trees(NamedTuple):
    """Any number of trees. A node i >= 0 is split i; a node i < 0 is leaf ~i, that is -1 - i."""

    root: Array  # trees
    feature: Array  # splits
    cut: Array  # splits: a greater value goes right
    child: Array  # splits x (left, right)
    gain: Array  # splits: how far each lowered the training loss
    value: Array  # leaves x outputs


class Level(NamedTuple):
    """The nodes at one depth. The next level lists their left children, then their right ones."""

    is_split: Array  # nodes
    feature: Array  # splits
    cut: Array  # splits
    gain: Array  # splits
    value: Array  # leaves x outputs


def assemble(grown: Sequence[Sequence[Level]]) -> Trees:
    """Number the nodes of several lists of levels. Each list starts with its trees' roots."""
    every = [level for levels in grown for level in levels]
    is_split, feature, cut, gain, value = map(np.concatenate, zip(*every))
    number = np.where(is_split, np.cumsum(is_split) - 1, -np.cumsum(~is_split))
    numbers = iter(np.split(number, np.cumsum([len(level.is_split) for level in every])))
    root, child = [], [np.empty((0, 2), dtype=number.dtype)]
    for levels in grown:
        root.append(next(numbers))
        child += [next(numbers).reshape(2, -1).T for _ in levels[1:]]
    return Trees(np.concatenate(root), feature, cut, np.concatenate(child), gain, value)


def descend(root: Array, feature: Array, cut: Array, child: Array, x: Array) -> Array:
    """Rows x trees: the leaf that each row of x (rows x features) reaches in each tree."""
    n, d = x.shape
    node, x = np.tile(root, n), x.ravel()
    moving = np.flatnonzero(node >= 0)
    at, row_start = node[moving], moving // len(root) * d
    while len(moving):
        right = x.take(row_start + feature.take(at)) > cut.take(at)
        node[moving] = at = child.take(2 * at + right)
        inner = np.flatnonzero(at >= 0)
        moving, at, row_start = moving.take(inner), at.take(inner), row_start.take(inner)
    return ~node.reshape(n, len(root))
