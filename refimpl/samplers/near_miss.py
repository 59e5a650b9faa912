"""NearMiss 1, 2 and 3 (Zhang and Mani 2003): keep the rows that lie close to the rarest class.

1 ranks by mean distance to its k nearest rows, and 2 to its k farthest. 3 keeps the nearest few
for each of its rows; to meet the count exactly, first everyone's nearest, then everyone's second
nearest, and so on, with the order of 1 within a rank and past the last rank searched.
"""

import math
from collections.abc import Iterable

import numpy as np

from ..data.dataset import Dataset, take_rows
from ..errors import check_choice, check_count
from ..limits import slabs
from ..neighbours.space import Space, space_of
from ..randomness import Rng
from ..records import Array
from .resampled import Counts, Resampled, joined, remove, surpluses


def near_miss(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 3,
    variant: int = 1,
    scale: bool = True,
    rng: Rng = None,
) -> Resampled:
    """Cut each larger class to the rows that are closest to the rarest class.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: A row is ranked by its mean distance to this many rows of the rarest class.
        variant: 1, or 2 for `near_miss2`, or 3 for `near_miss3`.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    check_count("k", k)
    check_choice("variant", variant, (1, 2, 3))
    wanted, space = surpluses(data, ratio, counts), space_of(data, scale=scale)
    rare = data.rows_of(int(np.where(data.counts > 0, data.counts, np.inf).argmin()))

    def closest(rows: Array, count: int) -> Array:
        rank = np.full(len(data), np.inf)
        if variant == 3:
            near = space.closest(rare, rows, k * math.ceil(count / len(rare)))
            np.minimum.at(rank, near.ravel(), np.arange(near.size) % near.shape[1])
        last = np.sort(rank[rows])[count - 1]
        sure, tied = rows[rank[rows] < last], rows[rank[rows] == last]
        found = _farthest(space, tied, rare, k) if variant == 2 else space.near(tied, rare, k)[1]
        return np.append(sure, tied[np.argsort(found.sum(axis=1), kind="stable")])[:count]

    return remove(
        data, joined(np.setdiff1d(r, closest(r, n), assume_unique=True) for r, n in wanted)
    )


def near_miss2(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 3,
    scale: bool = True,
    rng: Rng = None,
) -> Resampled:
    """NearMiss-2: keep the rows that are closest to the farthest rows of the rarest class.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: A row is ranked by its mean distance to this many rows of the rarest class.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    return near_miss(data, variant=2, ratio=ratio, counts=counts, k=k, scale=scale, rng=rng)


def near_miss3(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 3,
    scale: bool = True,
    rng: Rng = None,
) -> Resampled:
    """NearMiss-3: keep the nearest rows around each row of the rarest class.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: Among rows of one rank, the mean distance to this many of the rarest class decides.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    return near_miss(data, variant=3, ratio=ratio, counts=counts, k=k, scale=scale, rng=rng)


def _farthest(space: Space, rows: Array, among: Array, k: int) -> Array:
    """Each row's k greatest distances, greatest first."""
    points, others, k = space.points(rows), space.points(among), min(k, len(among))
    if np.isnan(points).any() or np.isnan(others).any() or space.categorical.any():
        rivals: Iterable[Array] = others
    else:
        rivals = (take_rows(others, nth) for nth in _farthest_by_product(points, others, k).T)
    top = np.zeros((k, len(rows)))
    for rival in rivals:
        distance = space.distance(points, rival)
        for place in top:  # insertion
            distance, place[:] = np.minimum(place, distance), np.maximum(place, distance)
    return np.asarray(np.sqrt(top.T))


def _farthest_by_product(points: Array, others: Array, k: int) -> Array:
    """For plain numbers: the k others with the greatest |other|^2 - 2 point.other."""
    centre = np.median(others, axis=0)
    others = others - centre
    norms, index = (others**2).sum(axis=1), np.empty((len(points), k), dtype=np.intp)
    for part in slabs(len(points), len(others), least=64):
        index[part] = np.argpartition(norms - 2 * (points[part] - centre) @ others.T, -k)[:, -k:]
    return index
