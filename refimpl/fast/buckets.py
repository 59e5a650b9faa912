"""A k-d tree with large buckets as its leaves, so that a query can skip most of the points.

Coordinates are stored as axes x rows. Many queries go down the tree together.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ..records import Array

Node: TypeAlias = "Split | Array"
"""A Split, or a bucket: the indices of its points."""


class Split(NamedTuple):
    """A cell cut in two at `cut` along `axis`."""

    axis: int
    cut: float
    low: float  # the cell's own extent along that axis
    high: float
    below: Node
    above: Node


def build(points: Array, size: int) -> Node:
    """Halve the points on their widest axis, until no bucket has more than `size`."""

    def halve(members: Array, extent: dict[int, tuple[float, float]]) -> Node:
        if len(members) <= size or len(points) == 0:
            return members
        sample = points.take(members[:: max(1, len(members) // 48)], axis=1)
        axis = int(np.abs(sample[:, 1:] - sample[:, :-1]).sum(axis=1).argmax())
        half = len(members) // 2
        members = members[np.argpartition(points[axis].take(members), half)]
        cut = float(points[axis, members[half]])
        low, high = extent.get(axis, (-np.inf, np.inf))
        below = halve(members[:half], extent | {axis: (low, cut)})
        above = halve(members[half:], extent | {axis: (cut, high)})
        return Split(axis, cut, low, high, below, above)

    return halve(np.arange(points.shape[1]), {})


def homes(node: Node, queries: Array, asked: Array) -> Iterator[tuple[Array, Array]]:
    """Each bucket, with those of the queries `asked` that lie in its cell."""
    if len(asked) == 0:
        return
    if not isinstance(node, Split):
        yield node, asked
        return
    is_below = queries[node.axis].take(asked) < node.cut
    yield from homes(node.below, queries, asked.compress(is_below))
    yield from homes(node.above, queries, asked.compress(~is_below))


def visits(
    node: Node, queries: Array, asked: Array, away: Array, reach: Array
) -> Iterator[tuple[Array, Array]]:
    """Each bucket, with the queries from other cells that can still find a neighbour in it.

    `away` is the squared distance from each of `asked` to the cell, or -1 inside it. `reach` is
    the squared distance within which each query is still looking; the caller shrinks it meanwhile.
    """
    if len(asked) == 0:
        return
    if not isinstance(node, Split):
        if len(visitors := asked.compress(away >= 0)):
            yield node, visitors
        return
    position = queries[node.axis].take(asked)
    outside = position - np.minimum(np.maximum(position, node.low), node.high)
    across = np.maximum(away, 0) + np.maximum((position - node.cut) ** 2 - outside**2, 0)
    is_below = position < node.cut
    for half, is_near in ((node.below, is_below), (node.above, ~is_below)):
        distance = np.where(is_near, away, across)
        close = np.flatnonzero(distance <= reach.take(asked))
        yield from visits(half, queries, asked.take(close), distance.take(close), reach)
