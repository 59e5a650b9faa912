"""A column of cells as numbers, or as codes and levels. What is ambiguous is an error."""

import re
from collections import Counter

import numpy as np

from ..data.frame import too_large
from ..data.schema import Label, folded
from ..data.values import factorise, is_number, stray_text, translate
from ..limits import MAX_MAGNITUDE
from ..records import Array, record
from .cells import DECIMAL_COMMA, MISSING, clean, is_numeral, plain_numbers
from .sheet import Sheet

_THOUSANDS = r"[-+]?[1-9]\d{0,2}%s\d{3}"
_DECORATED = re.compile(r"[<>=~≤≥$€£ ]*[-+\u2212]?\d[\d.,' \u00a0\u202f]*(%|°?[^\W\d_]*(/\w+)?)")


@record
class Parsed:
    """Numbers with NaN for missing; or, with `levels`, codes."""

    values: Array
    levels: tuple[Label, ...] | None = None
    notes: tuple[str, ...] = ()


def decimal_mark(sheet: Sheet) -> str | None:
    """A comma, if some column has numbers that could not be read any other way."""
    columns = (cells[:2000] for cells in sheet.columns if not isinstance(cells, np.ndarray))
    for texts in ({clean(cell) for cell in cells} for cells in columns if "," in "".join(cells)):
        if any(map(_is_plainly_decimal, texts)) and 2 * sum(map(is_numeral, texts)) >= len(texts):
            return ","
    return None


def _is_plainly_decimal(text: str) -> bool:
    return bool(DECIMAL_COMMA.fullmatch(text)) and not re.fullmatch(_THOUSANDS % ",", text)


def parse(sheet: Sheet, j: int, *, keep_case: bool = False) -> Parsed:
    """Column `j` as numbers if every known cell is one; else as levels."""
    values = _quick_numbers(sheet, j)
    if values is None:
        codes, texts = text_levels(sheet, j)
        numbers = _numbers(sheet, j, codes, texts)
        if numbers is None:
            return _levels(sheet.names[j], codes, texts, keep_case)
        values = translate(codes, numbers)
    if (huge := too_large(values)) is not None:
        problem = f"is infinite or beyond {MAX_MAGNITUDE:g}; empty the cell if it is missing"
        raise sheet.error(j, int(huge.argmax()), problem)
    return Parsed(values)


def text_levels(sheet: Sheet, j: int) -> tuple[Array, tuple[str, ...]]:
    """Codes, and the distinct cleaned texts that are not missing."""
    cells = sheet.columns[j]
    codes, written = factorise(cells)
    cleaned = [clean(str(cell)) for cell in written]
    known = [None if folded(text) in sheet.missing else text for text in cleaned]
    table, texts = factorise(known)
    return translate(codes, table), texts


def _quick_numbers(sheet: Sheet, j: int) -> Array | None:
    """An accelerator for plain numbers and the usual markers, as most columns are."""
    cells = sheet.columns[j]
    if isinstance(cells, np.ndarray):
        return np.ascontiguousarray(cells)
    return plain_numbers(cells) if sheet.decimal != "," and sheet.missing == MISSING else None


def _numbers(sheet: Sheet, j: int, codes: Array, texts: tuple[str, ...]) -> list[float] | None:
    if not all(map(is_numeral, texts)):
        return None
    commas, points = ([i for i, text in enumerate(texts) if mark in text] for mark in ",.")
    marked, problem = commas, ""
    if commas and points:
        marked = min(commas, points, key=lambda some: np.isin(codes, some).sum())
        problem = "has another decimal mark than its column, or a thousands separator; correct it"
    elif commas and sheet.decimal == ".":
        problem = "has a comma; save the file without thousands separators"
    elif commas and not sheet.decimal and not any(_is_plainly_decimal(texts[i]) for i in commas):
        problem = (
            "may have a decimal comma (then pass --decimal ,) "
            "or a thousands separator (then save the file without)"
        )
    elif (
        points
        and sheet.decimal == ","
        and all(re.fullmatch(_THOUSANDS % r"\.", texts[i]) for i in points)
    ):
        marked = points
        problem = "may have a thousands separator, as the file has decimal commas; save it without"
    if problem:
        raise sheet.error(j, int(np.isin(codes, marked).argmax()), problem)
    return [float(text.replace(",", ".")) for text in texts]


def _levels(name: str, codes: Array, texts: tuple[str, ...], keep_case: bool) -> Parsed:
    """Spellings that differ only in case or form become the most common of them."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(texts))
    keys = [text if keep_case or _is_genotype(text) else folded(text) for text in texts]
    usual: dict[str, Label] = {keys[i]: texts[i] for i in np.argsort(counts, kind="stable")}
    if usual.keys() <= {"true", "false"}:
        usual = {key: key == "true" for key in usual}
    table, levels = factorise([usual[key] for key in keys])
    merged = [usual[key] for key, count in Counter(keys).items() if count > 1]
    note = f"column {name!r}: spellings that differ only in case or form were read as one"
    return Parsed(
        translate(codes, table), levels, (f"{note}, such as {merged[0]!r}",) if merged else ()
    )


def _is_genotype(text: str) -> bool:
    """AA, Aa and aa differ in case alone, and mean it."""
    return len(text) == 2 and text[0].casefold() == text[1].casefold()


def refuse_stray_text(sheet: Sheet, j: int, column: Parsed, *, numeric: bool = False) -> None:
    """Refuse levels that are really measurements, or any in a column that must be `numeric`."""
    if column.levels is None or all(isinstance(level, bool) for level in column.levels):
        return
    levels = [text.replace(",", ".") if is_numeral(text) else text for text in column.levels]
    row = stray_text(column.values, levels)
    decorated = sum(bool(_DECORATED.fullmatch(text)) for text in levels)
    if row is None and (numeric or decorated > max(10, 0.8 * len(levels))):
        text = [i for i, level in enumerate(levels) if not is_number(level)]
        row = int(np.isin(column.values, text).argmax())
    if row is not None:
        name, cell = sheet.names[j], clean(str(sheet.columns[j][row]))[:20]
        other = f", or pass --categorical {name!r} or --drop {name!r}" * (not numeric)
        top = "; if the line holds units remove it, or if names pass --header yes" * (row == 0)
        advice = f"correct the cell, pass --missing {cell!r} if it means missing{other}{top}"
        raise sheet.error(j, row, f"is not a plain number, in a column of numbers; {advice}")
