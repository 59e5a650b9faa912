"""Generative oversampling (Liu, Ghosh and Martin 2007): fit a distribution to the class alone.

Here it is a Gaussian for each numeric column and the level frequencies of each category, all
independent. Departure: numbers are held within the range seen in any class, so that no age is
negative, and values are missing as often as in the class.
"""

import numpy as np

from ..algorithms.smote import in_turn
from ..data.dataset import Dataset, take_rows
from ..data.dummies import one_hot_blocks
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import class_moments
from .resampled import Counts, Resampled, build, joined, shortfalls


@record
class Generated:
    """Independent draws. The base rows lend only their class, weight and group."""

    base: Array
    donors: Array  # columns x new rows: whose category, or missing value, is taken
    deviates: Array  # columns x new rows: standard deviations from the class's mean

    def rows(self, data: Dataset) -> Array:
        x, classes = data.encoded, data.class_index[self.base]
        mean, sd = class_moments(data, self.base)
        donated = np.take_along_axis(x.T, self.donors, axis=1).T
        drawn = take_rows(mean, classes) + take_rows(sd, classes) * self.deviates.T
        drawn = drawn.clip(np.fmin.reduce(x), np.fmax.reduce(x))
        return np.where(data.categorical | np.isnan(donated), donated, drawn)


def generative_oversample(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, rng: Rng
) -> Resampled:
    """Draw new rows from a simple distribution fitted to each smaller class.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives the draws.
    """
    wanted, draw, width = shortfalls(data, ratio, counts), generator(rng), len(data.names)
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    drawn = [draw.choice(rows, (width, count)) for rows, count in wanted]
    donors = np.hstack([np.empty((width, 0), np.intp), *drawn])
    for block in one_hot_blocks(data):
        donors[block] = donors[block[0]]  # dummy columns are one variable, so one row gives them
    return build(data, Generated(base, donors, draw.standard_normal((width, len(base)))))
