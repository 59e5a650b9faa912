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
    # A row's number replaces the last bits of its hash, which spares an argsort.
    last_bits = np.uint64(2 ** len(values).bit_length() - 1)
    keys = _hash(values) & ~last_bits | everyone.astype(np.uint64)
    keys.sort()
    starts = run_starts(keys | last_bits)
    if len(starts) == len(values):
        return everyone, everyone
    order, leader = (keys & last_bits).astype(np.intp), np.empty_like(everyone)
    leader[order] = order.take(starts).repeat(np.diff(starts, append=len(order)))
    # Equal hashes only suggest equal rows.
    copies = np.flatnonzero(leader != everyone)
    a, b = take_rows(values, copies), take_rows(values, leader[copies])
    differ = copies[((a != b) & ~(np.isnan(a) & np.isnan(b))).any(axis=1)]
    leader[differ] = differ
    is_first = leader == everyone
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[leader]


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    is_start = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def _hash(values: Array) -> Array:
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
