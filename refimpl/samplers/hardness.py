"""Instance hardness (Smith, Martinez and Giraud-Carrier 2014): keep the rows that are easiest."""

import numpy as np

from ..classifiers.logistic import fit_logistic
from ..classifiers.model import Learner
from ..classifiers.out_of_fold import out_of_fold
from ..data.dataset import Dataset
from ..randomness import Rng
from .resampled import Counts, Resampled, joined, remove, surpluses


def instance_hardness(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    learner: Learner = fit_logistic,
    folds: int = 5,
    rng: Rng,
) -> Resampled:
    """Cut each larger class to the rows with the highest out-of-fold probability of their class.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        learner: Gives the probabilities.
        folds: How many folds they are predicted in.
        rng: A seed or a Generator.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    wanted = surpluses(data, ratio, counts)
    own = out_of_fold(learner, data, folds=folds, rng=rng)[np.arange(len(data)), data.class_index]
    return remove(data, joined(r[np.argsort(-own[r], kind="stable")[n:]] for r, n in wanted))
