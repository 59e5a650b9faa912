"""Tomek links (1976): two rows of different classes, with no row nearer to either of them.

Ties count: identical rows of different classes are all linked, however many there are.
"""

import numpy as np

from ..data.dataset import Dataset
from ..data.duplicates import merge_duplicates
from ..neighbours.search import ranked
from ..neighbours.space import Space, space_of
from ..randomness import Rng
from ..records import Array
from .resampled import Resampled, in_rarest, joined, remove


def tomek_links(
    data: Dataset, *, every_class: bool = False, scale: bool = True, rng: Rng = None
) -> Resampled:
    """Remove the rows that are each other's nearest, but of different classes.

    Args:
        data: The rows to resample.
        every_class: Whether rows of the rarest class may go too.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    removable = ~in_rarest(data) | every_class
    return remove(data, linked(data, space_of(data, scale=scale), np.arange(len(data))) & removable)


def linked(data: Dataset, space: Space, among: Array) -> Array:
    """Which of the rows `among` are in a link, when only those rows are considered."""
    distinct, first, copy_of = merge_duplicates(data[among])
    points, labels = space.points(among[first]), distinct.class_index
    has_twin = np.bincount(copy_of) > 1

    def nearest_rivals(rows: Array) -> Array:
        """Each (row, nearest row) of different classes, ties included, as row * n + nearest."""
        found = []
        for asked, near, squared in ranked(points, points[rows], 2, space.categorical):
            row = rows[asked, None]
            least = np.where(near == row, np.inf, squared).min(axis=1, keepdims=True)
            least[has_twin[row]] = 0
            is_rival = (squared <= least) & (squared < np.inf) & (labels[near] != labels[row])
            found.append((row * np.int64(len(points)) + near)[is_rival])
        return joined(found, np.int64)

    # Every link has an end outside the largest class, so the search can start from those few.
    a, b = np.divmod(
        nearest_rivals(np.flatnonzero(labels != distinct.counts.argmax())), len(points)
    )
    mutual = np.isin(b * len(points) + a, nearest_rivals(np.unique(b)))
    in_link = np.zeros(len(points), dtype=bool)
    in_link[a[mutual]] = in_link[b[mutual]] = True
    return in_link[copy_of]
