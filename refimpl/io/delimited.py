"""Reading and writing delimited text."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from ..data.frame import checked_names, default_names
from ..errors import InputError
from ..limits import check_size
from .cells import clean, is_missing
from .files import lines_of
from .layout import Layout, find_layout, records
from .plain import plain_columns
from .sheet import Cells, Sheet

WantsText = Callable[[str], bool]


def read_delimited(
    blocks: list[str], source: str, header: bool | None, expected: Sequence[str], as_text: WantsText
) -> Sheet:
    """The columns of a file. Those whose names `as_text` accepts stay as they were written."""
    layout = find_layout(blocks, header, expected)
    check_size(1, layout.width)
    written = [clean(cell) for cell in layout.header or [""] * layout.width]
    names = [name or default for name, default in zip(written, default_names(layout.width))]
    checked_names(names, layout.width)
    quick = plain_columns(blocks, layout, [as_text(name) for name in names])
    columns, numbers = quick or _columns(blocks, layout)
    # A spreadsheet's empty margin has neither names nor values.
    used = [j for j, cells in enumerate(columns) if written[j] or not _is_blank(cells)]
    top = layout.header and [layout.header[j] for j in used]
    kept = [columns[j] for j in used]
    return Sheet(source, tuple(names[j] for j in used), kept, numbers, top, layout.delimiter)


def _is_blank(cells: Cells) -> bool:
    return not isinstance(cells, np.ndarray) and all(is_missing(cell.strip()) for cell in cells)


def _columns(blocks: list[str], layout: Layout) -> tuple[list[Cells], Sequence[int]]:
    check_size(sum(block.count("\n") for block in blocks) - layout.start, layout.width)
    numbers: list[int] = []
    flat: list[str] = []
    for number, cells in records(blocks, layout.delimiter, layout.start):
        if len(cells) != layout.width:
            if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
                line = next(islice(lines_of(blocks), number - 1, None))[:-1]
                raise InputError(
                    f"line {number} has {len(cells)} cells, but the table has {layout.width} "
                    f"columns: {line[:60]!r}; mend or remove the line"
                )
            del cells[layout.width :]
        numbers.append(number)
        flat += cells
    return [flat[j :: layout.width] for j in range(layout.width)], numbers


def delimited_text(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    """Cells as text, quoted where they need it."""
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return out.getvalue()
