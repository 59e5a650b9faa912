"""An SVM's raw margins, whatever wraps it."""

from typing import Any

import numpy as np

from ..data.align import encode
from ..errors import InputError
from ..records import Array
from .model import Model, check_model, inner, inner_rows


def margins(model: Model, x: Any) -> Array:
    """Each row's signed margin, before any sigmoid, calibration or threshold.

    Args:
        model: from `fit_svm`, inside any wrappers. Several bagged or boosted give their mean.
        x: a Dataset, or rows in any form that `dataset` takes.

    Returns:
        One margin for each row, positive towards the second class; or rows x classes.
    """
    check_model(model)
    values = _machines_by_rows(model, encode(x, model.schema))
    return np.asarray(values[0]) if len(values) == 1 else values.T


def _machines_by_rows(model: Model, encoded: Array) -> Array:
    if hasattr(model, "margins"):
        return np.asarray(model.margins(encoded))
    if not inner(model):
        raise InputError(f"margins needs a model from fit_svm, not {type(model).__name__}")
    each = [_machines_by_rows(part, inner_rows(model, part, encoded)) for part in inner(model)]
    return np.asarray(np.mean(each, axis=0))
