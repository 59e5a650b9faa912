"""Reading and writing delimited text."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from ..data.codes import PADDED
from ..data.frame import checked_names, default_names
from ..errors import InputError
from ..limits import check_size
from .cells import DECIMAL_COMMA, clean, is_missing, number, plain_numbers
from .files import lines_of
from .layout import Layout, find_layout, records
from .sheet import Cells, Sheet

WantsText = Callable[[str], bool]
Columns = tuple[list[Cells], Sequence[int]]  # and the line on which each row starts


def read_delimited(
    blocks: list[str],
    source: str,
    header: bool | None,
    expected: Sequence[str],
    as_text: WantsText,
    keep_empty: bool,
) -> Sheet:
    """The columns of a file. Those whose names `as_text` accepts stay as they were written."""
    layout = find_layout(blocks, header, expected, keep_empty)
    check_size(sum(block.count("\n") for block in blocks) - layout.start, layout.width)
    written = [clean(cell) for cell in layout.header or [""] * layout.width]
    names = [name or default for name, default in zip(written, default_names(layout.width))]
    checked_names(names, layout.width)
    quick = _quick_columns(blocks, layout, list(map(as_text, names)))
    columns, lines = quick or _columns(blocks, layout, keep_empty)
    # A spreadsheet's empty margin has neither names nor values.
    needed = set(expected)
    used = [
        j for j, c in enumerate(columns) if written[j] or names[j] in needed or not _is_blank(c)
    ]
    top = layout.header and [layout.header[j] for j in used]
    kept = [columns[j] for j in used]
    return Sheet(source, tuple(names[j] for j in used), kept, lines, top, layout.delimiter)


def _is_blank(cells: Cells) -> bool:
    if isinstance(cells, np.ndarray):
        return bool(np.isnan(cells).all())
    return all(is_missing(cell.strip()) for cell in cells)


def _columns(blocks: list[str], layout: Layout, keep_empty: bool) -> Columns:
    lines: list[int] = []
    flat: list[str] = []
    sample = [cell for row in layout.sample for cell in row]
    mostly_repeats = 2 * len(set(sample)) < len(sample)  # then equal cells share their memory
    for start, cells in records(blocks, layout.delimiter, layout.start):
        if not "".join(cells).strip():
            if not (keep_empty and (len(cells) > 1 or layout.width == 1)):
                continue
            cells = [""] * layout.width
        if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
            line = next(islice(lines_of(blocks), start - 1, None))[:-1]
            raise InputError(
                f"line {start} has {len(cells)} cells, but the table has {layout.width} "
                f"columns: {line[:60]!r}; mend or remove the line"
            )
        lines.append(start)
        flat += map(sys.intern, cells[: layout.width]) if mostly_repeats else cells[: layout.width]
    return [flat[j :: layout.width] for j in range(layout.width)], lines


def _quick_columns(blocks: list[str], layout: Layout, as_text: list[bool]) -> Columns | None:
    """The columns by numpy's reader, with plain numbers as floats; None for anything irregular."""
    sample = list(zip(*layout.sample))[: layout.width]
    is_text = [text or plain_numbers(cells) is None for text, cells in zip(as_text, sample)]
    texts = (cell for cells, text in zip(sample, is_text) if text for cell in cells)
    # Beside decimal commas, a point may separate thousands.
    if all(is_text) or layout.delimiter == " " or any(map(DECIMAL_COMMA.fullmatch, texts)):
        return None
    first, mark = blocks[0].split("\n", layout.start)[-1], re.escape(layout.delimiter)

    def count(pattern: str) -> int:
        return sum(len(re.findall(pattern, "\n" + block)) for block in [first, *blocks[1:]])

    quotes, blank_rows = count('"'), count(rf'\n(?:[ \t"]|{mark})*\n')
    if blank_rows or quotes % 2 or (quotes and count(rf'[\n{mark}] +"')):
        return None
    columns = _loaded(blocks, layout, is_text, None) or _loaded(blocks, layout, is_text, number)
    rows = sum(block.count("\n") for block in blocks) - layout.start
    if columns is None or len(columns[0]) != rows:  # some cell is no number, or spans lines
        return None
    # A code such as 042 must not have become a number.
    if padded := sum(count(rf'{start}[ "]*{PADDED.pattern}') for start in ("\n", mark)):
        cells = (cell for column, text in zip(columns, is_text) if text for cell in column)
        if padded != sum(bool(PADDED.match(cell.lstrip())) for cell in cells):
            return None
    return columns, range(layout.start + 1, layout.start + rows + 1)


def _loaded(
    blocks: list[str], layout: Layout, is_text: list[bool], reader: Callable[[str], float] | None
) -> list[Cells] | None:
    """Without a `reader` of numbers numpy uses its own, which is quick but knows no markers."""
    readers = {j: sys.intern if text else reader for j, text in enumerate(is_text)}
    try:
        columns = np.loadtxt(
            islice(lines_of(blocks), layout.start, None),
            dtype=[(f"c{j}", object if text else float) for j, text in enumerate(is_text)],
            comments=None,
            delimiter=layout.delimiter,
            converters={j: read for j, read in readers.items() if read},
            unpack=True,
            ndmin=1,
            quotechar='"',
        )
    except ValueError:
        return None
    return [column.tolist() if text else column for column, text in zip(columns, is_text)]


def delimited_text(rows: Iterable[Sequence[str]]) -> str:
    """Rows of cells as comma-separated text."""
    return columns_text(zip(*rows), ",")


def columns_text(columns: Iterable[Sequence[str]], delimiter: str) -> str:
    """Columns of cells as lines of text, quoted where they need it."""
    needs_quotes = re.compile(rf'["\r\n{re.escape(delimiter)}]').search

    def quoted(cells: Sequence[str]) -> Sequence[str]:
        if not needs_quotes("".join(cells)):
            return cells
        return ['"' + c.replace('"', '""') + '"' if needs_quotes(c) else c for c in cells]

    return "\n".join([*map(delimiter.join, zip(*map(quoted, columns))), ""])
