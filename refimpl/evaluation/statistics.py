"""Estimates with their uncertainty, paired differences, and Holm's correction."""

import math
from collections.abc import Sequence

import numpy as np

from ..algorithms.metrics import wins
from ..records import Array, record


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

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.deviations @ self.deviations) if self.freedom > 0 else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval."""
        half = t_quantile(0.05, max(self.freedom, 1)) * self.standard_error
        return self.value - half, self.value + half

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0. It is 1 where nothing can be said."""
        if not abs(self.value) > 1e-12 or math.isnan(self.standard_error):
            return 1.0
        return t_tail(abs(self.value) / max(self.standard_error, 1e-300), self.freedom)


def over_folds(values: Array, test_over_train: float, value: float | None = None) -> Estimate:
    """The mean of one value per fold, with Nadeau and Bengio's (2003) corrected variance.

    Folds share training rows, so the variance is s^2 (1 / folds + test rows / training rows).
    """
    count = len(values)
    mean = float(values.mean()) if count else math.nan
    scale = math.sqrt((1 / count + test_over_train) / (count - 1)) if count > 1 else 0
    return Estimate(mean if value is None else value, (values - mean) * scale, count - 1)


def delong(is_positive: Array, score: Array) -> Estimate:
    """AUC on one test set, with the variance of DeLong, DeLong and Clarke-Pearson (1988)."""
    high, low = score[is_positive], score[~is_positive]
    if min(len(high), len(low)) == 0:
        return over_folds(np.empty(0), 0)
    parts = wins(high, np.sort(low)) / len(low), 1 - wins(low, np.sort(high)) / len(high)
    deviations = np.concatenate([over_folds(part, 0).deviations for part in parts])
    # The paper uses the normal distribution; t guards against a handful of positives.
    return Estimate(float(parts[0].mean()), deviations, min(len(high), len(low)) - 1)


def holm(p_values: Sequence[float]) -> Array:
    """Holm's (1979) adjusted p-values, which bound the chance of any false claim."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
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


def t_quantile(tail: float, freedom: int) -> float:
    """The t with that two-sided tail, by bisection."""
    low, high = 0.0, 1e3
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if t_tail(middle, freedom) > tail else (low, middle)
    return high
