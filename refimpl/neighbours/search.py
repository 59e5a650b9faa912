"""Exact nearest neighbours in bounded memory.

Identical rows are searched once, a screen rules out nearly all pairs, and those that remain are
measured directly and ranked. Ties go to the lower index.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..data.duplicates import distinct_rows, run_starts
from ..data.frame import check_magnitude, default_names
from ..data.schema import find_columns
from ..errors import InputError, check_count
from ..limits import MEMORY
from ..records import Array
from .distance import embed, squared_distance
from .screen import FEW_PAIRS, candidates, few_candidates


def nearest(
    points: Any, queries: Any = None, *, k: int, categorical: Any = (), memory: int = MEMORY
) -> tuple[Array, Array]:
    """`(index, distance)` of each query's `k` nearest points, nearest first.

    Without `queries`, each point's `k` nearest others. NaN is a missing value. `categorical` gives
    the columns that hold category codes, as positions or a mask. `memory` bounds the work space.
    """
    check_count("k", k)
    check_count("memory", memory)
    points = _matrix(points, "points")
    asked = points if queries is None else _matrix(queries, "queries")
    if asked.shape[1] != points.shape[1]:
        raise InputError(f"queries have {asked.shape[1]} columns, points have {points.shape[1]}")
    if k > (available := len(points) - (queries is None)):
        raise InputError(f"k is {k}, but there are only {available} points to choose from")
    mask = np.asarray(categorical)
    if mask.dtype != bool or mask.shape != points.shape[1:]:
        mask = np.zeros(points.shape[1], dtype=bool)
        mask[find_columns(categorical, default_names(len(mask)), "categorical")] = True
    if queries is not None:
        return search(points, asked, k, mask, memory)
    return without_self(*search(points, points, k + 1, mask, memory), np.arange(len(points)))


def without_self(index: Array, distance: Array, own: Array) -> tuple[Array, Array]:
    """Drop each query's own row, or else its last. By index: a twin at distance 0 is kept."""
    is_other = index != own[:, None]
    if not is_other[:, 0].any():
        return index[:, 1:], distance[:, 1:]
    is_other[:, -1] &= ~is_other.all(axis=1)
    return index[is_other].reshape(len(own), -1), distance[is_other].reshape(len(own), -1)


def _matrix(values: Any, name: str) -> Array:
    try:
        matrix: Array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a matrix of numbers") from None
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise InputError(f"{name} must be rows by columns, but its shape is {matrix.shape}")
    check_magnitude(matrix, default_names(matrix.shape[1]))
    return matrix


def search(
    points: Array, queries: Array, k: int, categorical: Array, memory: int = MEMORY
) -> tuple[Array, Array]:
    """`nearest` for checked arrays, in which a point can be its own neighbour."""
    if len(points) * len(queries) <= min(FEW_PAIRS, memory // 64):
        return _ranked(close_pairs(points, queries, k, categorical, memory), len(queries), k)
    first, kind = distinct_rows(points)
    asked, answer = (first, kind) if queries is points else distinct_rows(queries)
    distinct = points if len(first) == len(points) else points.take(first, axis=0)
    rows = distinct if queries is points else queries.take(asked, axis=0)
    batches = close_pairs(distinct, rows, k, categorical, memory)
    if len(first) < len(points):
        batches = (_with_twins(*batch, kind, k) for batch in batches)
    index, distance = _ranked(batches, len(asked), k)
    return index.take(answer, axis=0), distance.take(answer, axis=0)


def _ranked(
    batches: Iterator[tuple[Array, Array, Array]], count: int, k: int
) -> tuple[Array, Array]:
    index, squared = np.empty((count, k), dtype=np.intp), np.empty((count, k))
    for query, point, distance in batches:
        order, starts = rank_pairs(query, distance)
        top, asked = order.take(starts[:, None] + np.arange(k)), query.take(starts)
        if len(asked) == count:
            return point.take(top), np.sqrt(distance.take(top))
        index[asked], squared[asked] = point.take(top), distance.take(top)
    return index, np.sqrt(squared)


def close_pairs(
    points: Array, queries: Array, k: int, categorical: Array, memory: int = MEMORY
) -> Iterator[tuple[Array, Array, Array]]:
    """Batches of (query, point, squared distance), with all pairs up to each k-th distance."""
    if len(queries) == 0:
        return
    is_own = queries is points
    space, shares = embed(points if is_own else np.vstack([points, queries]), categorical)
    points = np.ascontiguousarray(points)
    queries = points if is_own else np.ascontiguousarray(queries)
    k, is_few = min(k, len(points)), len(points) * len(queries) <= min(FEW_PAIRS, memory // 64)
    if is_few and not np.isnan(space).any():
        batches = iter([few_candidates(space, len(points), len(queries), k)])
    else:
        batches = candidates(space, len(points), len(queries), shares, k, memory)
    step = max(1, min(2**15, memory // 64) // points.shape[1])
    for query, point in batches:
        distance = np.empty(len(query))
        for at in range(0, len(query), step):
            difference = queries.take(query[at : at + step], axis=0)
            difference -= points.take(point[at : at + step], axis=0)
            distance[at : at + step] = squared_distance(difference, categorical)
        yield query, point, distance


def rank_pairs(query: Array, distance: Array) -> tuple[Array, Array]:
    """For pairs sorted by query: the order that puts nearer first, and where each query starts."""
    key = query.astype(complex)  # complex numbers sort by real part, then by imaginary part
    key.imag = distance
    return key.argsort(kind="stable"), run_starts(query)


def _with_twins(
    query: Array, point: Array, distance: Array, kind: Array, k: int
) -> tuple[Array, Array, Array]:
    """Replace each distinct point by the first `k` rows that are equal to it."""
    sizes = np.bincount(kind)
    copies = np.minimum(sizes, k)[point]
    pair = np.repeat(np.arange(len(point)), copies)
    nth = np.arange(len(pair)) - (np.cumsum(copies) - copies)[pair]
    row = np.argsort(kind, kind="stable")[(np.cumsum(sizes) - sizes)[point[pair]] + nth]
    order = np.argsort(query[pair].astype(np.int64) << 32 | row, kind="stable")
    return query[pair[order]], row[order], distance[pair[order]]
