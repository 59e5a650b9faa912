"""Rows put into the columns and codes of another schema: a model's, or a training set's."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..records import Array
from .dataset import Dataset, check_dataset, take_columns
from .frame import Frame, default_names, frame
from .markers import without_markers
from .schema import Column, Label, Schema, case_matters, folded, positions
from .values import factorise, is_number, level_counts, spelling, translate

_POSITION = re.compile(r"x\d+")


def as_trained(data: Dataset) -> Dataset:
    """The data with only the levels that occur in it, and its ranges and gaps in the schema.

    Every learner starts here, so a model knows nothing of rows that it was not given.
    """
    check_dataset(data)
    columns, ranges = list(data.schema.columns), _ranges(data.encoded)
    for j, column in enumerate(columns):
        if column.levels is None or (len(column.levels) == 2 and ranges[j, 0] < ranges[j, 1]):
            continue
        seen = level_counts(data.encoded[:, j], len(column.levels))
        if not seen.all():
            columns[j] = replace(column, levels=tuple(compress(column.levels, seen)))
    narrowed = replace(data.schema, columns=tuple(columns))
    encoded = recode(data.encoded, data.schema, narrowed)
    ranges = ranges if encoded is data.encoded else _ranges(encoded)
    schema = replace(narrowed, ranges=ranges, missing_shares=np.isnan(encoded).mean(axis=0))
    return replace(data, encoded=encoded, schema=schema)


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
    """The caller's rows as `schema` encodes them. An unseen level counts as missing.

    Each cell is read by the schema alone, so no row's result depends on another row.
    """
    table = as_frame(x)
    picked = match_columns(table, schema)
    is_plain = all(c.levels is None and not c.missing for c in table.columns + schema.columns)
    if is_plain:
        is_in_order = picked == list(range(len(table.columns)))
        return table.values if is_in_order else take_columns(table.values, picked)
    encoded = np.empty((len(table.values), len(picked)), order="F")
    for j, (source, wanted) in enumerate(zip(picked, schema.columns)):
        encoded[:, j] = converted(*unmarked(table, source, wanted), wanted)
    return encoded


def as_frame(x: Any) -> Frame:
    """A Dataset's features, or the caller's values, as a Frame."""
    if isinstance(x, Dataset):
        return Frame(x.encoded, x.schema.columns, list(x.names) != default_names(len(x.names)))
    return frame(x)


def match_columns(table: Frame, schema: Schema) -> list[int]:
    """Where the schema's columns are in the table: by name if both have names."""
    names, width = schema.names, len(schema.names) + len(schema.left_out)
    places = sorted(set(range(width)) - set(schema.left_out))
    is_unnamed = list(names) == [f"x{j + 1}" for j in places]
    namings = [table.names] if table.named else []
    if table.numbers:  # column 0 of a frame is "0", or "x1" where the frame only counted them
        namings = [tuple(map(str, table.numbers)), tuple(f"x{k + 1}" for k in table.numbers)]
    for naming in namings:
        if None not in (found := positions(names, naming)):
            return [j for j in found if j is not None]
    # Names that were made from positions on both sides already say that a column is lacking.
    if table.named and (not is_unnamed or all(map(_POSITION.fullmatch, table.names))):
        absent = [name for name, j in zip(names, positions(names, table.names)) if j is None]
        raise InputError(f"the rows lack {listing(absent)}, used in training")
    if len(table.columns) == len(names):
        return list(range(len(names)))
    if len(table.columns) == width:
        return places
    raise InputError(
        f"the rows have {len(table.columns)} columns, but training had {len(names)}: "
        f"{listing(names)}"
    )


def unmarked(table: Frame, j: int, wanted: Column) -> tuple[Array, tuple[Label, ...] | None]:
    """Column `j`'s values and levels, without what stood for missing in training."""
    return without_markers(table.values[:, j], table.columns[j].levels, wanted.missing)[:2]


def converted(values: Array, levels: tuple[Label, ...] | None, wanted: Column) -> Array:
    """A column's numbers, or its codes of `levels`, as the `wanted` column encodes them."""
    if levels == wanted.levels:
        return values
    if wanted.levels is None:
        if text := [level for level in levels or () if not is_number(level)]:
            raise InputError(f"column {wanted.name!r} is numeric, but holds {listing(text, 3)}")
        return translate(values, [float(level) for level in levels or ()])
    if levels is None:
        values, levels = factorise(values)
    return translate(values, match_levels(levels, wanted.levels))


def match_levels(levels: Sequence[Label], known: Sequence[Label]) -> list[int | None]:
    """Where each level is among the `known` ones, whichever others there are.

    Text finds the same text, or else the only one that differs in case or spacing. Text and a
    number find each other by value. Two texts never do: `250.1` and `250.10` are two codes.
    """
    exact = {level: i for i, level in enumerate(known)}
    if all(level in exact for level in levels):
        return [exact[level] for level in levels]
    texts = {level: i for level, i in exact.items() if isinstance(level, str)}
    by_form, by_value = _unambiguous(texts, folded), _unambiguous(texts, _value)

    def find(level: Label) -> int | None:
        if level in exact:
            return exact[level]
        if not isinstance(level, str):
            return exact.get(spelling(level), by_value.get(level))
        if (value := _value(level)) is not None and value in exact:
            return exact[value]
        return None if case_matters(level) else by_form.get(folded(level))

    return list(map(find, levels))


def _unambiguous(texts: dict[str, int], key: Callable[[str], Label]) -> dict[Label, int | None]:
    """Each text's position under its key; None for a key that several share."""
    found: dict[Label, int | None] = {}
    for text, i in texts.items():
        found[key(text)] = None if key(text) in found else i
    return found


def _value(text: str) -> float | None:
    """The number or truth value that a text spells."""
    return float(text) if is_number(text) else {"true": True, "false": False}.get(folded(text))


def align(data: Dataset, schema: Schema) -> Dataset:
    """A separately built Dataset, such as a test set, in the columns and classes of `schema`."""
    check_dataset(data)
    if data.schema.merged and None in match_levels(data.classes, schema.classes):
        raise InputError(
            f"the classes are {listing(data.classes)}, not {listing(schema.classes)}; "
            "build the rows without positive=, or with the same labels as in training"
        )
    return replace(
        data,
        encoded=np.asfortranarray(encode(data, schema)),
        class_index=classes_in(data.classes, schema)[data.class_index],
        schema=replace(schema, group=data.schema.group, stem=data.schema.stem),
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
