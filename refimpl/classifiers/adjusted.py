"""What the combinators return: a model with its probabilities or its decisions adjusted."""

import numpy as np

from ..data.dataset import Dataset
from ..data.schema import Schema
from ..records import Array, record
from .model import Model, model_notes
from .softmax import from_logits, with_ones

SURE = 1e-12  # probabilities are held this far from 0 and 1, to keep their log odds finite


@record
class Adjusted:
    """The inner model's probabilities go through any `platt` map, then take any `factors`."""

    model: Model
    prior: Array  # the class shares that the probabilities assume
    decision_weights: Array
    remarks: tuple[str, ...] = ()
    factors: Array | None = None
    platt: Array | None = None  # logits x (intercept, slopes on the inner logits)
    floor: float = SURE

    @property
    def schema(self) -> Schema:
        return self.model.schema

    @property
    def notes(self) -> tuple[str, ...]:
        return self.remarks + model_notes(self.model)

    def probabilities(self, encoded: Array) -> Array:
        return self.adjust(self.model.probabilities(encoded))

    def adjust(self, p: Array) -> Array:
        """From the inner model's probabilities to this one's."""
        if self.platt is not None:
            p = from_logits(self.platt @ with_ones(log_odds(p, self.floor).T)).T
        if self.factors is not None:
            p = p * self.factors
            p /= p.sum(axis=1, keepdims=True)
        return p


def log_odds(p: Array, floor: float) -> Array:
    """From rows x classes to logits x rows: each later class against the first."""
    logs = np.log(p.T + floor)
    return np.asarray(logs[1:] - logs[0])


def class_shares(data: Dataset) -> Array:
    """Each class's share of the weight."""
    totals = data.totals
    return np.asarray(totals / totals.sum())


def assumed_prior(model: Model, data: Dataset) -> Array:
    """The class shares that a model fitted to `data` assumes: others, if it resampled."""
    while not hasattr(model, "prior") and hasattr(model, "model"):
        model = model.model
    return np.asarray(model.prior if hasattr(model, "prior") else class_shares(data))
