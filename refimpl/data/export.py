"""A Dataset back in the caller's own values and labels."""

import numpy as np

from ..records import Array
from .dataset import Dataset, check_dataset
from .schema import Column, label_array
from .values import decode, translate


def to_arrays(data: Dataset) -> tuple[Array, Array]:
    """A Dataset's features and labels in the caller's own values.

    Args:
        data: The Dataset.

    Returns:
        `(x, y)`. `x` holds floats if every value is a number, else the values' own type.

    >>> x, y = ri.to_arrays(ri.dataset([[1.5, "f"], [2.5, "m"]], ["well", "ill"]))
    >>> x.tolist(), y.tolist()
    ([[1.5, 'f'], [2.5, 'm']], ['well', 'ill'])
    """
    check_dataset(data)
    y = label_array(data.classes).take(data.class_index)
    if not data.categorical.any():
        return data.encoded.copy(order="K"), y
    parts = list(map(column_values, data.schema.columns, data.encoded.T))
    kinds = {part.dtype.kind for part in parts}
    dtype = float if kinds <= {"i", "f"} else bool if kinds == {"b"} else object
    return np.array(parts, dtype=dtype).T, y


def to_columns(data: Dataset) -> dict[str, Array]:
    """A Dataset as named columns, from which pandas, polars or pyarrow builds a table.

    Args:
        data: The Dataset.

    Returns:
        `{name: array}`, the target last. Missing is NaN in numbers, and masked in text and bools.
    """
    check_dataset(data)
    columns = dict(zip(data.names, map(typed_values, data.schema.columns, data.encoded.T)))
    return columns | {data.schema.target_column: label_array(data.classes)[data.class_index]}


def typed_values(column: Column, encoded: Array) -> Array:
    """One column decoded, in a type that data frames recognise even where it has gaps."""
    values = column_values(column, encoded)
    levels = label_array(column.levels or ())
    if values.dtype != object or levels.dtype == object:
        return values
    gaps = np.isnan(encoded)
    typed = np.zeros(len(encoded), dtype=levels.dtype)
    typed[~gaps] = values[~gaps]
    return np.ma.masked_array(typed, gaps)


def column_values(column: Column, encoded: Array) -> Array:
    """One column decoded. Missing is NaN among numbers and None among text and bools."""
    if column.levels is None:
        return encoded.copy()
    if not np.isnan(encoded).any():
        return label_array(column.levels)[encoded.astype(np.intp)]
    if any(isinstance(level, str | bool) for level in column.levels):
        return decode(encoded, column.levels)
    return translate(encoded, column.levels)
