"""Probabilities for each row from a model that did not see it."""

import numpy as np

from ..data.dataset import Dataset, check_real
from ..data.folds import assign_folds, group_index
from ..randomness import Rng, root_seed, stream
from ..records import Array
from .model import Learner, held_out_proba


def inner_folds(data: Dataset, folds: int, seed: int) -> Array:
    """Like `assign_folds`, with fewer folds where the rows or groups are too few."""
    check_real(data)
    return assign_folds(
        data, min(folds, max(2, int(group_index(data).max()) + 1)), rng=stream(seed)
    )


def out_of_fold(learner: Learner, data: Dataset, *, folds: int = 5, rng: Rng) -> Array:
    """Rows x classes, from shuffled, stratified folds that keep groups whole."""
    seed = root_seed(rng)
    fold = inner_folds(data, folds, seed)
    p = np.empty((len(data), len(data.classes)))
    for f in range(fold.max() + 1):
        p[fold == f] = held_out_proba(
            learner(data[fold != f], rng=stream(seed, f)), data[fold == f]
        )
    return p
