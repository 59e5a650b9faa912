"""Polynomial-fit oversampling (Gazzah and Essoukri Ben Amara 2008), in its star topology.

New rows lie at even steps on the line from each row to the mean of its class. Categories and
missing values stay as the base has them.
"""

import numpy as np

from ..data.dataset import Dataset, take_rows
from ..data.design import fit_scaling
from ..randomness import Rng, generator, in_turn
from ..records import Array, record
from .resampled import Resampled, build, joined, shortfalls


@record
class Centred:
    """Points at `gap` of the way from a base row to the mean of its class."""

    base: Array
    gap: Array

    def rows(self, data: Dataset) -> Array:
        start, classes = take_rows(data.encoded, self.base), data.class_index[self.base]
        means = np.zeros((len(data.classes), start.shape[1]), order="F")
        for c in np.flatnonzero(np.bincount(classes)).tolist():
            means[c] = fit_scaling(take_rows(data.encoded, data.rows_of(c)))[0]
        step = (take_rows(means, classes) - start) * self.gap[:, None]
        step[:, data.categorical] = 0
        return np.asarray(start + step)


def polynom_fit_smote(data: Dataset, *, ratio: float = 1.0, rng: Rng) -> Resampled:
    """Oversample along the rays from each row to its class's mean."""
    wanted, draw = shortfalls(data, ratio), generator(rng)
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    turn = joined(np.arange(count) // len(rows) + 1 for rows, count in wanted)
    return build(data, Centred(base, turn / (np.bincount(base)[base] + 1)))
