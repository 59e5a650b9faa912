"""SMOTE (Chawla, Bowyer, Hall and Kegelmeyer 2002).

Take the rows of the minority class in turn. For each, pick one of its k nearest neighbours in that
class and one gap in [0, 1). The new row is `row + gap * (neighbour - row)`.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .nearest import is_other, nearest


def smote(x: Array, count: int, k: int, rng: np.random.Generator) -> Array:
    """`count` new rows from the minority rows `x`.

    `refimpl.smote` takes the same steps, with scaling, categories and a record of each choice.

    >>> import numpy as np
    >>> smote(np.array([[0.0, 0.0], [2.0, 4.0]]), 2, k=1, rng=np.random.default_rng(0)).round(2)
    array([[0.54, 1.08],
           [1.92, 3.84]])
    """
    rows = np.arange(len(x))
    index, _ = nearest(x, x, k + 1)
    neighbours = index[is_other(index, rows)].reshape(len(x), k)
    base = in_turn(rows, count, rng)
    neighbour, gap = choose_segments(neighbours, base, rng)
    return between(x[base], x[neighbour], gap)


def in_turn(rows: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` of `rows`: whole rounds in order, then a last round drawn without replacement."""
    rounds, rest = divmod(count, len(rows))
    return np.concatenate([np.tile(rows, rounds), rng.permutation(rows)[:rest]])


def choose_segments(
    neighbours: Array, base: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For each base, one of its neighbours (rows x k) and one gap."""
    nth = rng.integers(neighbours.shape[1], size=len(base), dtype=np.intp)
    return neighbours[base, nth], rng.random(len(base))


def between(row: Array, neighbour: Array, gap: Array) -> Array:
    """The points at `gap` of the way from each row to its neighbour."""
    return np.asarray(row + gap[:, None] * (neighbour - row))
