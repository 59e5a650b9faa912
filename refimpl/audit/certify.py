"""A fitted model, checked against its training rows by conditions that a right fit meets."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from ..classifiers.adjusted import Draw, assumed_prior
from ..classifiers.model import Check, inner
from ..data.align import recode
from ..data.dataset import Dataset
from ..errors import InputError
from ..evaluation.methods import SAMPLERS, by_name
from ..samplers.learners import drawn_again
from ..samplers.resampled import Sampler
from .replay import replay


def certify(model: Any, data: Dataset) -> Iterator[Check]:
    """Each condition that a right fit meets, and whether this one does, through any wrappers."""
    if not hasattr(model, "certify") and not inner(model):
        raise InputError(f"there is no certificate for a model of the kind {type(model).__name__}")
    if model.schema.names != data.names or model.schema.classes != data.classes:
        raise InputError("verify needs the data that the model was fitted on")
    if hasattr(model, "certify"):
        yield from model.certify(recode(data.encoded, data.schema, model.schema), data)
    if draw := getattr(model, "draw", None):
        out, rows = drawn_again(draw, _sampler(draw), data)
        yield from replay(out, data)
        data = rows
        shares = assumed_prior(model.model, data)
        yield "the prior is the resampled class shares", np.allclose(model.prior, shares)
    fitted_to = model.inner_data(data) if hasattr(model, "inner_data") else repeat(data)
    for part, rows in zip(inner(model), fitted_to):
        yield from certify(part, rows)


def _sampler(draw: Draw) -> Sampler:
    if draw.sampler is None:
        raise InputError(
            "the model was fitted after a sampler that its file cannot name; verify it before "
            "saving, or verify its inner model on the resampled rows"
        )
    return draw.sampler if callable(draw.sampler) else by_name(draw.sampler, SAMPLERS, "sampler")
