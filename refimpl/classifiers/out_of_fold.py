"""Probabilities for each row from a model that did not see it."""

import numpy as np

from ..data.dataset import Dataset, check_real
from ..data.folds import folds_of_groups, group_index
from ..randomness import Rng, root_seed, stream
from ..records import Array
from .model import Learner, held_out_proba


def inner_folds(data: Dataset, folds: int, seed: int) -> Array:
    """Like `assign_folds`, with fewer folds where the rows or groups are too few."""
    check_real(data)
    group = group_index(data)
    folds = min(folds, max(2, int(group.max()) + 1))
    return folds_of_groups(data.class_index, group, folds, stream(seed))


def out_of_fold(learner: Learner, data: Dataset, *, folds: int = 5, rng: Rng) -> Array:
    """Probabilities for each row from a model that saw neither it nor its twins or patient.

    Args:
        learner: A function `fit(data, *, rng)`.
        data: The rows.
        folds: How many shuffled, stratified folds.
        rng: A seed or a numpy Generator.

    Returns:
        Rows x classes.
    """
    seed = root_seed(rng)
    fold = inner_folds(data, folds, seed)
    p = np.empty((len(data), len(data.classes)))
    for f in range(fold.max() + 1):
        p[fold == f] = held_out_proba(
            learner(data[fold != f], rng=stream(seed, f)), data[fold == f]
        )
    return p
