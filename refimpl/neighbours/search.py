"""Exact nearest neighbours in bounded memory.

Identical rows are searched once, a screen rules out nearly all pairs, and those that remain are
measured directly and ranked. Ties go to the lower index.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..data.dataset import take_rows
from ..data.duplicates import distinct_rows, run_starts
from ..data.frame import check_magnitude, default_names
from ..data.schema import find_columns
from ..data.values import has_gaps
from ..errors import InputError, check_count
from ..limits import MEMORY, slabs
from ..records import Array
from .distance import embed, squared_distance
from .flat import settle, suits
from .screen import FEW_PAIRS, candidates, few_candidates, lone_candidates, sorted_pairs

Pairs = tuple[Array, Array, Array]
"""Query, point and squared distance: by query, then nearest first, then by point."""
Twins = tuple[Array, Array] | None
"""The distinct rows and which of them each row is; None if merging would not repay its cost."""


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
    index, distance = search(points, points, k + 1, mask, memory)
    at = others(index, np.arange(len(points)))
    return index.take(at), distance.take(at)


def others(index: Array, own: Array) -> Array:
    """Where in `index` all but each query's own row are, or else all but its last.

    By index, not distance: a twin at distance 0 is kept.
    """
    rows, count = index.shape
    before_own = np.logical_and.accumulate(index.T[:-1] != own)
    return np.asarray((np.arange(1, count)[:, None] - before_own + np.arange(rows) * count).T)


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
    return _search(points, queries, _twins(points, queries, k, memory), k, categorical, memory)


def search_index(points: Array, queries: Array, k: int, categorical: Array) -> Array:
    """The indices that `search` gives. The flat screen leaves few of them to be measured."""
    twins = _twins(points, queries, k, MEMORY)
    gappy = has_gaps(points) or (queries is not points and has_gaps(queries))
    space = None if twins or gappy else _space(points, queries, categorical)[0]
    if space is None or not suits(space, len(points), len(queries), k):
        return _search(points, queries, twins, k, categorical, MEMORY)[0]
    index, doubts = settle(space, len(points), len(queries), k)
    for query, point, _ in _ranked(doubts, points, queries, categorical, MEMORY):
        asked, top = _leading(query, len(queries), k)
        index[asked] = point.take(top)
    return index


def _search(
    points: Array, queries: Array, twins: Twins, k: int, categorical: Array, memory: int
) -> tuple[Array, Array]:
    same = twins if queries is points else _twins(queries, points, k, memory)
    distinct = twins[0] if twins else points
    rows = same[0] if same else queries
    batches = close_pairs(distinct, rows, k, categorical, memory)
    if twins:
        batches = (_with_twins(*batch, twins[1], k) for batch in batches)
    index, distance = _first(batches, len(rows), k)
    if same:
        return index.take(same[1], axis=0), distance.take(same[1], axis=0)
    return index, distance


def _twins(rows: Array, against: Array, k: int, memory: int) -> Twins:
    if len(against) == 1 or _are_few(rows, against, memory):
        return None
    first, kind = distinct_rows(rows)
    return None if len(rows) - len(first) <= 2 * k else (take_rows(rows, first), kind)


def _space(points: Array, queries: Array, categorical: Array) -> tuple[Array, Array]:
    return embed(points if queries is points else np.vstack([points, queries]), categorical)


def _are_few(points: Array, queries: Array, memory: int) -> bool:
    return len(points) * len(queries) <= min(FEW_PAIRS, memory // 64)


def _first(batches: Iterator[Pairs], count: int, k: int) -> tuple[Array, Array]:
    """The first `k` points of each of `count` queries, and their distances."""
    index, squared = np.empty((count, k), dtype=np.intp), np.empty((count, k))
    for query, point, distance in batches:
        asked, top = _leading(query, count, k)
        index[asked], squared[asked] = point.take(top), distance.take(top)
    return index, np.sqrt(squared)


def _leading(query: Array, count: int, k: int) -> tuple[Array | slice, Array]:
    """Which of `count` queries a batch holds, and where the first `k` pairs of each are."""
    starts = run_starts(query)
    asked = slice(None) if len(starts) == count else query.take(starts)
    return asked, starts[:, None] + np.arange(k)


def close_pairs(
    points: Array, queries: Array, k: int, categorical: Array, memory: int = MEMORY
) -> Iterator[Pairs]:
    """Batches with all pairs up to each query's k-th distance, and perhaps a few more."""
    if len(queries) == 0:
        return
    k = min(k, len(points))
    if len(queries) == 1:
        point = lone_candidates(points, queries[0], k, categorical)
        pairs = np.zeros_like(point), np.arange(len(point))
        for query, at, distance in _ranked([pairs], points[point], queries, categorical, memory):
            yield query, point.take(at), distance
        return
    space, shares = _space(points, queries, categorical)
    if _are_few(points, queries, memory) and not has_gaps(space):
        batches = iter([few_candidates(space, len(points), len(queries), k)])
    else:
        batches = candidates(space, len(points), len(queries), shares, k, memory)
    yield from _ranked(batches, points, queries, categorical, memory)


def _ranked(
    batches: Iterable[tuple[Array, Array]],
    points: Array,
    queries: Array,
    categorical: Array,
    memory: int,
) -> Iterator[Pairs]:
    """Measure each batch of (query, point) pairs, and put each query's pairs in order."""
    for query, point in batches:
        by_row = np.ascontiguousarray(points)
        points, queries = by_row, by_row if queries is points else np.ascontiguousarray(queries)
        distance = np.empty(len(query))
        for part in slabs(len(query), points.shape[1], size=min(2**15, memory // 64)):
            difference = queries.take(query[part], axis=0)
            difference -= points.take(point[part], axis=0)
            distance[part] = squared_distance(difference, categorical)
        key = query.astype(complex)  # complex numbers sort by real part, then by imaginary part
        key.imag = distance
        order = key.argsort(kind="stable")
        yield query, point.take(order), distance.take(order)


def _with_twins(query: Array, point: Array, distance: Array, kind: Array, k: int) -> Pairs:
    """Replace each distinct point by the first `k` rows that are equal to it."""
    sizes, (_, by_kind) = np.bincount(kind), sorted_pairs(kind, np.arange(len(kind)))
    copies = np.minimum(sizes, k).take(point)
    begins = (sizes.cumsum() - sizes).take(point) - (copies.cumsum() - copies)
    row = by_kind.take(begins.repeat(copies) + np.arange(copies.sum()))
    # Rows of equally distant points must mingle, so each pair counts as the first of its tie.
    is_new = np.append(True, (query[1:] != query[:-1]) | (distance[1:] != distance[:-1]))
    leader = np.maximum.accumulate(np.arange(len(point)) * is_new)
    pair, row = sorted_pairs(leader.repeat(copies), row)
    return query.take(pair), row, distance.take(pair)
