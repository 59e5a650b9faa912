"""The checks that metrics share."""

from typing import Any

import numpy as np

from ..data.schema import Label
from ..errors import InputError, listing
from ..records import Array


def paired(y: Any, other: Any, name: str) -> tuple[Array, Array]:
    """Labels, and one entry of `other` for each."""
    y, other = np.asarray(y), np.asarray(other)
    if y.ndim != 1 or len(y) == 0 or other.shape[:1] != y.shape:
        raise InputError(
            f"y has shape {y.shape} and {name} {other.shape}; give one of each per row"
        )
    for what, values in (("y", y), (name, other)):
        if values.dtype.kind in "fO" and (values != values).any():
            raise InputError(f"{what} is missing in row {np.argwhere(values != values)[0, 0]}")
    return y, other


def check_positive(positive: Label, labels: list[Label]) -> None:
    """Refuse a positive label that is of another kind, or absent where two others are present."""
    alike = all(isinstance(label, str) == isinstance(positive, str) for label in labels)
    if positive not in labels and (len(labels) > 1 or not alike):
        raise InputError(f"positive is {positive!r}, but the labels are {listing(labels)}")


def scored(y: Any, score: Any, positive: Label) -> tuple[Array, Array]:
    """Which rows are positive, and their scores."""
    y, score = paired(y, score, "score")
    if score.ndim != 1 or score.dtype.kind not in "biuf":
        raise InputError("score must hold one number per row: the positive class's")
    is_positive = y == positive
    if not is_positive.any():
        check_positive(positive, np.unique(y).tolist())
    return is_positive, score
