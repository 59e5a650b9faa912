"""A Dataset back in the caller's own values and labels."""

import numpy as np

from ..records import Array
from .dataset import Dataset, check_dataset
from .schema import Column, label_array
from .values import decode, translate


def to_arrays(data: Dataset) -> tuple[Array, Array]:
    """`(x, y)`. `x` holds floats if every value is a number, else the values' own type."""
    check_dataset(data)
    y = label_array(data.classes).take(data.class_index)
    if not data.categorical.any():
        return data.encoded.copy(order="K"), y
    parts = list(map(column_values, data.schema.columns, data.encoded.T))
    kinds = {part.dtype.kind for part in parts}
    dtype = float if kinds <= {"i", "f"} else bool if kinds == {"b"} else object
    return np.array(parts, dtype=dtype).T, y


def to_columns(data: Dataset) -> dict[str, Array]:
    """Named columns, the target last, from which pandas or polars builds a frame."""
    check_dataset(data)
    columns = dict(zip(data.names, map(column_values, data.schema.columns, data.encoded.T)))
    return columns | {data.schema.target_column: label_array(data.classes)[data.class_index]}


def column_values(column: Column, encoded: Array) -> Array:
    """One column decoded. Missing is NaN among numbers and None among text and bools."""
    if column.levels is None:
        return encoded.copy()
    if not np.isnan(encoded).any():
        return label_array(column.levels)[encoded.astype(np.intp)]
    if any(isinstance(level, str | bool) for level in column.levels):
        return decode(encoded, column.levels)
    return translate(encoded, column.levels)
