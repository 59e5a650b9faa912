"""kNN's leave-one-out probabilities, from one model in which a row's own group has no vote."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..algorithms.knn import vote
from ..algorithms.nearest import ranked
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.folds import group_index
from ..errors import check_count
from ..randomness import Rng
from ..records import Array
from .knn import fit_with_places
from .leave_one_out import checked_rows


def knn_leave_one_out(data: Dataset, rows: Any = None, *, k: int = 5, rng: Rng = None) -> Array:
    """Predict rows with kNN, each without the votes of its own group.

    The scaling is that of all the rows.

    Args:
        data: Real rows. Without groups, each is a group of its own.
        rows: Indices or a mask of the rows to predict; by default, all.
        k: As in `fit_knn`.
        rng: Not used; nothing here is random.

    Returns:
        Probabilities, `len(rows)` x classes.
    """
    rows, group = checked_rows(data, rows), group_index(data)
    check_count("k", k)
    model, place = fit_with_places(as_trained(data), int(k))
    points, size = np.ascontiguousarray(model.points), np.int64(len(model.points))

    # What each group contributes to each point. The last entry, for no contribution, stays 0.
    keys, key_of_row = np.unique(group * size + place, return_inverse=True)
    own_counts = np.bincount(key_of_row, minlength=len(keys) + 1)
    own_votes = np.zeros((len(keys) + 1, len(data.classes)))
    np.add.at(own_votes, (key_of_row, data.class_index), data.weights)

    p = np.empty((len(rows), len(data.classes)))
    for some, among, spare in _searches(rows, group, place):
        queries = points[place[rows[some]]]
        for asked, index, squared in ranked(
            points[among], queries, model.k + spare, *model.metric()
        ):
            point = among[index]
            key = group[rows[some[asked]], None] * size + point
            own = keys.searchsorted(key)
            own[keys.take(own, mode="clip") != key] = -1
            counts = model.counts[point] - own_counts[own]
            votes = np.maximum(model.votes[point] - own_votes[own], 0)
            p[some[asked]] = vote(squared, counts, votes, model.k)
    return p


def _searches(rows: Array, group: Array, place: Array) -> Iterator[tuple[Array, Array, int]]:
    """Which of `rows` to search together, among which points, and for how many beyond k.

    A row of a small group asks for enough neighbours to spare those of its group. A large group,
    of which there can be only a few, gets a search among the points of the others.
    """
    size = np.bincount(group)[group[rows]]
    is_large = size > math.isqrt(len(group))
    magnitude = np.where(is_large, -1, np.log2(size) // 3)  # 1 to 7 rows, 8 to 63, ...
    for alike in np.unique(magnitude[~is_large]):
        some = np.flatnonzero(magnitude == alike)
        yield some, np.arange(place.max() + 1), int(size[some].max())
    for large in np.unique(group[rows[is_large]]):
        others = np.flatnonzero(np.bincount(place[group != large]))
        yield np.flatnonzero(group[rows] == large), others, 0
