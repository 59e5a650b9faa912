"""Whether rows that share a column's value are alike in the other columns, as a patient's are."""

from typing import NamedTuple

import numpy as np

from ..randomness import stream
from ..records import Array

MOST_PAIRS, MOST_COLUMNS = 1000, 60  # enough to judge by
FEWEST_PAIRS = 5
MOST_WEIGHT = 3  # of one difference, in mean differences: outliers and rare flags must not decide


class Pairs(NamedTuple):
    """Rows `a[i]` and `b[i]` are a pair."""

    a: Array
    b: Array


def sharing_pairs(values: Array) -> tuple[Pairs, Pairs]:
    """Some pairs of rows with the same value, and some with neighbouring values."""
    rng = stream(0)
    shuffled = rng.permutation(np.flatnonzero(~np.isnan(values)))
    order = shuffled[np.argsort(values[shuffled], kind="stable")]
    is_same = values[order[1:]] == values[order[:-1]]
    same, next_to = (rng.permutation(np.flatnonzero(m))[:MOST_PAIRS] for m in (is_same, ~is_same))
    return Pairs(order[same], order[same + 1]), Pairs(order[next_to], order[next_to + 1])


def random_pairs(pairs: Pairs) -> Pairs:
    """The same rows, paired at random."""
    rng = stream(1)
    return Pairs(rng.choice(pairs.a, MOST_PAIRS), rng.choice(pairs.b, MOST_PAIRS))


def differences(x: Array, categorical: Array, pairs: Pairs) -> Array:
    """Pairs x columns: how far apart two numbers are, 1 for two levels, NaN if one is missing."""
    apart = np.abs(x[pairs.a] - x[pairs.b])
    return np.asarray(np.where(categorical, np.sign(apart), apart))


def resemblance(close: Array, control: Array, unit: Array, errors: float) -> float:
    """1 - (distance within `close` pairs) / (distance within `control` pairs).

    All three are `differences`. A column counts in units of its mean difference in `unit`.
    The result is 0 unless the two distances are so many standard `errors` apart.
    """
    scale = np.nansum(unit, axis=0) / np.maximum((~np.isnan(unit)).sum(axis=0), 1)
    near, far = _distances(close, scale), _distances(control, scale)
    if min(len(near), len(far)) < FEWEST_PAIRS or far.mean() == 0:
        return 0
    error = np.sqrt(far.var() / len(far) + max(near.var(), far.var()) / len(near))
    return float(1 - near.mean() / far.mean()) if far.mean() - near.mean() > errors * error else 0


def _distances(apart: Array, scale: Array) -> Array:
    """Each pair's mean scaled difference, over the columns that vary and that both rows have."""
    scaled = np.minimum(apart[:, scale > 0] / scale[scale > 0], MOST_WEIGHT)
    return np.asarray(np.nanmean(scaled[~np.isnan(scaled).all(axis=1)], axis=1))


def association(values: Array, x: Array, pairs: Pairs) -> float:
    """The strongest rank correlation (Goodman and Kruskal's gamma) with a column of `x`."""
    rises = np.sign(values[pairs.a] - values[pairs.b])
    agrees = np.nan_to_num(rises[:, None] * np.sign(x[pairs.a] - x[pairs.b]))  # pairs x columns
    untied = np.maximum(np.abs(agrees).sum(axis=0), len(agrees) / 10)  # a few pairs show nothing
    return float(np.max(np.abs(agrees.sum(axis=0)) / untied, initial=0))


def some_columns(columns: list[int]) -> list[int]:
    """As many as are worth comparing, evenly spread."""
    return columns[:: 1 + len(columns) // MOST_COLUMNS]
