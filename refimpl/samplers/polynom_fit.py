"""Polynomial-fit oversampling (Gazzah and Essoukri Ben Amara 2008), in its star topology.

New rows lie at even steps on the line from each row to the mean of its class. Categories and
missing values stay as the base has them.
"""

import numpy as np

from ..algorithms.smote import between, in_turn
from ..data.dataset import Dataset, take_rows
from ..limits import slabs
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import class_moments
from .resampled import Counts, Resampled, build, joined, shortfalls


@record
class Centred:
    """Points at `gap` of the way from a base row to the mean of its class."""

    base: Array
    gap: Array

    def rows(self, data: Dataset) -> Array:
        new, classes = take_rows(data.encoded, self.base), data.class_index[self.base]
        means, _ = class_moments(data, self.base)
        for part in slabs(new.shape[1], len(new)):  # a few columns at a time stay in the cache
            moved = between(new[:, part], take_rows(means[:, part], classes), self.gap)
            np.copyto(new[:, part], moved, where=~data.categorical[part])
        return new


def polynom_fit_smote(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, rng: Rng
) -> Resampled:
    """Oversample along the rays from each row to its class's mean.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base and gap.
    """
    wanted, draw = shortfalls(data, ratio, counts), generator(rng)
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    turn = joined(np.arange(count) // len(rows) + 1 for rows, count in wanted)
    return build(data, Centred(base, turn / (np.bincount(base)[base] + 1)))
