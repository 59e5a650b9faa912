"""Samplers x ratios x classifiers on the same folds, resampling each training fold only once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ..classifiers.model import Learner, decide
from ..errors import InputError, SettingError, check_number
from ..records import record
from ..samplers.learners import fit_resampled, with_sampler
from ..samplers.resampled import Sampler
from ..settings import bind, open_settings
from .cross_validation import Predictions, gather, predictions
from .jobs import Progress, run_all
from .methods import UNBALANCED
from .scores import Scores
from .splits import Splits
from .thresholds import at_prevalence

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")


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
    for ratio in ratios:
        check_number("ratio", ratio, most=1)
    if not learners or not len(ratios):
        raise SettingError("a comparison needs at least one classifier and one ratio")
    rows: list[tuple[str, float | None]] = [(name, None) for name in UNBALANCED]
    work = [partial(_unbalanced, learners=learners)]
    for name, sampler in samplers.items():
        for level in dict.fromkeys(ratios) if "ratio" in open_settings(sampler) else [None]:
            rows.append((name, level))
            bound = sampler if level is None else partial(sampler, ratio=level)
            work.append(partial(_balanced, sampler=bound, learners=learners))
    jobs = [partial(job, splits, key) for key in splits.keys for job in work]
    cells = [cell for cells in run_all(jobs, executor, progress) for cell in cells]
    results = []
    for column, classifier in enumerate(learners):
        for row, (name, level) in enumerate(rows):
            parts = cells[row * len(learners) + column :: len(rows) * len(learners)]
            fitted = [part for part in parts if not isinstance(part, str)]
            error = next((part for part in parts if isinstance(part, str)), None)
            scores = None if error else gather(splits, fitted)
            results.append(Result(name, level, classifier, scores, error))
    if all(result.scores is None for result in results):
        raise InputError(f"nothing could be fitted: {results[0].error}")
    return results


def _unbalanced(
    splits: Splits, key: tuple[int, int], learners: Mapping[str, Learner]
) -> list[Predictions | str]:
    """One fit serves both "none" and "threshold"."""
    train, test = splits.rows(key)

    def both(learner: Learner) -> tuple[Predictions, Predictions]:
        model = learner(train, rng=splits.rng(key))
        plain = predictions(model, test)
        return plain, replace(
            plain, decided=decide(at_prevalence(model, train), plain.probabilities)
        )

    pairs = [_attempt(partial(both, learner)) for learner in learners.values()]
    return [pair if isinstance(pair, str) else pair[i] for i in (0, 1) for pair in pairs]


def _balanced(
    splits: Splits, key: tuple[int, int], sampler: Sampler, learners: Mapping[str, Learner]
) -> list[Predictions | str]:
    (train, test), rng = splits.rows(key), splits.rng(key)
    out = _attempt(lambda: sampler(train, rng=rng))
    if isinstance(out, str):
        return [out] * len(learners)

    def fit(learner: Learner) -> Predictions:
        # Each learner gets the stream as the sampler left it, just as under `with_sampler`.
        return predictions(fit_resampled(learner, out, deepcopy(rng)), test)

    return [_attempt(partial(fit, learner)) for learner in learners.values()]


def _attempt(work: Callable[[], T]) -> T | str:
    """The result, or why there is none. A user's own method may raise anything."""
    try:
        return work()
    except SettingError:
        raise
    except Exception as error:
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
