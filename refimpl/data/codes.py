"""Telling codes and dates from quantities, when all are written with digits."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..records import Array
from .schema import Label
from .values import is_number, level_counts

PADDED = re.compile(r"0\d")
_ICD = re.compile(r"[A-Z\d]\d\d\.\d\w{0,3}")
_LETTERED = re.compile(r"[A-Z]{1,3}\d[\d.]*[A-Z]?")  # V57, E909.1
_NUMBER_LIKE = re.compile(r"\s*[<>=~≤≥]*\s*[-+]?[.,]?\d")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|"
    rf"\d\d?[-./ ]*{_MONTH}[-,/ ]*\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"([T :].*)?|\d\d?:\d\d:\d\d",
    re.IGNORECASE,
)
_COUNT_OF = r"(?!(n|no|num|number|count|days|hours|time|age|years) )"
_CODE_NAME = re.compile(
    rf"{_COUNT_OF}(.* )?(code|zip|zipcode|postcode|icd|drg|cpt)( \d+| cm)*|"
    r"((primary|main|principal) )?(diag|dx|diagnosis|ward)( \d+| id| no)?"
)
_ID_NAME = re.compile(r"(.* )?(id|uuid|identifier)|id .*")
_PATIENT_NAME = re.compile(
    r"(.* )?(patient|pat|pt|subject|subj|participant|person) ?(id|no|nr|nbr|num|number|code|name)|"
    r"(id )?(patient|subject|participant|person)|(.* )?mrn|pid"
)
_RECORD_NAME = re.compile(
    r"id|(record|recording|case|sample|chart|file|row|encounter) ?(id|no|nr|nbr|num|number|name)"
)


@lru_cache(maxsize=2**15)
def name_hint(name: str) -> str | None:
    """What a name suggests: "patient", "record", "code", or "id", which may be any of them.

    A hint settles only what the values leave open, such as whether 1 to 8 are amounts or kinds.
    """
    text = words(name)
    hints = {"patient": _PATIENT_NAME, "record": _RECORD_NAME, "code": _CODE_NAME, "id": _ID_NAME}
    return next((hint for hint, pattern in hints.items() if pattern.fullmatch(text)), None)


def words(name: str) -> str:
    """`PatientID2` as `patient id 2`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+", name)).lower()


def are_dates(texts: Sequence[Label]) -> bool:
    """Whether most of a column's distinct texts are dates or times."""
    sample = texts[:: 1 + len(texts) // 500]
    return 2 * sum(bool(_DATE.fullmatch(str(text))) for text in sample) > len(sample)


def is_code(name: str, texts: Sequence[Label]) -> bool:
    """Whether a column's distinct texts, of which some spell numbers, are codes as typed."""
    numerals = [str(text) for text in texts if is_number(text)]
    others = [str(text) for text in texts if not is_number(text)]
    if (hint := name_hint(name)) in ("patient", "record", "code"):
        return True
    if others:
        return hint == "id" or all(map(_LETTERED.fullmatch, others))
    if any(text.isdecimal() and len(text) > 15 for text in numerals):
        return all(map(str.isdecimal, numerals))  # as numbers, they would lose digits
    return any(map(PADDED.match, numerals)) and not _is_padded_quantity(numerals)


def _is_padded_quantity(numerals: list[str]) -> bool:
    """Ages written 007 to 095 have one width, and fill their range. Codes leave gaps in it."""
    shapes = {tuple(map(len, text.split("."))) for text in numerals}
    (digits, *decimals) = shapes.pop()
    if shapes or digits > 4 or len(numerals) <= 20:
        return False
    step = np.median(np.diff(np.sort(list(map(float, numerals)))))
    return bool(decimals or (step == 1 and len(numerals) < 300))


def are_diagnoses(levels: Sequence[Label]) -> bool:
    """Whether most levels are written like ICD-9 or ICD-10 codes."""
    sample = levels[:: 1 + len(levels) // 200]
    return 2 * sum(bool(_ICD.fullmatch(str(level))) for level in sample) > len(sample)


def stray_text(name: str, codes: Array, levels: Sequence[Label]) -> int | None:
    """In a column that is mostly measurements, the first row that holds something else."""
    numeric = np.array([is_number(level) for level in levels], dtype=bool)
    if numeric.all() or not numeric.any() or is_code(name, levels) or are_dates(levels):
        return None
    alike = np.array([bool(_NUMBER_LIKE.match(str(level))) for level in levels], dtype=bool)
    counts = level_counts(codes, len(levels))
    if len(levels) <= 8 and counts.min() >= 10 and all(str(v)[:1].isdigit() for v in levels):
        return None  # a few common grades, such as 1, 2 and 3+
    # Ten numbers beside `<5` or `12 mg` are measurements even if those cells outnumber them.
    numbers = counts[numeric | alike if numeric.sum() >= 10 else numeric].sum()
    if 2 * numbers <= counts.sum():
        return None
    return int(np.isin(codes, np.flatnonzero(~numeric)).argmax())
