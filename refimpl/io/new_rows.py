"""A further file read by the schema of a first: a test set, or rows to predict."""

from dataclasses import replace

import numpy as np

from ..data.align import classes_in, match_columns
from ..data.dataset import Dataset
from ..data.frame import Frame
from ..data.markers import Markers, markers_by_column
from ..data.patients import stems
from ..data.schema import Column, Schema, find_columns, positions
from ..data.values import factorise, labels_of
from ..errors import InputError
from ..records import Array
from .parse import Parsed, parse, parse_like, text_levels
from .sheet import Sheet
from .table import Table, group_labels, to_frame
from .totals import refuse_totals


def features_like(sheet: Sheet, schema: Schema, rows: Array) -> Frame:
    """Some rows of the schema's columns, found by name; the sheet may have others too."""
    return _as_frame(sheet, schema, _parsed_like(sheet, schema), rows)


def _parsed_like(sheet: Sheet, schema: Schema) -> dict[int, Parsed]:
    outline = Frame(np.empty((0, 0)), tuple(map(Column, sheet.names)), True)
    try:
        picked = match_columns(outline, schema)
    except InputError as error:
        raise InputError(f"{sheet.source}: {error}") from None
    markers = markers_by_column(sheet.markers, sheet.names)
    return {j: parse_like(sheet, j, c, markers[j]) for j, c in zip(picked, schema.columns)}


def _as_frame(sheet: Sheet, schema: Schema, columns: dict[int, Parsed], rows: Array) -> Frame:
    table = to_frame(sheet, columns, rows)
    named = tuple(replace(c, name=name) for name, c in zip(schema.names, table.columns))
    return Frame(table.values, named, True)


def labelled_rows(
    sheet: Sheet, target: str, missing: Markers = ()
) -> tuple[Array, Array, tuple[object, ...]]:
    """The rows that have a label, their codes, and the labels."""
    (j,) = find_columns(target, sheet.names, f"{sheet.source}: target")
    column = parse(sheet, j, markers=markers_by_column(sheet.markers, sheet.names)[j] + missing)
    codes, labels = (column.values, column.levels) if column.levels else factorise(column.values)
    rows = np.flatnonzero(~np.isnan(codes))
    if len(rows) == 0:
        raise InputError(f"{sheet.source}: no row has a label in column {target!r}")
    return rows, codes[rows].astype(np.intp), labels


def table_like(sheet: Sheet, schema: Schema, group: str | None = None) -> Table:
    """The labelled rows in the schema's columns and classes. Levels that it lacks are kept."""
    rows, codes, labels = labelled_rows(sheet, schema.target, schema.target_missing)
    (outcome,) = find_columns(schema.target, sheet.names, "target")
    columns = _parsed_like(sheet, schema)
    refuse_totals(sheet, columns, parse(sheet, outcome))
    features = _as_frame(sheet, schema, columns, rows)
    identifiers = {
        name: labels_of(*text_levels(sheet, j))[rows]
        for name, j in zip(schema.identifiers, positions(schema.identifiers, sheet.names))
        if j is not None
    }
    groups, group, stem = _groups(sheet, schema, group, rows)
    notes = []
    if lost := len(sheet.lines) - len(rows):
        notes.append(f"{sheet.source}: {lost:,} rows have no label and are left out")
    if schema.group and groups is None:
        notes.append(
            f"{sheet.source} has no column {schema.group!r}, so each row counts as a patient"
        )
    data = Dataset(
        features.values,
        classes_in(labels, schema)[codes],
        replace(schema, columns=features.columns, group=group, stem=stem),
        np.ones(len(rows)),
        np.ones(len(rows), dtype=bool),
        groups,
        tuple(notes),
        identifiers,
    )
    return Table(data, sheet, rows, tuple(columns), (outcome,))


def _groups(
    sheet: Sheet, schema: Schema, group: str | None, rows: Array
) -> tuple[Array | None, str | None, int]:
    """The rows' groups, their column and its stem: as asked, or else as in training."""
    if group:
        (j,) = find_columns(group, sheet.names, "group")
        return group_labels(sheet, j, rows), sheet.names[j], 0
    (place,) = positions([schema.group], sheet.names)
    if place is None:
        return None, None, 0
    codes, texts = text_levels(sheet, place)
    labels = labels_of(codes[rows], stems(texts, schema.stem) if schema.stem else texts)
    return labels, schema.group, schema.stem
