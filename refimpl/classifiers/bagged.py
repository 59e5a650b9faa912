"""The model that `bagged` fits: the mean of several models' probabilities."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..data.dataset import Dataset
from ..data.schema import Schema
from ..records import Array, record
from .adjusted import assumed_prior
from .model import Check, Model, description, inner_rows, log_proba, model_notes

if TYPE_CHECKING:
    from ..c.program import Program


class Voting:
    """What bagging and AdaBoost share: the mean of `models`, weighted by their `votes`."""

    schema: Schema
    models: tuple[Model, ...]
    votes: Array

    @property
    def inner(self) -> tuple[Model, ...]:
        return self.models

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for model in self.models for note in model_notes(model)))

    def probabilities(self, encoded: Array) -> Array:
        each = (m.probabilities(inner_rows(self, m, encoded)) for m in self.models)
        return np.asarray(sum(vote * p for vote, p in zip(self.votes, each)) / self.votes.sum())

    def log_probabilities(self, encoded: Array) -> Array:
        each = [log_proba(m, inner_rows(self, m, encoded)) for m in self.models]
        log_shares = np.log(self.votes / self.votes.sum())[:, None, None]
        return np.asarray(np.logaddexp.reduce(each + log_shares))

    def c_form(self, c: Program) -> str:
        return c.mean(self.schema, self.models, self.votes)


@record
class Bagged(Voting):
    """The mean of several models' probabilities."""

    citation: ClassVar[str] = "Breiman 1996"

    schema: Schema
    models: tuple[Model, ...]
    prior: Array

    @property
    def votes(self) -> Array:  # type: ignore[override]
        return np.ones(len(self.models))

    def describe(self) -> Iterator[str]:
        yield f"The mean of {len(self.models)} models, of which the first is:"
        yield from description(self.models[0])

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        mean = np.mean([assumed_prior(model, data) for model in self.models], axis=0)
        yield "the prior is the mean of the bags' priors", np.allclose(self.prior, mean)
