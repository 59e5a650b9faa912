"""From held-out predictions to metrics with intervals.

AUC, average precision and the Brier score are averaged over the folds where they are defined.
Metrics of counts are pooled within each repeat; their per-fold statistic is the jackknife
pseudo-value, which stays defined when a fold has no positive row.
"""

from collections.abc import Callable

import numpy as np

from ..errors import InputError, check_choice
from ..metrics.counts import Confusion
from ..metrics.probability import brier, calibration
from ..metrics.ranking import auc, average_precision
from ..records import Array, record
from .splits import Splits
from .statistics import Estimate, delong, over_folds

OF_SCORES = ("auc", "average_precision", "brier")
OF_COUNTS = ("g_mean", "accuracy", "mcc", "sensitivity", "specificity", "precision", "f1")
METRICS = OF_SCORES + OF_COUNTS
NEED_A_POSITIVE = ("average_precision", "sensitivity", "specificity", "precision", "f1")


@record
class Scores:
    """Each metric, NaN where it is undefined. `estimate(name)` adds its uncertainty."""

    auc: float
    average_precision: float
    brier: float
    g_mean: float
    accuracy: float
    mcc: float
    sensitivity: float
    specificity: float
    precision: float
    f1: float
    calibration_intercept: float
    calibration_slope: float
    recalls: Array  # of each class
    estimates: tuple[Estimate, ...]
    probabilities: Array  # repeats x rows x classes
    fold: Array  # repeats x rows
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        shown = ("auc", "g_mean", "sensitivity", "specificity", "accuracy", "brier")
        return f"Scores({', '.join(f'{name}={getattr(self, name):.3f}' for name in shown)}, ...)"

    def estimate(self, metric: str) -> Estimate:
        return self.estimates[METRICS.index(metric_name(metric))]

    def interval(self, metric: str) -> tuple[float, float]:
        """The 95% interval, within the values that the metric can take."""
        name = metric_name(metric)
        low, high = np.clip(self.estimate(name).interval, -(name == "mcc"), 1 + (name == "brier"))
        return float(low), float(high)


def metric_name(name: str, splits: Splits | None = None) -> str:
    """A metric's name in its one spelling, if it is defined for this many classes."""
    name = str(name).replace("-", "_").lower()
    check_choice("metric", name, METRICS)
    if splits and splits.data.schema.positive_index is None and name in NEED_A_POSITIVE:
        raise InputError(f"the metric {name!r} needs two classes; name a positive one")
    return name


def score(splits: Splits, probabilities: Array, decided: Array, notes: tuple[str, ...]) -> Scores:
    """All metrics, from repeats x rows x classes of probabilities and repeats x rows of calls."""
    y, positive = splits.scored.class_index, splits.data.schema.positive_index
    size, folds = probabilities.shape[2], splits.folds
    repeat = np.arange(len(splits.fold))[:, None]
    cell = ((repeat * folds + splits.fold) * size + y) * size + decided
    counts = np.bincount(cell.ravel(), minlength=len(repeat) * folds * size * size)
    counts = counts.reshape(-1, folds, size, size)  # a confusion table for each repeat and fold
    held_out = [(key[0], splits.held_out(key)) for key in splits.keys]

    def estimate(name: str) -> Estimate:
        if positive is None and name in NEED_A_POSITIVE:
            return over_folds(np.empty(0), 0)
        if name in OF_COUNTS:
            return _of_counts(name, splits, counts)
        return _of_scores(name, splits, held_out, probabilities)

    estimates = list(map(estimate, METRICS))
    line = [np.nan, np.nan]
    if positive is not None:
        line = np.mean([calibration(y == positive, p[:, positive]) for p in probabilities], axis=0)
    recalls = Confusion(counts.sum(axis=(0, 1)), splits.data.classes).recalls()
    return Scores(
        **{name: found.value for name, found in zip(METRICS, estimates)},
        calibration_intercept=float(line[0]),
        calibration_slope=float(line[1]),
        recalls=recalls,
        estimates=tuple(estimates),
        probabilities=probabilities,
        fold=splits.fold,
        notes=notes,
    )


def _of_scores(
    name: str, splits: Splits, held_out: list[tuple[int, Array]], probabilities: Array
) -> Estimate:
    """AUC, average precision or the Brier score. With more classes, each against the rest."""
    y, positive = splits.scored.class_index, splits.data.schema.positive_index
    measure = {"auc": auc, "average_precision": average_precision, "brier": brier}[name]
    classes = range(probabilities.shape[2]) if positive is None else [positive]

    def value(rows: Array, p: Array) -> float:
        each = [measure(y.take(rows) == c, p[:, c][rows]) for c in classes]
        defined = [v for v in each if v == v] or [np.nan]
        return float(sum(defined) / (1 if name == "brier" else len(defined)))

    if splits.test is None:
        values = np.array([value(rows, probabilities[repeat]) for repeat, rows in held_out])
        return over_folds(values[~np.isnan(values)], splits.test_over_train)
    if name == "auc" and positive is not None and splits.test.groups is None:
        return delong(y == positive, probabilities[0, :, positive])
    return _jackknife(
        lambda _, f: value(np.flatnonzero(splits.fold[0] != f), probabilities[0]), splits
    )


def _of_counts(name: str, splits: Splits, counts: Array) -> Estimate:
    schema, pooled = splits.data.schema, counts.sum(axis=1)
    arguments = [splits.data.positive] if name in NEED_A_POSITIVE else []

    def without(repeat: int, f: int) -> float:
        table = pooled[repeat] - (counts[repeat, f] if f >= 0 else 0)
        return float(getattr(Confusion(table, schema.classes), name)(*arguments))

    return _jackknife(without, splits)


def _jackknife(without: Callable[[int, int], float], splits: Splits) -> Estimate:
    """`without(repeat, fold)` is the metric on the other folds; fold -1 leaves none out."""
    k, repeats = splits.folds, range(len(splits.fold))
    values = np.array([[without(repeat, f) for f in range(-1, k)] for repeat in repeats])
    pseudo = k * values[:, :1] - (k - 1) * values[:, 1:]
    return over_folds(pseudo.ravel(), splits.test_over_train, float(values[:, 0].mean()))
