"""The contract of learners and models, and prediction."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np

from ..data.align import encode, recode
from ..data.dataset import Dataset
from ..data.schema import Schema, label_array
from ..errors import InputError
from ..limits import slabs
from ..records import Array


class Model(Protocol):
    """What a learner returns. It may also have `decision_weights`, `converged` and `notes`."""

    @property
    def schema(self) -> Schema:
        """The columns, levels and classes that it was fitted on."""

    def probabilities(self, encoded: Array) -> Array:
        """Rows x classes, for rows that are encoded as `schema` says."""


Learner: TypeAlias = Callable[..., Model]
"""`fit(data, *, rng) -> model`, with its settings bound by `functools.partial`."""


def predict_proba(model: Model, x: Any) -> Array:
    """Rows x classes, for a Dataset or the caller's own values."""
    if not hasattr(model, "probabilities"):
        raise InputError(f"expected a fitted model first, not {type(model).__name__}")
    return _checked(model, encode(x, model.schema))


def predict(model: Model, x: Any) -> Array:
    """The label of each row."""
    return label_array(model.schema.classes)[decide(model, predict_proba(model, x))]


def decide(model: Model, probabilities: Array) -> Array:
    """Class indices: the largest probability times decision weight. Ties go to the first."""
    return np.asarray((probabilities * decision_weights(model)).argmax(axis=1))


def decision_weights(model: Model) -> Array:
    """One weight per class: 1, unless a threshold set them."""
    return np.asarray(getattr(model, "decision_weights", np.ones(len(model.schema.classes))))


def held_out_proba(model: Model, data: Dataset) -> Array:
    """`predict_proba` for rows of the table that the model's training rows came from."""
    return _checked(model, recode(data.encoded, data.schema, model.schema))


def _checked(model: Model, encoded: Array) -> Array:
    shape = len(encoded), len(model.schema.classes)
    if len(encoded) == 0:
        return np.empty(shape)
    p = np.asarray(model.probabilities(encoded), dtype=float)
    if p.shape != shape or not 0 <= p.min() <= (top := p.max()) <= 1 + 1e-6:
        raise InputError(f"the model must give probabilities in 0..1, of shape {shape}")
    return np.asarray(np.minimum(p, 1)) if top > 1 else p  # a sum can round to just over 1


def model_notes(model: Model) -> tuple[str, ...]:
    """What a front end should say about a fit."""
    unfinished = () if getattr(model, "converged", True) else ("the fit did not converge",)
    return tuple(getattr(model, "notes", ())) + unfinished


def present_classes(data: Dataset) -> tuple[Array, Array]:
    """The classes that have rows, and their 0/1 targets (those classes x rows)."""
    present = np.flatnonzero(data.counts)
    return present, (data.class_index == present[:, None]).astype(float)


def in_slabs(classes_by_rows: Callable[[Array], Array], encoded: Array, each: int) -> Array:
    """A function of rows, taken a slab at a time; it makes about `each` numbers for a row."""
    parts = slabs(len(encoded), each, least=256)
    if len(parts) < 2:
        return classes_by_rows(encoded)
    return np.hstack([classes_by_rows(encoded[part]) for part in parts])


def over_all_classes(p: Array, present: Array, schema: Schema) -> Array:
    """From present classes x rows to rows x all classes. A class never seen gets 0."""
    if len(present) == len(schema.classes):
        return p.T
    full = np.zeros((len(schema.classes), p.shape[1]))
    full[present] = p
    return full.T
