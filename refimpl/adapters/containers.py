"""Resampled rows in the container and the types that the caller's rows came in."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..records import Array


def take(rows: Any, index: Array) -> Any:
    """Some rows of a list, an array, or a pandas or polars frame or series."""
    if hasattr(rows, "iloc"):
        return rows.iloc[index].reset_index(drop=True)
    if isinstance(rows, list | tuple):
        return [rows[i] for i in index]
    return rows[index] if hasattr(rows, "shape") else np.asarray(rows)[index]


def rounding_integers(data: Dataset, x: Any) -> Dataset:
    """The data with its integer columns marked `whole`, so that new values are not truncated."""
    columns = tuple(
        replace(column, whole=column.levels is None and _integer_range(given) is not None)
        for column, given in zip(data.schema.columns, _columns(x))
    )
    return replace(data, schema=replace(data.schema, columns=columns))


def resampled_like(x: Any, before: Dataset, after: Dataset, source: Array) -> Any:
    """`after` as `x` holds `before`. Each of its rows was made from the row `source` of `x`."""
    columns = []
    for given, column, old, new in zip(
        _columns(x), before.schema.columns, before.encoded.T, after.encoded.T
    ):
        if np.array_equal(old[source], new, equal_nan=True):
            columns.append(take(given, source))
        elif column.levels is not None:  # a cell that holds the level is of the right type
            codes, holder = np.unique(old, return_index=True)  # NaN last, in both
            columns.append(take(given, holder[codes.searchsorted(new)]))
        else:
            columns.append(_numbers_like(given, new))
    if isinstance(x, np.ndarray):
        return np.column_stack(columns)
    if hasattr(x, "iloc"):
        return type(x)(dict(enumerate(columns))).set_axis(x.columns, axis=1)
    return type(x)(columns)


def _columns(x: Any) -> list[Any]:
    return list(x.T) if isinstance(x, np.ndarray) else [x[name] for name in x.columns]


def _integer_range(column: Any) -> tuple[int, int] | None:
    """The limits of an integer type. All three libraries name theirs like `int8` or `UInt8`."""
    name = str(getattr(column.dtype, "subtype", column.dtype)).lower().removesuffix("[pyarrow]")
    if not (name.startswith(("int", "uint")) and name[-1].isdigit()):
        return None
    limits = np.iinfo(name.replace("128", "64"))
    return limits.min, limits.max


def _numbers_like(column: Any, values: Array) -> Any:
    if limits := _integer_range(column):
        values = values.clip(*limits)  # some samplers extrapolate, and -1 would wrap to 255
    if isinstance(column, np.ndarray):
        return values.astype(column.dtype)
    if hasattr(column, "iloc"):
        return type(column)(values).astype(column.dtype)
    return type(column)(column.name, values, nan_to_null=column.has_nulls()).cast(column.dtype)
