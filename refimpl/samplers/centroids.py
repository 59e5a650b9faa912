"""Cluster centroids: replace each larger class by the centres of its k-means clusters."""

import numpy as np

from ..data.dataset import Dataset
from ..neighbours.kmeans import kmeans
from ..neighbours.space import space_of
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import modes
from .resampled import Counts, Resampled, build, joined, surpluses


@record
class Averaged:
    """Each new row is the mean, or most common level, of its members. Its base is the first."""

    base: Array
    member: Array  # input rows
    cluster: Array  # the new row that each belongs to

    def rows(self, data: Dataset) -> Array:
        new = modes(data, self.member, self.cluster, len(self.base))
        for j in np.flatnonzero(~data.categorical):
            new[:, j] = _mean_known(data.encoded[self.member, j], self.cluster, len(self.base))
        return new


def cluster_centroids(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, scale: bool = True, rng: Rng
) -> Resampled:
    """Replace each larger class by the centres of its k-means clusters.

    Args:
        data: The rows to resample.
        ratio: Each class is cut to `round(smallest / ratio)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the other classes' rows, then the centres. `origin` gives their members.
    """
    wanted, space, draw = (
        surpluses(data, ratio, counts),
        space_of(data, scale=scale),
        generator(rng),
    )
    member = joined(rows for rows, _ in wanted)
    starts = np.cumsum([0] + [n for _, n in wanted])
    cluster = joined(at + kmeans(space, rows, n, draw) for at, (rows, n) in zip(starts, wanted))
    origin = Averaged(member[np.unique(cluster, return_index=True)[1]], member, cluster)
    return build(data, origin, kept=np.delete(np.arange(len(data)), member))


def _mean_known(values: Array, owner: Array, owners: int) -> Array:
    """Each owner's mean over its known values; NaN if it has none."""
    known = ~np.isnan(values)
    counts = np.bincount(owner[known], minlength=owners)
    return np.asarray(
        np.bincount(owner[known], values[known], owners) / np.where(counts, counts, np.nan)
    )
