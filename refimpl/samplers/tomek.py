"""Tomek links (1976): two rows of different classes, with no row nearer to either of them.

Ties count: identical rows of different classes are all linked, however many there are.
"""

import numpy as np

from ..data.dataset import Dataset
from ..data.duplicates import merge_duplicates
from ..neighbours.search import close_pairs
from ..neighbours.space import Space, space_of
from ..randomness import Rng
from ..records import Array
from .resampled import Resampled, in_rarest, joined, remove


def tomek_links(
    data: Dataset, *, every_class: bool = False, scale: bool = True, rng: Rng = None
) -> Resampled:
    """Remove the rows in links, sparing the rarest class unless `every_class`."""
    removable = ~in_rarest(data) | every_class
    return remove(data, linked(data, space_of(data, scale=scale), np.arange(len(data))) & removable)


def linked(data: Dataset, space: Space, among: Array) -> Array:
    """Which of the rows `among` are in a link, when only those rows are considered."""
    distinct, first, kind = merge_duplicates(data[among])
    points = space.points(among[first])
    labels = distinct.class_index
    has_twin = np.bincount(kind) > 1

    def nearest_rivals(rows: Array) -> Array:
        """Each (row, nearest row) of different classes, ties included, as row * n + nearest."""
        found = []
        for query, point, distance in close_pairs(points, points[rows], 2, space.categorical):
            row = rows[query]
            least = np.where(has_twin, 0, np.inf)
            np.minimum.at(least, row, np.where(row == point, np.inf, distance))
            is_rival = (
                (distance <= least[row]) & (distance < np.inf) & (labels[row] != labels[point])
            )
            found.append((row * np.int64(len(points)) + point)[is_rival])
        return joined(found, np.int64)

    # Every link has an end outside the largest class, so the search can start from those few.
    a, b = np.divmod(
        nearest_rivals(np.flatnonzero(labels != distinct.counts.argmax())), len(points)
    )
    mutual = np.isin(b * len(points) + a, nearest_rivals(np.unique(b)))
    in_link = np.zeros(len(points), dtype=bool)
    in_link[a[mutual]] = in_link[b[mutual]] = True
    return in_link[kind]
