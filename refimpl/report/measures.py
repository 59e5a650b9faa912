"""Metrics as people read them, and as JSON holds them."""

import math

from ..evaluation.statistics import Interval
from ..metrics.catalogue import METRICS
from ..text import number

TITLES = {name: str(metric) for name, metric in METRICS.items()} | {
    "precision": "positive predictive value",
    "observed_over_expected": "observed / expected",
}


def title(name: str) -> str:
    """A measure's name in a table with one on each line."""
    return TITLES.get(name, name.replace("_", " "))


def digits(name: str) -> int:
    """The decimals that a measure deserves."""
    return 2 if name.startswith(("calibration", "observed")) else 3


def span(interval: Interval, decimals: int = 3, sign: str = "") -> str:
    """An interval as low..high, or a dash where there is none."""
    if any(map(math.isnan, interval)):
        return "-"
    return "..".join(number(end, decimals, sign) for end in interval)


def plain(value: float | None) -> float | None:
    """A number for JSON, which has no NaN or infinity."""
    return float(value) if value is not None and math.isfinite(value) else None
