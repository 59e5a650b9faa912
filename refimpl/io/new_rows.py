"""A further file read in the columns of a first: a test set, or rows to predict."""

import numpy as np

from ..data.align import classes_in, encode, match_columns
from ..data.dataset import Dataset
from ..data.frame import Frame
from ..data.schema import Column, Schema, find_columns
from ..data.values import factorise
from ..errors import InputError
from ..records import Array
from .parse import parse, refuse_stray_text
from .sheet import Sheet
from .suspects import refuse_totals
from .table import group_labels, to_frame


def features_like(sheet: Sheet, schema: Schema, rows: Array) -> Frame:
    """The schema's columns, found by name; the sheet may have others too."""
    outline = Frame(np.empty((0, 0)), tuple(map(Column, sheet.names)), True)
    try:
        picked = match_columns(outline, schema)
    except InputError as error:
        raise InputError(f"{sheet.source}: {error}") from None
    columns = {j: parse(sheet, j, keep_case=True) for j in picked}
    refuse_totals(sheet, columns)
    for j, wanted in zip(picked, schema.columns):
        if wanted.levels is None:
            refuse_stray_text(sheet, j, columns[j], numeric=True)
    table = to_frame(sheet, columns, rows)
    named = tuple(Column(name, c.levels) for name, c in zip(schema.names, table.columns))
    return Frame(table.values, named, True)


def labelled_rows(sheet: Sheet, target: str) -> tuple[Array, Array, tuple[object, ...]]:
    """The rows that have a label, their codes, and the labels."""
    (j,) = find_columns(target, sheet.names, f"{sheet.source}: target")
    column = parse(sheet, j)
    codes, labels = (column.values, column.levels) if column.levels else factorise(column.values)
    rows = np.flatnonzero(~np.isnan(codes))
    if len(rows) == 0:
        raise InputError(f"{sheet.source}: no row has a label in column {target!r}")
    return rows, codes[rows].astype(np.intp), labels


def dataset_like(sheet: Sheet, schema: Schema, group: str | None) -> Dataset:
    """The labelled rows in the schema's columns, codes and classes."""
    rows, codes, labels = labelled_rows(sheet, schema.target)
    encoded = np.asfortranarray(encode(features_like(sheet, schema, rows), schema))
    groups = (
        group_labels(sheet, find_columns(group, sheet.names, "group")[0], rows) if group else None
    )
    lost = len(sheet.lines) - len(rows)
    notes = (f"{sheet.source}: {lost:,} rows have no label and are left out",) * (lost > 0)
    class_index, real = classes_in(labels, schema)[codes], np.ones(len(rows), dtype=bool)
    return Dataset(encoded, class_index, schema, np.ones(len(rows)), real, groups, notes)
