"""The iterative-partitioning filter (Khoshgoftaar and Rebours 2007).

Split the rows into parts, fit C4.5 on each, and remove the rows that most of the trees get wrong.
Stop after three rounds in a row that each remove under 1% of the rows there were at first.

Departure: the trees cut at midpoints. C4.5 cuts at the last value of the lower class in its own
small part, so each round would shave that class's edge, until even a separable class is gone.
"""

import numpy as np

from ..classifiers.c45 import fit_c45
from ..classifiers.model import held_out_proba
from ..data.dataset import Dataset, check_dataset
from ..data.folds import deal
from ..errors import check_count
from ..randomness import Rng, generator
from .resampled import Resampled, remove

QUIET_ROUNDS, QUIET_SHARE = 3, 0.01


def partition_filter(data: Dataset, *, parts: int = 9, rng: Rng) -> Resampled:
    """Remove the rows, of any class, that most trees fitted to parts of the data get wrong.

    Args:
        data: The rows to resample.
        parts: How many parts the rows are split into, each with its own tree.
        rng: A seed or a Generator.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    check_dataset(data)
    check_count("parts", parts, 2)
    draw, gone, quiet = generator(rng), np.zeros(len(data), dtype=bool), 0
    while quiet < QUIET_ROUNDS and np.count_nonzero(~gone) >= parts:
        rest = data[~gone]
        part = deal(rest.class_index, parts, draw)
        trees = [fit_c45(rest[part == i], midpoints=True) for i in range(parts)]
        # Balanced classes often tie exactly. The first class then wins, not the last digit.
        votes = [held_out_proba(tree, rest).round(12).argmax(axis=1) for tree in trees]
        noisy = (np.array(votes) != rest.class_index).sum(axis=0) > parts / 2
        gone[~gone] = noisy
        quiet = quiet + 1 if noisy.sum() < QUIET_SHARE * len(data) else 0
    return remove(data, gone)
