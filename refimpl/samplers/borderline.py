"""Borderline-SMOTE 1 and 2 (Han, Wang and Mao 2005).

A row is in danger if at least half, but not all, of its m nearest rows are of other classes. Only
those rows are bases. In the second variant a base may also pick its nearest row of another class,
and then goes less than halfway.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ..data.dataset import Dataset
from ..errors import check_choice, check_count
from ..randomness import Rng, in_turn
from .origins import Interpolated
from .resampled import Resampled
from .smote import Task, interpolate


def borderline_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    k: int = 5,
    m: int = 5,
    variant: int = 1,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE from the rows near the class border."""
    check_count("m", m)
    check_choice("variant", variant, (1, 2))

    def plan(task: Task) -> Interpolated:
        share = task.strangers(m)
        danger = np.flatnonzero((share >= 0.5) & (share < 1))
        if len(danger) == 0:
            return task.instead("no row is in danger")
        bases = in_turn(danger, task.count, task.rng)
        inside = task.from_bases(bases)
        if variant == 1:
            return inside
        others = np.delete(np.arange(len(data)), task.rows)
        rival = task.space.closest(task.rows[danger], others, 1)[danger.searchsorted(bases), 0]
        across = task.rng.integers(task.k + 1, size=task.count) == 0
        neighbour = np.where(across, rival, inside.neighbour)
        return replace(inside, neighbour=neighbour, gap=inside.gap / (1 + across))

    return interpolate(data, plan, ratio, k, scale, rng)


borderline_smote2 = partial(borderline_smote, variant=2)
