"""SVM-SMOTE, the borderline oversampling of Nguyen, Cooper and Kamei (2011).

The bases are the class's support vectors. One with fewer than half of its m nearest rows in other
classes extrapolates away from its neighbour (a negative gap); the rest interpolate.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ..algorithms.smote import in_turn
from ..classifiers.svm import fit_svm
from ..data.dataset import Dataset
from ..errors import check_count
from ..randomness import Rng
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, interpolate


def svm_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    m: int = 10,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE from the support vectors of `fit_svm` with its default settings.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        m: How many nearest rows, of any class, decide whether a support vector extrapolates.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """
    check_count("m", m)
    model = cache(lambda: fit_svm(data))  # one fit serves every class that falls short

    def plan(task: Task) -> Interpolated:
        support = np.flatnonzero(np.isin(task.rows, model().support))
        if len(support) == 0:
            return task.instead("no row is a support vector")
        bases = in_turn(support, task.count, task.rng)
        inward = task.from_bases(bases)
        return replace(inward, gap=np.where(task.strangers(m)[bases] < 0.5, -1, 1) * inward.gap)

    return interpolate(data, plan, ratio, k, scale, rng, counts)
