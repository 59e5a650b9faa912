"""What the combinators return: a model with its probabilities or its decisions adjusted."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..algorithms.softmax import from_logits
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..records import Array, record
from .model import Check, Model, description, inner, log_proba, model_notes, product

if TYPE_CHECKING:
    from ..c.program import Program

SURE = 1e-12  # probabilities are held this far from 0 and 1, to keep their log odds finite


@record
class Draw:
    """How a model's training rows were resampled: enough to draw them again, and none of them."""

    sampler: Callable[..., Any] | str | None  # in a file its name, or None for a user's own
    state: str  # of the random generator beforehand, as JSON
    bootstrap: bool = False  # whether each class was then drawn with replacement

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        try:
            pickle.dumps(self.sampler)
        except (pickle.PicklingError, AttributeError, TypeError):  # a lambda, say
            return Draw, (None, self.state, self.bootstrap)
        return Draw, (self.sampler, self.state, self.bootstrap)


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
    draw: Draw | None = None  # if the inner model was fitted to resampled rows

    @property
    def inner(self) -> tuple[Model, ...]:
        return (self.model,)

    @property
    def balanced(self) -> bool:
        return self.draw is not None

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
            intercepts, slopes = self.platt[:, 0], self.platt[:, 1:]
            p = from_logits(intercepts + product(slopes, log_odds(p, self.floor)).T)
        if self.factors is not None:
            p = p * self.factors
            p /= p.sum(axis=1, keepdims=True)
        return p

    def log_probabilities(self, encoded: Array) -> Array:
        with np.errstate(divide="ignore"):
            if self.platt is not None:  # its floor has already cut the extremes off
                return np.asarray(np.log(self.probabilities(encoded)))
            log_p = log_proba(self.model, encoded)
            if self.factors is None:
                return log_p
            log_p = log_p + np.log(self.factors)
        return np.asarray(log_p - np.logaddexp.reduce(log_p, axis=1, keepdims=True))

    def describe(self) -> Iterator[str]:
        if self.platt is None and self.factors is None:
            yield from description(self.model)
        elif folded := self.mapped(np.eye(len(self.prior))[1:]):
            yield "Calibrated. The figures below include that, so they are as the model predicts."
            yield from description(folded)
        else:
            yield self._adjustment()
            yield from description(self.model)

    def _adjustment(self) -> str:
        if self.platt is None:
            return "The probabilities of the model below are corrected to the real prevalence."
        if len(self.platt) > 1:
            return "Calibrated: the log odds of the model below are mapped to new ones."
        intercept, slope = self.platt[0]
        if self.schema.positive_index == 0:  # the map is of the second class's log odds
            intercept = -intercept
        return f"Calibrated: log odds x of the model below become {intercept:.3g} + {slope:.3g} x."

    def mapped(self, affine: Array) -> Model | None:
        """The inner model with this adjustment and then `affine` folded in, if that can be done."""
        own = np.eye(len(self.prior))  # from (1, inner log odds) to (1, these)
        if self.platt is not None:
            if self.floor > SURE:  # then the map is far from linear
                return None
            own[1:] = self.platt
        if self.factors is not None:
            if not self.factors.all():
                return None
            own[1:, 0] += np.log(self.factors[1:] / self.factors[0])
        return mapped(self.model, affine @ own)

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        if self.platt is None and self.factors is None:
            if self.draw is None:
                kept = np.allclose(self.prior, assumed_prior(self.model, data))
                yield "the prior is the inner model's", kept
            return
        yield "the prior is the real class shares", np.allclose(self.prior, class_shares(data))
        if self.factors is not None:
            assumed = assumed_prior(self.model, data)
            corrected = np.allclose(assumed * self.factors, self.prior * (assumed > 0))
            yield "the factors turn the assumed prior into the real one", corrected

    def c_form(self, c: Program) -> str:
        name, classes = c.model(self.model), len(self.prior)
        if self.platt is not None:
            body = f"""
                real inner[{classes}];
                {name}(x, inner);
                for (int k = 0; k < {classes}; k++) inner[k] = log(inner[k] + least);
                p[0] = 0;
                for (int k = 1; k < {classes}; k++, platt += {classes}) {{
                    p[k] = platt[0];
                    for (int l = 1; l < {classes}; l++) p[k] += platt[l] * (inner[l] - inner[0]);
                }}
                softmax(p, {classes});
            """
            about = "Platt's calibration: a linear map of the log odds."
            name = c.function("calibrated", about, body, platt=self.platt, least=float(self.floor))
        if self.factors is not None:
            body = f"""
                {name}(x, p);
                for (int k = 0; k < {classes}; k++) p[k] *= factors[k];
                normalise(p, {classes});
            """
            about = "Bayes' rule, from the class shares in training to the real ones."
            name = c.function("corrected", about, body, factors=self.factors)
        return name


def mapped(model: Model, affine: Array) -> Model | None:
    """The model with log odds `affine @ (1, its own)`, if its kind can express that."""
    method = getattr(model, "mapped", None)
    return method(affine) if method else None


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
    while not hasattr(model, "prior") and len(inner(model)) == 1:
        (model,) = inner(model)
    return np.asarray(model.prior if hasattr(model, "prior") else class_shares(data))
