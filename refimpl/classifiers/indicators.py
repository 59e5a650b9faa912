"""Letting any model see which values are missing."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..data.align import as_trained, recode
from ..data.dataset import Dataset
from ..data.schema import Column, Schema
from ..randomness import Rng
from ..records import Array, record
from .model import Learner, Model, decision_weights, model_notes


@record
class Indicated:
    """A model that was given a 0/1 column for each of `gappy`, after the other columns."""

    schema: Schema
    gappy: Array
    model: Model

    @property
    def decision_weights(self) -> Array:
        return decision_weights(self.model)

    @property
    def notes(self) -> tuple[str, ...]:
        return model_notes(self.model)

    def probabilities(self, encoded: Array) -> Array:
        widened, schema = _widen(encoded, self.schema, self.gappy)
        return self.model.probabilities(recode(widened, schema, self.model.schema))


def with_indicators(learner: Learner) -> Learner:
    """A learner that also learns from where the training rows have missing values."""
    return partial(_fit, learner)


def _fit(learner: Learner, data: Dataset, *, rng: Rng) -> Indicated:
    data = as_trained(data)
    gappy = np.flatnonzero(np.isnan(data.encoded).any(axis=0))
    encoded, schema = _widen(data.encoded, data.schema, gappy)
    model = learner(replace(data, encoded=encoded, schema=schema), rng=rng)
    return Indicated(data.schema, gappy, model)


def _widen(encoded: Array, schema: Schema, gappy: Array) -> tuple[Array, Schema]:
    extra = tuple(Column(f"{schema.columns[j].name} (missing)", (0, 1)) for j in gappy)
    widened = np.vstack([encoded.T, np.isnan(encoded.T[gappy])]).T
    return widened, replace(schema, columns=schema.columns + extra, ranges=None)
