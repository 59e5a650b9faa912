"""ADASYN (He, Bai, Garcia and Li 2008).

A row is a base in proportion to how many of its k nearest rows are of other classes. Departure:
shares are rounded by largest remainder, so that the count is exact.
"""

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, apportion, interpolate


def adasyn(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, with more new rows from the rows that are harder to learn.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows are searched, both for the neighbour and for other classes.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """

    def plan(task: Task) -> Interpolated:
        hardness = task.strangers(k)
        if not hardness.any():
            return task.instead("no row has a neighbour of another class")
        return task.from_bases(np.repeat(np.arange(len(hardness)), apportion(hardness, task.count)))

    return interpolate(data, plan, ratio, k, scale, rng, counts)
