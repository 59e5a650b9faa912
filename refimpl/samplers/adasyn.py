"""ADASYN (He, Bai, Garcia and Li 2008).

A row is a base in proportion to how many of its k nearest rows are of other classes. Departure:
shares are rounded by largest remainder, so that the count is exact.
"""

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng
from .origins import Interpolated
from .resampled import Resampled
from .smote import Task, apportion, interpolate


def adasyn(
    data: Dataset, *, ratio: float = 1.0, k: int = 5, scale: bool = True, rng: Rng
) -> Resampled:
    """SMOTE, with more new rows from the rows that are harder to learn."""

    def plan(task: Task) -> Interpolated:
        hardness = task.strangers(k)
        if not hardness.any():
            return task.instead("no row has a neighbour of another class")
        return task.from_bases(np.repeat(np.arange(len(hardness)), apportion(hardness, task.count)))

    return interpolate(data, plan, ratio, k, scale, rng)
