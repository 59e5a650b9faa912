"""`dataset`: the one place where input is checked, and columns are given their roles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..records import Array
from .dataset import Dataset, take_columns
from .frame import Frame, frame
from .kinds import declared_kinds, refuse_measurements_as_text, settle_kinds
from .markers import markers_by_column, unmatched_notes, without_markers
from .outcome import outcome
from .patients import group_labels
from .roles import IDENTIFIER, Roles, aliases, find_roles, role_notes
from .schema import Column, Label, Schema, find_columns, label_array
from .values import as_array, factorise, labels_of


def dataset(
    x: Any,
    y: Any,
    *,
    names: Sequence[str] | None = None,
    features: Any = None,
    drop: Any = (),
    categorical: Any = None,
    numeric: Any = (),
    whole: Any = (),
    missing: Any = (),
    positive: Any = None,
    groups: Any = None,
    weights: Any = None,
    target: str | None = None,
    infer: bool = True,
) -> Dataset:
    """Check and encode rows and their labels.

    Row numbers, identifiers, dates and free text are left out, a patient's column becomes the
    groups, and a pile such as 999 is read as missing. The result's `notes` say what was done.
    Columns are given by name or position.

    Args:
        x: Rows by columns: an array, lists, named columns, or a pandas, polars or pyarrow table.
        y: The label of each row.
        names: The columns' names, if `x` has none.
        features: Learn from these columns only, whatever they look like.
        drop: Columns not to learn from. One of them may still name the patient.
        categorical: Columns whose numbers are categories; text, bool and 0/1 columns are anyway.
            A mask or `{column: bool}` settles those it covers; `[]` makes all numbers numeric.
        numeric: Columns whose every value is a measurement, even 999.
        whole: Numeric columns whose synthetic values are rounded.
        missing: Values that stand for a missing one: a list, or `{column: values}`.
        positive: The label of interest, or several to set against the rest.
        groups: Each row's patient, or the name of that column; one's rows never straddle a
            split. By default they are sought. False says that no rows belong together.
        weights: A training weight for each row.
        target: The outcome's name.
        infer: False takes the columns as they are, and seeks no roles or sentinels.

    Returns:
        The Dataset.

    >>> data = ri.dataset({"age": [61, 999, 47], "sex": ["f", "m", "f"]}, [0, 1, 0], missing=999)
    >>> data.encoded.tolist()
    [[61.0, 0.0], [nan, 1.0], [47.0, 0.0]]
    """
    table = frame(x, names)
    if (rows := len(table.values)) == 0:
        raise InputError("x has no rows")
    class_index, classes, positive_index, merged = outcome(*_codes(y, "y", rows), positive)
    table, notes = _apply_markers(table, missing)

    # What the caller has said about the columns.
    measured = find_columns(numeric, table.names, "numeric")
    kinds = declared_kinds(table, categorical) | dict.fromkeys(measured, False)
    named = [] if features is None else find_columns(features, table.names, "features")
    group = find_columns(groups, table.names, "groups") if isinstance(groups, str) else []
    unwanted = {*find_columns(drop, table.names, "drop"), *group}
    wanted = [j for j in sorted(set(named)) or range(len(table.columns)) if j not in unwanted]
    refuse_measurements_as_text(table, [j for j in wanted if not kinds.get(j)])

    # What the values say about the rest.
    if group:
        groups = labels_of(table.values[:, group[0]], table.columns[group[0]].levels)
    is_given = groups is not None and groups is not False
    given = _codes(groups, "groups", rows) if is_given else None
    certain = {*named, *measured, *(j for j in kinds if kinds[j])}
    roles = _roles(table, class_index, certain, wanted, given) if infer else Roles({}, None)
    kept = [j for j in wanted if j not in roles.left_out]
    notes += role_notes(table, roles, wanted, is_grouped=groups is None)
    if not kept:
        raise InputError("; ".join(["there is no column to learn from", *notes]))

    encoded = take_columns(table.values, kept)
    rounded = find_columns(whole, table.names, "whole")
    columns, kind_notes = settle_kinds(table, encoded, kept, kinds, rounded, measured, infer=infer)
    identifiers = {
        table.columns[j].name: labels_of(table.values[:, j], table.columns[j].levels)
        for j in roles.identifiers
    }
    schema = Schema(
        columns,
        classes,
        positive_index,
        str(target or getattr(y, "name", None) or "class"),
        merged,
        left_out=tuple(sorted(set(range(len(table.columns))) - set(kept))),
        identifiers=tuple(identifiers),
        group=table.columns[group[0]].name if group else None,
        independent=groups is False,
    )
    whose = None if given is None else label_array(given[1])[given[0]]
    if groups is None and roles.patient:
        whose, patient = group_labels(table, roles.patient), table.columns[roles.patient.column]
        schema = replace(schema, group=patient.name, stem=roles.patient.stem, group_is_found=True)
    return Dataset(
        encoded,
        class_index,
        schema,
        _weights(weights, rows),
        real=np.ones(rows, dtype=bool),
        groups=whose,
        notes=(*notes, *kind_notes),
        identifiers=identifiers,
    )


def _apply_markers(table: Frame, missing: Any) -> tuple[Frame, list[str]]:
    """The table with the caller's markers made missing, and remembered in its columns."""
    markers = markers_by_column(missing, table.names)
    if not any(markers):
        return table, []
    values, columns, found = np.empty_like(table.values, order="F"), [], set()
    for j, column in enumerate(table.columns):
        values[:, j], levels, held = without_markers(table.values[:, j], column.levels, markers[j])
        columns.append(Column(column.name, levels, missing=markers[j]))
        found |= held
    return replace(table, values=values, columns=tuple(columns)), unmatched_notes(markers, found)


def _roles(
    table: Frame,
    class_index: Array,
    certain: set[int],
    wanted: list[int],
    groups: tuple[Array, Any] | None,
) -> Roles:
    """The roles by evidence, given the `certain` features and any groups that the caller named."""
    if len(table.columns) == 1 and table.columns[0].levels is None:
        return Roles({}, None)  # a lone column of numbers was meant to be learned from
    roles = find_roles(table, class_index, certain, seek_patients=groups is None)
    if groups is None:
        return roles
    again = aliases(table, groups[0].astype(float), set(wanted) - certain)
    return Roles(roles.left_out | dict.fromkeys(again, IDENTIFIER), None)


def _codes(values: Any, what: str, rows: int) -> tuple[Array, tuple[Label, ...]]:
    cells = as_array(values)
    if cells.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{what} must hold one value for each of {rows} rows, not {cells.shape}")
    codes, levels = factorise(cells.reshape(rows))
    if np.isnan(codes).any():
        raise InputError(f"{what} is missing in row {np.isnan(codes).argmax()}; drop such rows")
    return codes.astype(np.intp), levels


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
