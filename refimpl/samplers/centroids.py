"""Cluster centroids: replace each larger class by the centres of its k-means clusters."""

import numpy as np

from ..data.dataset import Dataset
from ..neighbours.kmeans import kmeans
from ..neighbours.space import space_of
from ..randomness import Rng, generator
from ..records import Array, record
from .origins import by_column, mean_known, most_common
from .resampled import Resampled, build, joined, surpluses


@record
class Averaged:
    """Each new row is the mean, or most common level, of its members. Its base is the first."""

    base: Array
    member: Array  # input rows
    cluster: Array  # the new row that each belongs to

    def rows(self, data: Dataset) -> Array:
        return by_column(self._column, data)

    def _column(self, data: Dataset, j: int) -> Array:
        summary = mean_known if data.schema.columns[j].levels is None else most_common
        return summary(data.encoded[self.member, j], self.cluster, len(self.base))


def cluster_centroids(
    data: Dataset, *, ratio: float = 1.0, scale: bool = True, rng: Rng
) -> Resampled:
    """Cut each larger class to `round(smallest / ratio)` synthetic rows."""
    wanted, space, draw = surpluses(data, ratio), space_of(data, scale=scale), generator(rng)
    member = joined(rows for rows, _ in wanted)
    cluster = joined(i * n + kmeans(space, rows, n, draw) for i, (rows, n) in enumerate(wanted))
    origin = Averaged(member[np.unique(cluster, return_index=True)[1]], member, cluster)
    return build(data, origin, kept=np.delete(np.arange(len(data)), member))
