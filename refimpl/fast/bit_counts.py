"""K2's counts from bit sets: the rows in a state are bits, so a count is an AND and a popcount.

It stands in for `algorithms.k2.count`, and gives the same numbers.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..algorithms.arrays import Array
from ..algorithms.k2 import Counts, count
from ..limits import slabs

# Bit sets read the rows once for each cell, 64 at a time; `count` reads them once in all.
MOST_CELLS = 256


def bit_counts(codes: Array, sizes: Sequence[int]) -> Counts:
    """The `counts` argument of `k2`, for these codes."""
    padding = -len(codes) % 64

    @cache
    def rows_in(v: int) -> Array:  # states x words
        column = np.append(codes[:, v], np.full(padding, -1)).astype(np.int16)
        states = np.arange(sizes[v], dtype=np.int16)
        return np.packbits(column == states[:, None], axis=1).view(np.uint64)

    def by_bits(family: Sequence[int], candidates: Sequence[int]) -> Array:
        cells = rows_in(family[0])  # cells x words
        for parent in family[1:]:
            cells = (cells[:, None] & rows_in(parent)).reshape(-1, cells.shape[1])
        states = np.concatenate([rows_in(z) for z in candidates])
        n = np.empty((len(cells), len(states)), dtype=np.intp)
        for part in slabs(len(cells), states.size):
            n[part] = np.bitwise_count(cells[part, None] & states).sum(axis=2, dtype=np.uint32)
        return n.reshape(sizes[family[0]], -1, len(states))

    def counts(family: Sequence[int], candidates: Sequence[int]) -> Array:
        most_states = MOST_CELLS // math.prod(sizes[v] for v in family)
        small = [z for z in candidates if sizes[z] <= most_states]
        large = [z for z in candidates if sizes[z] > most_states]
        if not large:
            return by_bits(family, small)
        if not small:
            return count(codes, sizes, family, large)
        few, many = by_bits(family, small), count(codes, sizes, family, large)
        is_large = np.repeat(
            [sizes[z] > most_states for z in candidates], [sizes[z] for z in candidates]
        )
        n = np.empty((*few.shape[:2], len(is_large)), dtype=np.intp)
        n[..., ~is_large], n[..., is_large] = few, many
        return n

    return counts
