"""Safe-Level-SMOTE (Bunkhumpornpat, Sinapiromsaran and Lursinsap 2009).

A row's safe level is how many of its k nearest rows share its class. A new row lies nearer the
safer end, within (lower level / higher level) of it; two ends of level 0 make none. Departure: one
gap serves all columns, as in SMOTE.
"""

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng, in_turn
from .origins import Interpolated
from .resampled import Resampled
from .smote import Task, interpolate


def safe_level_smote(
    data: Dataset, *, ratio: float = 1.0, k: int = 5, scale: bool = True, rng: Rng
) -> Resampled:
    """SMOTE, with new rows placed towards the safer end of each segment."""

    def plan(task: Task) -> Interpolated:
        level = np.zeros(len(data))
        level[task.rows] = 1 - task.strangers(k)
        base, neighbour = np.repeat(task.rows, task.k), task.neighbours.ravel()
        usable = np.flatnonzero(level[base] + level[neighbour] > 0)
        if len(usable) == 0:
            return task.instead("no row is safe")
        pick = in_turn(usable, task.count, task.rng)
        here, there = level[base[pick]], level[neighbour[pick]]
        step = task.rng.random(task.count) * np.minimum(here, there) / np.maximum(here, there)
        return Interpolated(base[pick], neighbour[pick], np.where(here >= there, step, 1 - step))

    return interpolate(data, plan, ratio, k, scale, rng)
