"""Metrics of how well scores order the rows. Each is NaN where it is undefined."""

from typing import Any

import numpy as np

from ..algorithms import metrics
from ..data.schema import Label
from ..errors import InputError
from ..records import Array
from .inputs import paired, scored


def auc(y: Any, score: Any, *, positive: Label = 1) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half.

    Args:
        y: The true label of each row.
        score: A number for each row; or a column for each sorted label, which gives the mean AUC
            of each class against the rest.
        positive: The label that high scores stand for.

    Returns:
        A number in 0..1, or NaN unless both classes occur.

    >>> ri.auc([0, 1, 1], [0.5, 0.9, 0.5])
    0.75
    """
    if np.ndim(score) != 2:
        return metrics.auc(*scored(y, score, positive))
    y, score = paired(y, score, "score")
    labels = np.unique(y)
    if len(labels) != score.shape[1]:
        raise InputError(f"score has {score.shape[1]} columns for {len(labels)} classes")
    return float(np.mean([auc(y, s, positive=label) for label, s in zip(labels, score.T)]))


def average_precision(y: Any, score: Any, *, positive: Label = 1) -> float:
    """The mean, over positive rows, of the precision with that row's score as the threshold.

    Args:
        y, score: The true label and a number for each row.
        positive: The label that high scores stand for.

    Returns:
        A number in 0..1, or NaN if no row is positive.
    """
    return metrics.average_precision(*scored(y, score, positive))


def roc_curve(y: Any, score: Any, *, positive: Label = 1) -> tuple[Array, Array, Array]:
    """The receiver operating characteristic, from calling nobody positive to calling everybody.

    Args:
        y, score: The true label and a number for each row.
        positive: The label that high scores stand for.

    Returns:
        False positive rates, true positive rates, and the least score called positive at each.
    """
    tp, fp, thresholds = called_positive(*scored(y, score, positive))
    tp, fp = np.append(0, tp), np.append(0, fp)
    return metrics.ratio(fp, fp[-1]), metrics.ratio(tp, tp[-1]), np.append(np.inf, thresholds)


def precision_recall_curve(
    y: Any, score: Any, *, positive: Label = 1
) -> tuple[Array, Array, Array]:
    """Precision and recall at each distinct score, from the highest down.

    Args:
        y, score: The true label and a number for each row.
        positive: The label that high scores stand for.

    Returns:
        Precisions, recalls, and the least score called positive at each.
    """
    tp, fp, thresholds = called_positive(*scored(y, score, positive))
    return tp / (tp + fp), metrics.ratio(tp, tp[-1]), thresholds


def called_positive(
    is_positive: Array, score: Array, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """True and false positives at each distinct score as threshold, from the highest down."""
    order = np.argsort(score)[::-1]
    score, is_positive = score[order], is_positive[order]
    weight = 1.0 if weights is None else weights[order]
    last_of_tie = np.append(score[1:] != score[:-1], True)
    tp, fp = np.cumsum(is_positive * weight), np.cumsum(~is_positive * weight)
    return tp[last_of_tie], fp[last_of_tie], score[last_of_tie]
