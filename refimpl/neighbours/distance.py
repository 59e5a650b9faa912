"""The old name of `algorithms.nearest.mixed`, until `audit/explain.py` has left it."""

import numpy as np

from ..algorithms.nearest import mixed
from ..records import Array


def squared_distance(difference: Array, categorical: Array) -> Array:
    """From each row's direct differences."""
    return mixed(difference, np.zeros(1), categorical)
