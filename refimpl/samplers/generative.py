"""Generative oversampling (Liu, Ghosh and Martin 2007): fit a distribution to the class alone.

Here it is a Gaussian for each numeric column and the level frequencies of each category, all
independent. Departure: numbers are held within the range seen in any class, so that no age is
negative, and values are missing as often as in the class.
"""

import numpy as np

from ..data.dataset import Dataset
from ..data.design import fit_scaling
from ..randomness import Rng, generator, in_turn
from ..records import Array, record
from .origins import by_column
from .resampled import Resampled, build, joined, shortfalls


@record
class Generated:
    """Independent draws. The base rows lend only their class, weight and group."""

    base: Array
    donors: Array  # columns x new rows: whose category, or missing value, is taken
    deviates: Array  # columns x new rows: standard deviations from the class's mean

    def rows(self, data: Dataset) -> Array:
        return by_column(self._column, data)

    def _column(self, data: Dataset, j: int) -> Array:
        values = data.encoded[:, j]
        new: Array = values.take(self.donors[j])
        if data.schema.columns[j].levels is not None:
            return new
        fits = [fit_scaling(values[rows][:, None]) for rows in data.members]
        mean, factor = np.hstack(fits)
        sd = np.divide(1, factor, out=np.zeros_like(factor), where=factor > 0)
        which = (np.cumsum(data.counts > 0) - 1)[data.class_index[self.base]]
        drawn = mean[which] + sd[which] * self.deviates[j] + 0 * new
        return np.asarray(drawn.clip(np.fmin.reduce(values), np.fmax.reduce(values)))


def generative_oversample(data: Dataset, *, ratio: float = 1.0, rng: Rng) -> Resampled:
    """Draw new rows from a simple distribution fitted to each smaller class."""
    wanted, draw, width = shortfalls(data, ratio), generator(rng), len(data.names)
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    donors = [np.empty((width, 0), np.intp), *(draw.choice(r, (width, n)) for r, n in wanted)]
    return build(data, Generated(base, np.hstack(donors), draw.standard_normal((width, len(base)))))
