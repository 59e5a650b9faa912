"""AdaBoost over any learner."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..algorithms.adaboost import PERFECT, adaboost
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..randomness import Rng, generator
from ..records import Array, record
from .adjusted import assumed_prior
from .bagged import Voting
from .model import Check, Learner, Model, description, held_out_proba

LIGHTEST = 1e-12  # of the total weight; a Dataset's weights are above 0


@record
class Boosted(Voting):
    """The mean of several models' probabilities, weighted by their votes."""

    citation: ClassVar[str] = "Freund and Schapire 1997"

    schema: Schema
    models: tuple[Model, ...]
    votes: Array
    prior: Array

    def describe(self) -> Iterator[str]:
        votes = ", ".join(f"{vote:.3g}" for vote in self.votes)
        yield f"AdaBoost of {len(self.models)} models, with votes {votes}. The first is:"
        yield from description(self.models[0])

    def inner_data(self, data: Dataset) -> Iterator[Dataset]:
        for weights, _ in self._replay(data):
            yield _weighted(data, weights)

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        losses = np.array([loss for _, loss in self._replay(data)])
        if len(losses) == 1 and losses[0] > 0.5 - 2 * PERFECT:
            yield "its one model is no better than chance, and stands alone", self.votes[0] == 1
        else:
            earned = np.allclose(self.votes, np.log((1 - losses) / losses), atol=1e-5)
            yield "each vote is what the model's pseudo-loss earns", earned

    def _replay(self, data: Dataset) -> Iterator[tuple[Array, float]]:
        """Each round's row weights and pseudo-loss, in closed form from the votes before it."""
        right = data.class_index[:, None] == np.arange(len(data.classes))
        log_d = np.where(right, -np.inf, np.log(data.weights)[:, None])
        for model, vote in zip(self.models, self.votes):
            d = np.exp(log_d - np.logaddexp.reduce(log_d, axis=None))
            h = held_out_proba(model, data)
            confusion = (1 - h[right][:, None] + h) / 2
            yield d.sum(axis=1), max((d * confusion).sum(), PERFECT)
            log_d += vote * confusion


def fit_adaboost(learner: Learner, rounds: int, data: Dataset, *, rng: Rng) -> Boosted:
    """Fit `learner` up to `rounds` times, to rows that are reweighted each time."""
    schema, draw = as_trained(data).schema, generator(rng)

    def fit(shares: Array) -> tuple[tuple[Model, Array], Array]:
        weighted = _weighted(data, shares)
        model = learner(weighted, rng=draw)
        return (model, assumed_prior(model, weighted)), held_out_proba(model, data)

    fitted, votes = adaboost(fit, data.class_index, data.weights, len(data.classes), rounds)
    models, priors = zip(*fitted)
    return Boosted(schema, models, votes, np.average(priors, axis=0, weights=votes))


def _weighted(data: Dataset, shares: Array) -> Dataset:
    """The same total weight as before, since penalties and leaf sizes are measured against it."""
    return replace(data, weights=np.maximum(shares, LIGHTEST) * data.weights.sum())
