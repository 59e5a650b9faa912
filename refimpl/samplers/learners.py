"""Learners that resample their own training rows, so that no test row is ever resampled."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..classifiers.adjusted import Adjusted, assumed_prior
from ..classifiers.model import Learner, Model, decision_weights, model_notes
from ..data.align import as_trained, recode
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..errors import check_count
from ..randomness import Rng, generator
from ..records import Array, record
from .resampled import Resampled, Sampler, joined


def with_sampler(sampler: Sampler, learner: Learner) -> Learner:
    """A learner that resamples and then fits. The fitted classifier is the result's `model`."""
    return partial(_fit_sampled, sampler, learner)


def _fit_sampled(sampler: Sampler, learner: Learner, data: Dataset, *, rng: Rng) -> Adjusted:
    draw = generator(rng)
    return fit_resampled(learner, sampler(data, rng=draw), draw)


def fit_resampled(learner: Learner, out: Resampled, rng: np.random.Generator) -> Adjusted:
    """Fit on a sampler's result, keeping its notes and the class shares that it made."""
    model = learner(out.data, rng=rng)
    return Adjusted(model, assumed_prior(model, out.data), decision_weights(model), out.notes)


@record
class Bagged:
    """The mean of several models' probabilities."""

    schema: Schema
    models: tuple[Model, ...]
    prior: Array

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for model in self.models for note in model_notes(model)))

    def probabilities(self, encoded: Array) -> Array:
        each = (m.probabilities(recode(encoded, self.schema, m.schema)) for m in self.models)
        return np.asarray(sum(each) / len(self.models))


def bagged(sampler: Sampler, learner: Learner, *, bags: int = 10) -> Learner:
    """Balanced bagging: each bag is resampled afresh, then bootstrapped within each class."""
    check_count("bags", bags)
    return partial(_fit_bagged, sampler, learner, bags)


def _fit_bagged(
    sampler: Sampler, learner: Learner, bags: int, data: Dataset, *, rng: Rng
) -> Bagged:
    draw, models = generator(rng), []
    for _ in range(bags):
        out = sampler(data, rng=draw)
        drawn = joined(draw.choice(rows, len(rows)) for rows in out.data.members)
        # A row drawn twice gets twice the weight, so it cannot straddle an inner split.
        times = np.bincount(drawn, minlength=len(out.data))
        bag = replace(out.data, weights=out.data.weights * times)[times > 0]
        models.append(fit_resampled(learner, replace(out, data=bag), draw))
    prior = np.mean([model.prior for model in models], axis=0)
    return Bagged(as_trained(data).schema, tuple(models), prior)
