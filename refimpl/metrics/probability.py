"""Metrics of predicted risk."""

from typing import Any

import numpy as np

from ..algorithms import metrics
from ..algorithms.logistic import logistic_regression
from ..data.schema import Label
from ..errors import InputError, check_count
from ..records import Array
from .inputs import scored

SUREST = 1e-6  # risks are held this far from 0 and 1, to keep their log odds finite


def risks(y: Any, probability: Any, positive: Label) -> tuple[Array, Array]:
    """Which rows are positive, and their predicted risks."""
    is_positive, p = scored(y, probability, positive)
    if p.min() < 0 or p.max() > 1:
        raise InputError(f"probabilities must lie in 0..1, but span {p.min():g}..{p.max():g}")
    return is_positive, p.astype(float, copy=False)


def brier(y: Any, probability: Any, *, positive: Label = 1) -> float:
    """The mean squared error of the predicted risk.

    Args:
        y, probability: The true label of each row, and its probability of being positive.
        positive: The label of interest.

    Returns:
        A number in 0..1; lower is better.
    """
    return metrics.brier(*risks(y, probability, positive))


def calibration(y: Any, probability: Any, *, positive: Label = 1) -> tuple[float, float]:
    """Cox's (1958) logistic regression of the outcome on the predicted log odds.

    Args:
        y, probability: The true label of each row, and its probability of being positive.
        positive: The label of interest.

    Returns:
        The intercept with the slope fixed at 1 (0 is right; below 0, risks are too high), and the
        slope (1 is right; below 1, risks are too extreme). Either is NaN if none that fits is
        finite.
    """
    is_positive, p = risks(y, probability, positive)
    z = logit(p)
    return calibration_intercept(is_positive, z), float(calibration_line(is_positive, z)[1])


def logit(p: Array) -> Array:
    """The log odds of risks, kept finite."""
    p = np.clip(p, SUREST, 1 - SUREST)
    return np.asarray(np.log(p / (1 - p)))


def calibration_intercept(y: Array, z: Array) -> float:
    """What must be added to the log odds `z` for the risks to sum to the positives observed."""
    if y.all() or not y.any():
        return np.nan
    no_columns, start = np.empty((len(y), 0)), np.array([[logit(y.mean()) - z.mean()]])
    fit = logistic_regression(
        no_columns, y[:, None] * 1.0, np.ones(len(y)), 0, offset=z[:, None], start=start
    )
    return float(fit.theta[0, 0])


def calibration_line(y: Array, z: Array) -> Array:
    """The intercept and slope of a logistic regression of `y` on the log odds `z`."""
    positives, negatives = z[y], z[~y]
    if not (len(positives) and len(negatives)):
        return np.full(2, np.nan)
    if positives.min() >= negatives.max() or positives.max() <= negatives.min():
        return np.full(2, np.nan)  # separated classes: the steeper, the better
    return logistic_regression(z[:, None], y[:, None] * 1.0, np.ones(len(y)), 1e-9).theta[:, 0]


def calibration_curve(
    y: Any, probability: Any, *, positive: Label = 1, bins: int = 10
) -> tuple[Array, Array]:
    """Observed against predicted risk, in bands of predicted risk.

    Args:
        y, probability: The true label of each row, and its probability of being positive.
        positive: The label of interest.
        bins: How many bands. They widen with risk, since rare outcomes crowd near 0.

    Returns:
        The mean predicted risk and the share of positives in each band that has rows.
    """
    check_count("bins", bins)
    is_positive, p = risks(y, probability, positive)
    band = np.minimum(np.sqrt(p) * bins, bins - 1).astype(np.intp)
    rows = np.bincount(band)
    predicted, observed = np.bincount(band, p), np.bincount(band, is_positive)
    used = rows > 0
    return predicted[used] / rows[used], observed[used] / rows[used]


def net_benefit(y: Any, probability: Any, thresholds: Any, *, positive: Label = 1) -> Array:
    """Vickers and Elkin's (2006) decision curve.

    Args:
        y, probability: The true label of each row, and its probability of being positive.
        thresholds: Risks from which one would treat, each at least 0 and below 1.
        positive: The label of interest.

    Returns:
        At each threshold, the true positives less the false ones at its odds, per row.

    >>> ri.net_benefit([0, 0, 1, 1], [0.1, 0.3, 0.3, 0.9], [0.2, 0.5]).tolist()
    [0.4375, 0.25]
    """
    is_positive, p = risks(y, probability, positive)
    t = np.asarray(thresholds)
    if t.dtype.kind not in "iuf" or not ((t >= 0) & (t < 1)).all():
        raise InputError(f"thresholds must be risks of at least 0 and below 1, not {thresholds!r}")
    tp, fp = metrics.at_least(p[is_positive], t), metrics.at_least(p[~is_positive], t)
    return metrics.net_benefit(tp / len(p), fp / len(p), t)
