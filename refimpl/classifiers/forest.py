"""Extra trees, the random forest and the balanced random forest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.duplicates import distinct_rows
from ..errors import check_choice, check_count, check_number
from ..randomness import Rng, generator
from ..records import Array, record
from .ensemble import Ensemble
from .model import Check, balancing, over_all_classes

if TYPE_CHECKING:
    from ..c.program import Program

METHODS = {"extra-trees": "Extra trees", "random-forest": "Random forest"}


@record
class Forest(Ensemble):
    """The mean of the leaves, which hold shares of the classes `present`. Equal leaves are one."""

    citation: ClassVar[str] = "Breiman 2001; Geurts, Ernst and Wehenkel 2006"

    prior: Array  # the class shares that the trees were given
    method: str
    balanced: bool

    def probabilities(self, encoded: Array) -> Array:
        p = self.leaf_sums(encoded) / len(self.root)
        return over_all_classes(p.T, self.present, self.schema)

    def describe(self) -> Iterator[str]:
        size = f"{len(self.root):,} trees with {len(self.column):,} splits in all"
        rows = ", each on a balanced bootstrap" if self.balanced else ""
        yield f"{METHODS[self.method]}: {size}{rows}."
        yield from self.describe_columns()

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        from .features import ranked

        x, _ = ranked(as_trained(data), np.arange(len(data.names)))
        y = np.searchsorted(self.present, data.class_index)
        shares = (self.value >= 0).all() and np.allclose(self.value.sum(axis=1), 1)
        yield "each leaf holds class shares", bool(shares)
        mixed = seen = True
        for root in self.root.tolist():
            for node, rows in self.arrivals(root, x):
                arrived = np.bincount(y[rows], minlength=len(self.present)) > 0
                if node >= 0:
                    mixed &= bool(arrived.sum() > 1)
                else:
                    seen &= bool(arrived[self.value[~node] > 0].all())
        yield "rows of several classes reach each split", mixed
        yield "each class in a leaf has a training row that reaches it", seen
        yield "no threshold is a training value", self.hides_values(x)

    def c_form(self, c: Program) -> str:
        from ..c.ensemble import leaf_sums_form

        body = f"""
            {leaf_sums_form(c, self)}(x, p);
            normalise(p, {len(self.present)});
        """
        return c.function("forest", "A forest: the mean of the leaves' class shares.", body)


def fit_forest(
    data: Dataset,
    *,
    trees: int = 100,
    method: str = "extra-trees",
    balanced: bool = False,
    tries: int | None = None,
    min_rows: float | None = None,
    draws: int | None = None,
    rng: Rng,
) -> Forest:
    """Fit extra trees or a random forest.

    Args:
        data: the training rows.
        trees: how many to grow.
        method: "extra-trees" cuts at random; "random-forest" bootstraps, and finds the best cuts.
        balanced: grow each tree on a bootstrap with as many rows of each class as the rarest has.
        tries: the features tried in a node; by default 1.5 times the root of their number.
        min_rows: a smaller node is not split; by default 8, or 1/200 of a tree's rows if more.
        draws: the most rows of one class in a tree; by default 15 times the root of all rows.
        rng: a seed or a Generator.

    Returns:
        The model. Its `importance` is each column's share of the fall in Gini impurity.

    >>> data = ri.read_table("hypothyroid")
    >>> model = ri.fit_forest(data, rng=0)
    >>> sorted(data.names[j] for j in model.importance.argsort()[-3:])
    ['FTI', 'TSH', 'TT4']
    """
    from ..algorithms.forest import forest
    from .features import features_of, real_count, splits_of

    check_count("trees", trees)
    check_choice("method", method, METHODS)
    check_count("tries", 1 if tries is None else tries)
    check_count("draws", 1 if draws is None else draws)
    check_number("min_rows", 1 if min_rows is None else min_rows)
    data = as_trained(data)
    features, present = features_of(data), np.flatnonzero(data.counts)
    counts, totals = data.counts[present], data.totals
    drawn = np.minimum(counts, draws or round(15 * real_count(data) ** 0.5))
    if balanced:
        drawn = np.full(len(present), drawn.min())
        totals[present] /= counts
    grown = forest(
        features.bins.codes,
        np.searchsorted(present, data.class_index),
        data.weights,
        trees=trees,
        tries=tries or int(np.ceil(1.5 * len(features.source) ** 0.5)),
        min_rows=min_rows or max(8, drawn.sum() / 200),
        draws=drawn,
        extra=method == "extra-trees",
        balanced=balanced,
        rng=generator(rng),
    )
    first, leaf = distinct_rows(grown.value)
    root, child = (
        np.where(node < 0, ~leaf[np.maximum(~node, 0)], node) for node in (grown.root, grown.child)
    )
    splits = splits_of(grown._replace(root=root), features)
    value, prior = grown.value[first], totals / totals.sum()
    return Forest(data.schema, present, *splits, child, value, prior, method, bool(balanced))


@balancing
def fit_balanced_forest(data: Dataset, *, trees: int = 100, rng: Rng) -> Forest:
    """Chen, Liaw and Breiman's (2004) forest: each tree has a bootstrap with equal classes.

    Args:
        data: the training rows.
        trees: how many to grow.
        rng: a seed or a Generator.

    Returns:
        The model, whose probabilities assume that the classes are equally common.
    """
    return fit_forest(data, trees=trees, method="random-forest", balanced=True, min_rows=2, rng=rng)
