"""Learners that resample their own training rows, so that no test row is ever resampled."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import partial

import numpy as np

from ..classifiers.adjusted import Adjusted, Draw, assumed_prior
from ..classifiers.bagged import Bagged
from ..classifiers.model import Learner, balancing, decision_weights, takes_weights
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..errors import check_count
from ..randomness import Rng, generator
from .resampled import Resampled, Sampler, joined


def with_sampler(sampler: Sampler, learner: Learner) -> Learner:
    """A learner that resamples and then fits.

    Args:
        sampler: `sample(data, *, rng)`, such as `smote`.
        learner: `fit(data, *, rng)`, such as `fit_logistic`.

    Returns:
        A learner. The classifier that it fits is its result's `model`.

    >>> data = ri.read_table("haberman")
    >>> model = ri.with_sampler(ri.smote, ri.fit_logistic)(data, rng=0)
    >>> model.prior.tolist(), bool(ri.verify(model, data))
    ([0.5, 0.5], True)
    """
    return partial(_fit_sampled, sampler, learner)


@balancing
def _fit_sampled(
    sampler: Sampler, learner: Learner, data: Dataset, *, rng: Rng, bootstrap: bool = False
) -> Adjusted:
    rng = generator(rng)
    draw = Draw(sampler, json.dumps(rng.bit_generator.state, default=np.ndarray.tolist), bootstrap)
    out = sampler(data, rng=rng)
    rows = out.data
    if bootstrap:
        rows = _bootstrapped(rows, rng, repeat=not takes_weights(learner))
    return replace(fit_resampled(learner, rows, out.notes, rng), draw=draw)


def fit_resampled(
    learner: Learner, rows: Dataset, notes: tuple[str, ...], rng: np.random.Generator
) -> Adjusted:
    """Fit on a sampler's rows, keeping its notes and the class shares that it made."""
    model = learner(rows, rng=rng)
    return Adjusted(model, assumed_prior(model, rows), decision_weights(model), notes)


def drawn_again(draw: Draw, sampler: Sampler, data: Dataset) -> tuple[Resampled, Dataset]:
    """The sampler's result as it was when a model was fitted, and the rows that the model saw."""
    state = json.loads(draw.state)
    kinds = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
    rng = np.random.Generator(kinds[state["bit_generator"]](0))
    rng.bit_generator.state = state
    out = sampler(data, rng=rng)
    return out, _bootstrapped(out.data, rng) if draw.bootstrap else out.data


def bagged(sampler: Sampler, learner: Learner, *, bags: int = 10) -> Learner:
    """Balanced bagging: each bag is resampled afresh, then bootstrapped within each class.

    Args:
        sampler: `sample(data, *, rng)`, such as `random_undersample`.
        learner: `fit(data, *, rng)`, such as `fit_c45`.
        bags: how many models to fit.

    Returns:
        A learner, whose probabilities are the mean of its `models`'.
    """
    check_count("bags", bags)
    return partial(_fit_bagged, sampler, learner, bags)


@balancing
def _fit_bagged(
    sampler: Sampler, learner: Learner, bags: int, data: Dataset, *, rng: Rng
) -> Bagged:
    rng = generator(rng)
    models = [_fit_sampled(sampler, learner, data, rng=rng, bootstrap=True) for _ in range(bags)]
    prior = np.mean([model.prior for model in models], axis=0)
    return Bagged(as_trained(data).schema, tuple(models), prior)


def _bootstrapped(data: Dataset, rng: np.random.Generator, *, repeat: bool = False) -> Dataset:
    drawn = joined(rng.choice(rows, len(rows)) for rows in data.members)
    if repeat:
        drawn.sort()
        is_first = np.diff(drawn, prepend=-1) > 0
        return replace(data[drawn], real=data.real[drawn] & is_first)
    # A row drawn twice gets twice the weight, so it cannot straddle an inner split.
    times = np.bincount(drawn, minlength=len(data))
    return replace(data, weights=data.weights * times)[times > 0]
