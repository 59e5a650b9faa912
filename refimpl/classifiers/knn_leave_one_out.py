"""kNN's leave-one-out probabilities, from one model in which a row's own group has no vote."""

from typing import Any

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.duplicates import distinct_rows
from ..data.folds import group_index
from ..randomness import Rng
from ..records import Array
from .knn import fit_knn, ranked, vote


def knn_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """One search, in which a row's own group has no vote."""
    rows, group = np.arange(len(data))[slice(None) if rows is None else rows], group_index(data)
    data = as_trained(data)
    model = fit_knn(data, **settings)
    z = model.design(data.encoded)
    # What each group contributes to each point; the last entry, for no contribution, stays 0.
    pairs, pair = np.unique(group * np.int64(len(z)) + distinct_rows(z)[1], return_inverse=True)
    own_votes = np.zeros((len(pairs) + 1, len(data.classes)))
    np.add.at(own_votes, (pair, data.class_index), data.weights)
    own_counts = np.bincount(pair, minlength=len(own_votes))
    p = np.empty((len(rows), len(data.classes)))
    for query, point, distance in ranked(model.points, z[rows], model.k + np.bincount(group).max()):
        key = group[rows[query]] * np.int64(len(z)) + point
        at = pairs.searchsorted(key)
        at[pairs.take(at, mode="clip") != key] = -1
        votes = np.maximum(model.votes[point] - own_votes[at], 0)
        asked, shares = vote(query, distance, model.counts[point] - own_counts[at], votes, model.k)
        p[asked] = shares
    return p
