"""Metrics of how well scores order the rows. Each is NaN where it is undefined."""

from typing import Any

import numpy as np

from ..data.schema import Label
from ..errors import InputError
from ..records import Array
from .inputs import paired, scored


def auc(y: Any, score: Any, *, positive: Label = 1) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half.

    Given a column of scores for each sorted label, the mean one-against-rest AUC.
    """
    if np.ndim(score) == 2:
        y, score = paired(y, score, "score")
        labels = np.unique(y)
        if len(labels) != score.shape[1]:
            raise InputError(f"score has {score.shape[1]} columns for {len(labels)} classes")
        return float(np.mean([auc(y, s, positive=label) for label, s in zip(labels, score.T)]))
    is_positive, score = scored(y, score, positive)
    high, low = score.compress(is_positive), score.compress(~is_positive)
    if len(high) == 0 or len(low) == 0:
        return float("nan")
    high.sort()
    low.sort()
    return float(wins(high, low).sum() / len(high) / len(low))


def wins(scores: Array, sorted_others: Array) -> Array:
    """How many of the others each score beats; a tie counts half."""
    below = sorted_others.searchsorted(scores)
    if not (sorted_others.take(below, mode="clip") == scores).any():
        return np.asarray(below, dtype=float)
    return np.asarray((below + sorted_others.searchsorted(scores, "right")) / 2)


def called_positive(
    is_positive: Array, score: Array, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """True and false positives at each distinct score as threshold, from the highest down."""
    order = np.argsort(score)[::-1]
    score, hit = score[order], is_positive[order]
    weight = 1.0 if weights is None else weights[order]
    ends = np.flatnonzero(np.append(score[1:] != score[:-1], True))
    return np.cumsum(hit * weight)[ends], np.cumsum(~hit * weight)[ends], score[ends]


def roc_curve(y: Any, score: Any, *, positive: Label = 1) -> tuple[Array, Array, Array]:
    """False positive rates, true positive rates, and the least score called positive at each."""
    tp, fp, thresholds = called_positive(*scored(y, score, positive))
    tp, fp = np.append(0, tp), np.append(0, fp)
    return fp / (fp[-1] or np.nan), tp / (tp[-1] or np.nan), np.append(np.inf, thresholds)


def precision_recall_curve(
    y: Any, score: Any, *, positive: Label = 1
) -> tuple[Array, Array, Array]:
    """Precisions, recalls, and the least score called positive at each."""
    tp, fp, thresholds = called_positive(*scored(y, score, positive))
    return tp / (tp + fp), tp / (tp[-1] or np.nan), thresholds


def average_precision(y: Any, score: Any, *, positive: Label = 1) -> float:
    """The mean, over positive rows, of the precision with that row's score as threshold."""
    is_positive, score = scored(y, score, positive)
    high = np.sort(score.compress(is_positive))
    if len(high) == 0:
        return float("nan")
    found = len(high) - high.searchsorted(high)
    return float(np.mean(found / (len(score) - np.sort(score).searchsorted(high))))
