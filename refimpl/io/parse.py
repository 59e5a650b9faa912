"""A column of cells as numbers, or as codes and levels. What is ambiguous is an error."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..data.codes import are_dates, is_code, name_hint, stray_text
from ..data.frame import too_large
from ..data.markers import Markers, without_markers
from ..data.schema import Column, Label, case_matters, folded
from ..data.values import factorise, is_number, level_counts, spelling, translate
from ..limits import MAX_MAGNITUDE
from ..records import Array, record
from .cells import DECIMAL_COMMA, MISSING, clean, is_numeral, plain_numbers
from .sheet import Sheet

_THOUSANDS = r"[-+]?[1-9]\d{0,2}%s\d{3}"
_WHOLE = re.compile(r"(-?[1-9]\d*|0)(\.0+)?")
_SUFFIXED = re.compile(r"\d+[a-fA-F]")  # a patient's replicates
_DECORATED = re.compile(r"[<>=~≤≥$€£ ]*[-+\u2212]?\d[\d.,' \u00a0\u202f]*(%|°?[^\W\d_]*(/\w+)?)")


@record
class Parsed:
    """Numbers with NaN for missing; or, with `levels`, codes."""

    values: Array
    levels: tuple[Label, ...] | None = None
    notes: tuple[str, ...] = ()
    markers: Markers = ()  # the further missing markers that it was read with
    found: Collection[str] = ()  # those of them that it held


def decimal_mark(sheet: Sheet) -> str | None:
    """A comma, if some column has numbers that could not be read any other way."""
    columns = (cells[:2000] for cells in sheet.columns if not isinstance(cells, np.ndarray))
    for texts in ({clean(cell) for cell in cells} for cells in columns if "," in "".join(cells)):
        if any(map(_is_plainly_decimal, texts)) and 2 * sum(map(is_numeral, texts)) >= len(texts):
            return ","
    return None


def _is_plainly_decimal(text: str) -> bool:
    return bool(DECIMAL_COMMA.fullmatch(text)) and not re.fullmatch(_THOUSANDS % ",", text)


def parse(sheet: Sheet, j: int, kind: str | None = None, markers: Markers = ()) -> Parsed:
    """Column `j` as numbers or as levels. Its kind is settled first, so a code stays as typed.

    `kind` is "numeric" or "nominal" where the caller says so; else the file or the cells decide.
    """
    kind, name = kind or (sheet.kinds or {}).get(j), sheet.names[j]
    may_be_code = kind == "nominal" or (kind is None and name_hint(name) is not None)
    found: set[str] = set()
    values = None if may_be_code else _quick_numbers(sheet, j)
    if values is None:
        codes, texts = text_levels(sheet, j)
        codes, unmarked, found = without_markers(codes, texts, markers)
        texts = unmarked or ()
        if kind == "nominal" or (kind != "numeric" and _are_codes(name, texts)):
            return replace(_levels(name, codes, texts, True), markers=markers, found=found)
        if not all(map(is_numeral, texts)):
            return replace(_levels(name, codes, texts, False), markers=markers, found=found)
        values = translate(codes, _numbers(sheet, j, codes, texts))
    values, _, found_as_numbers = without_markers(values, None, markers)
    if (huge := too_large(values)) is not None:
        problem = f"is infinite or beyond {MAX_MAGNITUDE:g}; empty the cell if it is missing"
        raise sheet.error(j, int(huge.argmax()), problem)
    return Parsed(values, markers=markers, found=found | found_as_numbers)


def _are_codes(name: str, texts: tuple[str, ...]) -> bool:
    """Whether numerals must stay text. Plain whole numbers lose nothing by being numbers."""
    if all(len(text) < 16 and text.isdecimal() and text[0] != "0" for text in texts):
        return False
    is_plain = all(map(_WHOLE.fullmatch, texts)) and max(map(len, texts)) < 16
    return not is_plain and all(map(is_number, texts)) and is_code(name, texts)


def parse_like(sheet: Sheet, j: int, wanted: Column, markers: Markers) -> Parsed:
    """Column `j` as training read the `wanted` column, whatever its other cells hold."""
    markers += wanted.missing
    if wanted.levels is None:
        column = parse(sheet, j, "numeric", markers)
        refuse_stray_text(sheet, j, column, numeric=True)
        return column
    are_numbers = not any(isinstance(level, str | bool) for level in wanted.levels)
    if are_numbers and (column := parse(sheet, j, "numeric", markers)).levels is None:
        return column
    # A level such as "NA", which an ARFF file may declare, is no marker.
    levels = {folded(level) for level in wanted.levels} - {""}
    codes, texts = text_levels(replace(sheet, missing=sheet.missing - levels), j)
    if are_numbers:
        texts = tuple(t.replace(",", ".") if is_numeral(t) else t for t in texts)
    return Parsed(*without_markers(codes, texts, markers)[:2], markers=markers)


def text_levels(sheet: Sheet, j: int) -> tuple[Array, tuple[str, ...]]:
    """Codes, and the distinct cleaned texts that are not missing."""
    codes, written = factorise(sheet.columns[j])
    cleaned = [clean(spelling(cell)) for cell in written]
    known = [None if folded(text) in sheet.missing else text for text in cleaned]
    table, texts = factorise(known)
    return translate(codes, table), texts


def _quick_numbers(sheet: Sheet, j: int) -> Array | None:
    """An accelerator for plain numbers and the usual markers, as most columns are."""
    cells = sheet.columns[j]
    if isinstance(cells, np.ndarray):
        return np.ascontiguousarray(cells)
    return plain_numbers(cells) if sheet.decimal != "," and sheet.missing == MISSING else None


def _numbers(sheet: Sheet, j: int, codes: Array, texts: tuple[str, ...]) -> list[float]:
    """The numerals' values, unless their decimal mark is in doubt."""
    commas, points = ([i for i, text in enumerate(texts) if mark in text] for mark in ",.")
    marked, problem = commas, ""
    if commas and points:
        marked = min(commas, points, key=lambda some: np.isin(codes, some).sum())
        problem = "has another decimal mark than its column, or a thousands separator; correct it"
    elif commas and sheet.decimal == ".":
        problem = "has a comma; save the file without thousands separators"
    elif commas and not sheet.decimal and not any(_is_plainly_decimal(texts[i]) for i in commas):
        problem = (
            "may have a decimal comma (then pass decimal=',') "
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


def _levels(name: str, codes: Array, texts: tuple[str, ...], as_typed: bool) -> Parsed:
    """Levels from texts. Unless `as_typed`, spellings that differ only in case or form are one."""
    if all(map(_WHOLE.fullmatch, texts)):
        numbers = [int(text.partition(".")[0]) for text in texts]
        if len(set(numbers)) == len(numbers):
            table, levels = factorise(numbers)
            return Parsed(translate(codes, table), levels)
    keys = list(texts) if as_typed else list(map(folded, texts))
    spellings = Counter(keys)
    if any(spellings[key] > 1 and case_matters(text) for key, text in zip(keys, texts)):
        keys = list(texts)
    commonest_last = np.argsort(level_counts(codes, len(texts)), kind="stable")
    usual: dict[str, Label] = {keys[i]: texts[i] for i in commonest_last}
    if sorted(map(folded, usual)) in (["false"], ["true"], ["false", "true"]):
        usual = {key: folded(key) == "true" for key in usual}
    table, levels = factorise([usual[key] for key in keys])
    notes = [
        f"column {name!r}: spellings that differ only in case or form were read as one, "
        f"such as {usual[key]!r}"
        for key, count in Counter(keys).items()
        if count > 1
    ]
    return Parsed(translate(codes, table), levels, tuple(notes[:1]))


def refuse_stray_text(sheet: Sheet, j: int, column: Parsed, *, numeric: bool = False) -> None:
    """Refuse levels that are really measurements, or any text in a column that is `numeric`."""
    if column.levels is None or (not numeric and str not in set(map(type, column.levels))):
        return
    name, texts = sheet.names[j], list(map(str, column.levels))
    texts = [text.replace(",", ".") if is_numeral(text) else text for text in texts]
    row = stray_text(name, column.values, texts)
    words = [i for i, text in enumerate(texts) if not is_number(text)]
    if row is None and words and (numeric or _are_amounts_with_units(name, texts)):
        row = int(np.isin(column.values, words).argmax())
    if row is None:
        return
    cell = clean(str(sheet.columns[j][row]))[:20]
    advice = f"correct the cell, pass missing={cell!r} if it means missing"
    if not numeric:
        advice += f", or pass categorical={name!r} or drop={name!r}"
    if row == 0:
        advice += "; if the line holds units remove it, or if names pass header=True"
    raise sheet.error(j, row, f"is not a plain number, in a column of numbers; {advice}")


def _are_amounts_with_units(name: str, texts: list[str]) -> bool:
    """`12 mg` and `<5` are; `017a`, in a column that is named as ids or codes are, is not."""
    decorated = sum(bool(_DECORATED.fullmatch(text)) for text in texts)
    if decorated <= max(10, 0.8 * len(texts)) or name_hint(name) or are_dates(texts):
        return False
    return len({text[-1] for text in texts}) == 1 or not all(map(_SUFFIXED.fullmatch, texts))
