"""Arrays, lists and data frames brought to one form, without importing their libraries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..limits import MAX_MAGNITUDE, check_size
from ..records import Array, record
from .schema import Column, Label
from .values import as_array, factorise, is_declared_categorical, translate


@record
class Frame:
    """A table before its columns are given their roles. Text and bools are codes already."""

    values: Array  # rows x columns, NaN for missing
    columns: tuple[Column, ...]
    named: bool  # False where the names were made up from positions
    declared: tuple[int, ...] = ()  # columns that their source calls categorical
    not_features: tuple[tuple[int, str], ...] = ()  # what its source says that a column is instead
    numbers: tuple[int, ...] = ()  # the columns' keys, if those are integers

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple([column.name for column in self.columns])


def frame(x: Any, names: Sequence[str] | None = None) -> Frame:
    """The caller's table as a Frame. A float64 matrix is viewed, not copied."""
    if isinstance(x, Frame):
        return x
    if hasattr(x, "nnz"):
        raise InputError("x is a sparse matrix, which is not supported; pass x.toarray()")
    for method in ("collect", "compute"):
        if hasattr(type(x), method):
            raise InputError(f"x is a lazy table, whose rows are not there yet; pass x.{method}()")
    if len(getattr(x, "shape", ())) == 2:
        check_size(x.shape[0], x.shape[1], "x")
    keys, source = _split(x)
    width = len(source) if isinstance(source, list) else source.shape[1]
    if width == 0:
        raise InputError("x has no columns")
    # A frame built from an array has the column names 0, 1, ..., which are only positions.
    given = names if names is not None else keys if keys != list(range(width)) else None
    labels = default_names(width) if given is None else checked_names(given, width)
    if isinstance(source, list):
        values, levels = _stack(source, labels)
        columns = tuple(map(Column, labels, levels))
        declared = tuple(j for j, part in enumerate(source) if is_declared_categorical(part))
    else:
        values, declared = source.astype(float, copy=False).view(), ()
        columns = tuple(map(Column, labels))
    check_magnitude(values, labels)
    is_numbered = names is None and all(isinstance(key, Integral) for key in keys or [None])
    numbers = tuple(keys or ()) if is_numbered else ()
    return Frame(values, columns, given is not None, declared, numbers=numbers)


def default_names(width: int) -> list[str]:
    """x1, x2, ..."""
    return [f"x{j + 1}" for j in range(width)]


def checked_names(given: Sequence[Any], width: int) -> list[str]:
    """One distinct name for each column."""
    names = [str(name) for name in given]
    if len(names) != width:
        raise InputError(f"names has {len(names)} entries for {width} columns")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the column name {listing(repeated)} is repeated; rename one of them")
    return names


def check_magnitude(values: Array, names: Sequence[str]) -> None:
    """Refuse infinities, and numbers whose squares overflow."""
    if (huge := too_large(values)) is not None:
        row, j = np.argwhere(huge)[0]
        raise InputError(
            f"column {names[j]!r}, row {row}: {values[row, j]} is infinite or beyond "
            f"{MAX_MAGNITUDE:g}; use NaN for a missing value"
        )


def too_large(values: Array) -> Array | None:
    """Which values are beyond the limit, if any is."""
    huge = (values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE)
    return huge if huge.any() else None


def _split(x: Any) -> tuple[list[Any] | None, list[Any] | Array]:
    """The names that `x` carries, and its columns or, if all are numbers, its matrix."""
    if isinstance(x, list | tuple) and x and all(isinstance(row, Mapping) for row in x):
        x = {key: [row.get(key) for row in x] for key in {k: 0 for row in x for k in row}}
    if (keys := _keys(x)) is not None:
        checked_names(keys, len(keys))
        return keys, [x[key] for key in keys]
    matrix = as_array(x)
    if matrix.ndim != 2:
        raise InputError(
            f"x must be rows by columns, but its shape is {matrix.shape}; "
            "write one row as [[a, b]] and one column as [[a], [b]]"
        )
    check_size(matrix.shape[0], matrix.shape[1], "x")
    return None, matrix if matrix.dtype.kind in "iuf" else list(matrix.T)


def _stack(source: list[Any], names: list[str]) -> tuple[Array, list[tuple[Label, ...] | None]]:
    rows = np.size(source[0]) if np.ndim(source[0]) == 0 else len(source[0])
    check_size(rows, len(source), "x")
    values = np.empty((rows, len(source)), order="F")
    levels = []
    for j, (part, name) in enumerate(zip(source, names)):
        cells = as_array(part)
        if cells.shape != (rows,):
            raise InputError(f"column {name!r} has shape {cells.shape}, not {rows} values")
        values[:, j], found = _convert(cells, name)
        levels.append(found)
    return values, levels


def _convert(cells: Array, name: str) -> tuple[Array, tuple[Label, ...] | None]:
    if cells.dtype.kind in "iu" and cells.max(initial=0) > 2**53:
        return factorise(cells)  # numbers this long name things, and as floats would lose digits
    if cells.dtype.kind in "iuf":
        return cells, None
    sample = next((cell for cell in cells[:50] if cell is not None), None)
    if cells.dtype.kind == "M":  # as text, like a file's dates
        cells = cells.astype("datetime64[s]").astype(object)
    if cells.dtype.kind in "cm" or hasattr(sample, "total_seconds"):
        held = "complex numbers" if cells.dtype.kind == "c" else "durations"
        raise InputError(
            f"column {name!r} holds {held}; turn it into a real number, such as days, or drop it"
        )
    codes, levels = factorise(cells)
    if not any(isinstance(level, str) for level in levels) and set(map(type, levels)) != {bool}:
        # Python integers can be too large for a float; the check on magnitude then names them.
        return translate(codes, [max(-1e300, min(level, 1e300)) for level in levels]), None
    return codes, levels


def _keys(x: Any) -> list[Any] | None:
    """The column names of a mapping, a structured array, a pyarrow table or a data frame."""
    if isinstance(x, Mapping):
        return list(x)
    if isinstance(x, np.ndarray):
        return list(x.dtype.names) if x.dtype.names else None
    if hasattr(type(x), "column_names"):
        return list(x.column_names)
    return list(x.columns) if hasattr(x, "columns") else None
