"""The experiments of Košir, Bosnić and Kononenko: Tables 1 to 4.

Ten folds, the same for every method and run, with only the training folds balanced. SMOTERAND's
probabilities come from the classifier under test, once per fold for all ratios and runs.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..classifiers.mlp import Training, fit_mlp_stack
from ..classifiers.model import Model
from ..data.dataset import Dataset
from ..evaluation.cross_validation import Predictions, predictions
from ..evaluation.jobs import Progress, run_all
from ..evaluation.methods import LEARNERS, SAMPLERS, SHORTCUTS
from ..evaluation.splits import Splits, make_splits
from ..metrics.ranking import auc
from ..randomness import Rng, stream
from ..records import Array, record
from ..samplers.resampled import rarest
from ..settings import bind
from .published import RELIABILITY, RELIABILITY_METHODS

if TYPE_CHECKING:
    from concurrent.futures import Executor

PROTOCOLS = {1: ("svm", 5), 2: ("svm", 5), 3: ("mlp", 10), 4: ("svm", 1)}  # classifier and runs
Cell = tuple[str, float]  # method and ratio


@record
class Rerun:
    """One table's protocol on one data set."""

    table: int
    name: str
    cells: dict[Cell, Array]  # runs x (AUC, accuracy)
    recognised: float  # the share of minority rows that leave-one-out classifies correctly

    def auc(self, method: str, ratio: float) -> float:
        return float(self.cells[method, ratio][:, 0].mean())


def rerun(
    table: int,
    name: str,
    data: Dataset,
    *,
    misclassified: str = "floor",
    runs: int | None = None,
    folds: int = 10,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> Rerun:
    """Run the cells that the paper's `table` has for the set `name`, on `data`."""
    classifier, papers_runs = PROTOCOLS[table]
    runs = runs or papers_runs
    lines = RELIABILITY[table, name].items()
    cells = [
        (m, ratio) for ratio, line in lines for m, ran in zip(RELIABILITY_METHODS, line) if ran
    ]
    splits = make_splits(data, folds, 1, rng)
    jobs = [
        partial(_fold, splits, key, classifier, cells, runs, misclassified) for key in splits.keys
    ]
    results = run_all(jobs, executor, progress)
    truth = [data.class_index[splits.held_out(key)] for key in splits.keys]
    figures = {}
    for cell in cells:
        by_run = zip(*(fits[cell] for fits, _ in results))  # runs x folds
        figures[cell] = np.array([_measured(truth, parts) for parts in by_run])
    return Rerun(table, name, figures, float(np.mean([share for _, share in results])))


def _measured(truth: list[Array], parts: Sequence[Predictions]) -> tuple[float, float]:
    """One run's AUC, averaged over the folds that have one, and its pooled accuracy."""
    aucs = [auc(y, part.ranks[:, 1]) for y, part in zip(truth, parts) if np.ptp(y)]
    right = np.concatenate([y == part.decided for y, part in zip(truth, parts)])
    return sum(aucs) / (len(aucs) or np.nan), float(right.mean())


def _fold(
    splits: Splits,
    key: tuple[int, int],
    classifier: str,
    cells: Sequence[Cell],
    runs: int,
    reading: str,
) -> tuple[dict[Cell, list[Predictions]], float]:
    """Each cell's predictions in each run, and the share of rare rows that are recognised."""
    train, test = splits.rows(key)
    rare = rarest(train)
    rows, own = train.rows_of(rare), np.ones(len(train))
    own[rows] = SHORTCUTS[classifier](train, rows, rng=splits.rng(key))[:, rare]

    def fit(method: str, ratio: float) -> list[Predictions]:
        rng, tables = stream(splits.seed, 2, key[1]), [train] * runs
        if method != "none":
            sampler = bind(SAMPLERS[method], ratio=ratio, probabilities=own, misclassified=reading)
            tables = [sampler(train, rng=rng).data for _ in range(runs)]
        return [predictions(model, test) for model in _fit_runs(classifier, tables, rng)]

    plain = fit("none", 1)
    fits = {cell: plain if cell[0] == "none" else fit(*cell) for cell in cells}
    return fits, float((own[rows] >= 0.5).mean())


def _fit_runs(classifier: str, tables: list[Dataset], rng: np.random.Generator) -> Sequence[Model]:
    """The runs' networks train as one stack, unless levels could make their shapes differ."""
    if classifier == "mlp" and not tables[0].categorical.any():
        return fit_mlp_stack(tables, np.array([data.weights for data in tables]), rng, Training())
    return [LEARNERS[classifier](data, rng=rng) for data in tables]


def claims(run: Rerun) -> list[tuple[str, Array]]:
    """What the paper concludes from this table, each with the AUC by which it holds in each run.

    A method is judged at its best ratio, as in the paper. Balancing as a whole is judged by the
    mean of its cells, since the best of many would beat no balancing by chance.
    """
    aucs = {cell: figures[:, 0] for cell, figures in run.cells.items()}
    unbalanced = aucs["none", 0.5]
    balanced = [runs for (method, _), runs in aucs.items() if method != "none"]

    def is_best(method: str) -> tuple[str, Array]:
        own = max((runs for (m, _), runs in aucs.items() if m == method), key=np.mean)
        rival = max((runs for (m, _), runs in aucs.items() if m != method), key=np.mean)
        return f"{method} gives the best AUC", own - rival

    if run.table == 2:
        return [is_best("smoterand-desc")]
    if (run.table, run.name) == (4, "carotid95"):
        return [("all balancing lowers AUC", unbalanced - max(balanced, key=np.mean))]
    gain = np.mean(balanced, axis=0) - unbalanced
    return [("balancing raises AUC", gain), is_best("smoterand-asc")]
