"""What one cell's text means, and how text is written so that it stays text."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ..data.codes import PADDED
from ..data.values import is_number
from ..records import Array

MISSING = frozenset({"", "?", ".", "na", "n/a", "nan", "null", "#n/a", "<na>"})
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_AS_NAN = {form: "nan" for marker in MISSING for form in (marker, marker.upper())}
_NARROW = {ord(c) + 0xFEE0: c for c in "0123456789.,+-"}  # from full-width forms
_PADDED_CELL = re.compile(" " + PADDED.pattern)


def clean(cell: str) -> str:
    """Without outer spaces, single quotes, or the apostrophe that guards a formula."""
    text = cell.strip()
    if not text.isascii() and is_numeral(narrow := text.translate(_NARROW)):
        return narrow
    if not text.startswith("'"):
        return text
    inner = text[1:-1]
    if len(text) > 1 and text.endswith("'") and "'" not in inner and not is_formula(inner):
        return inner.strip()
    return text[1:] if is_formula(text.lstrip("'")) else text


def is_missing(text: str) -> bool:
    """Whether a cleaned cell is one of the usual markers. `None` is a level."""
    return text.casefold() in MISSING


def is_numeral(text: str) -> bool:
    """Whether a cleaned cell is a number, with a decimal point or comma."""
    return is_number(text) or bool(DECIMAL_COMMA.fullmatch(text))


def number(cell: str) -> float:
    """A number, or NaN for a usual marker. Anything else is a ValueError."""
    if "_" in cell:  # which Python would read past
        raise ValueError(cell)
    return float(_AS_NAN.get(cell, cell))


def plain_numbers(cells: Sequence[str]) -> Array | None:
    """The cells as floats, if all are numbers or the usual markers, and none is a code like 042."""
    with suppress(ValueError):
        numbers = np.fromiter(map(float, map(_AS_NAN.get, cells, cells)), float, len(cells))
        text = " " + " ".join(cells)
        if "_" not in text and not _PADDED_CELL.search(text):
            return numbers
    return None


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it. Numbers, and grades such as `++` or `+/-`, are safe."""
    text = text.strip()
    if not text.startswith(("=", "+", "-", "@")):
        return False
    return bool(text.strip("+-/ ")) and not (is_numeral(text) and any(map(str.isdigit, text)))


def guarded_column(cells: list[str]) -> list[str]:
    """Cells that were read from a file, safe to write: an apostrophe marks a formula as text."""
    if not any(map("".join(cells).__contains__, "=+-@")):
        return cells
    with suppress(ValueError):
        if math.isfinite(sum(map(float, cells))):  # all are numbers
            return cells
    safe = {cell: "'" + cell.strip() if is_formula(cell) else cell for cell in set(cells)}
    return list(map(safe.__getitem__, cells))


def as_cell(text: str) -> str:
    """A value's text, such that `clean` gives it back."""
    return "'" + text if is_formula(text.lstrip("'")) else text
