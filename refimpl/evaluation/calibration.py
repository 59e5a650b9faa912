"""Repairing the inflated risks that resampling leaves."""

from functools import partial

import numpy as np

from ..classifiers.adjusted import SURE, Adjusted, assumed_prior, class_shares, log_odds
from ..classifiers.model import Learner, Model
from ..classifiers.out_of_fold import out_of_fold
from ..classifiers.platt import fit_platt
from ..data.dataset import Dataset, check_dataset
from ..errors import InputError, check_choice
from ..randomness import Rng, generator
from ..records import Array

METHODS = ("platt", "prior")
MAX_PLATT_CLASSES = 40  # the map has a coefficient for each pair of classes
STUCK = (
    "every held-out row got a probability of 0 for some class, so the calibrated risks cannot "
    "tell that class's rows apart; choose another classifier"
)


def with_calibration(learner: Learner, method: str = "platt", *, folds: int = 5) -> Learner:
    """A learner whose probabilities suit the real prevalence. Put any threshold outside it.

    Args:
        learner: `fit(data, *, rng)`, usually one that resamples.
        method: "platt" fits a sigmoid to the out-of-fold log odds of the real rows; with more
            classes, a multinomial regression. "prior" undoes the change of class shares by
            Bayes' rule.
        folds: How many inner folds "platt" uses.

    Returns:
        A learner. The model that it wraps is its result's `model`.
    """
    check_choice("the calibration method", method, METHODS)
    return partial(_fit, learner, method, folds)


def _fit(learner: Learner, method: str, folds: int, data: Dataset, *, rng: Rng) -> Adjusted:
    if method == "platt":
        check_calibrable(data)
    draw = generator(rng)
    model = learner(data, rng=draw)
    if method == "platt":
        return calibrated(model, data, out_of_fold(learner, data, folds=folds, rng=draw))
    real, assumed = class_shares(data), assumed_prior(model, data)
    factors = np.divide(real, assumed, out=np.ones(len(real)), where=assumed > 0)
    return Adjusted(model, real, np.ones(len(real)), factors=factors)


def check_calibrable(data: Dataset) -> None:
    """Refuse more classes than Platt's method takes. Call it before any fitting."""
    check_dataset(data)
    if (count := len(data.classes)) > MAX_PLATT_CLASSES:
        raise InputError(
            f"{data.schema.target!r} has {count} classes, but risks can be calibrated for at most "
            f"{MAX_PLATT_CLASSES}; merge some, or name a positive one"
        )


def calibrated(model: Model, data: Dataset, held_out: Array) -> Adjusted:
    """The model with Platt's sigmoid fitted to its held-out probabilities."""
    check_calibrable(data)
    # Votes and leaf counts give exact zeros, which mean "under one in several", not "never".
    floor = 0.01 if (held_out == 0).any() else SURE
    classes = np.arange(len(data.classes))
    platt = fit_platt(log_odds(held_out, floor), data.class_index == classes[:, None], data.weights)
    is_stuck = (held_out.max(axis=0) < SURE).any()
    notes = (STUCK,) if is_stuck else ()
    weights = np.ones(len(classes))
    return Adjusted(model, class_shares(data), weights, notes, platt=platt, floor=floor)
