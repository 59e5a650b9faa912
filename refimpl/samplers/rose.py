"""ROSE, the smoothed bootstrap (Menardi and Torelli 2014).

Draw a row of the class, and add Gaussian noise to each of its numbers. In a class of n rows with d
numeric columns, the noise in a column whose standard deviation is s has Silverman's bandwidth

    h = shrinkage * s * (4 / ((d + 2) n)) ** (1 / (d + 4)).

Categories and missing values stay as the row has them. Departure: the paper replaces all rows of
both classes; here the real rows stay, as with every other oversampler.
"""

import numpy as np

from ..data.dataset import Dataset, take_rows
from ..errors import check_number
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import class_moments
from .resampled import Counts, Resampled, build, joined, shortfalls


@record
class Smoothed:
    """The base rows, moved by `deviates` times their class's bandwidth."""

    base: Array
    deviates: Array  # columns x new rows: standard normal
    shrinkage: float

    def rows(self, data: Dataset) -> Array:
        n, d = np.maximum(data.counts, 1.0)[:, None], np.count_nonzero(~data.categorical)
        sd = np.where(data.categorical, 0, class_moments(data, self.base)[1])
        bandwidth = self.shrinkage * sd * (4 / ((d + 2) * n)) ** (1 / (d + 4))  # classes x columns
        new = take_rows(bandwidth, data.class_index[self.base])
        new *= self.deviates.T
        new += take_rows(data.encoded, self.base)
        return new


def rose(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, shrinkage: float = 1.0, rng: Rng
) -> Resampled:
    """Add copies of rows with Gaussian noise on their numbers (Menardi and Torelli 2014).

    New values can lie outside the range of the real ones.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        shrinkage: Multiplies the noise; 0 gives exact copies.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base and noise.

    >>> ri.rose(ri.read_table("haberman"), ratio=0.5, rng=0).data.counts.tolist()
    [112, 225]
    """
    check_number("shrinkage", shrinkage, most=100, zero=True)
    wanted, draw = shortfalls(data, ratio, counts), generator(rng)
    base = joined(draw.choice(rows, count) for rows, count in wanted)
    base.sort()  # a large table is read far quicker in order
    deviates = draw.standard_normal((len(data.names), len(base)))
    return build(data, Smoothed(base, deviates, float(shrinkage)))
