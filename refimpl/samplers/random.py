"""Random over- and undersampling, and class weights, which are oversampling's expectation."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import Copied
from .resampled import Resampled, asked_sizes, build, joined, remove, shortfalls, surpluses


def random_oversample(data: Dataset, *, ratio: float = 1.0, rng: Rng) -> Resampled:
    """Copy rows of the smaller classes, drawn with replacement."""
    draw = generator(rng)
    base = joined(draw.choice(rows, count) for rows, count in shortfalls(data, ratio))
    base.sort()  # a large table is read far quicker in order
    return build(data, Copied(base))


def random_undersample(data: Dataset, *, ratio: float = 1.0, rng: Rng) -> Resampled:
    """Keep a random subset of each larger class."""
    draw = generator(rng)
    parts = surpluses(data, ratio)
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


def class_weights(data: Dataset, *, ratio: float = 1.0, rng: Rng = None) -> Resampled:
    """Raise each class's total weight to `ratio` times the largest."""
    asked_sizes(data, ratio, None)
    totals = data.totals
    factors = np.maximum(ratio * totals.max() / np.where(totals > 0, totals, np.inf), 1)
    weighted = replace(data, weights=data.weights * factors[data.class_index])
    return Resampled(weighted, np.arange(len(data)), Reweighted(joined([]), factors), ())
