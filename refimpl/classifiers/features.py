"""A table's columns as the features that forests and boosting split, and their splits back."""

import numpy as np

from ..algorithms.bins import Bins, bin_features, rank_levels
from ..algorithms.trees import Trees
from ..data.dataset import Dataset, real_rows
from ..data.folds import group_index
from ..data.values import slots
from ..randomness import stream
from ..records import Array, record

FEW_LEVELS = 16  # a column with more is ranked out of fold
FOLDS = 5


@record
class Features:
    """What the trees grow on.

    A column with missing values becomes two features: in one they are lowest, and in the other
    highest. So each split also chooses where they go (Twala, Jones and Hand 2008).
    """

    bins: Bins
    source: Array  # the column of each feature
    missing: Array  # what stands for a missing value in each: -inf, inf, or else the median
    ranks: tuple[Array | None, ...]  # as in `Ensemble`


def real_count(data: Dataset) -> int:
    """The size that defaults go by. Copied and synthetic rows hold no more to learn."""
    return len(real_rows(data))


def ranked(data: Dataset) -> tuple[Array, tuple[Array | None, ...]]:
    """Columns x rows, with ranks for the levels where there are over two; and those ranks."""
    x, fold = np.array(data.encoded.T, order="C"), None
    ranks: list[Array | None] = [None] * len(x)
    for j, column in enumerate(data.schema.columns):
        if (levels := len(column.levels or ())) <= 2:
            continue
        if levels > FEW_LEVELS and fold is None:
            group = group_index(data)
            # Always the same shuffle, so that a certificate can find these rows again.
            fold = stream(0).permutation(group.max() + 1)[group] % FOLDS
        folds = fold if levels > FEW_LEVELS else None
        level = slots(x[j], levels)
        ranks[j], x[j] = rank_levels(level, levels + 1, data.class_index, data.weights, folds)
    return x, tuple(ranks)


def features_of(data: Dataset) -> Features:
    """Rank and bin the columns of rows that are `as_trained`, leaving out constant ones."""
    x, ranks = ranked(data)
    is_missing = np.isnan(x)
    whole = np.flatnonzero(x.min(axis=1) < x.max(axis=1))
    gappy = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
    source = np.concatenate([whole, gappy, gappy])
    if len(source) == 0:
        return Features(bin_features(np.zeros_like(x[:1])), np.zeros(1, int), np.zeros(1), ranks)
    x = x[source]
    missing = np.repeat([0, -np.inf, np.inf], [len(whole), len(gappy), len(gappy)])
    np.copyto(x, missing[:, None], where=is_missing[source])
    bins = bin_features(x)
    x.sort(axis=1)
    missing[: len(whole)] = x[: len(whole), len(data) // 2]
    return Features(bins, source, missing, ranks)


def splits_of(
    trees: Trees, features: Features
) -> tuple[tuple[Array | None, ...], Array, Array, Array, Array, Array]:
    """`Ensemble`'s fields from `ranks` to `missing_right`, which need no bins to be read."""
    column = features.source[trees.feature]
    threshold = features.bins.thresholds(trees.feature, trees.cut)
    missing_right = (features.missing[trees.feature] > threshold).astype(np.intp)
    used = np.bincount(column, minlength=len(features.ranks)) > 0
    ranks = tuple(rank if is_used else None for rank, is_used in zip(features.ranks, used))
    importance = np.bincount(column, trees.gain, len(ranks)) / (trees.gain.sum() or 1)
    return ranks, importance, trees.root, column, threshold, missing_right
