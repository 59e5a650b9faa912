"""Bins for numeric columns, learned from real rows and without weights.

A value belongs to bin `b` when `edges[b - 1] < value <= edges[b]`.
"""

import numpy as np

from ..algorithms.discretise import (
    information as information,
    mdl_edges,
    midpoint as midpoint,
    quantile_edges,
    x_log_x as x_log_x,
)
from ..errors import check_count
from ..records import Array
from .dataset import Dataset, real_rows


def fit_edges(data: Dataset, bins: int | None = None) -> tuple[Array | None, ...]:
    """Edges for each numeric column, None for the others: by MDL, or `bins` of equal frequency."""
    if bins is not None:
        check_count("bins", bins)
    data = real_rows(data)

    def edges(values: Array) -> Array:
        return mdl_edges(values, data.class_index) if bins is None else quantile_edges(values, bins)

    pairs = zip(data.categorical, data.encoded.T)
    return tuple(None if categorical else edges(values) for categorical, values in pairs)


def to_codes(encoded: Array, edges: tuple[Array | None, ...]) -> Array:
    """Whole-number codes of levels and bins, with -1 for missing."""
    codes = np.empty(encoded.shape, dtype=np.intp, order="F")
    for j, (values, cuts) in enumerate(zip(encoded.T, edges)):
        if cuts is None:
            codes[:, j] = np.fmax(values, -1)
        else:
            codes[:, j] = np.where(np.isnan(values), -1, cuts.searchsorted(values))
    return codes
