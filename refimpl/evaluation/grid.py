"""Samplers x ratios x classifiers on the same folds, resampling each training fold only once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..classifiers.model import Learner, decide
from ..errors import InputError, SettingError, check_number
from ..records import record
from ..samplers.learners import fit_resampled, with_sampler
from ..samplers.resampled import Sampler
from ..settings import bind, open_settings
from .cross_validation import Predictions, gather, predictions
from .jobs import Failure, Progress, attempt, run_all
from .methods import UNBALANCED
from .scores import Scores
from .splits import Splits
from .thresholds import at_prevalence

if TYPE_CHECKING:
    from concurrent.futures import Executor

Cell = tuple[str, float | None, str]  # sampler, ratio, classifier
Fits = dict[Cell, Predictions | Failure]  # in one fold


@record
class Result:
    """One cell of a comparison: its scores, or why it could not be fitted."""

    sampler: str
    ratio: float | None  # None where the sampler takes none, or has its own
    classifier: str
    scores: Scores | None
    error: str | None = None

    @property
    def is_balanced(self) -> bool:
        return self.sampler not in UNBALANCED

    @property
    def method(self) -> str:
        """The sampler, with its ratio unless that is 1."""
        return self.sampler if self.ratio in (None, 1) else f"{self.sampler} at {self.ratio:g}"

    @property
    def name(self) -> str:
        return (
            f"{self.classifier} with {self.method}" if self.sampler != "none" else self.classifier
        )

    def learner(self, samplers: Mapping[str, Sampler], learners: Mapping[str, Learner]) -> Learner:
        """What was fitted in this cell, given the methods of its grid."""
        if not self.is_balanced:
            return learners[self.classifier]
        sampler = bind(samplers[self.sampler], ratio=self.ratio)
        return with_sampler(sampler, learners[self.classifier])


def run_grid(
    splits: Splits,
    samplers: Mapping[str, Sampler],
    ratios: Sequence[float],
    learners: Mapping[str, Learner],
    executor: Executor | None,
    progress: Progress | None,
) -> list[Result]:
    """For each learner: no resampling, the moved threshold, then each sampler at each ratio."""
    for asked in ratios:
        check_number("ratio", asked, most=1)
    if not learners or not len(ratios):
        raise SettingError("a comparison needs at least one classifier and one ratio")
    methods: list[tuple[str, float | None]] = [(name, None) for name in UNBALANCED]
    work = [partial(_unbalanced, learners=learners)]
    for name, sampler in samplers.items():
        for ratio in dict.fromkeys(ratios) if "ratio" in open_settings(sampler) else [None]:
            methods.append((name, ratio))
            bound = sampler if ratio is None else partial(sampler, ratio=ratio)
            work.append(partial(_balanced, method=(name, ratio), sampler=bound, learners=learners))
    jobs = [partial(job, splits, key) for key in splits.keys for job in work]

    by_cell: dict[Cell, list[Predictions | Failure]] = defaultdict(list)
    for fits in run_all(jobs, executor, progress):
        for cell, fit in fits.items():
            by_cell[cell].append(fit)
    cells = [(*method, classifier) for classifier in learners for method in methods]
    results = [_result(splits, cell, by_cell.pop(cell)) for cell in cells]
    if all(result.scores is None for result in results):
        raise InputError(f"nothing could be fitted: {results[0].error}")
    return results


def _result(splits: Splits, cell: Cell, fits: list[Predictions | Failure]) -> Result:
    """A cell is scored only if it was fitted in every fold."""
    if failures := [fit for fit in fits if isinstance(fit, Failure)]:
        return Result(*cell, None, failures[0].reason)
    return Result(*cell, gather(splits, [fit for fit in fits if isinstance(fit, Predictions)]))


def _unbalanced(splits: Splits, key: tuple[int, int], learners: Mapping[str, Learner]) -> Fits:
    """One fit serves both "none" and "threshold"."""
    train, test = splits.rows(key)

    def plain_and_moved(learner: Learner) -> tuple[Predictions, Predictions]:
        model = learner(train, rng=splits.rng(key))
        plain = predictions(model, test)
        decided = decide(at_prevalence(model, train), plain.probabilities)
        return plain, replace(plain, decided=decided)

    fits: Fits = {}
    for classifier, learner in learners.items():
        pair = attempt(partial(plain_and_moved, learner))
        for i, name in enumerate(UNBALANCED):
            fits[name, None, classifier] = pair if isinstance(pair, Failure) else pair[i]
    return fits


def _balanced(
    splits: Splits,
    key: tuple[int, int],
    method: tuple[str, float | None],
    sampler: Sampler,
    learners: Mapping[str, Learner],
) -> Fits:
    """Resample one training fold, and fit every learner to it."""
    (train, test), rng = splits.rows(key), splits.rng(key)
    out = attempt(partial(sampler, train, rng=rng))
    if isinstance(out, Failure):
        return {(*method, classifier): out for classifier in learners}
    rows, notes = out.data, out.notes
    del train, out  # the fold and the rows' origin can take more memory than the rows

    def fit(learner: Learner) -> Predictions:
        # Each learner gets the stream as the sampler left it, just as under `with_sampler`.
        return predictions(fit_resampled(learner, rows, notes, deepcopy(rng)), test)

    return {(*method, name): attempt(partial(fit, learner)) for name, learner in learners.items()}
