"""The distance between rows.

Its square is the sum of squared differences, where a category adds 1 if it differs. Columns that
are missing in either row are skipped and the sum is scaled up to all columns (Dixon 1979); rows
that share no column are infinitely far apart.
"""

import numpy as np

from ..limits import check_size
from ..records import Array


def squared_distance(difference: Array, categorical: Array) -> Array:
    """From each row's direct differences in float64, which it may overwrite."""
    if categorical.any():
        difference[:, categorical] = np.sign(difference[:, categorical])
    total: Array = np.einsum("ij,ij->i", difference, difference)
    if (partial := np.isnan(total)).any():
        gaps = difference[partial]
        known = ~np.isnan(gaps)
        gaps[~known] = 0
        shared = known.sum(axis=1)
        scaled = np.einsum("ij,ij->i", gaps, gaps) * (len(categorical) / np.maximum(shared, 1))
        total[partial] = np.where(shared > 0, scaled, np.inf)
    return total


def embed(rows: Array, categorical: Array) -> tuple[Array, Array]:
    """Coordinates in which categories are Euclidean too, and the share of a column each is."""
    if not categorical.any():
        return rows, np.ones(rows.shape[1])
    parts = [rows[:, ~categorical]]
    shares = [1.0] * parts[0].shape[1]
    for codes in rows.T[categorical]:
        levels = np.unique(codes[~np.isnan(codes)])
        if len(levels) <= 2:
            parts.append(np.sign(codes - np.fmin.reduce(codes))[:, None])
        else:
            check_size(len(rows), len(shares) + len(levels), "with one column per level, the table")
            parts.append((1 - np.abs(np.sign(codes[:, None] - levels))) * 0.5**0.5)
        shares += [1 / parts[-1].shape[1]] * parts[-1].shape[1]
    return np.hstack(parts), np.array(shares)
