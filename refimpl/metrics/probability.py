"""Metrics of predicted risk."""

from typing import Any

import numpy as np

from ..data.schema import Label
from ..errors import InputError
from ..records import Array
from .inputs import scored


def risks(y: Any, probability: Any, positive: Label) -> tuple[Array, Array]:
    """Which rows are positive, and their predicted risks."""
    is_positive, p = scored(y, probability, positive)
    if p.min() < 0 or p.max() > 1:
        raise InputError(f"probabilities must lie in 0..1, but span {p.min():g}..{p.max():g}")
    return is_positive, p.astype(float, copy=False)


def brier(y: Any, probability: Any, *, positive: Label = 1) -> float:
    """The mean squared error of the positive class's probability."""
    is_positive, p = risks(y, probability, positive)
    error = p - is_positive
    return float(error @ error / len(error))


def calibration_curve(
    y: Any, probability: Any, *, positive: Label = 1, bins: int = 10
) -> tuple[Array, Array]:
    """Mean predicted and observed risk in bands of predicted risk, leaving out empty bands."""
    is_positive, p = risks(y, probability, positive)
    # Bands widen with risk, since rare outcomes crowd near 0.
    band = np.minimum(np.sqrt(p) * bins, bins - 1).astype(np.intp)
    rows = np.bincount(band)
    predicted, observed = (
        np.bincount(band, v)[rows > 0] / rows[rows > 0] for v in (p, is_positive)
    )
    return predicted, observed


def net_benefit(y: Any, probability: Any, thresholds: Any, *, positive: Label = 1) -> Array:
    """Vickers and Elkin's decision curve: true positives less odds-weighted false ones, per row."""
    is_positive, p = risks(y, probability, positive)
    t = np.asarray(thresholds, dtype=float)
    tp, fp = (len(s) - np.sort(s).searchsorted(t) for s in (p[is_positive], p[~is_positive]))
    return np.asarray((tp - fp * t / (1 - t)) / len(p))
