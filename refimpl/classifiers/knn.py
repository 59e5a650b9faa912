"""k nearest neighbours on standardised columns. The vote itself is in `algorithms/knn.py`.

Categories count as one-hot vectors, and a missing value as its column's mean. Columns of three or
more levels are never expanded: they stay codes, which `one_hot` measures.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.knn import TIE, distances_to_missing, knn, one_hot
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

if TYPE_CHECKING:
    from ..c.program import Program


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
        # BLAS takes 32 MB on its first call, which a small device that scores a few rows may lack.
        metric = self.metric(blas=len(first) > 128 or len(first) * points.size > 2**25)
        return knn(points, self.counts, self.votes, queries[first], self.k, *metric)[copy_of]

    def metric(self, blas: bool = True) -> tuple[Distance, Candidates]:
        """The distance between points, and the screen for it."""
        if not self.coded:
            return euclidean, partial(screen, blas=blas)
        table = np.zeros((len(self.coded), max(map(len, self.to_missing))))
        for row, levels in zip(table, self.to_missing):
            row[: len(levels)] = levels
        is_code = np.arange(self.points.shape[1]) >= len(self.design.source)
        candidates = partial(screen, categorical=is_code, to_missing=table, blas=blas)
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

    def c_form(self, c: Program) -> str:
        design, used = c.design(self.schema, self.design)
        classes, width, coded = (
            len(self.schema.classes),
            used.sum(),
            np.array(self.coded, dtype=int),
        )
        body = f"""
            real z[{c.workspace(width)}] = {{0}}, nearest[{c.workspace(self.k)}];
            real tied_votes[{classes}] = {{0}}, tied = 0, left = {self.k};
            {design}(x, z);
            for (int r = 0; r < {self.k}; r++) nearest[r] = INFINITY;
            for (int k = 0; k < {classes}; k++) p[k] = 0;
            /* The first pass finds the k-th distance, and the second counts the votes. */
            for (int pass = 0; pass < 2; pass++) for (int i = 0; i < {len(self.points)}; i++) {{
                real squared = 0, kth = nearest[{self.k - 1}];
                for (int j = 0; j < {width}; j++)
                    squared += (point[i * {width} + j] - z[j]) * (point[i * {width} + j] - z[j]);
                for (int j = 0; j < {len(coded)}; j++) {{
                    int a = level_of(x[coded[j]], levels[j]), b = code[i * {len(coded)} + j];
                    if (a == b) continue;
                    squared += a < 0 || b < 0 ? to_missing[start[j] + (a < 0 ? b : a)] : 2;
                }}
                if (pass == 0) {{
                    for (int n = 0; n < rows[i] && squared < nearest[{self.k - 1}]; n++) {{
                        int r = {self.k - 1};
                        for (; r > 0 && nearest[r - 1] > squared; r--) nearest[r] = nearest[r - 1];
                        nearest[r] = squared;
                    }}
                }} else if (squared < kth * (1 - tie)) {{
                    left -= (real)rows[i];
                    for (int k = 0; k < {classes}; k++) p[k] += votes[i * {classes} + k];
                }} else if (squared <= kth * (1 + tie)) {{
                    tied += (real)rows[i];
                    for (int k = 0; k < {classes}; k++) tied_votes[k] += votes[i * {classes} + k];
                }}
            }}
            for (int k = 0; k < {classes}; k++) p[k] += tied_votes[k] * (left / tied);
            normalise(p, {classes});
        """
        return c.function(
            "knn",
            "The k nearest rows vote. Those tied with the k-th share the votes that are left.",
            body,
            point=self.points[:, : len(used)][:, used],
            code=np.nan_to_num(self.points[:, len(used) :], nan=-1).astype(int),
            coded=coded,
            levels=c.levels(self.schema)[coded],
            start=c.starts(self.to_missing),
            to_missing=np.concatenate([[], *self.to_missing]),
            rows=self.counts,
            votes=self.votes,
            tie=2e-6 if c.single else TIE,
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
