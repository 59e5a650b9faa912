"""Whether each feature is a quantity or a category."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..limits import MAX_LEVELS
from ..records import Array
from .codes import is_code, name_hint, stray_text
from .frame import Frame
from .markers import Markers, sentinels, without_markers
from .schema import Column, find_columns
from .values import factorise, is_number, is_whole, whole_as_int


def declared_kinds(table: Frame, categorical: Any) -> dict[int, bool]:
    """For each column that the caller has settled, whether it is categorical."""
    if categorical is None:
        return {}
    if not isinstance(categorical, Mapping):
        keys = np.atleast_1d(np.array(categorical, dtype=object)).tolist()
        if not keys:
            numbers = {j for j, column in enumerate(table.columns) if column.levels is None}
            return dict.fromkeys(numbers - set(table.declared), False)
        is_mask = all(isinstance(key, bool | np.bool_) for key in keys)
        if is_mask and len(keys) != len(table.columns):
            raise InputError(f"categorical has {len(keys)} flags for {len(table.columns)} columns")
        categorical = dict(enumerate(keys)) if is_mask else dict.fromkeys(keys, True)
    found = find_columns(categorical, table.names, "categorical")
    return dict(zip(found, map(bool, categorical.values())))


def refuse_measurements_as_text(table: Frame, columns: list[int]) -> None:
    """Refuse text that is probably neither a category nor an identifier."""
    way_out = "or list the column in categorical="
    declared = set(table.declared)
    for j in (j for j in columns if table.columns[j].levels and j not in declared):
        name, levels, codes = (
            table.columns[j].name,
            table.columns[j].levels or (),
            table.values[:, j],
        )
        if (row := stray_text(name, codes, levels)) is not None:
            raise InputError(
                f"column {name!r} is mostly numbers, but row {row} holds "
                f"{levels[int(codes[row])]!r}; correct the cell, write None or NaN if it is "
                f"missing, {way_out}"
            )
        is_varied = len(levels) > 10 or any("." in str(level) for level in levels)
        is_numerals = all(isinstance(level, str) and is_number(level) for level in levels)
        if is_varied and is_numerals and not (name_hint(name) or is_code(name, levels)):
            raise InputError(f"column {name!r} holds numbers as text; convert them, {way_out}")


def settle_kinds(
    table: Frame,
    encoded: Array,
    kept: list[int],
    kinds: Mapping[int, bool],
    rounded: list[int],
    measured: list[int],
    *,
    infer: bool,
) -> tuple[tuple[Column, ...], list[str]]:
    """Describe the `kept` columns, with notes, and put their final values in `encoded`."""
    kinds = dict.fromkeys(table.declared, True) | dict(kinds)
    columns, coded, notes = [table.columns[j] for j in kept], [], []
    if infer:
        piles = sentinels(encoded)
        for i in (i for i in piles if not (kinds.get(kept[i]) or kept[i] in measured)):
            if columns[i].levels is None and not name_hint(columns[i].name):
                columns[i], note = _without_piles(columns[i], encoded[:, i], piles[i])
                notes.append(note)
    top = encoded[:16]  # fractions here rule most measurements out at little cost
    may_be_category = ~(np.floor(top) < top).any(axis=0) | np.isin(kept, [*kinds, *rounded])
    for i in np.flatnonzero(may_be_category).tolist():
        column, values, is_category = columns[i], encoded[:, i], kinds.get(kept[i])
        if column.levels is None and is_category is None:
            is_category = _is_flag(values)
            is_named_so = infer and name_hint(column.name) and kept[i] not in rounded
            if not is_category and is_named_so and is_whole(values) and not np.isnan(values).all():
                is_category = True
                coded.append(column.name)
        columns[i] = _of_kind(column, values, is_category)
        if kept[i] in rounded and columns[i].levels is None:
            columns[i] = _as_whole(column, values)
    if coded:
        notes.append(
            f"the numbers in {listing(coded)} are read as categories, as the names suggest "
            "codes; list any that are amounts in numeric="
        )
    return tuple(columns), notes


def _of_kind(column: Column, values: Array, is_category: bool | None) -> Column:
    """The column as that kind, where one is settled. Numbers that are categories become codes."""
    levels = column.levels
    if levels is not None and is_category is False:
        raise InputError(f"column {column.name!r} holds {listing(levels, 3)}, not numbers")
    if levels is None and is_category:
        values[:], numbers = factorise(values)
        levels = whole_as_int(numbers)
    if levels is not None and len(levels) > MAX_LEVELS:
        raise InputError(
            f"column {column.name!r} has {len(levels):,} levels; the limit is {MAX_LEVELS:,}"
        )
    return column if levels is column.levels else replace(column, levels=levels)


def _is_flag(values: Array) -> bool:
    """Whether the column holds 0 or 1, and nothing else."""
    is_0_or_1 = (values == 0) | (values == 1)
    return bool(is_0_or_1.any() and (is_0_or_1 | np.isnan(values)).all())


def _as_whole(column: Column, values: Array) -> Column:
    if not is_whole(values):
        row = int((values % 1 > 0).argmax())
        raise InputError(f"whole: column {column.name!r}, row {row} holds {values[row]}")
    return replace(column, whole=True)


def _without_piles(column: Column, values: Array, piles: Markers) -> tuple[Column, str]:
    """Make piles such as 999 missing in `values`. The column remembers them, and a note says so."""
    before = np.isnan(values).sum()
    values[:] = without_markers(values, None, piles)[0]
    note = (
        f"column {column.name!r}: {np.isnan(values).sum() - before:,} cells hold "
        f"{' or '.join(piles)}, far from all other values, and are read as missing; "
        f"if they are real, pass numeric={column.name!r}"
    )
    return replace(column, missing=column.missing + piles), note
