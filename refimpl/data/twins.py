"""Twins: rows that are identical because one record was entered twice, and not by chance."""

import numpy as np

from ..records import Array
from .duplicates import distinct_rows

IMPROBABLE = 0.01  # a row's expected count, if the columns were independent
MOST_COPIES, MOST_SHARE = 10, 0.02  # a pile past both is a common pattern, such as "all absent"


def twin_index(x: Array) -> Array:
    """For each row, the first row that it is a twin of, or else itself."""
    first, pattern = distinct_rows(x)
    if len(first) == len(x):
        return first
    copies = np.bincount(pattern)
    repeated = np.flatnonzero((copies > 1) & (copies <= max(MOST_COPIES, MOST_SHARE * len(x))))
    if not _is_entered_twice(copies):
        repeated = repeated[_log_expected(x, first[repeated]) < np.log(IMPROBABLE)]
        by_chance = copies[copies > 1].sum() - copies[repeated].sum()
        if 2 * by_chance > len(x):  # so coarse a table repeats even its rare rows by chance
            return np.arange(len(x))
    return np.where(np.isin(pattern, repeated), first[pattern], np.arange(len(x)))


def _log_expected(x: Array, rows: Array) -> Array:
    """The log of n times the product, over columns, of the share of rows with the row's value."""
    total = np.full(len(rows), np.log(len(x)))
    for column in x.T:
        rising, values = np.sort(column), column[rows]  # NaN sorts last, and finds itself
        count = rising.searchsorted(values, "right") - rising.searchsorted(values, "left")
        total += np.log(count / len(x))
    return total


def _is_entered_twice(copies: Array) -> bool:
    """Chance that leaves many rows twice or thrice leaves many once. A doubled table has none."""
    _, once, twice, thrice, *_ = np.bincount(copies, minlength=4)
    return bool(max(twice, thrice) >= 20 + 10 * once)
