"""Borderline-SMOTE 1 and 2 (Han, Wang and Mao 2005).

A row is in danger if at least half, but not all, of its m nearest rows are of other classes. Only
those rows are bases. In the second variant a base may also pick its nearest row of another class,
and then goes less than halfway.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.smote import in_turn
from ..data.dataset import Dataset
from ..errors import check_choice, check_count
from ..randomness import Rng
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, interpolate


def borderline_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    m: int = 5,
    variant: int = 1,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE from the rows near the class border.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        m: How many nearest rows, of any class, decide whether a row is in danger.
        variant: 1, or 2 for `borderline_smote2`.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """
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
        return replace(
            inside, neighbour=neighbour, gap=np.where(across, inside.gap / 2, inside.gap)
        )

    return interpolate(data, plan, ratio, k, scale, rng, counts)


def borderline_smote2(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    m: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """Borderline-SMOTE, in which a row may also go part way towards another class.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        m: How many nearest rows, of any class, decide whether a row is in danger.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """
    return borderline_smote(
        data, variant=2, ratio=ratio, counts=counts, k=k, m=m, scale=scale, rng=rng
    )
