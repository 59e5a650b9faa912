"""The contract of learners and models, and prediction.

A model needs only `schema` and `probabilities`. The package's own kinds, which `kinds.py` lists,
also describe themselves with these, where they apply:

    citation                    the method's source
    holds_rows                  True if training rows can be read from it
    balanced                    True if it was fitted to classes that its learner balanced
    describe()                  lines of text on what it has learned
    certify(x, data)            each condition that a right fit meets, and whether it holds;
                                `x` is `data`'s rows in the model's own codes
    check()                     raises ValueError if, as loaded, a prediction might never end
    log_probabilities(encoded)  where probabilities round to 0 or 1
    mapped(affine)              the same kind of model, with log odds `affine @ (1, log odds)`
    c_form(c)                   writes its evaluator into a C program
    decision_weights, prior, converged, notes

A wrapper has `inner`, the models that it holds. If they see other columns than it does,
it has `inner_rows(encoded, model)`; if they were fitted to other rows, `inner_data(data)`, which
gives a Dataset for each.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from ..data.align import encode, recode
from ..data.dataset import Dataset
from ..data.schema import Schema, label_array
from ..errors import InputError
from ..records import Array

SMALL_PRODUCT = 2**20  # multiplications


class Model(Protocol):
    """What a learner returns."""

    @property
    def schema(self) -> Schema:
        """The columns, levels and classes that it was fitted on."""

    def probabilities(self, encoded: Array) -> Array:
        """Rows x classes, for rows that are encoded as `schema` says."""


Learner: TypeAlias = Callable[..., Model]
"""`fit(data, *, rng) -> model`, with its settings bound by `functools.partial`."""

Check: TypeAlias = tuple[str, bool]
"""A claim, and whether it holds."""

Fit = TypeVar("Fit", bound=Learner)


class Transparent:
    """A wrapper of one `model`, which decides as that does and passes its notes on."""

    model: Model

    @property
    def inner(self) -> tuple[Model, ...]:
        return (self.model,)

    @property
    def decision_weights(self) -> Array:
        return decision_weights(self.model)

    @property
    def notes(self) -> tuple[str, ...]:
        return model_notes(self.model)


def balancing(fit: Fit) -> Fit:
    """Mark a fitting function as one that balances the classes itself."""
    vars(fit)["balances"] = True
    return fit


def balances(learner: Learner) -> bool:
    """Whether a learner, or one that it wraps, balances the classes itself."""
    if isinstance(learner, partial):
        parts = learner.func, *learner.args, *learner.keywords.values()
        asked = bool(learner.keywords.get("balanced"))  # as `fit_forest` takes it
        return asked or any(balances(part) for part in parts if callable(part))
    return getattr(learner, "balances", False)


def takes_weights(learner: Learner) -> bool:
    """False if a learner, or one that it wraps, is marked as unable to weight rows."""
    if isinstance(learner, partial):
        parts = learner.func, *learner.args, *learner.keywords.values()
        return all(takes_weights(part) for part in parts if callable(part))
    return getattr(learner, "takes_weights", True)


def inner(model: Model) -> tuple[Model, ...]:
    """The models that a wrapper holds; none for any other model."""
    return getattr(model, "inner", ())


def nested(model: Model) -> Iterator[Model]:
    """A model and all that it wraps, outermost first."""
    yield model
    for part in inner(model):
        yield from nested(part)


def inner_rows(wrapper: Model, model: Model, encoded: Array) -> Array:
    """A wrapper's rows as one of its inner models takes them."""
    if hasattr(wrapper, "inner_rows"):
        return np.asarray(wrapper.inner_rows(encoded, model))
    return recode(encoded, wrapper.schema, model.schema)


def was_balanced(model: Model) -> bool:
    """Whether a model, or one that it wraps, was fitted to balanced classes."""
    return any(getattr(part, "balanced", False) for part in nested(model))


def saturates(model: Model) -> bool:
    """Whether `log_proba` can tell rows apart whose probabilities are equal."""
    return hasattr(model, "log_probabilities") and (
        not inner(model) or any(map(saturates, inner(model)))
    )


def holds_rows(model: Model) -> bool:
    """Whether training rows can be read from a model, or from one that it wraps."""
    return any(getattr(part, "holds_rows", False) for part in nested(model))


def description(model: Model) -> Iterator[str]:
    """A model's own lines of text, if it has any."""
    if hasattr(model, "describe"):
        yield from model.describe()


def predict_proba(model: Model, x: Any) -> Array:
    """Each row's probability of each class.

    Args:
        model: what a learner or `load` returned.
        x: a Dataset, or rows in any form that `dataset` takes.

    Returns:
        Rows x classes, in the order of `model.schema.classes`.

    >>> model = ri.fit_logistic(ri.dataset([[0.5], [1.5], [2.5], [3.5]], [0, 0, 1, 1]))
    >>> ri.predict_proba(model, [[2.0]]).round(2).tolist()
    [[0.5, 0.5]]
    """
    check_model(model)
    return _checked(model, encode(x, model.schema))


def predict(model: Model, x: Any) -> Array:
    """Each row's class, at the model's own threshold.

    Args:
        model: what a learner or `load` returned.
        x: a Dataset, or rows in any form that `dataset` takes.

    Returns:
        One label for each row, as it was written in training.
    """
    probabilities = predict_proba(model, x)
    return label_array(model.schema.classes)[decide(model, probabilities)]


def check_model(model: object) -> None:
    """Refuse what is not a fitted model."""
    if not hasattr(model, "probabilities"):
        raise InputError(f"expected a fitted model first, not {type(model).__name__}")


def decide(model: Model, probabilities: Array) -> Array:
    """Class indices: the largest probability times decision weight. Ties go to the first."""
    return np.asarray((probabilities * decision_weights(model)).argmax(axis=1))


def decision_weights(model: Model) -> Array:
    """One weight per class: 1, unless a threshold set them."""
    return np.asarray(getattr(model, "decision_weights", np.ones(len(model.schema.classes))))


def threshold(model: Model) -> float:
    """The risk above which a model of two classes calls a row positive."""
    weights = decision_weights(model)
    return float(weights[0 if model.schema.positive_index else 1] / weights.sum())


def held_out_proba(model: Model, data: Dataset) -> Array:
    """`predict_proba` for rows of the table that the model's training rows came from."""
    return _checked(model, recode(data.encoded, data.schema, model.schema))


def log_proba(model: Model, encoded: Array) -> Array:
    """Rows x classes of log probabilities, which still rank rows whose probabilities saturate."""
    if hasattr(model, "log_probabilities") and len(encoded):
        return np.asarray(model.log_probabilities(encoded))
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(_checked(model, encoded)))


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


def product(a: Array, b: Array) -> Array:
    """`a @ b` for two matrices, in prediction.

    The BLAS behind `@` takes 32 MB on its first call, which a small device may lack. So a small
    product goes without it.
    """
    if a.size * b.shape[1] <= SMALL_PRODUCT:
        return np.asarray(np.einsum("ij,jk->ik", a, b))
    return np.asarray(a @ b)


def over_all_classes(p: Array, present: Array, schema: Schema) -> Array:
    """From present classes x rows to rows x all classes. A class never seen gets 0."""
    if len(present) == len(schema.classes):
        return p.T
    full = np.zeros((len(schema.classes), p.shape[1]))
    full[present] = p
    return full.T
