"""`fit_best`: choosing a classifier, a sampler and a threshold by inner cross-validation."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..algorithms.metrics import auc, average_precision
from ..classifiers.adjusted import class_shares
from ..classifiers.model import Learner
from ..classifiers.out_of_fold import inner_folds
from ..classifiers.selected import Selected
from ..data.dataset import Dataset, check_real
from ..errors import InputError, SettingError
from ..randomness import Rng, root_seed, stream
from ..records import Array
from ..samplers.learners import with_sampler
from .calibration import calibrated, check_calibrable
from .costs import affordable
from .cross_validation import Predictions, predictions
from .jobs import Failure, attempt, run_all
from .methods import LEARNERS, SAMPLERS, named
from .splits import Splits
from .thresholds import Rule, at_rule

if TYPE_CHECKING:
    from concurrent.futures import Executor

CLASSIFIERS = ("logistic", "mlp", "boosting", "forest")  # smallest first; none holds training rows
PRACTICALLY_SAME = 0.005  # in AUC plus average precision
ENOUGH = 1_000  # held-out rows of the rarest class, which tell AUCs apart to about that much

Name = tuple[str, str]  # sampler, classifier


def fit_best(
    data: Dataset,
    *,
    samplers: Any = (),
    classifiers: Any = None,
    threshold: str | None = None,
    value: float | None = None,
    folds: int = 5,
    executor: Executor | None = None,
    rng: Rng,
) -> Selected:
    """Choose a model by inner cross-validation, refit it, calibrate it and set its threshold.

    The first candidate wins whose AUC plus average precision is within 0.005 of the best. To learn
    how well the result does, use `cross_validate(fit_best, data)`.

    Args:
        data: the original rows.
        samplers: names or functions. Each classifier is tried plain, and after each of these.
        classifiers: names or functions, the preferred first. By default logistic regression, the
            MLP, boosting and the forest.
        threshold: a rule of `with_threshold`; by default "g-mean", or "prevalence" for more than
            two classes.
        value: the rule's sensitivity or cost.
        folds: how many inner folds. Once those tried hold 1,000 rows of each class, the rest are
            skipped.
        executor: any `concurrent.futures` executor, to run the fits.
        rng: a seed or a Generator.

    Returns:
        The model, with the names of its `classifier` and `sampler`.

    >>> ri.fit_best(ri.read_table("hypothyroid"), rng=0).classifier in ("boosting", "forest")
    True
    """
    check_real(data)
    check_calibrable(data)
    rule = Rule(threshold or ("g-mean" if len(data.classes) == 2 else "prevalence"), value)
    rule.check_classes(data)
    notes: tuple[str, ...] = ()
    if classifiers is None:
        classifiers, notes = affordable(CLASSIFIERS, data, "classifiers")
    candidates = _candidates(samplers, classifiers)

    seed = root_seed(rng)
    splits = Splits(data, None, inner_folds(data, folds, seed)[None], seed)
    rarest = data.counts[data.counts > 0].min()
    keys = splits.keys[: int(np.ceil(splits.folds * min(1, ENOUGH / rarest)))]
    fitted, failures = _try_all(candidates, splits, keys, executor)
    held_out = [splits.held_out(key) for key in keys]
    merits = {name: _merit(data, held_out, parts) for name, parts in fitted.items()}
    best = max(merits.values())
    winner = next(name for name, merit in merits.items() if merit >= best - PRACTICALLY_SAME)

    scored = data[np.concatenate(held_out)]
    p = np.concatenate([part.probabilities for part in fitted[winner]])
    model = calibrated(candidates[winner](data, rng=stream(seed, 2)), scored, p)
    model = replace(model, prior=class_shares(data), remarks=model.remarks + notes + failures)
    return Selected(*winner, at_rule(model, scored, model.adjust(p), rule))


def _candidates(samplers: Any, classifiers: Any) -> dict[Name, Learner]:
    balancers = named(samplers, SAMPLERS, "sampler")
    candidates: dict[Name, Learner] = {}
    for classifier, learner in named(classifiers, LEARNERS, "classifier").items():
        candidates["none", classifier] = learner
        for name, sampler in balancers.items():
            candidates[name, classifier] = with_sampler(sampler, learner)
    if not candidates:
        raise SettingError("classifiers must name at least one to choose from")
    return candidates


def _try_all(
    candidates: dict[Name, Learner],
    splits: Splits,
    keys: list[tuple[int, int]],
    executor: Executor | None,
) -> tuple[dict[Name, list[Predictions]], tuple[str, ...]]:
    """The predictions of each candidate that was fitted in every fold, and notes on the others."""
    jobs = [partial(_try_fold, candidates, splits, key) for key in keys]
    by_fold = run_all(jobs, executor, None)
    fitted, failures = {}, []
    for sampler, classifier in candidates:
        parts = [fits[sampler, classifier] for fits in by_fold]
        if reasons := [part.reason for part in parts if isinstance(part, Failure)]:
            name = classifier if sampler == "none" else f"{classifier} with {sampler}"
            failures.append(f"{name} could not be fitted: {reasons[0]}")
        else:
            fitted[sampler, classifier] = [p for p in parts if isinstance(p, Predictions)]
    if not fitted:
        raise InputError(failures[0])
    return fitted, tuple(failures)


def _try_fold(
    candidates: dict[Name, Learner], splits: Splits, key: tuple[int, int]
) -> dict[Name, Predictions | Failure]:
    train, test = splits.rows(key)

    def fit(learner: Learner) -> Predictions:
        return predictions(learner(train, rng=splits.rng(key)), test)

    return {name: attempt(partial(fit, learner)) for name, learner in candidates.items()}


def _merit(data: Dataset, held_out: list[Array], parts: list[Predictions]) -> float:
    """Mean AUC plus average precision: of the positive class, or of each against the rest.

    Near an AUC of 1, only precision still shows how many false alarms come first.
    """
    positive = data.schema.positive_index
    values = []
    for rows, part in zip(held_out, parts):
        ranks = part.ranks
        for c in range(len(data.classes)) if positive is None else [positive]:
            y = data.class_index[rows] == c
            if y.any() and not y.all():
                values.append(auc(y, ranks[:, c]) + average_precision(y, ranks[:, c]))
    return float(np.mean(values)) if values else 0.0
