"""Histogram gradient boosting on the log loss."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.softmax import as_scores, from_logits, log_softmax
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..errors import check_count, check_number
from ..randomness import Rng, generator
from ..records import Array, record
from .ensemble import Ensemble
from .model import Check, over_all_classes

if TYPE_CHECKING:
    from ..c.program import Program

MAX_DEPTH = 8  # a row's path is kept in one byte


@record
class Boosting(Ensemble):
    """Log odds of the later classes `present` against the first: `start` plus the leaves."""

    citation: ClassVar[str] = "Friedman 2001"

    start: Array
    rate: float
    ridge: float

    def probabilities(self, encoded: Array) -> Array:
        p = from_logits(self.start + self.leaf_sums(encoded))
        return over_all_classes(p.T, self.present, self.schema)

    def describe(self) -> Iterator[str]:
        size = f"{len(self.root):,} trees with {len(self.column):,} splits in all"
        yield f"Gradient boosting: {size}, at a rate of {self.rate:g}."
        yield from self.describe_columns()

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        """Replays the rounds, given each tree's splits."""
        from ..algorithms.boosting import MAX_STEP
        from .features import ranked

        x, _ = ranked(as_trained(data), np.arange(len(data.names)))
        target, weight = data.class_index[:, None] == self.present, data.weights[:, None]
        totals = data.totals[self.present]
        odds = np.allclose(self.start, np.log(totals[1:] / totals[0]))
        yield "it starts at the classes' log odds", odds
        logits, newton = np.tile(self.start, (len(data), 1)), True
        for root in self.root.tolist():
            p = np.exp(log_softmax(as_scores(logits)))
            g, h = weight * (p - target), weight * p * (1 - p)
            penalty = self.ridge * np.sqrt(h.sum(axis=0)) + 1e-100
            for node, rows in self.arrivals(root, x):
                if node < 0:
                    step = -g[rows].sum(axis=0) / (h[rows].sum(axis=0) + penalty)
                    step = self.rate * step.clip(-MAX_STEP, MAX_STEP)
                    wanted = step[1:] if len(step) == 2 else step[1:] - step[0]
                    error = np.abs(self.value[~node] - wanted).max(initial=0)
                    newton &= len(rows) > 0 and bool(error < 1e-6)
                    logits[rows] += self.value[~node]
        yield "each leaf is the Newton step of the training rows that reach it", newton
        yield "no threshold is a training value", self.hides_values(x)

    def c_form(self, c: Program) -> str:
        from ..c.ensemble import leaf_sums_form

        body = f"""
            p[0] = 0;
            {leaf_sums_form(c, self)}(x, p + 1);
            for (int k = 1; k < {len(self.present)}; k++) p[k] += start[k - 1];
            softmax(p, {len(self.present)});
        """
        about = "Gradient boosting: the leaves add to the log odds against the first class."
        return c.function("boosting", about, body, start=self.start)


def fit_boosting(
    data: Dataset,
    *,
    rounds: int = 100,
    rate: float = 0.1,
    depth: int = 5,
    ridge: float = 0.3,
    bins: int | None = None,
    tries: int | None = None,
    draws: int | None = None,
    rng: Rng,
) -> Boosting:
    """Fit gradient-boosted trees.

    Args:
        data: the training rows.
        rounds: how many trees to grow.
        rate: the share of each Newton step that is taken.
        depth: of each tree, at most 8.
        ridge: shrinks the leaves. The penalty is this times the root of the loss's curvature.
        bins: how many each tree cuts a column into, at places of its own; at most 256. By
            default 4, rising with the rows to 13 at 100,000.
        tries: the features that a tree may use; by default half, but fewer on wide tables.
        draws: about how many rows choose a tree's splits; by default 30 times the root of all.
        rng: a seed or a Generator.

    Returns:
        The model. Its `importance` is each column's share of the fall in the loss.

    >>> data = ri.read_table("hypothyroid")
    >>> scores = ri.cross_validate(ri.fit_boosting, data, folds=3, rng=0)
    >>> scores.auc > 0.98
    True
    """
    from ..algorithms.boosting import boosting
    from .features import features_of, real_count, splits_of

    check_count("rounds", rounds)
    check_count("depth", depth)
    check_count("bins", 2 if bins is None else bins, 2)
    check_count("tries", 1 if tries is None else tries)
    check_count("draws", 1 if draws is None else draws)
    check_number("depth", depth, most=MAX_DEPTH)
    check_number("bins", bins or 2, most=256)
    check_number("rate", rate, most=1)
    check_number("ridge", ridge)
    data = as_trained(data)
    features, present = features_of(data), np.flatnonzero(data.counts)
    d, real = len(features.source), real_count(data)
    start, grown = boosting(
        features.bins.codes,
        np.searchsorted(present, data.class_index),
        data.weights,
        rounds=rounds,
        rate=rate,
        depth=depth,
        ridge=ridge,
        bins=bins or max(4, round(0.75 * real**0.25)),
        tries=tries or max(5, round(min(d / 2, 4 * d**0.5))),
        draws=draws or min(real / 2, 30 * real**0.5),
        rng=generator(rng),
    )
    value = grown.value
    if len(present) != 2:  # from a score for each class to log odds against the first
        start, value = start[1:] - start[0], value[:, 1:] - value[:, :1]
    splits = splits_of(grown, features)
    return Boosting(
        data.schema, present, *splits, grown.child, value, start, float(rate), float(ridge)
    )
