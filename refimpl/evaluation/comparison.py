"""`compare`: does balancing help on this data, which method, and can the number be trusted?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..classifiers.model import Learner
from ..data.dataset import Dataset
from ..errors import listing
from ..randomness import Rng
from ..records import Array, record
from ..samplers.resampled import Sampler
from .columns import GIVES_AWAY, column_aucs, relied_on
from .grid import Result, run_grid
from .jobs import Progress
from .methods import LEARNERS, SAMPLERS, named
from .scores import metric_name
from .splits import Splits, make_splits
from .verdict import Verdict, judge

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
DEFAULT_CLASSIFIERS = ("logistic", "naive-bayes", "knn")


@record
class Comparison:
    """Every cell's scores on the same folds, and the verdict."""

    splits: Splits
    metric: str
    results: tuple[Result, ...]
    column_aucs: Array  # of each column alone
    verdict: Verdict
    notes: tuple[str, ...]

    def result(self, sampler: str, classifier: str, ratio: float | None = None) -> Result:
        """One cell; without `ratio`, the first that matches."""
        for r in self.results:
            if (r.sampler, r.classifier) == (sampler, classifier) and ratio in (None, r.ratio):
                return r
        raise KeyError((sampler, classifier, ratio))


def compare(
    data: Dataset,
    samplers: Any = DEFAULT_SAMPLERS,
    classifiers: Any = DEFAULT_CLASSIFIERS,
    *,
    ratios: Sequence[float] | float = 1.0,
    metric: str = "auc",
    folds: int = 10,
    repeats: int = 1,
    test: Dataset | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> Comparison:
    """Cross-validate samplers x ratios x classifiers, always beside "none" and "threshold".

    Methods are names such as "smote:k=3", functions, or `{name: function}`. With `test`, each is
    fitted once on `data` and scored there. `progress(done, total)` is called as work finishes.
    """
    splits = make_splits(data, folds, repeats, rng, test)
    metric = metric_name(metric, splits)
    balancers = named(samplers, SAMPLERS, "sampler")
    learners = named(classifiers, LEARNERS, "classifier")
    results = run_grid(splits, balancers, np.ravel(ratios).tolist(), learners, executor, progress)
    alone = column_aucs(splits)
    remarks = _column_remarks(splits, results, alone, balancers, learners)
    if failed := [r for r in results if r.error]:
        remarks.append(f"{len(failed)} of {len(results)} cells could not be fitted.")
    verdict = judge(results, metric, int(splits.scored.counts.min()), remarks)
    return Comparison(
        splits, metric, tuple(results), alone, verdict, splits.notes + _notes(results)
    )


def _column_remarks(
    splits: Splits,
    results: list[Result],
    alone: Array,
    samplers: Mapping[str, Sampler],
    learners: Mapping[str, Learner],
) -> list[str]:
    if np.isnan(alone).all():
        return ["No fold holds two classes, so AUC is undefined; use fewer folds."]
    names, order = splits.data.names, np.argsort(-alone, kind="stable")
    lines = [f"The best single column, {names[order[0]]!r}, has AUC {alone[order[0]]:.3f} alone."]
    value, top = max(((r.scores.auc, r) for r in results if r.scores), key=lambda pair: pair[0])
    if (value := max(value, alone[order[0]])) >= GIVES_AWAY:
        suspects = [names[j] for j in order if alone[j] >= GIVES_AWAY - 0.02]
        if not suspects:
            learner = top.learner(samplers, learners)
            suspects = relied_on(learner, splits) or [names[j] for j in order[:3]]
        lines.append(
            f"Likely leak: an AUC of {value:.3f} is near-perfect, and comes from "
            f"{listing(suspects)}. Check that these are known before the outcome and do not "
            "define it, and that no patient has rows in several folds."
        )
    return lines


def _notes(results: list[Result]) -> tuple[str, ...]:
    """Each note once per sampler, naming the classifiers unless all of them have it."""
    who: dict[tuple[str, str], list[str]] = {}
    for r in results:
        if r.sampler != "threshold":
            for note in r.scores.notes if r.scores else [f"not fitted: {r.error}"]:
                who.setdefault((r.method, note), []).append(r.classifier)
    everyone = len({r.classifier for r in results})
    return tuple(
        f"{method}{(' with ' + ', '.join(names)) * (len(names) < everyone)}: {note}"
        for (method, note), names in who.items()
    )
