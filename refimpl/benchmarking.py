"""`benchmark`: is one method better than another, over many tables?"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from .data.dataset import Dataset
from .errors import InputError, SettingError, check_choice, check_count, listing
from .evaluation.grid import run_grid
from .evaluation.jobs import Failure, Progress, attempt, run_all
from .evaluation.methods import LEARNERS, SAMPLERS, UNBALANCED, Method, named
from .evaluation.ranks import Duel, by_source, duels, mean_ranks
from .evaluation.splits import make_splits
from .io.table import read_table
from .metrics.catalogue import Metric, find_metric
from .randomness import Rng, root_seed
from .records import Array, record

if TYPE_CHECKING:
    from concurrent.futures import Executor

DEFAULT_SAMPLERS = ("random-undersample", "random-oversample", "smote")
DEFAULT_CLASSIFIERS = ("logistic", "naive-bayes", "knn")
Cell = tuple[str, str]  # sampler and classifier


@record
class TableScores:
    """The grid on one table. It is left out of the ranking if it has an `error`."""

    name: str
    rows: int
    positives: int  # rows in the rarest class
    scores: dict[Cell, float]
    failures: dict[Cell, Failure]  # the cells that have no score
    notes: tuple[str, ...]
    error: str | None = None


@record
class Standing:
    """How one sampler and classifier did over all tables."""

    sampler: str
    classifier: str
    mean: float
    mean_rank: float  # among all methods; 1 is the best
    baseline: str  # the sampler that it is tested against, with the same classifier
    duel: Duel | None  # None for the baselines themselves

    @property
    def name(self) -> str:
        return f"{self.classifier}, {self.sampler}"


@record
class Benchmark:
    """Every table's scores, and the methods' standings."""

    metric: Metric
    folds: int
    repeats: int
    tables: tuple[TableScores, ...]
    methods: tuple[Standing, ...]
    scores: Array  # ranked tables (or sources) x methods
    notes: tuple[str, ...]

    def __str__(self) -> str:
        from .report.benchmark import benchmark_text

        return benchmark_text(self)

    def _repr_html_(self) -> str:
        from .report.benchmark import benchmark_fragment

        return benchmark_fragment(self)


def benchmark(
    tables: Any,
    samplers: Any = DEFAULT_SAMPLERS,
    classifiers: Any = DEFAULT_CLASSIFIERS,
    *,
    metric: str | Metric = "auc",
    against: str | None = None,
    sources: Mapping[str, str] | None = None,
    folds: int = 10,
    repeats: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> Benchmark:
    """Run the same grid on each table, then rank the methods and test them (Demšar 2006).

    Args:
        tables: A list, or `{name: table}`. A table is a Dataset, a path, a bundled name, or a
            function that loads one. A table that fails is reported, and the rest go on.
        samplers: Names such as "smote:k=3", functions, or `{name: function}`, as for `compare`.
        classifiers: The same for learners.
        metric: What is ranked: a name, or a `Metric` of your own.
        against: The sampler that the others are tested against. By default it is the better of
            "none" and "threshold", which are always run.
        sources: `{table's name: source}`. Tables of one source are averaged and count once.
        folds: Stratified folds on each table.
        repeats: Shuffles of the folds.
        executor: Any `concurrent.futures` executor. Each table is one job.
        progress: True, or a function of `(done, total)`.
        rng: A seed or Generator. With a seed, each table gets the folds that `compare` gives it.

    Returns:
        A `Benchmark`, which prints as a table.

    >>> result = ri.benchmark(["haberman", "hepatitis"], "smote", "logistic", rng=0)
    >>> [method.sampler for method in result.methods], result.scores.shape
    (['none', 'threshold', 'smote'], (2, 3))
    """
    check_count("folds", folds, 2)
    check_count("repeats", repeats)
    metric, loaders = find_metric(metric), _loaders(tables)
    grid = named(samplers, SAMPLERS, "sampler"), named(classifiers, LEARNERS, "classifier")
    if against is not None:
        check_choice("against", against, [*UNBALANCED, *grid[0]])
    if unknown := [name for name in sources or {} if name not in loaders]:
        raise SettingError(f"sources names {listing(unknown)}, which is not among the tables")
    seed = int(rng) if isinstance(rng, Integral) else root_seed(rng)
    run = partial(_score_table, *grid, metric, folds, repeats, seed)
    found = run_all([partial(run, *entry) for entry in loaders.items()], executor, progress)

    # A method that has no score on any table is left out, so that it does not take them all along.
    cells = [(sampler, classifier) for classifier in grid[1] for sampler in (*UNBALANCED, *grid[0])]
    cells = [cell for cell in cells if any(cell in table.scores for table in found)]
    never = {cell: why for t in found for cell, why in t.failures.items() if cell not in cells}
    notes = [
        f"{c} with {s} has no score on any table: {why.reason}" for (s, c), why in never.items()
    ]
    found = [_checked(table, cells) for table in found]
    ranked = {t.name: [t.scores[cell] for cell in cells] for t in found if not t.error}
    if not ranked or not cells:
        reason = next((f"{t.name}: {t.error}" for t in found if t.error), None) or notes[0]
        raise InputError(f"no table could be scored; {reason}")
    scores = by_source(np.array(list(ranked.values())), list(ranked), sources or {})
    methods = _standings(scores, cells, against, metric.direction)
    notes += [f"{t.name} is left out: {t.error}" for t in found if t.error]
    return Benchmark(metric, folds, repeats, tuple(found), methods, scores, tuple(notes))


def _loaders(tables: Any) -> dict[str, Dataset | Callable[[], Dataset]]:
    """Each table by name. Files are read where their job runs, so only one is held at a time."""
    is_path = (str, os.PathLike)
    if not isinstance(tables, Mapping):
        listed = [tables] if isinstance(tables, (Dataset, *is_path)) else list(tables)
        names = [str(t) if isinstance(t, is_path) else f"table {i}" for i, t in enumerate(listed)]
        if repeated := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            raise InputError(f"{listing(repeated)} is listed twice, and would count twice")
        tables = dict(zip(names, listed))
    if not tables:
        raise InputError("a benchmark needs at least one table")
    return {
        str(name): partial(read_table, table) if isinstance(table, is_path) else table
        for name, table in tables.items()
    }


def _score_table(
    samplers: Mapping[str, Method],
    learners: Mapping[str, Method],
    metric: Metric,
    folds: int,
    repeats: int,
    seed: int,
    name: str,
    table: Dataset | Callable[[], Dataset],
) -> TableScores:
    def run() -> TableScores:
        data = table() if callable(table) else table
        splits = make_splits(data, folds, repeats, seed)
        find_metric(metric, data.schema)  # some need two classes
        scores, failures = {}, {}
        for result in run_grid(splits, samplers, [1.0], learners, None, None):
            cell = result.sampler, result.classifier
            value = result.scores.estimate(metric).value if result.scores else np.nan
            if np.isnan(value):
                failures[cell] = Failure(result.error or f"its {metric} is undefined")
            else:
                scores[cell] = value
        notes = data.notes + splits.notes
        return TableScores(name, len(data), int(data.counts.min()), scores, failures, notes)

    outcome = attempt(run)
    if isinstance(outcome, Failure):
        return TableScores(name, 0, 0, {}, {}, (), outcome.reason)
    return outcome


def _checked(table: TableScores, cells: Sequence[Cell]) -> TableScores:
    """Ranks need every method's score, so a table that lacks one gets that as its error."""
    for sampler, classifier in cells:
        if failure := table.failures.get((sampler, classifier)):
            return replace(table, error=f"{classifier} with {sampler}: {failure.reason}")
    return table


def _standings(
    scores: Array, cells: Sequence[Cell], against: str | None, sign: int
) -> tuple[Standing, ...]:
    means, ranks = scores.mean(axis=0), mean_ranks(scores, sign)
    baselines = UNBALANCED if against is None else (against,)
    baseline = {}  # the column that each tested column is set against
    for j, (sampler, classifier) in enumerate(cells):
        rivals = [i for i, c in enumerate(cells) if c[0] in baselines and c[1] == classifier]
        if rivals and sampler not in baselines:
            baseline[j] = max(rivals, key=lambda i: sign * means[i])
    duel = dict(zip(baseline, duels(scores, list(baseline.items()), sign)))
    return tuple(
        Standing(s, c, float(means[j]), float(ranks[j]), cells[baseline.get(j, j)][0], duel.get(j))
        for j, (s, c) in enumerate(cells)
    )
