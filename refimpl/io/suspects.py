"""Columns and rows that are in a table but are not data: identifiers, dates, prose and totals."""

import re

import numpy as np

from ..data.build import is_identifier_text
from ..records import Array
from .cells import clean
from .parse import Parsed
from .sheet import Sheet

REPEATED = "a repeated identifier"
_WHO = r"(patient|pat|subject|participant|person|record|recording|case|sample|chart|file|row)"
_ID_NAME = re.compile(
    r"(.* )?(id|mrn|uuid|identifier)|id .*|pid|ptid|"
    rf"{_WHO} ?(id|no|nr|num|number|code|name)?|unnamed 0"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|"
    rf"\d\d?[-. ]*{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"([T ].*)?|\d\d?:\d\d:\d\d",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b.{0,12}", re.IGNORECASE)


def not_a_feature(name: str, column: Parsed) -> str | None:
    """What the column looks like, if not like something to learn from."""
    if column.levels is None and (column.values[:64] % 1 > 0).any():
        return None
    known = column.values[~np.isnan(column.values)]
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+", name)).lower()
    has_id_name = bool(_ID_NAME.fullmatch(words))
    if column.levels is None and (len(known) < 8 or (known != np.rint(known)).any()):
        return None
    distinct = len(np.unique(known))
    if has_id_name and distinct >= 8:
        return "an identifier" if distinct == len(known) else REPEATED
    if column.levels is None:
        month, day = known // 100 % 100, known % 100
        if 19e6 < known.min() < known.max() < 21e6 and month.max() <= 12 and day.max() <= 31:
            return "a date"
        if distinct < max(20, len(known)):
            return None
        if np.ptp(known) < 1.2 * distinct:
            return "a row number"
        return "an identifier" if known.min() >= 1e5 and (np.diff(known) > 0).all() else None
    texts = [str(level) for level in column.levels[:500]]
    if 2 * sum(bool(_DATE.fullmatch(text)) for text in texts) > len(texts):
        return "a date"
    # A code with digits, such as P017 or S0012.dat, that comes a few times each.
    coded = sum(bool(re.fullmatch(r"[^\W\d_]\S*\d\S*|\S+\.[a-z]{3,4}", text)) for text in texts)
    if distinct > 20 and coded > 0.9 * len(texts) and len(known) / 100 < distinct < len(known):
        return REPEATED
    wordy = distinct > 20 and sum(map(len, texts)) > 40 * len(texts)
    if wordy or is_identifier_text(known, column.levels) or distinct == len(known) >= 8:
        return "an identifier or free text"
    return None


def refuse_totals(sheet: Sheet, columns: dict[int, Parsed]) -> None:
    """Refuse a last row that is labelled as a total, or that sums the rows above it."""
    problem = "looks like part of a totals row; remove the line"
    for j, cells in enumerate(sheet.columns[:2]):
        for row in range(max(2, len(cells) - 3), len(cells)) if isinstance(cells, list) else ():
            if _TOTAL.fullmatch(clean(cells[row])) and list(cells).count(cells[row]) == 1:
                raise sheet.error(j, row, problem)
    numbers = {j: c.values for j, c in columns.items() if c.levels is None}
    sums = [
        j
        for j, values in numbers.items()
        if abs(values[-1] - _known_sum(values[:-1])) < 1e-4 * abs(values[-1])
        and np.count_nonzero(values[:-1] > 0) >= 5
    ]
    if sums and 2 * len(sums) >= sum(values[-1] == values[-1] for values in numbers.values()):
        raise sheet.error(sums[0], len(sheet.lines) - 1, problem)


def _known_sum(values: Array) -> float:
    total = values.sum()  # far quicker than nansum
    return float(np.nansum(values) if np.isnan(total) else total)
