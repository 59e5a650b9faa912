"""An accelerator for delimited text with one row on each line.

It cuts a block of lines into cells with array operations. It gives up on anything irregular, which
the general reader in `delimited.py` then reads or refuses.
"""

import os
import sys
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from ..data.values import is_number
from ..limits import check_size
from ..records import Array
from .cells import DECIMAL_COMMA, is_missing, plain_numbers
from .files import BLOCK
from .layout import Layout
from .numerals import LONGEST, numerals
from .sheet import Cells

NEWLINE, QUOTE, SPACE = b'\n" '
LARGEST_BLOCK = 4 * BLOCK  # only an absurd line makes a larger one
Texts = list[list[str]]


class _Irregular(Exception):
    """The block is not that plain."""


def plain_columns(
    blocks: Sequence[str], layout: Layout, as_text: list[bool]
) -> tuple[list[Cells], Sequence[int]] | None:
    """The columns (floats where the first rows hold numbers, else text) and each row's line."""
    distinct = [set(cells) for cells in zip(*layout.sample)][: layout.width]
    if not distinct or layout.delimiter == " " or sys.byteorder != "little":
        return None
    is_text = ~np.array(list(map(_are_numbers, distinct))) | as_text
    # Beside decimal commas, a point may separate thousands.
    is_text |= any(DECIMAL_COMMA.fullmatch(c) for cells in distinct for c in cells if "," in c)
    try:
        table, by_block = _read(blocks, layout, is_text)
    except _Irregular:
        return None
    texts = (list(chain(*parts)) for parts in zip(*by_block))
    numbers = iter(table)
    columns: list[Cells] = [next(texts) if wanted else next(numbers) for wanted in is_text]
    return columns, range(layout.start + 1, layout.start + table.shape[1] + 1)


def _read(blocks: Sequence[str], layout: Layout, is_text: Array) -> tuple[Array, list[Texts]]:
    """The numeric columns x rows, and each block's text columns."""
    *titles, first = blocks[0].split("\n", layout.start)
    if len(titles) < layout.start or not first or max(map(len, blocks)) > LARGEST_BLOCK:
        raise _Irregular
    blocks = [first, *blocks[1:]]
    counts = [int(np.count_nonzero(_bytes(block) == NEWLINE)) for block in blocks]
    check_size(sum(counts), layout.width)
    table = np.empty((np.count_nonzero(~is_text), sum(counts)))
    places = np.split(table, np.cumsum(counts)[:-1], axis=1)
    read = partial(_read_block, ord(layout.delimiter), is_text)
    if len(blocks) <= 2 or (os.cpu_count() or 1) == 1:
        return table, list(map(read, blocks, places))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(2) as pool:  # more threads would only wait for the interpreter
        return table, list(pool.map(read, blocks, places))


def _are_numbers(cells: set[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell)]
    return bool(known) and all(map(is_number, known))


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), dtype=np.uint8)


def _read_block(delimiter: int, is_text: Array, block: str, out: Array) -> Texts:
    """Put the numeric columns in `out`, and return the others."""
    raw, width, rows = _bytes(block.ljust(LONGEST)), len(is_text), out.shape[1]
    starts, ends = (at.reshape(rows, width) for at in _cut(raw, block, delimiter, width, rows))
    doubtful = ~_is_filled(raw, starts[:, 0], ends[:, 0])
    if not _is_filled(raw, starts[doubtful], ends[doubtful]).any(axis=1).all():
        raise _Irregular  # perhaps a line of separators alone, which is no row
    texts = _texts(raw, starts.T[is_text].ravel(), ends.T[is_text].ravel())
    if is_text.any():
        starts, ends = starts.compress(~is_text, axis=1), ends.compress(~is_text, axis=1)
    if len(out):
        out[:] = _numbers(raw, starts.ravel(), ends.ravel()).reshape(rows, -1).T
    return [texts[at : at + rows] for at in range(0, len(texts), rows)]


def _is_filled(raw: Array, starts: Array, ends: Array) -> Array:
    """Whether each cell starts with a visible ASCII character."""
    return np.asarray((starts < ends) & (raw.take(starts).view(np.int8) > SPACE))


def _numbers(raw: Array, starts: Array, ends: Array) -> Array:
    values, odd = numerals(raw, starts, ends)
    rest = np.flatnonzero(odd)
    values[rest] = np.nan
    rest = rest[starts[rest] < ends[rest]]
    if (numbers := plain_numbers(_texts(raw, starts[rest], ends[rest]))) is None:
        raise _Irregular
    values[rest] = numbers
    return values


def _cut(raw: Array, block: str, delimiter: int, width: int, rows: int) -> tuple[Array, Array]:
    """Where each cell starts and ends, inside its quotes if it has any."""
    ends = np.flatnonzero((raw == delimiter) | (raw == NEWLINE))
    quotes = np.flatnonzero(raw == QUOTE) if '"' in block else ends[:0]
    if len(quotes) and len(ends) > width * rows:
        ends = ends[quotes.searchsorted(ends) % 2 == 0]
    if len(ends) != width * rows or (raw.take(ends[width - 1 :: width]) != NEWLINE).any():
        raise _Irregular
    starts = np.append(-1, ends[:-1]) + 1
    if " " in block:
        starts += raw.take(starts) == SPACE
        if (raw.take(starts) == SPACE).any():
            filled = np.flatnonzero(raw != SPACE)
            starts = filled.take(filled.searchsorted(starts))
    if len(quotes):
        quoted = (raw.take(starts) == QUOTE) & (raw.take(ends - 1) == QUOTE) & (ends - starts > 1)
        if 2 * np.count_nonzero(quoted) != len(quotes):
            raise _Irregular
        starts, ends = starts + quoted, ends - quoted
    return starts, ends


def _texts(raw: Array, starts: Array, ends: Array) -> list[str]:
    """The cells are gathered as lines, so that one call decodes them and one splits them."""
    sizes = ends - starts + 1
    after = np.cumsum(sizes)
    lines = raw.take(np.repeat(ends + 1 - after, sizes) + np.arange(sizes.sum()))
    lines[after - 1] = NEWLINE
    return str(lines.tobytes(), "utf-8").split("\n")[:-1]
