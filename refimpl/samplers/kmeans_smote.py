"""k-means SMOTE (Douzas, Bação and Last 2018).

Cluster all rows, keep the clusters where the class outnumbers the rest, and run SMOTE inside each,
in proportion to its sparsity: (mean distance ** columns) / rows. Departures: the mean distance is
the root mean square, which needs no matrix of all pairs; and the centres are fitted to a sample of
2,000 rows, or 40 for each cluster.
"""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..errors import check_count
from ..neighbours.kmeans import kmeans, total_variance
from ..randomness import Rng
from ..records import Array
from .origins import Interpolated
from .resampled import Counts, Resampled
from .smote import Task, apportion, interpolate, merged


def kmeans_smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    clusters: int = 50,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE inside the k-means clusters that the class dominates.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        clusters: How many clusters; there is at most one for every five rows.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.
    """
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

    return interpolate(data, plan, ratio, k, scale, rng, counts)


def _log_sparsity(task: Task, rows: Array) -> float:
    variance = total_variance(task.space.points(rows), task.space.categorical)
    mean_square = 2 * variance * len(rows) / (len(rows) - 1)  # over all pairs of rows
    return float(len(task.data.names) * np.log(mean_square + 1e-300) / 2 - np.log(len(rows)))
