"""Reading and writing delimited text."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..data.frame import checked_names, default_names
from ..data.values import is_number
from ..errors import InputError
from ..limits import check_size
from .cells import DECIMAL_COMMA, clean, is_missing
from .layout import Layout, find_layout, records
from .sheet import Cells, Sheet

WantsText = Callable[[str], bool]


def read_delimited(
    lines: list[str], source: str, header: bool | None, expected: Sequence[str], as_text: WantsText
) -> Sheet:
    """The columns of a file. Those whose names `as_text` accepts stay as they were written."""
    layout = find_layout(lines, header, expected)
    check_size(len(lines) - layout.start, layout.width)
    written = [clean(cell) for cell in layout.header or [""] * layout.width]
    names = [name or default for name, default in zip(written, default_names(layout.width))]
    checked_names(names, layout.width)
    columns, numbers = _plain_columns(lines, layout, [as_text(n) for n in names]) or _columns(
        lines, layout
    )
    # A spreadsheet's empty margin has neither names nor values.
    used = [j for j, cells in enumerate(columns) if written[j] or not _is_blank(cells)]
    top = layout.header and [layout.header[j] for j in used]
    kept = [columns[j] for j in used]
    return Sheet(source, tuple(names[j] for j in used), kept, numbers, top, layout.delimiter)


def _is_blank(cells: Cells) -> bool:
    return not isinstance(cells, np.ndarray) and all(is_missing(cell.strip()) for cell in cells)


def _columns(lines: list[str], layout: Layout) -> tuple[list[Cells], Sequence[int]]:
    numbers: list[int] = []
    flat: list[str] = []
    for number, cells in records(lines, layout.delimiter, layout.start):
        if len(cells) != layout.width:
            if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
                raise InputError(
                    f"line {number} has {len(cells)} cells, but the table has {layout.width} "
                    f"columns: {lines[number - 1][:60]!r}; mend or remove the line"
                )
            del cells[layout.width :]
        numbers.append(number)
        flat += cells
    return [flat[j :: layout.width] for j in range(layout.width)], numbers


def _plain_columns(
    lines: list[str], layout: Layout, as_text: list[bool]
) -> tuple[list[Cells], Sequence[int]] | None:
    """An accelerator: numpy's parser, for a file of one row per line with clean numbers."""
    if not layout.sample:
        return None
    markers = {cell for cells in layout.sample for cell in cells[:-1] if is_missing(cell)}
    fields = []
    for j, (cells, wants_text) in enumerate(zip(zip(*layout.sample), as_text)):
        values = set(cells) - markers
        is_numeric = values and all(map(is_number, values)) and not wants_text
        fields.append((str(j), "f8" if is_numeric else "O"))
    has_commas = any(DECIMAL_COMMA.fullmatch(cell) for cells in layout.sample for cell in cells)
    if has_commas or layout.delimiter == " " or all(kind == "O" for _, kind in fields):
        return None
    body = lines[layout.start :]
    if markers and not any(as_text) and not any('"' in line for line in body):
        body = _with_nan(body, markers, layout.delimiter)
    try:
        table = np.loadtxt(
            body, fields, comments=None, delimiter=layout.delimiter, quotechar='"', ndmin=1
        )
    except ValueError:
        return None
    columns: list[Cells] = [
        table[name].tolist() if kind == "O" else table[name] for name, kind in fields
    ]
    # numpy does not see a quote that follows a space.
    if len(table) != len(body) or any('"' in "".join(c) for c in columns if isinstance(c, list)):
        return None
    return columns, range(layout.start + 1, len(lines) + 1)


def _with_nan(lines: list[str], markers: set[str], d: str) -> list[str]:
    """The lines with each missing marker spelled as numpy reads it."""
    text = d + f"{d}\n{d}".join(lines) + d
    for marker in [*markers] * 2:  # twice, since neighbouring cells share a separator
        text = text.replace(d + marker + d, f"{d}nan{d}")
    return text[1:-1].split(f"{d}\n{d}")


def delimited_text(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    """Cells as text, quoted where they need it."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue()
