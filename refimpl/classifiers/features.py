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


def ranked(data: Dataset, columns: Array) -> tuple[Array, tuple[Array | None, ...]]:
    """Those columns x rows, with ranks for the levels where there are over two; and the ranks."""
    x, fold = np.ascontiguousarray(data.encoded.T[columns]), None
    ranks: list[Array | None] = [None] * len(data.names)
    for i, j in enumerate(columns.tolist()):
        if (levels := len(data.schema.columns[j].levels or ())) <= 2:
            continue
        if levels > FEW_LEVELS and fold is None:
            group = group_index(data)
            # Always the same shuffle, so that a certificate can find these rows again.
            fold = stream(0).permutation(group.max() + 1)[group] % FOLDS
        folds = fold if levels > FEW_LEVELS else None
        level = slots(x[i], levels)
        ranks[j], x[i] = rank_levels(level, levels + 1, data.class_index, data.weights, folds)
    return x, tuple(ranks)


def features_of(data: Dataset) -> Features:
    """Rank and bin the columns of rows that are `as_trained`, leaving out constant ones."""
    has_ranks = np.array([len(column.levels or ()) > 2 for column in data.schema.columns])
    gaps = np.isnan(data.encoded).mean(axis=0) * ~has_ranks  # being missing has a rank too
    varies = np.fmin.reduce(data.encoded) < np.fmax.reduce(data.encoded)
    whole, gappy = np.flatnonzero(varies & (gaps == 0)), np.flatnonzero((gaps > 0) & (gaps < 1))
    source = np.concatenate([whole, gappy, gappy])
    x, ranks = ranked(data, source)
    if len(source) == 0:
        constant = bin_features(np.zeros((1, len(data))))
        return Features(constant, np.zeros(1, int), np.zeros(1), ranks)
    missing = np.repeat([0, -np.inf, np.inf], [len(whole), len(gappy), len(gappy)])
    np.copyto(x, missing[:, None], where=np.isnan(x))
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
