"""Naive Bayes: in each class a Gaussian for each number, and frequencies for each category.

    P(class | row)  is proportional to  P(class) * product over columns of P(value | class)

A missing value drops out of the product. `x` [n, d] holds the numbers, in standard units and NaN
where missing. `codes` holds an array [n] for each category, in which the number of its levels
stands for missing.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array

LEAST_VARIANCE = 1e-4  # in standard units, so no column's units affect another's


class Parameters(NamedTuple):
    prior: Array  # [classes]
    mean: Array  # [classes, d]
    variance: Array  # [classes, d]
    tables: tuple[Array, ...]  # for each category, P(level | class): [classes, levels]


def sufficient_statistics(
    x: Array, codes: Iterable[Array], levels: Sequence[int], y: Array, weights: Array, classes: int
) -> list[Array]:
    """All that the model needs from the rows. These are sums, so a row can be taken out again."""
    member = (y == np.arange(classes)[:, None]) * weights  # [classes, n]
    x, known = _zero_where_missing(x)
    sums = [member.sum(axis=1), member @ known, member @ x, member @ x**2]
    for code, size in zip(codes, levels):
        counts = np.bincount(code * classes + y, weights, (size + 1) * classes)
        sums.append(counts.reshape(size + 1, classes)[:size].T)
    return sums


def estimate(sums: Sequence[Array], pseudo_count: float) -> Parameters:
    """The parameters that those sums imply, with `pseudo_count` added to each level's count."""
    totals, n, sum_x, sum_squares, *counts = sums
    # Without a value in a column, or if it is constant, a class takes the standard normal there.
    informed = (n > 1e-13) & sum_squares.any(axis=0)
    n = np.where(informed, n, 1)
    mean = np.where(informed, sum_x / n, 0)
    variance = np.where(informed, np.maximum(sum_squares / n - mean**2, LEAST_VARIANCE), 1)
    smoothed = (count + pseudo_count for count in counts)
    tables = tuple(count / count.sum(axis=1, keepdims=True) for count in smoothed)
    return Parameters(np.maximum(totals, 0) / totals.sum(), mean, variance, tables)


def log_joint(parameters: Parameters, x: Array, codes: Iterable[Array]) -> Array:
    """[n, classes]: log P(class, row), but for a constant. Its softmax is P(class | row)."""
    prior, mean, variance, tables = parameters
    x, known = _zero_where_missing(x)
    # -(log(variance) + (x - mean)^2 / variance) / 2, multiplied out and summed over the columns
    scores = np.einsum("cd,nd->cn", mean / variance, x)
    scores -= np.einsum("cd,nd->cn", 0.5 / variance, x**2)
    scores -= np.einsum("cd,nd->cn", (np.log(variance) + mean**2 / variance) / 2, known)
    for table, code in zip(tables, codes):
        with_missing = np.column_stack([table, np.ones(len(table))])
        scores += np.log(with_missing).take(code, axis=1)
    with np.errstate(divide="ignore"):  # a class without rows is impossible
        return np.asarray(scores.T + np.log(prior))


def _zero_where_missing(x: Array) -> tuple[Array, Array]:
    known = ~np.isnan(x)
    return x if known.all() else np.where(known, x, 0), known.astype(float)
