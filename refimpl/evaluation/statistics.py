"""Estimates with their uncertainty, paired differences, and Holm's correction."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..algorithms.metrics import placements
from ..algorithms.softmax import sigmoid
from ..records import Array, record

Interval = tuple[float, float]
REACH = 1.5  # a score's interval extends at least this many rows' worth to each side


@record
class Estimate:
    """A value whose variance is the sum of the squared `deviations`.

    Two estimates from the same folds or rows have paired deviations, so they can be subtracted.
    """

    value: float
    deviations: Array
    freedom: int  # degrees of freedom

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return Estimate(self.value - other, self.deviations, self.freedom)
        return Estimate(self.value - other.value, self.deviations - other.deviations, self.freedom)

    def widened(self, factor: float, floor: float = 0.0) -> "Estimate":
        """The same value, with the standard error `hypot(factor * standard_error, floor)`."""
        return Estimate(self.value, np.append(factor * self.deviations, floor), self.freedom)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.deviations @ self.deviations) if self.freedom > 0 else math.nan

    def margin_of_error(self, tails: float = 0.05) -> float:
        """The distance that the error exceeds, either way, with this probability."""
        return t_quantile(tails, max(self.freedom, 1)) * self.standard_error

    @property
    def interval(self) -> Interval:
        """The symmetric 95% interval."""
        half = self.margin_of_error()
        return self.value - half, self.value + half

    def interval_within(self, bounds: Interval, count: float) -> Interval:
        """The 95% interval of a score that has `bounds`, and rests on `count` rows.

        It is symmetric on the logit scale, so it leans away from the nearer bound. Rows that are
        all right show no variance, though the next may be wrong: hence the least reach.
        """
        (least, most), (low, high) = bounds, self.interval
        span = most - least
        if math.isfinite(span) and least < self.value < most:
            share = (self.value - least) / span
            logit = math.log(self.value - least) - math.log(most - self.value)
            half = self.margin_of_error() / (span * max(share * (1 - share), 1e-300))
            low, high = least + span * sigmoid(np.array([logit - half, logit + half]))
        reach = REACH / max(count, 1)
        low = np.minimum(low, self.value - reach)
        high = np.maximum(high, self.value + reach)
        return float(np.maximum(low, least)), float(np.minimum(high, most))

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0. It is 1 where nothing can be said."""
        if not abs(self.value) > 1e-12 or math.isnan(self.standard_error):
            return 1.0
        return t_tail(abs(self.value) / max(self.standard_error, 1e-300), self.freedom)


UNDEFINED = Estimate(math.nan, np.zeros(1), 0)


def over_folds(values: Array, test_over_train: float, value: float | None = None) -> Estimate:
    """The mean of one value per fold, with Nadeau and Bengio's (2003) corrected variance.

    Folds share training rows, so the variance is s^2 (1 / folds + test rows / training rows).
    A fold whose value is NaN is left out. `value` replaces the mean as the estimate.
    """
    defined = ~np.isnan(values)
    count = int(defined.sum())
    mean = float(values[defined].mean()) if count else math.nan
    scale = math.sqrt((1 / count + test_over_train) / (count - 1)) if count > 1 else 0
    deviations = np.where(defined, values - mean, 0) * scale
    return Estimate(mean if value is None else value, deviations, count - 1)


def over_patients(value: float, influence: Array, patient: Array) -> Estimate:
    """An estimate from how far each row moves it. A patient's rows move it together.

    This is the cluster-robust, or sandwich, variance. `patient` numbers the rows' patients from 0.
    """
    count = int(np.count_nonzero(np.bincount(patient)))
    deviations = np.bincount(patient, influence) * math.sqrt(count / max(count - 1, 1))
    return Estimate(float(value), deviations, count - 1)


def delong(y: Array, score: Array, patient: Array) -> Estimate:
    """AUC on one test set, with the variance of DeLong, DeLong and Clarke-Pearson (1988).

    Summing the components within patients gives Obuchowski's (1997) form for clustered rows.
    """
    if y.all() or not y.any():
        return UNDEFINED
    share = placements(y, score)
    auc = float(share[y].mean())
    deviations, patients = np.empty(len(y)), []
    for rows in (y, ~y):
        count = len(np.unique(patient[rows]))
        deviations[rows] = (share[rows] - auc) / rows.sum() * math.sqrt(count / max(count - 1, 1))
        patients.append(count)
    # The paper uses the normal distribution; t guards against a handful of positives.
    return Estimate(auc, np.bincount(patient, deviations), min(patients) - 1)


def effective_count(patient: Array) -> float:
    """How many independent rows these are worth if a patient's are all alike (Kish 1965)."""
    sizes = np.bincount(patient).astype(float)
    return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(patient) else 0.0


def holm(p_values: Sequence[float]) -> Array:
    """Holm's (1979) adjusted p-values, which bound the chance of any false claim."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)
    still_open = np.arange(len(p), 0, -1)  # hypotheses not yet rejected, at each step
    p[order] = np.minimum(np.maximum.accumulate(p[order] * still_open), 1)
    return p


def t_tail(t: float, freedom: int) -> float:
    """P(|T| > t) for Student's t, by its finite series (Abramowitz and Stegun 26.7.3-4)."""
    freedom = min(freedom, 2000)  # beyond this, t is the normal distribution to three digits
    angle, is_odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    cosine, term, series = math.cos(angle), 1.0, 0.0
    for k in range(1 + is_odd, freedom, 2):
        series += term
        term *= cosine * cosine * k / (k + 1)
    inside = math.sin(angle) * series
    return max(0.0, 1 - ((angle + cosine * inside) * 2 / math.pi if is_odd else inside))


@cache
def t_quantile(tail: float, freedom: int) -> float:
    """The t with that two-sided tail, by bisection."""
    low, high = 0.0, 1e3
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, freedom) > tail else (low, middle)
    return high
