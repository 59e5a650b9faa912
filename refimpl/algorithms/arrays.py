"""The type of every array. Shapes and element types are stated where an array is declared."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
