"""One tree of gradient boosting, grown a level at a time from histograms of g and h.

A node's *place* spells its path in binary: bit i is set if it went right at depth i.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .bins import CODES
from .trees import Level


def grow(
    codes: Array,
    features: Array,
    rows: Array,
    g: Array,
    h: Array,
    penalty: Array,
    depth: int,
    bins: int,
    rng: np.random.Generator,
) -> tuple[list[Level], Array]:
    """Split each node where the loss falls most, if it falls at all.

    Each tree has coarse bins of its own, shifted at random. That keeps its histograms small, and
    many trees together make a smooth curve, not a staircase.

    Args:
        codes: features x all rows, of one byte each.
        features, rows: those that choose the splits.
        g, h: outputs x those rows.
        penalty: lambda, for each output.
        depth: the most splits on a path, at most 8.
        bins: for each feature; the shift adds one.
        rng: draws the shifts.

    Returns:
        The levels, with each leaf's place as its value; and the place of every row's leaf.
    """
    width = -(-CODES // bins)
    shift = rng.integers(width, size=len(features))
    shape = len(features), bins + 1  # of one node's histogram
    first_code = np.arange(len(features)) * (bins + 1) * width + shift
    cell = (codes[features].take(rows, axis=1).T + first_code).ravel() // width  # row by row
    g_and_h = np.concatenate([g, h]).repeat(len(features), axis=1)  # one for each cell
    place, nodes, levels = np.zeros(codes.shape[1], np.uint8), np.zeros(1, np.uint8), []
    for at in range(depth):
        size = shape[0] * shape[1]
        index = cell + (place.take(rows).astype(np.intp) * size).repeat(len(features))
        sums = np.array([np.bincount(index, v, 2**at * size) for v in g_and_h])
        gains = split_gains(sums.reshape(2, len(g), -1, *shape).take(nodes, axis=2), penalty)
        best, gain = gains.argmax(axis=1), gains.max(axis=1)
        if not (is_split := gain > 0).any():
            break
        which, last_bin = np.divmod(best[is_split], bins + 1)
        feature, cut = features[which], ((last_bin + 1) * width - 1 - shift[which]).astype(np.uint8)
        levels.append(Level(is_split, feature, cut, gain[is_split], nodes[~is_split]))
        nodes, bit = nodes[is_split], np.uint8(2**at)
        place += bit * ((place == nodes[:, None]) & (codes[feature] > cut[:, None])).any(axis=0)
        nodes = np.concatenate([nodes, nodes + bit])
    no_splits = np.empty(0, np.intp), np.empty(0, np.uint8), np.empty(0)
    return [*levels, Level(np.zeros(len(nodes), bool), *no_splits, nodes)], place.astype(np.intp)


def split_gains(histograms: Array, penalty: Array) -> Array:
    """[(g, h), outputs, nodes, features, bins] -> [nodes, features x bins].

    Twice the fall in the loss, if the bins up to each one go left.
    """
    g, h = histograms.cumsum(axis=-1)
    penalty = penalty[:, None, None, None]
    left = g**2 / (h + penalty)
    right = (g[..., -1:] - g) ** 2 / (h[..., -1:] - h + penalty)
    gain = (left + right - left[..., -1:]).sum(axis=0)
    return np.asarray(gain.reshape(len(gain), -1))
