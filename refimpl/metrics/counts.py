"""Metrics of predicted labels. Each is NaN where it is undefined, never 0 or 1 by convention."""

from typing import Any

import numpy as np

from ..algorithms import metrics
from ..data.schema import Label
from ..data.values import factorise
from ..errors import InputError, listing
from ..records import Array, record
from .inputs import check_positive, paired


@record
class Confusion:
    """How often each true class (row) was predicted as each class (column)."""

    counts: Array
    classes: tuple[Label, ...]

    def recalls(self) -> Array:
        return metrics.recalls(self.counts)

    def accuracy(self) -> float:
        return float(metrics.accuracy(self.counts))

    def g_mean(self) -> float:
        return float(metrics.g_mean(self.counts)) if len(self.classes) > 1 else np.nan

    def mcc(self) -> float:
        return float(metrics.mcc(self.counts))

    def sensitivity(self, positive: Label) -> float:
        return float(metrics.sensitivity(self._two_by_two(positive)))

    def specificity(self, positive: Label) -> float:
        return float(metrics.specificity(self._two_by_two(positive)))

    def precision(self, positive: Label) -> float:
        return float(metrics.precision(self._two_by_two(positive)))

    def f1(self, positive: Label) -> float:
        return float(metrics.f1(self._two_by_two(positive)))

    def against_rest(self, positive: Label) -> tuple[int, int, int, int]:
        """True positives, false negatives, false positives, true negatives."""
        (tn, fp), (fn, tp) = self._two_by_two(positive).tolist()
        return tp, fn, fp, tn

    def _two_by_two(self, positive: Label) -> Array:
        check_positive(positive, list(self.classes))
        is_positive = np.array([label == positive for label in self.classes])
        sides = np.array([~is_positive, is_positive], dtype=np.int64)  # 2 x classes
        return np.asarray(sides @ self.counts @ sides.T)


def confusion(y: Any, predicted: Any) -> Confusion:
    """Count how each class was predicted.

    Args:
        y: The true label of each row.
        predicted: The predicted label of each row.

    Returns:
        `counts` (true x predicted) over the sorted `classes` that occur in either argument.

    >>> ri.confusion(["ill", "ill", "well"], ["ill", "well", "well"]).counts.tolist()
    [[1, 1], [0, 1]]
    """
    y, predicted = paired(y, predicted, "predicted")
    if predicted.ndim != 1:
        raise InputError("predicted must hold one label per row, not probabilities")
    (true_codes, true_labels), (called_codes, called_labels) = factorise(y), factorise(predicted)
    if np.isnan(true_codes).any() or np.isnan(called_codes).any():
        raise InputError("y and predicted must have no missing labels")
    text_and_numbers = isinstance(true_labels[0], str) != isinstance(called_labels[0], str)
    fractions = [v for v in called_labels if isinstance(v, float) and v % 1]
    if text_and_numbers or any(v not in true_labels for v in fractions):
        raise InputError(
            f"predicted holds {listing(called_labels, 3)}, but y holds {listing(true_labels, 3)}"
        )
    place, classes = factorise(true_labels + called_labels)
    true = place[true_codes.astype(np.intp)]
    called = place[len(true_labels) + called_codes.astype(np.intp)]
    size = len(classes)
    counts = np.bincount((true * size + called).astype(np.intp), minlength=size * size)
    return Confusion(counts.reshape(size, size), classes)


def accuracy(y: Any, predicted: Any) -> float:
    """The share of rows that are predicted correctly.

    Args:
        y, predicted: The true and the predicted label of each row.

    Returns:
        A number in 0..1.
    """
    return confusion(y, predicted).accuracy()


def g_mean(y: Any, predicted: Any) -> float:
    """The geometric mean of the classes' recalls; for two, sqrt(sensitivity * specificity).

    Args:
        y, predicted: The true and the predicted label of each row.

    Returns:
        A number in 0..1, or NaN unless `y` holds two classes and all that are predicted.

    >>> ri.g_mean([0, 0, 0, 0, 1], [0, 1, 1, 1, 1])
    0.5
    """
    return confusion(y, predicted).g_mean()


def mcc(y: Any, predicted: Any) -> float:
    """Matthews' correlation; with more than two classes, Gorodkin's form.

    Args:
        y, predicted: The true and the predicted label of each row.

    Returns:
        A number in -1..1, or NaN if either argument holds one class.
    """
    return confusion(y, predicted).mcc()


def sensitivity(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of positive rows that are found.

    Args:
        y, predicted: The true and the predicted label of each row.
        positive: The label of interest.

    Returns:
        A number in 0..1, or NaN if no row is positive.
    """
    return confusion(y, predicted).sensitivity(positive)


def specificity(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of other rows that are not called positive.

    Args:
        y, predicted: The true and the predicted label of each row.
        positive: The label of interest.

    Returns:
        A number in 0..1, or NaN if every row is positive.
    """
    return confusion(y, predicted).specificity(positive)


def precision(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of positive calls that are right: the positive predictive value.

    Args:
        y, predicted: The true and the predicted label of each row.
        positive: The label of interest.

    Returns:
        A number in 0..1, or NaN if no row is called positive.
    """
    return confusion(y, predicted).precision(positive)


def f1(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The harmonic mean of precision and sensitivity.

    Args:
        y, predicted: The true and the predicted label of each row.
        positive: The label of interest.

    Returns:
        A number in 0..1, or NaN if no row is positive or called so.
    """
    return confusion(y, predicted).f1(positive)
