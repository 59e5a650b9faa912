"""Polynomial-fit oversampling (Gazzah and Essoukri Ben Amara 2008), in its star topology.

New rows lie at even steps on the line from each row to the mean of its class. Categories and
missing values stay as the base has them.
"""

import numpy as np

from ..data.dataset import Dataset
from ..randomness import Rng, generator, in_turn
from ..records import Array, record
from .origins import by_column, mean_known
from .resampled import Resampled, build, joined, shortfalls


@record
class Centred:
    """Points at `gap` of the way from a base row to the mean of its class."""

    base: Array
    gap: Array

    def rows(self, data: Dataset) -> Array:
        return by_column(self._column, data)

    def _column(self, data: Dataset, j: int) -> Array:
        start = data.encoded[:, j].take(self.base)
        if data.schema.columns[j].levels is not None:
            return start
        means = mean_known(data.encoded[:, j], data.class_index, len(data.classes))
        return np.asarray(start + self.gap * (means[data.class_index[self.base]] - start))


def polynom_fit_smote(data: Dataset, *, ratio: float = 1.0, rng: Rng) -> Resampled:
    """Oversample along the rays from each row to its class's mean."""
    wanted, draw = shortfalls(data, ratio), generator(rng)
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    turn = joined(np.arange(count) // len(rows) + 1 for rows, count in wanted)
    return build(data, Centred(base, turn / (np.bincount(base)[base] + 1)))
