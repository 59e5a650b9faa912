"""Keeping only the rows that a nearest-neighbour rule needs.

Both start, as in Kubat and Matwin (1997), from the rarest class and one random row of each other.
"""

from __future__ import annotations

import numpy as np

from ..data.dataset import Dataset
from ..neighbours.space import space_of
from ..randomness import Rng, generator
from ..records import Array
from .resampled import Resampled, in_rarest, remove
from .tomek import linked


def condensed_nearest_neighbour(data: Dataset, *, scale: bool = True, rng: Rng) -> Resampled:
    """Hart (1968): store, in random order, each row that the store misclassifies, until none is.

    Args:
        data: The rows to resample.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    draw = generator(rng)
    stored, space = _first_store(data, draw), space_of(data, scale=scale)
    order = draw.permutation(np.flatnonzero(~stored))
    closest, distance = space.near(order, np.flatnonzero(stored), 1)
    points = np.asfortranarray(space.points(order))
    labels = data.class_index[order]
    away = distance[:, 0] ** 2
    wrong, at = data.class_index[closest[:, 0]] != labels, 0
    while wrong.any():
        at = at + int(wrong[at:].argmax()) if wrong[at:].any() else int(wrong.argmax())
        to_new = space.distance(points, points[at])
        nearer = np.flatnonzero(to_new < away)
        away[nearer], wrong[nearer] = to_new[nearer], labels[nearer] != labels[at]
        stored[order[at]], wrong[at], away[at] = True, False, -1
    return remove(data, ~stored)


def one_sided_selection(data: Dataset, *, scale: bool = True, rng: Rng) -> Resampled:
    """Kubat and Matwin: add all rows that the first store misclassifies, then cut Tomek links.

    Args:
        data: The rows to resample.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    stored, space = _first_store(data, generator(rng)), space_of(data, scale=scale)
    closest = space.closest(np.arange(len(data)), np.flatnonzero(stored), 1)[:, 0]
    stored |= data.class_index[closest] != data.class_index
    rows = np.flatnonzero(stored)
    stored[rows[linked(data, space, rows) & ~in_rarest(data)[rows]]] = False
    return remove(data, ~stored)


def _first_store(data: Dataset, rng: np.random.Generator) -> Array:
    stored = in_rarest(data)
    stored[[rng.choice(rows) for rows in data.members]] = True
    return stored
