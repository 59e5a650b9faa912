"""k nearest neighbours on standardised columns. The vote itself is in `algorithms/knn.py`.

Categories count as one-hot vectors, and a missing value as its column's mean. Columns of three or
more levels are never expanded: they stay codes, which `one_hot` measures.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

import numpy as np

from ..algorithms.knn import distances_to_missing, knn, one_hot
from ..algorithms.nearest import Candidates, Distance, euclidean
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.duplicates import distinct_rows
from ..data.schema import Schema
from ..errors import check_count
from ..fast.screen import screen
from ..randomness import Rng
from ..records import Array, record
from .model import Check


@record
class Knn:
    """The distinct training rows, and what each stands for."""

    citation: ClassVar[str] = "Cover and Hart 1967"
    holds_rows: ClassVar[bool] = True

    schema: Schema
    design: Design  # of the columns that are not `coded`
    points: Array  # the design's columns, and then the coded ones
    counts: Array  # training rows at each point
    votes: Array  # points x classes: their weight
    k: int
    notes: tuple[str, ...]
    coded: tuple[int, ...] = ()  # the columns that stay codes
    to_missing: tuple[Array, ...] = ()  # in each of them: a level's squared distance from missing

    def probabilities(self, encoded: Array) -> Array:
        queries = as_points(encoded, self.design, self.coded)
        first, copy_of = distinct_rows(queries)
        points = np.ascontiguousarray(self.points)
        return knn(points, self.counts, self.votes, queries[first], self.k, *self.metric())[copy_of]

    def metric(self) -> tuple[Distance, Candidates]:
        """The distance between points, and the screen for it."""
        if not self.coded:
            return euclidean, screen
        table = np.zeros((len(self.coded), max(map(len, self.to_missing))))
        for row, levels in zip(table, self.to_missing):
            row[: len(levels)] = levels
        is_code = np.arange(self.points.shape[1]) >= len(self.design.source)
        candidates = partial(screen, categorical=is_code, to_missing=table)
        return partial(one_hot, to_missing=table), candidates

    def describe(self) -> Iterator[str]:
        yield f"{self.k} nearest neighbours among {len(self.points):,} stored rows."

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        from .certificates import design_matrix

        def keys(points: Array) -> Iterator[bytes]:
            return (point.tobytes() for point in np.fmin(points, np.inf) + 0.0)

        rows = np.hstack([design_matrix(self.design, x), x[:, list(self.coded)]])
        tally: dict[bytes, Array] = defaultdict(lambda: np.zeros(len(data.classes) + 1))
        for key, c, weight in zip(keys(rows), data.class_index, data.weights):
            tally[key][[c, -1]] += weight, 1
        found = [tally.pop(key, None) for key in keys(self.points)]
        same_points = not tally and all(entry is not None for entry in found)
        stored = np.column_stack([self.votes, self.counts])
        yield (
            "the points and votes are the training rows'",
            same_points and np.allclose(np.array(found), stored),
        )


def fit_knn(data: Dataset, *, k: int = 5, rng: Rng = None) -> Knn:
    """Fit the k-nearest-neighbour classifier, which keeps the training rows.

    Each of the k nearest rows votes with its weight. All rows tied at the k-th distance share the
    places that are left, so the order of the rows does not matter.

    Args:
        data: The training rows.
        k: How many of them vote on each prediction.
        rng: Not used; nothing here is random.

    Returns:
        The model. It holds patients' rows, so protect it like the data.

    >>> model = ri.fit_knn(ri.dataset([[1.0], [2.0], [4.0], [9.0]], list("aabb")), k=3)
    >>> ri.predict_proba(model, [[0.0]]).round(2)
    array([[0.67, 0.33]])
    """
    check_count("k", k)
    return fit_with_places(as_trained(data), int(k))[0]


def fit_with_places(data: Dataset, k: int) -> tuple[Knn, Array]:
    """The model of rows that are `as_trained`, and which of its points each row is."""
    whole = fit_design(data)
    coded = tuple(j for j, c in enumerate(data.schema.columns) if len(c.levels or ()) > 2)
    shares = np.split(whole.centre, np.flatnonzero(np.diff(whole.source)) + 1) if coded else []
    to_missing = tuple(distances_to_missing(shares[j]) for j in coded)
    rest = ~np.isin(whole.source, coded)
    design = Design(whole.source[rest], whole.level[rest], whole.centre[rest], whole.factor[rest])

    rows = as_points(data.encoded, design, coded)
    first, place = distinct_rows(rows)
    points, classes = rows if len(first) == len(rows) else rows[first], len(data.classes)
    votes = np.bincount(place * classes + data.class_index, data.weights, len(first) * classes)
    notes = (f"k lowered from {k} to the {len(data)} training rows",) if k > len(data) else ()
    counts, votes, k = np.bincount(place), votes.reshape(-1, classes), min(k, len(data))
    return Knn(data.schema, design, points, counts, votes, k, notes, coded, to_missing), place


def as_points(encoded: Array, design: Design, coded: tuple[int, ...]) -> Array:
    """Rows in the layout of `Knn.points`."""
    return np.hstack([design(encoded), encoded[:, list(coded)]]) if coded else design(encoded)
