"""`dataset`: the one place where input is checked."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..limits import MAX_CLASSES, MAX_LEVELS
from ..records import Array
from .dataset import Dataset, copy_by_column
from .frame import Frame, frame
from .schema import Column, Label, Schema, find_columns, label_array, positions
from .values import as_array, factorise, is_number, stray_text, two_values, whole_as_int


def dataset(
    x: Any,
    y: Any,
    *,
    names: Sequence[str] | None = None,
    categorical: Any = None,
    whole: Any = (),
    positive: Any = None,
    groups: Any = None,
    weights: Any = None,
    target: str | None = None,
) -> Dataset:
    """Check and encode rows `x` (array, lists, named columns or data frame) and labels `y`.

    Text, bool and 0/1 columns are categorical. `categorical` lists further ones; a mask or
    `{column: bool}` settles each column it covers; `[]` makes every column of numbers numeric.
    `whole` lists numeric columns whose synthetic values are rounded. `positive` names one or
    several labels to set against the rest. Rows of one of the `groups` never straddle a split.
    """
    table = frame(x, names)
    rows = len(table.values)
    if rows == 0:
        raise InputError("x has no rows")
    encoded, columns = _features(table, _declared(categorical, table), whole)
    class_index, labels = _codes(y, "y", rows)
    class_index, classes, positive_index, merged = _outcome(class_index, labels, positive)
    name = target or getattr(y, "name", None)
    schema = Schema(columns, classes, positive_index, str(name or "class"), merged)
    if groups is not None:
        codes, identifiers = _codes(groups, "groups", rows)
        groups = label_array(identifiers)[codes]
    return Dataset(
        encoded, class_index, schema, _weights(weights, rows), np.ones(rows, dtype=bool), groups
    )


def _declared(categorical: Any, table: Frame) -> dict[int, bool]:
    """For each column that the caller has settled, whether it is categorical."""
    declared = dict.fromkeys(table.declared, True)
    if categorical is None:
        return declared
    if not isinstance(categorical, Mapping):
        keys = np.atleast_1d(np.array(categorical, dtype=object)).tolist()
        if not keys:
            return {j: False for j, c in enumerate(table.columns) if c.levels is None} | declared
        is_mask = all(isinstance(key, bool | np.bool_) for key in keys)
        if is_mask and len(keys) != len(table.columns):
            raise InputError(f"categorical has {len(keys)} flags for {len(table.columns)} columns")
        categorical = dict(enumerate(keys)) if is_mask else dict.fromkeys(keys, True)
    found = find_columns(categorical, table.names, "categorical")
    return declared | dict(zip(found, map(bool, categorical.values())))


def _features(
    table: Frame, declared: dict[int, bool], whole: Any
) -> tuple[Array, tuple[Column, ...]]:
    # A Frame only views the caller's matrix; one of its own making need not be copied again.
    encoded = table.values if table.values.flags.owndata else copy_by_column(table.values)
    encoded.setflags(write=True)
    rounded = find_columns(whole, table.names, "whole")
    maybe_binary = {j for j, v in enumerate(encoded[0].tolist()) if v in (0, 1) or v != v}
    columns = list(table.columns)
    has_levels = (j for j, column in enumerate(columns) if column.levels is not None)
    for j in sorted({*has_levels, *maybe_binary, *filter(declared.get, declared), *rounded}):
        column = columns[j]
        values, levels = encoded[:, j], column.levels
        if levels is not None and not declared.get(j):
            _check_text(column, values, numeric=j in declared)
        elif levels is None and declared.get(j, j in maybe_binary and _is_binary(values)):
            values[:], numbers = factorise(values)
            levels = whole_as_int(numbers)
        if levels is not None and len(levels) > MAX_LEVELS:
            raise InputError(
                f"column {column.name!r} has {len(levels):,} levels; the limit is {MAX_LEVELS:,}"
            )
        if j in rounded and levels is None and (values % 1 > 0).any():
            row = int((values % 1 > 0).argmax())
            raise InputError(f"whole: column {column.name!r}, row {row} holds {values[row]}")
        columns[j] = Column(column.name, levels, j in rounded and levels is None)
    return encoded, tuple(columns)


def _only_0_and_1(values: Array) -> bool:
    return not (np.abs(values - (values == 1)) > 0).any()


def _is_binary(values: Array) -> bool:
    return _only_0_and_1(values[:32]) and _only_0_and_1(values) and not np.isnan(values).all()


def _check_text(column: Column, codes: Array, *, numeric: bool) -> None:
    """Refuse text that is probably not a category: measurements, identifiers or prose."""
    levels, name = column.levels or (), column.name
    way_out = "or list the column in categorical="
    if (row := stray_text(codes, levels)) is not None:
        raise InputError(
            f"column {name!r} is mostly numbers, but row {row} holds {levels[int(codes[row])]!r}; "
            f"correct the cell, write None or NaN if it is missing, {way_out}"
        )
    if numeric:
        raise InputError(f"categorical: column {name!r} holds {listing(levels, 3)}, not numbers")
    if all(map(is_number, levels)) and (len(levels) > 10 or any("." in str(v) for v in levels)):
        raise InputError(f"column {name!r} holds numbers as text; convert them, {way_out}")
    if is_identifier_text(codes, levels):
        raise InputError(
            f"column {name!r} has {len(levels):,} different texts, like an identifier or free "
            f"text; drop it, pass it as groups=, {way_out}"
        )


def is_identifier_text(codes: Array, levels: Sequence[Label]) -> bool:
    """Whether most texts of a column occur once, which leaves nothing to learn from them."""
    return len(levels) > max(20, int(np.count_nonzero(~np.isnan(codes))) // 2)


def _codes(values: Any, what: str, rows: int) -> tuple[Array, tuple[Label, ...]]:
    cells = as_array(values)
    if cells.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must hold one value for each of {rows} rows, not {cells.shape}")
    codes, levels = two_values(cells.reshape(rows)) or factorise(cells.reshape(rows))
    if codes.dtype != bool and np.isnan(codes).any():
        raise InputError(f"{what} is missing in row {np.isnan(codes).argmax()}; drop such rows")
    return codes.astype(np.intp), levels


def _outcome(
    index: Array, labels: tuple[Label, ...], positive: Any
) -> tuple[Array, tuple[Label, ...], int | None, tuple[Label, ...]]:
    """Class indices, classes, the positive one's index, and the labels merged into it."""
    check_labels(labels, len(index), "y")
    if positive is None:
        if len(labels) > 2:
            return index, labels, None, ()
        later = labels == (0, 1) or 2 * np.count_nonzero(index) <= len(index)
        return index, labels, int(later), ()
    wanted = np.atleast_1d(np.array(positive, dtype=object)).tolist()
    found = positions(wanted, labels)
    chosen = sorted({i for i in found if i is not None})
    if None in found or not 0 < len(chosen) < len(labels):
        raise InputError(
            f"positive is {listing(wanted)}, but must be some, not all, of {listing(labels)}"
        )
    if len(labels) == 2:
        return index, labels, chosen[0], ()
    merged = tuple(labels[i] for i in chosen)
    name = " or ".join(map(str, merged))
    classes = tuple(sorted([name, f"not {name}"]))
    place = classes.index(name)
    return np.where(np.isin(index, chosen), place, 1 - place), classes, place, merged


def check_labels(labels: Sequence[Label], rows: int, what: str) -> None:
    """Refuse an outcome with one class, or one that is a measurement."""
    if len(labels) < 2:
        found = f"only one class, {listing(labels)}" if labels else "no labels"
        raise InputError(f"{what} has {found}, but two or more classes are needed")
    fractional = any(isinstance(label, float) and not label.is_integer() for label in labels)
    if len(labels) > min(MAX_CLASSES, max(20, rows // 10)) or (fractional and len(labels) > 5):
        raise InputError(
            f"{what} has {len(labels):,} different values in {rows:,} rows ({listing(labels, 3)}), "
            "so it looks continuous or like an identifier; name the column of classes as the "
            "target, or cut this one into classes"
        )


def _weights(weights: Any, rows: int) -> Array:
    if weights is None:
        return np.ones(rows)
    values = as_array(weights)
    if values.shape != (rows,) or values.dtype.kind not in "iuf":
        raise InputError(f"weights must be {rows} numbers, one for each row")
    values = values.astype(float)
    if (bad := ~((values >= 1e-12) & (values <= 1e12))).any():
        raise InputError(
            f"weights must lie between 1e-12 and 1e12, but row {bad.argmax()} has "
            f"{values[bad.argmax()]}; to give a row no weight, drop it"
        )
    return values
