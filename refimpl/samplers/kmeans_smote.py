"""k-means SMOTE (Douzas, Bação and Last 2018).

Cluster all rows, keep the clusters where the class outnumbers the rest, and run SMOTE inside each,
in proportion to its sparsity: (mean distance ** columns) / rows. Departures: the mean distance is
the root mean square, which needs no matrix of all pairs; and the centres are fitted to a sample of
2,000 rows, or 40 for each cluster.
"""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.design import fit_scaling
from ..errors import check_count
from ..neighbours.distance import embed
from ..neighbours.kmeans import kmeans
from ..randomness import Rng
from ..records import Array
from .origins import Interpolated
from .resampled import Resampled
from .smote import Task, apportion, interpolate, merged


def kmeans_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    k: int = 5,
    clusters: int = 50,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE inside the clusters that the class dominates. There is at most one per five rows."""
    check_count("clusters", clusters)

    def plan(task: Task) -> Interpolated:
        count = min(clusters, max(1, len(data) // 5))
        cluster = kmeans(task.space, np.arange(len(data)), count, task.rng, max(2000, 40 * count))
        own = np.bincount(cluster[task.rows], minlength=count)
        kept = np.flatnonzero((2 * own > np.bincount(cluster)) & (own > 1))
        if len(kept) == 0:
            return task.instead("it dominates no cluster")
        members = [task.rows[cluster[task.rows] == c] for c in kept]
        sparsity = np.array([_log_sparsity(task, rows) for rows in members])
        shares = apportion(np.exp(sparsity - sparsity.max()), task.count)
        return merged([replace(task, rows=r, count=n).plain() for r, n in zip(members, shares)])

    return interpolate(data, plan, ratio, k, scale, rng)


def _log_sparsity(task: Task, rows: Array) -> float:
    _, factor = fit_scaling(embed(task.space.points(rows), task.space.categorical)[0])
    mean_square = 2 * ((1 / factor[factor > 0]) ** 2).sum() * len(rows) / (len(rows) - 1)
    return float(len(task.data.names) * np.log(mean_square + 1e-300) / 2 - np.log(len(rows)))
