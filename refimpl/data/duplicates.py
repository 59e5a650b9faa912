"""Identical rows, of which real tables are full."""

from dataclasses import replace

import numpy as np

from ..records import Array
from .dataset import Dataset, take_rows


def distinct_rows(values: Array) -> tuple[Array, Array]:
    """`(first, inverse)`: where each distinct row first occurs, and which of them each row is."""
    everyone = np.arange(len(values))
    if values.shape[1] > 12 and len(distinct_rows(values[:, :4])[0]) == len(values):
        return everyone, everyone  # rows that differ in a few columns differ
    parts = np.array_split(values, 1 + values.size // 2**18)  # since hashing makes copies
    hashes = np.concatenate([_hash(part) for part in parts])
    if np.diff(np.sort(hashes)).all():
        return everyone, everyone
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    leader = first[inverse]
    # Equal hashes only suggest equal rows.
    copies = np.flatnonzero(leader != everyone)
    a, b = take_rows(values, copies), take_rows(values, leader[copies])
    differ = copies[((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=1)]
    leader[differ] = differ
    is_first = leader == everyone
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[leader]


def _hash(values: Array) -> Array:
    """A number for each row, the same for identical rows. Sorting whole rows is far slower."""
    plain = values + 0.0  # -0.0 and 0.0 are one value
    plain[np.isnan(plain)] = np.inf
    bits = plain.view(np.uint64)
    bits ^= bits >> np.uint64(32)  # round numbers differ in their high bits only
    bits *= np.cumprod(np.full(values.shape[1], 0x9E3779B97F4A7C15, dtype=np.uint64))
    bits ^= bits >> np.uint64(29)
    return np.asarray(bits.sum(axis=1, dtype=np.uint64))


def merge_duplicates(data: Dataset) -> tuple[Dataset, Array, Array]:
    """One row with their total weight for a class's identical rows; and `(first, inverse)`."""
    first, inverse = distinct_rows(np.vstack([data.encoded.T, data.class_index]).T)
    if len(first) < len(data):
        data = replace(data[first], weights=np.bincount(inverse, data.weights))
    return data, first, inverse
