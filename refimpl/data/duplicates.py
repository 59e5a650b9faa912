"""Identical rows, of which real tables are full."""

from dataclasses import replace

import numpy as np

from ..records import Array
from .dataset import Dataset


def distinct_rows(values: Array) -> tuple[Array, Array]:
    """`(first, kind)`: where each distinct row first occurs, and which of them each row is."""
    everyone = np.arange(len(values))
    hashes = _hash(values)
    ordered = np.sort(hashes)
    same = ordered[1:] == ordered[:-1]
    if not same.any():
        return everyone, everyone
    order = np.argsort(hashes)
    starts = np.flatnonzero(np.append(True, ~same))
    leader = np.empty_like(everyone)
    leader[order] = np.repeat(
        np.minimum.reduceat(order, starts), np.diff(starts, append=len(order))
    )
    # Equal hashes only suggest equal rows.
    copies = np.flatnonzero(leader != everyone)
    a, b = values[copies], values[leader[copies]]
    differ = copies[((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=1)]
    leader[differ] = differ
    is_first = leader == everyone
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[leader]


def _hash(values: Array) -> Array:
    plain = values + 0.0  # -0.0 and 0.0 are one value
    plain[np.isnan(plain)] = np.inf
    bits = plain.view(np.uint64)
    bits ^= bits >> np.uint64(32)  # round numbers differ in their high bits only
    bits *= np.cumprod(np.full(values.shape[1], 0x9E3779B97F4A7C15, dtype=np.uint64))
    bits ^= bits >> np.uint64(29)
    return np.asarray(bits.sum(axis=1, dtype=np.uint64))


def merge_duplicates(data: Dataset) -> tuple[Dataset, Array, Array]:
    """One row, with their total weight, for the identical rows of a class; `first` and `kind`."""
    first, kind = distinct_rows(np.vstack([data.encoded.T, data.class_index]).T)
    if len(first) < len(data):
        data = replace(data[first], weights=np.bincount(kind, data.weights))
    return data, first, kind
