"""Bins for a Dataset's numeric columns, learned from real rows and without weights."""

import numpy as np

from ..algorithms.discretise import mdl_edges, quantile_edges
from ..errors import check_count
from ..records import Array
from .dataset import Dataset, check_dataset, real_rows

Edges = tuple[Array | None, ...]  # of each numeric column's bins; None for a category


def fit_edges(data: Dataset, bins: int | None = None) -> Edges:
    """Cut each numeric column into bins. Bin b holds `edges[b - 1] < value <= edges[b]`.

    Args:
        data: a Dataset. Only its real rows are used.
        bins: how many bins of equal frequency; by default, Fayyad and Irani's MDL rule decides.

    Returns:
        Rising edges for each numeric column, and None for each category.

    >>> ri.fit_edges(ri.dataset({"age": [30, 40, 50, 60]}, [0, 0, 1, 1]), bins=2)[0].tolist()
    [45.0]
    """
    check_dataset(data)
    if bins is not None:
        check_count("bins", bins)
    data = real_rows(data)

    def edges(values: Array) -> Array:
        return mdl_edges(values, data.class_index) if bins is None else quantile_edges(values, bins)

    pairs = zip(data.categorical, data.encoded.T)
    return tuple(None if categorical else edges(values) for categorical, values in pairs)


def to_codes(encoded: Array, edges: Edges) -> Array:
    """Whole-number codes of levels and bins, with -1 for missing."""
    codes = np.empty(encoded.shape, dtype=np.int32, order="F")
    for j, (values, cuts) in enumerate(zip(encoded.T, edges)):
        if cuts is None:
            codes[:, j] = np.fmax(values, -1)
        else:
            codes[:, j] = np.where(np.isnan(values), -1, cuts.searchsorted(values))
    return codes
