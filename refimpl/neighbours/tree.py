"""Points halved into large buckets, so that a query can skip most of them."""

from collections.abc import Callable, Iterator

import numpy as np

from ..records import Array, record


@record
class Split:
    """A cell cut in two at `cut` along `axis`. A half is a Split, or the indices of its points."""

    axis: int
    cut: float
    low: float  # the cell's own extent along that axis
    high: float
    below: "Split | Array"
    above: "Split | Array"


def build(axes: Array, count: int, size: int) -> Split | Array:
    """Halve the first `count` points (axes x points) on their widest axis, down to `size`."""

    def halve(members: Array, extent: dict[int, tuple[float, float]]) -> Split | Array:
        if len(members) <= size:
            return members
        sample = axes.take(members[:: max(1, len(members) // 48)], axis=1)
        axis = int(np.abs(sample[:, 1:] - sample[:, :-1]).sum(axis=1).argmax())
        half = len(members) // 2
        members = members[np.argpartition(axes[axis].take(members), half)]
        cut = float(axes[axis, members[half]])
        low, high = extent.get(axis, (-np.inf, np.inf))
        below = halve(members[:half], extent | {axis: (low, cut)})
        return Split(
            axis, cut, low, high, below, halve(members[half:], extent | {axis: (cut, high)})
        )

    return halve(np.arange(count), {})


def homes(node: Split | Array, axes: Array, queries: Array) -> Iterator[tuple[Array, Array]]:
    """Each bucket, with the queries that lie in its cell."""
    if not isinstance(node, Split):
        yield node, queries
    elif len(queries):
        is_below = axes[node.axis].take(queries) < node.cut
        yield from homes(node.below, axes, queries.compress(is_below))
        yield from homes(node.above, axes, queries.compress(~is_below))


def visits(
    node: Split | Array, axes: Array, queries: Array, away: Array, reach: Callable[[Array], Array]
) -> Iterator[tuple[Array, Array]]:
    """Each bucket, with the queries from other cells that can still find a neighbour in it.

    `away` is the squared distance from each query to the cell, or -1 inside it. `reach` gives the
    squared distance within which they are still looking; it shrinks as buckets are searched.
    """
    if not isinstance(node, Split):
        yield node, queries.compress(away >= 0)
    elif len(queries):
        position = axes[node.axis].take(queries)
        outside = position - np.minimum(np.maximum(position, node.low), node.high)
        across = np.maximum(away, 0) + np.maximum((position - node.cut) ** 2 - outside**2, 0)
        is_below = position < node.cut
        for half, is_near in ((node.below, is_below), (node.above, ~is_below)):
            distance = np.where(is_near, away, across)
            close = np.flatnonzero(distance <= reach(queries))
            yield from visits(half, axes, queries.take(close), distance.take(close), reach)
