"""`compare`: does balancing help on this data, which method, and can the number be trusted?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.dataset import Dataset, check_real
from ..errors import check_number
from ..metrics.catalogue import Metric, find_metric
from ..randomness import Rng
from ..records import Array, record
from .columns import column_aucs
from .costs import affordable
from .grid import Result, run_grid
from .jobs import Progress
from .leaks import leak_remark
from .methods import LEARNERS, SAMPLERS, named
from .splits import Splits, make_splits
from .verdict import MARGIN, Verdict, judge
from .wording import worded

if TYPE_CHECKING:
    from concurrent.futures import Executor

DEFAULT_SAMPLERS = (
    "random-undersample",
    "random-oversample",
    "smote",
    "smoterand-asc",
    "smoterand-desc",
    "mds",
)
DEFAULT_CLASSIFIERS = ("logistic", "naive-bayes", "knn", "forest")

# Repeats narrow differences by up to a fifth. By default there are as many as fit both allowances.
MOST_REPEATS = 3
POSITIVES_IN_ALL_REPEATS = 1_200
VALUES_IN_ALL_REPEATS = 120_000


@record
class Comparison:
    """Every cell's scores on the same folds, and the verdict. Printing it gives both."""

    splits: Splits
    results: tuple[Result, ...]
    column_aucs: Array  # of each column alone
    verdict: Verdict
    notes: tuple[str, ...]

    @property
    def metric(self) -> str:
        """The name of the metric that was tested."""
        return self.verdict.metric.name

    def result(self, sampler: str, classifier: str, ratio: float | None = None) -> Result:
        """One cell; without `ratio`, the first that matches."""
        for r in self.results:
            if (r.sampler, r.classifier) == (sampler, classifier) and ratio in (None, r.ratio):
                return r
        raise KeyError((sampler, classifier, ratio))

    def __str__(self) -> str:
        from ..report.summary import to_text

        return to_text(self).rstrip()

    def _repr_html_(self) -> str:
        from ..report.notebook import comparison_html

        return comparison_html(self)


def compare(
    data: Dataset,
    samplers: Any = None,
    classifiers: Any = None,
    *,
    ratios: Sequence[float] | float = 1.0,
    metric: str | Metric = "auc",
    margin: float = MARGIN,
    folds: int = 10,
    repeats: int | None = None,
    test: Dataset | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> Comparison:
    """Cross-validate samplers x ratios x classifiers, always beside "none" and "threshold".

    Args:
        data: The original rows.
        samplers, classifiers: Names such as "smote:k=3", functions, or `{name: function}`. The
            defaults leave out what would be too slow for the table, and `notes` says so.
        ratios: The smaller class over the larger, after resampling.
        metric: What the verdict is on: a name, or your own `Metric`.
        margin: The least gain in it that is useful.
        folds: How many parts the rows are cut into.
        repeats: How often they are shuffled and cut. By default 3, falling to 1 as the positives
            and the table grow.
        test: Separate rows to score one fit on, in place of folds.
        executor: Any `concurrent.futures` executor, to run the fits.
        progress: Called with `(done, total)`; True shows a counter.
        rng: A seed or a Generator.

    Returns:
        `results` (one for each cell), the `verdict`, and `notes`.

    >>> result = ri.compare(ri.read_table("hypothyroid"), "smote", "c45", rng=0)
    >>> [(c.classifier, c.finding) for c in result.verdict.classifiers]
    [('c45', 'undecided')]
    """
    check_real(data)
    check_number("margin", margin, zero=True)
    metric = find_metric(metric, data.schema)
    samplers, classifiers, left_out = with_defaults(data, samplers, classifiers)
    balancers = named(samplers, SAMPLERS, "sampler")
    learners = named(classifiers, LEARNERS, "classifier")
    splits = make_splits(
        data, folds, default_repeats(data) if repeats is None else repeats, rng, test
    )

    results = run_grid(splits, balancers, np.ravel(ratios).tolist(), learners, executor, progress)
    alone = column_aucs(splits)
    remarks = [_best_column(data, alone)]
    if failed := [r for r in results if r.error]:
        remarks.append(f"{len(failed)} of {len(results)} cells could not be fitted.")
    auc, top = max(((r.scores.auc, r) for r in results if r.scores), key=lambda pair: pair[0])
    leak = leak_remark(top.learner(balancers, learners), splits, alone, auc)
    verdict = worded(judge(results, metric, margin), remarks, leak)
    notes = left_out + splits.notes + _notes(results)
    return Comparison(splits, tuple(results), alone, verdict, notes)


def with_defaults(
    data: Dataset, samplers: Any, classifiers: Any
) -> tuple[Any, Any, tuple[str, ...]]:
    """The methods as given, with the affordable defaults in place of None; and notes on those."""
    notes: tuple[str, ...] = ()
    if samplers is None:
        samplers, notes = affordable(DEFAULT_SAMPLERS, data, "samplers")
    if classifiers is None:
        classifiers, more = affordable(DEFAULT_CLASSIFIERS, data, "classifiers")
        notes += more
    return samplers, classifiers, notes


def default_repeats(data: Dataset) -> int:
    """Fewer with more positives, which need them less, and on a larger table, where they cost."""
    by_positives = POSITIVES_IN_ALL_REPEATS // max(int(data.counts.min()), 1)
    by_size = VALUES_IN_ALL_REPEATS // data.encoded.size
    return max(1, min(MOST_REPEATS, by_positives, by_size))


def _best_column(data: Dataset, alone: Array) -> str:
    if np.isnan(alone).all():
        return "No fold holds two classes, so AUC is undefined; use fewer folds."
    best = int(np.nanargmax(alone))
    return f"The best single column, {data.names[best]!r}, has AUC {alone[best]:.3f} alone."


def _notes(results: list[Result]) -> tuple[str, ...]:
    """Each note once per sampler, naming the classifiers unless all of them have it."""
    classifiers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for r in results:
        if r.sampler != "threshold":  # it is the same fit as "none"
            for note in r.scores.notes if r.scores else [f"not fitted: {r.error}"]:
                classifiers[r.method, note].append(r.classifier)
    everyone = len({r.classifier for r in results})
    return tuple(
        f"{method}: {note}"
        if len(names) == everyone
        else f"{method} with {', '.join(names)}: {note}"
        for (method, note), names in classifiers.items()
    )
