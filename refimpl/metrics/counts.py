"""Metrics of predicted labels. Each is NaN where it is undefined, never 0 or 1 by convention."""

import math
from typing import Any

import numpy as np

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
        return np.array(list(map(_ratio, self.counts.diagonal(), self.counts.sum(axis=1))))

    def accuracy(self) -> float:
        return _ratio(np.trace(self.counts), self.counts.sum())

    def g_mean(self) -> float:
        return float(np.prod(self.recalls()) ** (1 / len(self.classes)))

    def mcc(self) -> float:
        true, predicted = self.counts.sum(axis=1, dtype=float), self.counts.sum(axis=0, dtype=float)
        n = true.sum()
        spread = np.sqrt((n * n - true @ true) * (n * n - predicted @ predicted))
        return _ratio(n * np.trace(self.counts) - true @ predicted, spread)

    def against_rest(self, positive: Label) -> tuple[int, int, int, int]:
        """True positives, false negatives, false positives, true negatives."""
        check_positive(positive, list(self.classes))
        is_positive = np.array([label == positive for label in self.classes])
        sides = np.array([is_positive, ~is_positive], dtype=np.int64)
        tp, fn, fp, tn = (sides @ self.counts @ sides.T).ravel().tolist()
        return tp, fn, fp, tn

    def sensitivity(self, positive: Label) -> float:
        tp, fn, _, _ = self.against_rest(positive)
        return _ratio(tp, tp + fn)

    def specificity(self, positive: Label) -> float:
        _, _, fp, tn = self.against_rest(positive)
        return _ratio(tn, tn + fp)

    def precision(self, positive: Label) -> float:
        tp, _, fp, _ = self.against_rest(positive)
        return _ratio(tp, tp + fp)

    def f1(self, positive: Label) -> float:
        tp, fn, fp, _ = self.against_rest(positive)
        return _ratio(2 * tp, 2 * tp + fn + fp)


def _ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else math.nan


def confusion(y: Any, predicted: Any) -> Confusion:
    """Confusion counts over the labels that occur in either argument."""
    y, predicted = paired(y, predicted, "predicted")
    if predicted.ndim != 1:
        raise InputError("predicted must hold one label per row, not probabilities")
    (true, have), (guess, guessed) = factorise(y), factorise(predicted)
    if np.isnan(true).any() or np.isnan(guess).any():
        raise InputError("y and predicted must have no missing labels")
    if len({isinstance(labels[0], str) for labels in (have, guessed)}) > 1 or any(
        isinstance(label, float) and label % 1 and label not in have for label in guessed
    ):
        raise InputError(f"predicted holds {listing(guessed, 3)}, but y holds {listing(have, 3)}")
    classes = factorise(have + guessed)
    place = classes[0].astype(np.intp)
    rows, columns = place[true.astype(np.intp)], place[len(have) + guess.astype(np.intp)]
    size = len(classes[1])
    counts = np.bincount(rows * size + columns, minlength=size * size)
    return Confusion(counts.reshape(size, size), classes[1])


def accuracy(y: Any, predicted: Any) -> float:
    """The share of rows predicted correctly."""
    return confusion(y, predicted).accuracy()


def g_mean(y: Any, predicted: Any) -> float:
    """The geometric mean of all classes' recalls. It needs two classes in `y`."""
    table = confusion(y, predicted)
    return table.g_mean() if len(table.classes) > 1 else float("nan")


def mcc(y: Any, predicted: Any) -> float:
    """Matthews' correlation; with more than two classes, Gorodkin's form."""
    return confusion(y, predicted).mcc()


def sensitivity(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of positive rows that are found."""
    return confusion(y, predicted).sensitivity(positive)


def specificity(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of other rows that are not called positive."""
    return confusion(y, predicted).specificity(positive)


def precision(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The share of positive calls that are right."""
    return confusion(y, predicted).precision(positive)


def f1(y: Any, predicted: Any, *, positive: Label = 1) -> float:
    """The harmonic mean of precision and sensitivity."""
    return confusion(y, predicted).f1(positive)
