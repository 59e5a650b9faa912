"""What the models' `certify` methods share. None of it is used in fitting or in prediction."""

from collections.abc import Callable

import numpy as np

from ..data.dataset import Dataset
from ..data.design import Design
from ..records import Array

STEP = 1e-5
MOST_SLOPES = 200


def design_matrix(design: Design, x: Array) -> Array:
    """Rows x design columns, worked from the definition."""
    values = x[:, design.source]
    plain = np.where(design.level < 0, values, values == design.level)
    return np.where(np.isnan(values), 0, (plain - design.centre) * design.factor)


def summed_loss(logits: Array, present: Array, data: Dataset) -> float:
    """The weighted cross-entropy of logits (rows x later classes of those `present`)."""
    scores = np.column_stack([np.zeros(len(logits)), logits])
    own = scores[np.arange(len(scores)), np.searchsorted(present, data.class_index)]
    return float(data.weights @ (np.logaddexp.reduce(scores, axis=1) - own))


def largest_slope(objective: Callable[[Array], float], parameters: Array) -> float:
    """The gradient's largest entry by central differences, over evenly spaced parameters."""
    count = len(parameters)
    chosen = np.unique(np.linspace(0, count - 1, min(MOST_SLOPES, count)).astype(int))
    steps = (STEP * (np.arange(count) == i) for i in chosen)
    slopes = (
        abs(objective(parameters + h) - objective(parameters - h)) / (2 * STEP) for h in steps
    )
    return max(slopes, default=0)
