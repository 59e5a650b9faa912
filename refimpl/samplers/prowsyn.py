"""ProWSyn, proximity-weighted synthetic oversampling (Barua, Islam and Murase 2013).

Peel the class into levels: the first holds its rows that are among the k nearest to any row of
another class, the second the same for what remains, and the last the rest. A row at level i (from
0) is a base in proportion to exp(-theta * i), with any other row of its level as the neighbour.
"""

import numpy as np

from ..data.dataset import Dataset, take_rows
from ..data.duplicates import distinct_rows
from ..errors import check_count, check_number
from ..randomness import Rng
from ..records import Array
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, apportion, interpolate


def prowsyn(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    levels: int = 5,
    theta: float = 1.0,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """Interpolate within layers of the class, most of all in the layer next to the border.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: A layer holds the k nearest rows of the class to each row of another.
        levels: The most layers.
        theta: Each layer's weight is exp(-theta) times that of the one before.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """
    check_count("levels", levels)
    check_number("theta", theta, zero=True)

    def plan(task: Task) -> Interpolated:
        others, left = np.delete(np.arange(len(data)), task.rows), task.rows
        others = others[distinct_rows(take_rows(data.encoded, others))[0]]  # twins add nothing
        layers: list[Array] = []
        while len(left) and len(layers) < levels - 1:
            layers.append(np.flatnonzero(np.bincount(task.space.closest(others, left, k).ravel())))
            left = np.setdiff1d(left, layers[-1], assume_unique=True)
        rows, sizes = np.concatenate([*layers, left]), np.array([*map(len, layers), len(left)])
        level = np.repeat(np.arange(len(sizes)), sizes)
        bases = np.repeat(np.arange(len(rows)), apportion(np.exp(-theta * level), task.count))
        start, size = (np.cumsum(sizes) - sizes)[level[bases]], sizes[level[bases]]
        ahead = 1 + (task.rng.random(task.count) * (size - 1)).astype(np.intp)
        partners = start + (bases - start + ahead) % size
        return Interpolated(rows[bases], rows[partners], task.rng.random(task.count))

    return interpolate(data, plan, ratio, k, scale, rng, counts)
