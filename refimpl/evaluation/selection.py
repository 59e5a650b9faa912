"""`fit_best`: choosing a sampler, a classifier and a threshold by inner cross-validation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..classifiers.out_of_fold import inner_folds
from ..classifiers.selected import Selected
from ..data.dataset import Dataset
from ..randomness import Rng, root_seed, stream
from .calibration import calibrated
from .grid import run_grid
from .methods import LEARNERS, SAMPLERS, named
from .splits import Splits
from .thresholds import Rule, at_rule

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Simplest and smallest first; the last two keep training rows.
CLASSIFIERS = (
    "logistic",
    "logistic:ridge=30",
    "naive-bayes",
    "c45",
    "bayes-net",
    "mlp",
    "svm",
    "knn:k=15",
)
BALANCERS = ("class-weights", "smote")
PRACTICALLY_SAME = 0.005  # in AUC


def fit_best(
    data: Dataset,
    *,
    samplers: Any = BALANCERS,
    classifiers: Any = CLASSIFIERS,
    threshold: str | None = None,
    value: float | None = None,
    folds: int = 5,
    executor: Executor | None = None,
    rng: Rng,
) -> Selected:
    """Refit the first candidate whose inner AUC is within 0.005 of the best, and calibrate it.

    The threshold follows a rule of `with_threshold`: by default "g-mean", or "prevalence" for more
    than two classes. To learn how well the result does, use `cross_validate(fit_best, data)`.
    """
    seed = root_seed(rng)
    splits = Splits(data, None, inner_folds(data, folds, seed)[None], seed)
    rule = Rule(threshold or ("g-mean" if len(data.classes) == 2 else "prevalence"), value)
    balancers = named(samplers, SAMPLERS, "sampler")
    learners = named(classifiers, LEARNERS, "classifier")
    results = run_grid(splits, balancers, [1.0], learners, executor, None)
    fitted = [(r, r.scores) for r in results if r.scores]
    aucs = np.nan_to_num([scores.auc for _, scores in fitted])
    winner, scores = fitted[int((aucs >= aucs.max() - PRACTICALLY_SAME).argmax())]
    learner = winner.learner(balancers, learners)
    model = calibrated(learner(data, rng=stream(seed, 2)), data, scores.probabilities[0])
    held_out = model.adjust(scores.probabilities[0])
    return Selected(winner.sampler, winner.classifier, at_rule(model, data, held_out, rule))
