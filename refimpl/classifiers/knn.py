"""k nearest neighbours on standardised columns.

Each of the k nearest rows votes with its weight. All rows tied at the k-th distance share the
votes that are left, so the order of the rows does not matter.
"""

from collections.abc import Iterator

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset, take_rows
from ..data.design import Design, fit_design
from ..data.duplicates import distinct_rows
from ..data.schema import Schema
from ..errors import check_count
from ..neighbours.search import Pairs, close_pairs
from ..randomness import Rng
from ..records import Array, record

TIE = 1e-9  # standardising leaves equal distances unequal in their last digits


@record
class Knn:
    """The distinct training rows, and what each stands for."""

    schema: Schema
    design: Design
    points: Array
    counts: Array  # training rows at each point
    votes: Array  # points x classes: their weight
    k: int
    notes: tuple[str, ...]

    def probabilities(self, encoded: Array) -> Array:
        z = self.design(encoded)
        first, kind = distinct_rows(z)
        p = np.empty((len(first), len(self.schema.classes)))
        for query, point, distance in ranked(self.points, z.take(first, axis=0), self.k):
            asked, shares = vote(query, distance, self.counts[point], self.votes[point], self.k)
            p[asked] = shares
        return p[kind]


def fit_knn(data: Dataset, *, k: int = 5, rng: Rng = None) -> Knn:
    """Keep the training rows."""
    check_count("k", k)
    data = as_trained(data)
    design = fit_design(data)
    z = design(data.encoded)
    first, kind = distinct_rows(z)
    classes = len(data.classes)
    votes = np.bincount(kind * classes + data.class_index, data.weights, len(first) * classes)
    notes = (f"k lowered from {k} to the {len(data)} training rows",) if k > len(data) else ()
    points, k = z if len(first) == len(z) else take_rows(z, first), min(int(k), len(data))
    return Knn(data.schema, design, points, np.bincount(kind), votes.reshape(-1, classes), k, notes)


def ranked(points: Array, queries: Array, k: int) -> Iterator[Pairs]:
    """Batches of (query, point, squared distance), nearest first, with all ties of the k-th."""
    return close_pairs(points, queries, k, np.zeros(points.shape[1], dtype=bool))


def vote(query: Array, distance: Array, counts: Array, votes: Array, k: int) -> tuple[Array, Array]:
    """The distinct queries and their class probabilities, from pairs that are ranked."""
    is_start = np.append(True, query[1:] != query[:-1])
    starts, owner = np.flatnonzero(is_start), np.cumsum(is_start) - 1
    running = np.cumsum(counts)
    wanted = np.minimum(k, np.add.reduceat(counts, starts))
    kth = distance[running.searchsorted(running[starts] - counts[starts] + wanted)][owner]
    inside = distance < kth * (1 - TIE)
    tied = ~inside & (distance <= kth * (1 + TIE))
    left = wanted - np.add.reduceat(counts * inside, starts)
    share = inside + tied * (left / np.add.reduceat(counts * tied, starts))[owner]
    total = np.add.reduceat(votes * share[:, None], starts)
    return query[starts], total / total.sum(axis=1, keepdims=True)
