"""Removing the rows that their neighbours outvote.

Edited nearest neighbours (Wilson 1972), its repeated and all-k forms (Tomek 1976), and the
neighbourhood cleaning rule (Laurikkala 2001). The rarest class is spared unless `every_class`.
"""

import numpy as np

from ..data.dataset import Dataset
from ..errors import check_count
from ..neighbours.space import Space, space_of
from ..randomness import Rng
from ..records import Array
from .resampled import Resampled, in_rarest, remove


def edited_nearest_neighbours(
    data: Dataset, *, k: int = 3, every_class: bool = False, scale: bool = True, rng: Rng = None
) -> Resampled:
    """Remove each row whose k nearest hold more of some other class than of its own.

    Args:
        data: The rows to resample.
        k: How many nearest rows vote.
        every_class: Whether rows of the rarest class may go too.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    removable = ~in_rarest(data) | every_class
    return remove(data, _outvoted(data, _neighbours(space_of(data, scale=scale), k)) & removable)


def all_knn(data: Dataset, *, k: int = 3, scale: bool = True, rng: Rng = None) -> Resampled:
    """Remove each row that is outvoted by its nearest 1, or 2, ... or k.

    Args:
        data: The rows to resample.
        k: The most nearest rows that vote.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    removable, near = ~in_rarest(data), _neighbours(space_of(data, scale=scale), k)
    outvoted = [_outvoted(data, near[:, : count + 1]) for count in range(k)]
    return remove(data, np.any(outvoted, axis=0) & removable)


def repeated_edited_nearest_neighbours(
    data: Dataset, *, k: int = 3, scale: bool = True, rng: Rng = None
) -> Resampled:
    """Repeat `edited_nearest_neighbours` until it removes nothing.

    Args:
        data: The rows to resample.
        k: How many nearest rows vote.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    removable, space = ~in_rarest(data), space_of(data, scale=scale)
    near, gone = _neighbours(space, k), np.zeros(len(data), dtype=bool)
    while (outvoted := _outvoted(data, near) & removable & ~gone).any():
        gone |= outvoted
        if np.count_nonzero(~gone) <= near.shape[1]:
            break
        affected = np.flatnonzero(gone[near].any(axis=1) & removable & ~gone)
        near[affected] = space.neighbours(affected, near.shape[1], among=np.flatnonzero(~gone))
    return remove(data, gone)


def neighbourhood_cleaning(
    data: Dataset, *, k: int = 3, scale: bool = True, rng: Rng = None
) -> Resampled:
    """Edit, and also remove the neighbours that outvote a row of the rarest class.

    Args:
        data: The rows to resample.
        k: How many nearest rows vote.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    is_rare, near = in_rarest(data), _neighbours(space_of(data, scale=scale), k)
    unwanted = _outvoted(data, near)
    unwanted[near[unwanted & is_rare]] = True
    return remove(data, unwanted & ~is_rare)


def _neighbours(space: Space, k: int) -> Array:
    check_count("k", k)
    everyone = np.arange(len(space.encoded))
    return space.neighbours(everyone, k, among=everyone)


def _outvoted(data: Dataset, near: Array) -> Array:
    labels = data.class_index[near.T]
    votes = np.array([(labels == c).sum(axis=0) for c in range(len(data.classes))])
    return np.asarray(votes.max(axis=0) > (labels == data.class_index).sum(axis=0))
