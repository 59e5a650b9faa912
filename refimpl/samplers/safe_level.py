"""Safe-Level-SMOTE (Bunkhumpornpat, Sinapiromsaran and Lursinsap 2009).

A row's safe level is how many of its k nearest rows share its class. A new row lies nearer the
safer end, within (lower level / higher level) of it; two ends of level 0 make none. Departure: one
gap serves all columns, as in SMOTE.
"""

import numpy as np

from ..algorithms.smote import in_turn
from ..data.dataset import Dataset
from ..randomness import Rng
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, interpolate


def safe_level_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, with new rows placed towards the safer end of each segment.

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

    return interpolate(data, plan, ratio, k, scale, rng, counts)
