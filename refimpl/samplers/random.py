"""Random over- and undersampling, and class weights, which are oversampling's expectation."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import Copied
from .resampled import Counts, Resampled, asked_sizes, build, joined, remove, shortfalls, surpluses


def random_oversample(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, rng: Rng
) -> Resampled:
    """Copy rows of the smaller classes, drawn with replacement.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the copies. `origin.base` says of which rows.
    """
    draw = generator(rng)
    base = joined(draw.choice(rows, count) for rows, count in shortfalls(data, ratio, counts))
    base.sort()  # a large table is read far quicker in order
    return build(data, Copied(base))


def random_undersample(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, rng: Rng
) -> Resampled:
    """Keep a random subset of each larger class.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        rng: A seed or a Generator.

    Returns:
        A `Resampled` of the rows `kept`.
    """
    draw = generator(rng)
    parts = surpluses(data, ratio, counts)
    return remove(
        data, joined(np.delete(r, draw.choice(len(r), n, replace=False)) for r, n in parts)
    )


@record
class Reweighted:
    """No new rows; each class's weights were multiplied by its factor."""

    base: Array
    factors: Array

    def rows(self, data: Dataset) -> Array:
        return data.encoded[:0]


def class_weights(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, rng: Rng = None
) -> Resampled:
    """Weigh the classes instead of resampling them.

    Args:
        data: The rows to weigh.
        ratio: Each class's total weight is raised to `ratio` times the largest.
        counts: In place of `ratio`: `{label: total weight}`, in rows.
        rng: Not used; nothing here is random.

    Returns:
        A `Resampled` of the same rows. `origin.factors` multiplied each class's weights.
    """
    asked, totals = asked_sizes(data, ratio, counts), data.totals
    goals = np.maximum(totals, ratio * totals.max()) if asked is None else totals.copy()
    for c, goal in (asked or {}).items():
        goals[c] = goal
    factors = np.divide(goals, totals, out=np.ones(len(totals)), where=totals > 0)
    weighted = replace(data, weights=data.weights * factors[data.class_index])
    return Resampled(weighted, np.arange(len(data)), Reweighted(joined([]), factors), ())
