"""One column of the caller's values as numbers, or as codes and their levels."""

import math
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np

from ..errors import InputError
from ..records import Array
from .schema import Label

_PANDAS_MISSING = ("NAType", "NaTType")


def is_declared_categorical(values: Any) -> bool:
    """Whether a pandas, polars or pyarrow column has a categorical type."""
    dtype = getattr(values, "dtype", getattr(values, "type", None))
    return type(dtype).__name__.startswith(("Categorical", "Enum", "Dictionary"))


def as_array(values: Any) -> Array:
    """The values as numpy holds them, with None where they were masked."""
    if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
        plain: Array = np.asarray(values.data)
        if not np.ma.is_masked(values):
            return plain
        numeric = plain.dtype.kind in "iuf"
        hidden = np.full((), np.nan if numeric else None)
        return np.where(np.ma.getmaskarray(values), hidden, plain)
    if hasattr(type(values), "to_pylist") and is_declared_categorical(values):
        values = values.to_pylist()  # through numpy, pyarrow turns a null into some level
    if not isinstance(values, list | tuple):
        return np.asarray(values)
    try:
        array = np.asarray(values)
    except ValueError:
        odd = next((i for i, row in enumerate(values) if np.size(row) != np.size(values[0])), 0)
        raise InputError(f"row {odd} is not as long as row 0") from None
    # numpy would turn the numbers beside text into text.
    return np.array(values, dtype=object) if array.dtype.kind in "US" else array


def factorise(values: Array | Sequence[Any]) -> tuple[Array, tuple[Label, ...]]:
    """Codes (NaN for missing) and the sorted levels that they index."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return _factorise_numbers(values)
    cells = values.tolist() if isinstance(values, np.ndarray) else values
    try:
        code = dict.fromkeys(cells, math.nan)
    except TypeError:
        raise InputError("a cell holds a list or the like, not a single value") from None
    plain = {cell: _plain(cell) for cell in code}
    levels = sorted(set(plain.values()) - {None}, key=lambda v: (isinstance(v, str), v))
    index = {level: i for i, level in enumerate(levels)}
    code.update((cell, index[value]) for cell, value in plain.items() if value is not None)
    return np.fromiter(map(code.__getitem__, cells), float, len(cells)), tuple(levels)


def _factorise_numbers(values: Array) -> tuple[Array, tuple[Label, ...]]:
    missing = np.isnan(values)
    levels, _ = np.unique(values[~missing], return_counts=True)  # sorts, which beats its hashing
    return np.where(missing, np.nan, np.searchsorted(levels, values)), tuple(levels.tolist())


def _plain(cell: Any) -> Label:
    """A cell as Python text, number or bool; None if it is missing."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if cell is None or type(cell).__name__ in _PANDAS_MISSING or cell != cell:
        return None
    if isinstance(cell, str | int | float):
        return cell
    if isinstance(cell, Number) and hasattr(cell, "__float__"):
        return float(cell)
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def is_number(value: Label) -> bool:
    """Whether a value is a number, or text that spells one."""
    try:
        return not math.isnan(float(value)) and "_" not in str(value)
    except ValueError:
        return False


def spelling(label: Label) -> str:
    """A value as text; a whole number has no decimal point."""
    whole = isinstance(label, float) and label.is_integer() and abs(label) < 1e16
    return str(int(label) if whole else label)


def is_whole(values: Array) -> bool:
    """Whether no value has a fraction."""
    return not (np.floor(values) < values).any()


def level_counts(codes: Array, size: int) -> Array:
    """How many rows have each of `size` levels."""
    return np.bincount(slots(codes, size), minlength=size)[:size]


def slots(codes: Array, size: int) -> Array:
    """Codes below `size` as indices, with missing as one more."""
    return np.asarray(np.fmin(codes, size), dtype=np.intp)


def whole_as_int(numbers: Sequence[float]) -> tuple[Label, ...]:
    """Levels or labels that were held as floats, with 2.0 as 2."""
    return tuple(int(v) if v.is_integer() and abs(v) < 2**53 else v for v in numbers)


def translate(codes: Array, table: Sequence[float | None] | Array) -> Array:
    """`table[code]` as floats, where missing stays missing."""
    lookup = np.append(np.array(table, dtype=float), np.nan)
    return lookup.take(slots(codes, len(table)))


def labels_of(values: Array, levels: Sequence[Label] | None) -> Array:
    """A column's own values as objects: None where missing, and whole numbers as `int`."""
    if levels is None:
        values, numbers = factorise(values)
        levels = whole_as_int(numbers)
    return decode(values, levels)


def decode(codes: Array, levels: Sequence[Label]) -> Array:
    """The levels that the codes stand for, None where missing."""
    lookup = np.array([*levels, None], dtype=object)
    return lookup.take(slots(codes, len(levels)))
