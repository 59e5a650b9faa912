"""NearMiss 1, 2 and 3 (Zhang and Mani 2003): keep the rows that lie close to the rarest class.

1 ranks by mean distance to its k nearest rows, and 2 to its k farthest. 3 keeps the nearest few
for each of its rows; to meet the count exactly, first everyone's nearest, then everyone's second
nearest, and so on, with the order of 1 within a rank and past the last rank searched.
"""

from functools import partial

import numpy as np

from ..data.dataset import Dataset
from ..errors import check_choice, check_count
from ..neighbours.distance import squared_distance
from ..neighbours.space import Space, space_of
from ..randomness import Rng
from ..records import Array
from .resampled import Resampled, joined, remove, surpluses


def near_miss(
    data: Dataset,
    *,
    ratio: float = 1.0,
    k: int = 3,
    variant: int = 1,
    scale: bool = True,
    rng: Rng = None,
) -> Resampled:
    """Cut each larger class to the rows that are closest to the rarest class."""
    check_count("k", k)
    check_choice("variant", variant, (1, 2, 3))
    wanted, space = surpluses(data, ratio), space_of(data, scale=scale)
    rare = data.rows_of(int(np.where(data.counts > 0, data.counts, np.inf).argmin()))

    def closest_first(rows: Array, count: int) -> Array:
        found = _farthest(space, rows, rare, k) if variant == 2 else space.near(rows, rare, k)[1]
        rank = np.full(len(data), np.inf)
        if variant == 3:
            near = space.near(rare, rows, k * -(-count // len(rare)))[0]
            np.minimum.at(rank, near.ravel(), np.arange(near.size) % near.shape[1])
        return np.asarray(rows[np.lexsort((found.sum(axis=1), rank[rows]))])

    return remove(data, joined(closest_first(rows, count)[count:] for rows, count in wanted))


near_miss2 = partial(near_miss, variant=2)
near_miss3 = partial(near_miss, variant=3)


def _farthest(space: Space, rows: Array, among: Array, k: int) -> Array:
    """Each row's k greatest distances, kept by insertion."""
    points = np.asfortranarray(space.points(rows))
    top = np.zeros((min(k, len(among)), len(rows)))
    for other in space.points(among):
        distance = squared_distance(points, other, space.categorical)
        for place in top:
            distance, place[:] = np.minimum(place, distance), np.maximum(place, distance)
    return np.asarray(np.sqrt(top.T))
