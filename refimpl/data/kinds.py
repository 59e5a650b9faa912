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
from .markers import sentinels, without_markers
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
    for j in sorted(set(columns) - set(table.declared)):
        name, levels, codes = table.columns[j].name, table.columns[j].levels, table.values[:, j]
        if not levels:
            continue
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
        amounts = [
            i
            for i, (j, column) in enumerate(zip(kept, columns))
            if column.levels is None and not kinds.get(j) and j not in measured
        ]
        notes = _remove_sentinels(encoded, columns, np.array(amounts, dtype=np.intp))
    has_only_flags = _only_0_and_1(encoded[:32])  # which rules most columns out at little cost
    for i, j in enumerate(kept):
        column, values = columns[i], encoded[:, i]
        is_category = kinds.get(j)
        if column.levels is not None and is_category is False:
            held = listing(column.levels, 3)
            raise InputError(f"column {column.name!r} holds {held}, not numbers")
        if column.levels is None and is_category is None:
            is_category = bool(has_only_flags[i]) and _is_flag(values)
            if infer and not is_category and name_hint(column.name) and is_whole(values):
                is_category = j not in rounded and not np.isnan(values).all()
                coded += [column.name] if is_category else []
        if column.levels is None and is_category:
            values[:], numbers = factorise(values)
            columns[i] = column = replace(column, levels=whole_as_int(numbers))
        if len(column.levels or ()) > MAX_LEVELS:
            count = len(column.levels or ())
            raise InputError(
                f"column {column.name!r} has {count:,} levels; the limit is {MAX_LEVELS:,}"
            )
        if j in rounded and column.levels is None:
            columns[i] = _as_whole(column, values)
    if coded:
        notes.append(
            f"the numbers in {listing(coded)} are read as categories, as the names suggest "
            "codes; list any that are amounts in numeric="
        )
    return tuple(columns), notes


def _only_0_and_1(x: Array) -> Array:
    return np.asarray(((x == 0) | (x == 1) | np.isnan(x)).all(axis=0))


def _is_flag(values: Array) -> bool:
    return bool(_only_0_and_1(values)) and not np.isnan(values).all()


def _as_whole(column: Column, values: Array) -> Column:
    if not is_whole(values):
        row = int((values % 1 > 0).argmax())
        raise InputError(f"whole: column {column.name!r}, row {row} holds {values[row]}")
    return replace(column, whole=True)


def _remove_sentinels(encoded: Array, columns: list[Column], amounts: Array) -> list[str]:
    """Make piles such as 999 missing, remember them in their `columns`, and say so."""
    notes = []
    for i, piles in sentinels(encoded, amounts).items():
        column, before = columns[i], np.isnan(encoded[:, i]).sum()
        if name_hint(column.name):
            continue  # 99 is a code like any other
        encoded[:, i] = without_markers(encoded[:, i], None, piles)[0]
        columns[i] = replace(column, missing=column.missing + piles)
        notes.append(
            f"column {column.name!r}: {np.isnan(encoded[:, i]).sum() - before:,} cells hold "
            f"{' or '.join(piles)}, far from all other values, and are read as missing; "
            f"if they are real, pass numeric={column.name!r}"
        )
    return notes
