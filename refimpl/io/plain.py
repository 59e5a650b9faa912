"""An accelerator for delimited text with one row on each line, and mostly clean numbers.

It cuts a block of lines into cells with array operations. It gives up on anything irregular, which
the general reader in `delimited.py` then reads or refuses.
"""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from ..data.values import is_number
from ..limits import check_size
from ..records import Array
from .cells import DECIMAL_COMMA, is_missing, plain_numbers
from .layout import Layout
from .numerals import MARGIN, numerals
from .sheet import Cells

NEWLINE, QUOTE, SPACE = b'\n" '
THREADS = 2  # more would only wait for the interpreter


class _Irregular(Exception):
    """The block is not that plain."""


def plain_columns(
    blocks: Sequence[str], layout: Layout, as_text: list[bool]
) -> tuple[list[Cells], Sequence[int]] | None:
    """The columns (floats where the first rows hold numbers, else text) and each row's line."""
    distinct = [set(cells) for cells in zip(*layout.sample)]
    is_text = np.array([wanted or not _are_numbers(c) for c, wanted in zip(distinct, as_text)])
    has_commas = any(DECIMAL_COMMA.fullmatch(c) for cells in distinct for c in cells if "," in c)
    if is_text.all() or has_commas or layout.delimiter == " " or sys.byteorder != "little":
        return None
    try:
        table, texts = _read(blocks, layout, is_text)
    except _Irregular:
        return None
    width, nth = int(is_text.sum()), np.cumsum(is_text) - 1
    columns = [texts[nth[j] :: width] if is_text[j] else table[j] for j in range(layout.width)]
    return columns, range(layout.start + 1, layout.start + table.shape[1] + 1)


def _read(blocks: Sequence[str], layout: Layout, is_text: Array) -> tuple[Array, list[str]]:
    """The numbers (columns x rows), and the text cells row by row."""
    *titles, first = blocks[0].split("\n", layout.start)
    if len(titles) < layout.start or not first:
        raise _Irregular
    blocks = [first, *blocks[1:]]
    counts = [int(np.count_nonzero(_bytes(block) == NEWLINE)) for block in blocks]
    check_size(sum(counts), layout.width)
    table = np.empty((layout.width, sum(counts)))
    places = np.split(table, np.cumsum(counts)[:-1], axis=1)
    read = partial(_read_block, ord(layout.delimiter), is_text)
    if len(blocks) <= THREADS:
        return table, list(chain(*map(read, blocks, places)))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(THREADS) as pool:
        return table, list(chain(*pool.map(read, blocks, places)))


def _are_numbers(cells: set[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell)]
    return bool(known) and all(map(is_number, known))


def _bytes(text: str) -> Array:
    return np.frombuffer(text.encode(), dtype=np.uint8)


def _read_block(delimiter: int, is_text: Array, block: str, out: Array) -> list[str]:
    """Put the numbers in `out`, and return the text cells."""
    raw = _bytes("0" * MARGIN + block)
    starts, ends = _cut(raw, block, delimiter, *out.shape)
    first, last = starts.reshape(-1, len(out)), ends.reshape(-1, len(out))
    texts = _texts(raw, first[:, is_text].ravel(), last[:, is_text].ravel())
    first[:, is_text] = last[:, is_text]  # from here on they count as empty
    values, odd = numerals(raw, starts, ends)
    rest = np.flatnonzero(odd)
    values[rest] = np.nan
    rest = rest[starts[rest] < ends[rest]]
    numbers = plain_numbers(_texts(raw, starts[rest], ends[rest]))
    if numbers is None:
        raise _Irregular
    values[rest] = numbers
    out[:] = values.reshape(-1, len(out)).T
    if np.isnan(out).all(axis=0).any():
        raise _Irregular  # perhaps a line of separators alone, which is no row
    return texts


def _cut(raw: Array, block: str, delimiter: int, width: int, rows: int) -> tuple[Array, Array]:
    """Where each cell starts and ends, inside its quotes if it has any."""
    ends = np.flatnonzero((raw == delimiter) | (raw == NEWLINE))
    quotes = np.flatnonzero(raw == QUOTE) if '"' in block else ends[:0]
    if len(quotes) and len(ends) > width * rows:
        ends = ends[quotes.searchsorted(ends) % 2 == 0]
    if len(ends) != width * rows or (raw.take(ends[width - 1 :: width]) != NEWLINE).any():
        raise _Irregular
    starts = np.append(MARGIN - 1, ends[:-1]) + 1
    if " " in block:
        starts += raw.take(starts) == SPACE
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
