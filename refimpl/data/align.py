"""Rows put into the columns and codes of another schema: a model's, or a training set's."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..records import Array
from .dataset import Dataset, check_dataset
from .frame import Frame, default_names, frame
from .schema import Column, Label, Schema, positions
from .values import factorise, is_number, slots, translate


def as_trained(data: Dataset) -> Dataset:
    """The data with only the levels that occur in it, and with its ranges in the schema.

    Every learner starts here, so a model knows nothing of rows that it was not given.
    """
    check_dataset(data)
    columns, ranges = list(data.schema.columns), _ranges(data.encoded)
    for j, column in enumerate(columns):
        if column.levels is None or (len(column.levels) == 2 and ranges[j, 0] < ranges[j, 1]):
            continue
        size = len(column.levels)
        seen = np.bincount(slots(data.encoded[:, j], size), minlength=size)
        if not seen[:size].all():
            columns[j] = replace(column, levels=tuple(compress(column.levels, seen)))
    narrowed = replace(data.schema, columns=tuple(columns))
    encoded = recode(data.encoded, data.schema, narrowed)
    ranges = ranges if encoded is data.encoded else _ranges(encoded)
    return replace(data, encoded=encoded, schema=replace(narrowed, ranges=ranges))


def _ranges(encoded: Array) -> Array:
    return np.array([np.fmin.reduce(encoded), np.fmax.reduce(encoded)]).T


def recode(encoded: Array, source: Schema, wanted: Schema) -> Array:
    """Rows in the codes of a schema that has the same columns but perhaps other levels."""
    result = encoded
    for j, (have, want) in enumerate(zip(source.columns, wanted.columns)):
        if have.levels != want.levels:
            result = encoded.copy(order="F") if result is encoded else result
            code = {level: i for i, level in enumerate(want.levels or ())}
            result[:, j] = translate(encoded[:, j], [code.get(v) for v in have.levels or ()])
    return result


def encode(x: Any, schema: Schema) -> Array:
    """The caller's rows as `schema` encodes them. An unseen level counts as missing."""
    table = as_frame(x)
    picked = match_columns(table, schema)
    plain = not any(c.levels is not None for c in table.columns + schema.columns)
    if plain and picked == list(range(len(table.columns))):
        return table.values
    encoded = np.empty((len(table.values), len(picked)), order="F")
    for j, (source, wanted) in enumerate(zip(picked, schema.columns)):
        encoded[:, j] = _convert(table.values[:, source], table.columns[source], wanted)
    return encoded


def as_frame(x: Any) -> Frame:
    """A Dataset's features, or the caller's values, as a Frame."""
    if isinstance(x, Dataset):
        return Frame(x.encoded, x.schema.columns, list(x.names) != default_names(len(x.names)))
    return frame(x)


def match_columns(table: Frame, schema: Schema) -> list[int]:
    """Where the schema's columns are in the table: by name if both have names."""
    names = schema.names
    if table.named:
        found = positions(names, table.names)
        if None not in found:
            return [j for j in found if j is not None]
        if list(names) != default_names(len(names)):
            absent = [name for name, j in zip(names, found) if j is None]
            raise InputError(f"the rows lack {listing(absent)}, used in training")
    if len(table.columns) != len(names):
        raise InputError(
            f"the rows have {len(table.columns)} columns, but training had {len(names)}: "
            f"{listing(names)}"
        )
    return list(range(len(names)))


def _convert(values: Array, have: Column, want: Column) -> Array:
    if have.levels == want.levels:
        return values
    if want.levels is None:
        if text := [level for level in have.levels or () if not is_number(level)]:
            raise InputError(f"column {want.name!r} is numeric, but holds {listing(text, 3)}")
        return translate(values, [float(level) for level in have.levels or ()])
    codes, levels = factorise(values) if have.levels is None else (values, have.levels)
    found = match_levels(levels, want.levels)
    if levels and want.levels and all(position is None for position in found):
        raise InputError(
            f"column {want.name!r} holds {listing(levels, 4)}, none of which was seen in "
            f"training: {listing(want.levels)}"
        )
    return translate(codes, found)


def match_levels(levels: tuple[Label, ...], known: tuple[Label, ...]) -> list[int | None]:
    """Like `positions`, but 2 also finds "2": a file with `2` and `3+` holds both as text."""
    found = positions(levels, known)
    if None in found:
        spelled = positions([spelling(v) for v in levels], [spelling(v) for v in known])
        return [second if first is None else first for first, second in zip(found, spelled)]
    return found


def spelling(label: Label) -> str:
    """A value as text; a whole number has no decimal point."""
    whole = isinstance(label, float) and label.is_integer() and abs(label) < 1e16
    return str(int(label) if whole else label)


def align(data: Dataset, schema: Schema) -> Dataset:
    """A separately built Dataset, such as a test set, in the columns and classes of `schema`."""
    check_dataset(data)
    return replace(
        data,
        encoded=np.asfortranarray(encode(data, schema)),
        class_index=classes_in(data.classes, schema)[data.class_index],
        schema=schema,
    )


def classes_in(labels: tuple[Label, ...], schema: Schema) -> Array:
    """The index among the schema's classes of each label."""
    found = match_levels(labels, schema.classes)
    if None in found and schema.merged and schema.positive_index is not None:
        is_positive = [i is not None for i in match_levels(labels, schema.merged)]
        return np.where(is_positive, schema.positive_index, 1 - schema.positive_index)
    if unknown := [label for label, i in zip(labels, found) if i is None]:
        raise InputError(f"class {listing(unknown)} is not among {listing(schema.classes)}")
    return np.array(found)
