"""From held-out predictions to metrics with intervals.

Metrics of scores and of risks are averaged over the folds where they are defined. Metrics of
counts are pooled within each repeat; their per-fold statistic is the jackknife pseudo-value, which
stays defined when a fold has no positive row.
"""

import math
from functools import cached_property
from statistics import fmean

import numpy as np

from ..algorithms.metrics import recalls
from ..data.dataset import Dataset
from ..metrics.catalogue import METRICS, Metric, find_metric
from ..metrics.probability import calibration
from ..records import Array, record
from ..samplers.resampled import rarest
from .splits import Splits
from .statistics import UNDEFINED, Estimate, Interval, delong, effective_count, over_folds


def class_of_interest(data: Dataset) -> int:
    """The index of the positive class; with more than two classes, of the rarest that has rows."""
    positive = data.schema.positive_index
    return rarest(data) if positive is None else positive


@record
class Scores:
    """A learner's held-out predictions, and their metrics.

    Each metric is an attribute, worked out when it is first read and NaN where it is undefined:
    `auc`, `average_precision`, `brier`, `g_mean`, `accuracy`, `mcc`, `sensitivity`, `specificity`,
    `precision`, `f1`, `calibration_intercept`, `calibration_slope`, and each class's `recalls`.
    """

    splits: Splits
    probabilities: Array  # repeats x rows x classes
    ranks: Array  # the same, or their log odds if some round to 0 or 1
    decided: Array  # repeats x rows
    balanced: bool  # whether the learner balanced the classes
    notes: tuple[str, ...]

    def __getattr__(self, name: str) -> float:
        if name not in METRICS:
            raise AttributeError(f"'Scores' object has no attribute {name!r}")
        return self.estimate(name).value

    def __dir__(self) -> list[str]:
        return [*object.__dir__(self), *METRICS]

    def __repr__(self) -> str:
        shown = ("auc", "g_mean", "sensitivity", "specificity", "accuracy", "brier")
        return f"Scores({', '.join(f'{name}={getattr(self, name):.3f}' for name in shown)}, ...)"

    @property
    def fold(self) -> Array:
        """Repeats x rows: the fold in which each row was held out."""
        return self.splits.fold

    @property
    def recalls(self) -> Array:
        return recalls(self._tables.sum(axis=(0, 1)))

    @property
    def calibration_intercept(self) -> float:
        return float(self._calibration[0])

    @property
    def calibration_slope(self) -> float:
        return float(self._calibration[1])

    def estimate(self, metric: str | Metric) -> Estimate:
        """A metric, with the variance that the folds show."""
        metric = find_metric(metric)
        if metric not in self._estimates:
            self._estimates[metric] = self._estimate(metric)
        return self._estimates[metric]

    def interval(self, metric: str | Metric) -> Interval:
        """A metric's 95% interval."""
        metric = find_metric(metric)
        # Repeats reshuffle the same patients, so they tell little more about the score's error.
        found = self.estimate(metric).widened(self._widening(metric, trust_repeats=False))
        bounds = metric.bounds_for(self.splits.data.schema)
        low, high = found.interval_within(bounds, self._count(metric))
        if not metric.caution.fold_bias or metric.takes == "counts" or self.splits.test is not None:
            return low, high
        # Pooling the folds shows how far their mean has strayed.
        pooled = fmean(self._measure(metric, r, slice(None)) for r in range(len(self.fold)))
        bias = found.value - pooled
        low, high = np.clip([low - max(bias, 0), high - min(bias, 0)], *bounds)
        return float(low), float(high)

    def difference(self, other: "Scores | float", metric: str | Metric) -> Estimate:
        """This metric less a number, or less another learner's on the same folds."""
        metric = find_metric(metric)
        baseline = other.estimate(metric) if isinstance(other, Scores) else other
        gap = self.estimate(metric) - baseline
        factor = self._widening(metric, metric.caution.trusts_repeats)
        return gap.widened(factor, floor=metric.caution.floor / max(self._count(metric), 1))

    @cached_property
    def positives(self) -> float:
        """How many independent rows the rarest class is worth."""
        data = self.splits.scored
        return min(
            effective_count(self.splits.group[data.rows_of(c)]) for c in range(len(data.classes))
        )

    def _count(self, metric: Metric) -> float:
        return effective_count(self.splits.group) if metric.caution.counts_rows else self.positives

    def _widening(self, metric: Metric, trust_repeats: bool) -> float:
        if self.splits.test is not None:
            return 1.0
        if trust_repeats:
            return metric.caution.factor
        folds, repeats, shared = self.splits.folds, len(self.fold), self.splits.test_over_train
        as_one_repeat = math.sqrt((1 / folds + shared) / (1 / (folds * repeats) + shared))
        return metric.caution.factor * as_one_repeat

    def _estimate(self, metric: Metric) -> Estimate:
        splits, positive = self.splits, self.splits.data.schema.positive_index
        if metric.needs_positive and positive is None:
            return UNDEFINED
        if metric.takes == "counts":
            return self._of_counts(metric)
        if splits.test is None:
            values = [self._measure(metric, key[0], splits.held_out(key)) for key in splits.keys]
            return over_folds(np.array(values), splits.test_over_train)
        if metric.function is METRICS["auc"].function and positive is not None:
            y = splits.test.class_index == positive
            return delong(y, self.ranks[0, :, positive], self.splits.group)
        whole = self._measure(metric, 0, slice(None))
        without = [self._measure(metric, 0, self.fold[0] != f) for f in range(splits.folds)]
        return self._jackknife(np.array([whole]), np.array([without]))

    def _measure(self, metric: Metric, repeat: int, rows: Array | slice) -> float:
        """A metric of scores or risks on some rows. With more classes, each against the rest."""
        data = self.splits.scored
        y, positive = data.class_index[rows], data.schema.positive_index
        said = (self.ranks if metric.takes == "scores" else self.probabilities)[repeat]
        if positive is not None:
            return float(metric.function(y == positive, said[:, positive][rows]))
        each = [metric.function(y == c, said[rows, c]) for c in range(len(data.classes))]
        defined = [value for value in each if not math.isnan(value)]
        return float(metric.over_classes(defined)) if defined else math.nan

    def _of_counts(self, metric: Metric) -> Estimate:
        tables = self._tables
        if self.splits.data.schema.positive_index == 0:
            tables = tables[..., ::-1, ::-1]  # the positive class goes last
        pooled = tables.sum(axis=1)
        measure = metric.function
        if metric not in METRICS.values():  # ours take a stack of tables, and a user's need not
            measure = np.vectorize(measure, otypes=[float], signature="(k,k)->()")
        return self._jackknife(measure(pooled), measure(pooled[:, None] - tables))

    def _jackknife(self, whole: Array, without: Array) -> Estimate:
        """From each repeat's value, and its values (repeats x folds) with one fold left out."""
        k = self.splits.folds
        pseudo_values = k * whole[:, None] - (k - 1) * without
        if np.isnan(pseudo_values).any():  # the value hangs on one fold, so its error is unknown
            return Estimate(float(whole.mean()), pseudo_values.ravel(), 0)
        return over_folds(pseudo_values.ravel(), self.splits.test_over_train, float(whole.mean()))

    @cached_property
    def _estimates(self) -> dict[Metric, Estimate]:
        return {}

    @cached_property
    def _tables(self) -> Array:
        """Repeats x folds x true class x called class."""
        (repeats, _, classes), y = self.probabilities.shape, self.splits.scored.class_index
        shape = repeats, self.splits.folds, classes, classes
        repeat = np.arange(repeats)[:, None]
        cell = np.ravel_multi_index((repeat, self.fold, y, self.decided), shape)
        return np.bincount(cell.ravel(), minlength=math.prod(shape)).reshape(shape)

    @cached_property
    def _calibration(self) -> Array:
        y, positive = self.splits.scored.class_index, self.splits.data.schema.positive_index
        if positive is None:
            return np.full(2, np.nan)
        lines = [calibration(y == positive, p[:, positive]) for p in self.probabilities]
        return np.asarray(np.mean(lines, axis=0))
