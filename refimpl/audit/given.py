"""The tables that an audit is given, as numbers, with nothing refused that it should report."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..data.align import as_frame, match_levels
from ..data.dataset import Dataset
from ..data.frame import Frame
from ..data.schema import Label, positions
from ..data.values import as_array, factorise, is_number, spelling, translate
from ..errors import InputError, listing
from ..records import Array, record

Levels: TypeAlias = tuple[Label, ...] | None


@record
class Given:
    """A table. Numbers stay as they are, so that 0.4 in a 0/1 column can be seen."""

    values: Array  # rows x columns; text as indices into `texts`
    names: tuple[str, ...]
    named: bool  # False where the names were made up from positions
    texts: tuple[Levels, ...]  # None for a column of numbers
    categorical: Array
    class_index: Array
    classes: tuple[Label, ...]


def given(table: Any, like: Given | None = None) -> Given:
    """A Dataset or `(x, y)`. Text that a column of `like` has gets the same codes as there."""
    x, class_index, classes = _parts(table)
    texts = [column.levels if _is_text(column.levels) else None for column in x.columns]
    if like is not None:
        same_name = positions(x.names, like.names)
        texts = [_shared(own, like.texts, j) for own, j in zip(texts, same_name)]
    values = np.column_stack([_numbers(x, j, wanted) for j, wanted in enumerate(texts)])
    categorical = np.array([column.levels is not None for column in x.columns])
    return Given(values, x.names, x.named, tuple(texts), categorical, class_index, classes)


def given_test(table: Any, train: Given) -> Given:
    """The test rows in the training table's columns and codes."""
    x, class_index, classes = _parts(table)
    found = positions(train.names, x.names)
    if None in found and (len(x.names) != len(found) or any(j is not None for j in found)):
        absent = [name for name, j in zip(train.names, found) if j is None]
        raise InputError(f"the test rows lack {listing(absent)}, which the training rows have")
    places = [own if j is None else j for own, j in enumerate(found)]
    values = np.column_stack([_numbers(x, j, wanted) for j, wanted in zip(places, train.texts)])
    return Given(
        values, train.names, train.named, train.texts, train.categorical, class_index, classes
    )


def label_indices(labels: Sequence[Label], classes: Sequence[Label]) -> Array:
    """Where each label is among the classes, or -1."""
    found = match_levels(tuple(labels), tuple(classes))
    return np.array([-1 if index is None else index for index in found])


def _parts(table: Any) -> tuple[Frame, Array, tuple[Label, ...]]:
    if isinstance(table, Dataset):
        x, codes, labels = as_frame(table), table.class_index.astype(float), table.classes
    elif isinstance(table, tuple) and len(table) == 2:
        x, (codes, labels) = as_frame(table[0]), factorise(as_array(table[1]).reshape(-1))
    else:
        raise InputError("a table to audit must be a Dataset, or a pair (x, y)")
    if len(codes) != len(x.values) or len(codes) == 0:
        raise InputError(f"a table to audit has {len(x.values)} rows and {len(codes)} labels")
    if np.isnan(codes).any():
        raise InputError(f"a table to audit has no label in row {np.isnan(codes).argmax()}")
    return x, codes.astype(np.intp), labels


def _number(level: Label) -> float:
    if is_number(level):
        return float(level)
    return {"true": 1.0, "false": 0.0}.get(spelling(level).lower(), np.nan)


def _is_text(levels: Levels) -> bool:
    return bool(np.isnan([_number(level) for level in levels or ()]).any())


def _shared(own: Levels, theirs: Sequence[Levels], same_name: int | None) -> Levels:
    """The levels of the other table's column that has most of these, if any has one."""
    if own is None:
        return None
    options = [levels for levels in ([] if same_name is None else [theirs[same_name]]) if levels]
    options = options or [levels for levels in dict.fromkeys(theirs) if levels]
    shared = [np.count_nonzero(label_indices(own, levels) >= 0) for levels in options]
    return options[int(np.argmax(shared))] if any(shared) else own


def _numbers(x: Frame, j: int, wanted: Levels) -> Array:
    values, levels = x.values[:, j], x.columns[j].levels
    if wanted is None:
        if levels is None:
            return values
        if text := [level for level in levels if np.isnan(_number(level))]:
            raise InputError(f"column {x.names[j]!r} is numeric, but holds {listing(text, 3)}")
        return translate(values, [_number(level) for level in levels])
    codes, levels = factorise(values) if levels is None else (values, levels)
    found = match_levels(levels, wanted)
    return translate(codes, [len(wanted) + i if at is None else at for i, at in enumerate(found)])
