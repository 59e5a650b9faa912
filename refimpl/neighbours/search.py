"""`algorithms.nearest` on real tables: checked input, the screen, and repeated rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..algorithms import nearest as plain
from ..data.duplicates import distinct_rows
from ..data.frame import check_magnitude, default_names
from ..data.schema import find_columns
from ..errors import InputError, check_count
from ..fast.screen import screen
from ..limits import MEMORY
from ..records import Array

FEW_PAIRS = 2**17  # up to here, looking for repeated rows costs more than it saves


def nearest(
    points: Any, queries: Any = None, *, k: int, categorical: Any = (), memory: int = MEMORY
) -> tuple[Array, Array]:
    """Find exact nearest neighbours. Ties go to the lower index.

    A differing category adds 1 to the squared distance. Columns that either row lacks are skipped,
    and the sum is scaled up to all columns.

    Args:
        points: Rows x columns of numbers, with NaN for a missing value.
        queries: Rows with the same columns. Without them, each point asks for its nearest others.
        k: Neighbours for each query.
        categorical: The columns that hold category codes, as positions or a mask.
        memory: About how many bytes of work space to use.

    Returns:
        `(index, distance)`, both queries x k, nearest first.

    >>> ri.nearest([[0], [3], [4]], k=1)[0].ravel().tolist()
    [1, 2, 1]
    """
    check_count("k", k)
    check_count("memory", memory)
    points = _matrix(points, "points")
    asked = points if queries is None else _matrix(queries, "queries")
    if asked.shape[1] != points.shape[1]:
        raise InputError(f"queries have {asked.shape[1]} columns, points have {points.shape[1]}")
    available = len(points) - 1 if queries is None else len(points)
    if k > available:
        raise InputError(f"k is {k}, but there are only {available} points to choose from")
    mask = np.asarray(categorical)
    if mask.dtype != bool or mask.shape != points.shape[1:]:
        mask = np.zeros(points.shape[1], dtype=bool)
        mask[find_columns(categorical, default_names(len(mask)), "categorical")] = True
    if queries is not None:
        return search(points, asked, int(k), mask, memory)
    index, distance = search(points, points, int(k) + 1, mask, memory)
    other = plain.is_other(index, np.arange(len(points)))
    return index[other].reshape(-1, k), distance[other].reshape(-1, k)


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
    if len(points) * len(queries) <= FEW_PAIRS:
        return plain.nearest(*_arguments(points, queries, k, categorical, memory))
    # Identical queries are asked once, and no more than k identical points can be in an answer.
    first, copy_of = distinct_rows(queries)
    kept = _first_copies(copy_of if queries is points else distinct_rows(points)[1], k)
    if len(kept) == len(points) and len(first) == len(queries):
        return plain.nearest(*_arguments(points, queries, k, categorical, memory))
    arguments = _arguments(points[kept], queries[first], k, categorical, memory)
    index, distance = plain.nearest(*arguments)
    return kept[index].take(copy_of, axis=0), distance.take(copy_of, axis=0)


def ranked(
    points: Array, queries: Array, k: int, categorical: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """`algorithms.nearest.ranked`: each query's `k` nearest, all their ties, and perhaps more."""
    return plain.ranked(*_arguments(points, queries, k, categorical, MEMORY))


def _arguments(
    points: Array, queries: Array, k: int, categorical: Array, memory: int
) -> tuple[Array, Array, int, plain.Distance, plain.Candidates]:
    """The rows stored by row, for gathering, with their distance and its screen."""
    # Codes of 0 and 1 differ by 1 as numbers too, and numbers are quicker.
    coded = categorical.copy()
    coded[categorical] = _beyond_flags(points, categorical) | _beyond_flags(queries, categorical)
    distance = partial(plain.mixed, categorical=coded)
    candidates = partial(screen, categorical=coded, memory=memory)
    by_row = np.ascontiguousarray(points)
    queries = by_row if queries is points else np.ascontiguousarray(queries)
    return by_row, queries, k, distance, candidates


def _beyond_flags(rows: Array, categorical: Array) -> Array:
    codes = rows.T[categorical]
    return np.asarray(((codes != 0) & (codes != 1) & ~np.isnan(codes)).any(axis=1))


def _first_copies(copy_of: Array, k: int) -> Array:
    """The rows that have fewer than `k` identical rows before them."""
    copies = np.bincount(copy_of)
    if copies.max() <= k:
        return np.arange(len(copy_of))
    order = np.argsort(copy_of, kind="stable")
    earlier = np.arange(len(order)) - np.repeat(copies.cumsum() - copies, copies)
    return np.sort(order[earlier < k])
