"""Writing tables: a Dataset, or a file's own cells with new rows or columns."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..data.export import to_columns
from ..data.schema import Label
from ..data.values import decode, spelling
from ..errors import InputError
from ..records import Array
from ..samplers.chain import Chained
from ..samplers.resampled import Resampled
from .cells import as_cell, guarded_column
from .delimited import columns_text
from .files import Source, write_text
from .sheet import Sheet
from .table import Table


def write_table(data: Dataset, path: Source, *, delimiter: str = ",") -> None:
    """Write the features, any groups and weights, and the target last, as text with a header.

    Args:
        data: The Dataset.
        path: The file, which is gzipped if its name ends in .gz; or "-" for standard output.
        delimiter: What separates the cells.

    Returns:
        Nothing.
    """
    *named, target = to_columns(data).items()
    if data.groups is not None:
        named.append(("group", data.groups))
    if (data.weights != 1).any():
        named.append(("weight", data.weights))
    named.append(target)
    columns = [[as_cell(name), *map(value_text, values.tolist())] for name, values in named]
    write_cells(path, columns, delimiter)


def write_cells(path: Source, columns: Sequence[Sequence[str]], delimiter: str = ",") -> None:
    """Write columns of cells that are safe already."""
    check_text_name(path)
    write_text(path, columns_text(columns, delimiter))


def check_text_name(path: Source) -> None:
    """Refuse a name that promises another format."""
    if Path(path).suffix.lower() in (".arff", ".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError(f"{path}: tables are written as delimited text; use a name like out.csv")


def value_text(value: Label, decimal: str | None = None) -> str:
    """A value as a cell: the shortest digits that read back the same; empty if it is missing."""
    if isinstance(value, float):
        text = "" if math.isnan(value) else spelling(value)
        return text.replace(".", ",") if decimal == "," else text
    return "" if value is None else as_cell(str(value))


def sheet_columns(sheet: Sheet, rows: Sequence[int]) -> list[list[str]]:
    """Some rows' cells as they were written, formulas aside, under the header if there was one."""
    columns = []
    for j, cells in enumerate(sheet.columns):
        top = guarded_column([sheet.header[j]] if sheet.header else [])
        columns.append(top + guarded_column(list(map(cells.__getitem__, rows))))
    return columns


def resampled_columns(table: Table, out: Resampled) -> list[list[str]]:
    """The kept rows, then the new ones, which are empty in the columns that were left out."""
    sheet, base = table.sheet, table.rows[out.origin.base].tolist()
    columns = sheet_columns(sheet, table.rows[out.kept].tolist())
    feature = {j: i for i, j in enumerate(table.features)}
    for j, column in enumerate(columns):
        if j in feature:
            column += _new_cells(table, feature[j], out.data.encoded[len(out.kept) :, feature[j]])
        else:
            column += guarded_column(
                [sheet.columns[j][row] if j in table.carried else "" for row in base]
            )
    return columns


def _new_cells(table: Table, j: int, values: Array) -> list[str]:
    """A value that the input has, or a missing one, is spelled as the input first spells it."""
    cells, levels = table.sheet.columns[table.features[j]], table.data.schema.columns[j].levels
    # NaN equals nothing, so infinity stands for missing while values are looked up.
    known, first = np.unique(np.fmin(table.data.encoded[:, j], np.inf), return_index=True)
    wanted = np.fmin(values, np.inf)
    place = known.searchsorted(wanted).clip(max=len(known) - 1)
    source = np.where(known[place] == wanted, table.rows[first[place]], -1).tolist()
    own = (values if levels is None else decode(values, levels)).tolist()
    decimal = table.sheet.decimal
    return guarded_column(
        [cells[row] if row >= 0 else value_text(v, decimal) for row, v in zip(source, own)]
    )


def provenance_columns(table: Table, out: Resampled) -> list[list[str]]:
    """For each output row: its number, its kind, and the input lines that it came from."""
    lines, kept = table.lines, len(out.kept)
    kind, plan = _plan(out)
    columns = [
        ["row", *map(str, range(1, len(out.data) + 1))],
        ["kind", *["original"] * kept, *[kind] * len(out.origin.base)],
        ["source_line", *map(str, lines[np.concatenate([out.kept, out.origin.base])].tolist())],
    ]
    for name, values in plan.items():
        name, values = ("neighbour_line", lines[values]) if name == "neighbour" else (name, values)
        columns.append([name, *[""] * kept, *map(value_text, values.tolist())])
    return columns


def _plan(out: Resampled) -> tuple[str, dict[str, Array]]:
    """The kind of the new rows, and what their origin records of each."""
    origin, rows = out.origin, np.arange(len(out.origin.base))
    if isinstance(origin, Chained) and not any(len(s.origin.base) for s in origin.stages[1:]):
        first, *later = origin.stages  # the later stages only removed rows
        rows = np.arange(len(first.data))
        for stage in later:
            rows = rows[stage.kept]
        origin, rows = first.origin, rows[rows >= len(first.kept)] - len(first.kept)
    fields = vars(getattr(origin, "segments", origin))
    shown = ("neighbour", "gap", "probability", "weight")
    plan = {name: fields[name][rows] for name in shown if fields.get(name) is not None}
    return type(origin).__name__.lower(), plan
