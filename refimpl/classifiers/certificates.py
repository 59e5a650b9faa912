"""What the models' `certify` methods share. None of it is used in fitting or in prediction."""

from collections.abc import Iterator

import numpy as np

from ..data.dataset import Dataset
from ..data.design import Design
from ..limits import slabs
from ..records import Array


def design_matrix(design: Design, x: Array) -> Array:
    """Rows x design columns, worked from the definition."""
    values = x[:, design.source]
    plain = np.where(design.level < 0, values, values == design.level)
    return np.where(np.isnan(values), 0, (plain - design.centre) * design.factor)


def design_slabs(design: Design, x: Array, data: Dataset) -> Iterator[tuple[Array, Dataset]]:
    """The design matrix some rows at a time, since it can be large, with those rows of `data`."""
    for part in slabs(len(x), len(design.source), size=2**21):
        yield design_matrix(design, x[part]), data[part]


def loss_and_errors(logits: Array, present: Array, data: Dataset) -> tuple[float, Array]:
    """The weighted cross-entropy of logits (rows x later classes), and its slope by each."""
    scores = np.column_stack([np.zeros(len(logits)), logits])
    log_p = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    is_own = data.class_index[:, None] == present
    errors = data.weights[:, None] * (np.exp(log_p) - is_own)
    return float(-data.weights @ log_p.sum(axis=1, where=is_own)), errors[:, 1:]
