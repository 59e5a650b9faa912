"""What each column is for: a feature, the patient, or nothing to learn from.

Files, frames and arrays all pass through here. The values decide; a name is only a hint.
"""

import re
from collections.abc import Collection

import numpy as np

from ..records import Array, record
from .codes import are_dates, are_diagnoses, name_hint, words
from .frame import Frame
from .patients import Candidate, find_patients
from .schema import Column, Label
from .values import is_whole

DATE, PROSE, ROW_NUMBER, IDENTIFIER = "a date", "free text", "a row number", "an identifier"
FEWEST = 8  # different values, below which nothing is an identifier
EDGE = 60  # in a wide table, only so many unnamed columns of numbers at each end are examined
_DATE_NAME = re.compile(r"\b(date|dt|dob)\b")
_INDEX_NAME = re.compile(r"unnamed: 0.*|\.\.\.1|index|level_0|row ?names?", re.IGNORECASE)


@record
class Roles:
    """The columns that are not features, with what each looks like; and the patient."""

    left_out: dict[int, str]
    patient: Candidate | None

    @property
    def identifiers(self) -> list[int]:
        """The columns by which a row or patient could be known again in another table."""
        return [j for j, kind in self.left_out.items() if kind == IDENTIFIER]


def find_roles(
    table: Frame, class_index: Array, features: Collection[int], *, seek_patients: bool
) -> Roles:
    """Judge each column but those that the caller has called `features`."""
    columns = [j for j in _worth_examining(table) if j not in features]
    kinds = {j: _looks_like(table.columns[j], table.values[:, j]) for j in columns}
    kinds |= {j: kind for j, kind in table.not_features if j not in features}
    left_out = {j: kind for j, kind in kinds.items() if kind}
    possible = [j for j in columns if left_out.get(j) in (None, IDENTIFIER)]
    is_identifier = {j: kind == IDENTIFIER for j, kind in left_out.items()}
    nested = find_patients(table, class_index, possible, is_identifier) if seek_patients else []
    for found in (found for found in nested if found.is_label):
        for j in (found.column, *aliases(table, found.values, possible)):
            left_out[j] = IDENTIFIER
    return Roles(dict(sorted(left_out.items())), nested[-1] if nested else None)


def role_notes(table: Frame, roles: Roles, wanted: Collection[int], is_grouped: bool) -> list[str]:
    """Say which of the `wanted` columns are left out, and which column gives the groups."""
    notes = {
        j: f"column {table.columns[j].name!r} looks like {kind} and is left out"
        for j, kind in roles.left_out.items()
        if j in wanted
    }
    if is_grouped and (patient := roles.patient):
        what = "the start of column" if patient.stem else "column"
        notes[patient.column] = (
            f"{what} {table.columns[patient.column].name!r} seems to tell patients apart, so it is "
            f"the group{', not a feature' if patient.is_label else ''}; "
            "if not, name the group, or pass groups=False"
        )
    return list(notes.values())


def aliases(table: Frame, group: Array, columns: Collection[int]) -> list[int]:
    """The columns of text or ids that name the same groups again, such as a patient's name."""
    found, count = [], len(np.unique(group))
    for j in columns if count >= FEWEST else ():
        column, values = table.columns[j], table.values[:, j]
        is_label = column.levels or name_hint(column.name) in ("patient", "record", "id")
        if is_label and 0.9 * count <= len(np.unique(values)) <= count:
            pairs = np.nan_to_num(np.column_stack([group, values]), nan=-1)
            if len(np.unique(pairs, axis=0)) <= 1.1 * count:
                found.append(j)
    return found


def _worth_examining(table: Frame) -> list[int]:
    """The columns of text or of whole numbers. Fractions are measurements."""
    width, found = len(table.columns), []
    top = table.values[:16]
    for j in np.flatnonzero(~(np.floor(top) < top).any(axis=0)).tolist():
        column = table.columns[j]
        if column.levels is not None:
            is_worth = bool(column.levels)
        else:
            is_near_edge = min(j, width - j) < EDGE
            is_worth = bool(is_near_edge or name_hint(column.name)) and is_whole(table.values[:, j])
        if is_worth:
            found.append(j)
    return found


def _looks_like(column: Column, values: Array) -> str | None:
    known = values[~np.isnan(values)]
    if column.levels is not None:
        return _text_looks_like(column.name, column.levels, len(known))
    return _numbers_look_like(column.name, known, len(values)) if len(known) >= FEWEST else None


def _text_looks_like(name: str, levels: tuple[Label, ...], rows: int) -> str | None:
    texts = [str(level) for level in levels[:: 1 + len(levels) // 500]]
    if are_dates(texts):
        return DATE
    if (name_hint(name) == "code" or are_diagnoses(levels)) and len(levels) < 0.9 * rows:
        return None
    mostly_once = len(levels) > max(20, rows // 2) or len(levels) == rows >= FEWEST
    is_wordy = sum(text.count(" ") for text in texts) > 3 * len(texts)
    if mostly_once:
        return PROSE if is_wordy else IDENTIFIER
    return IDENTIFIER if name_hint(name) == "patient" and len(levels) >= FEWEST else None


def _numbers_look_like(name: str, known: Array, rows: int) -> str | None:
    distinct, hint = np.unique(known), name_hint(name)
    if 19e6 < distinct[0] < distinct[-1] < 21e6 and not hint:
        month, day = distinct // 100 % 100, distinct % 100
        if 1 <= month.min() <= month.max() <= 12 and 1 <= day.min() <= day.max() <= 31:
            return DATE
    if 10_000 < distinct[0] <= distinct[-1] < 60_000 and _DATE_NAME.search(words(name)):
        return DATE  # days since Excel's, SAS's or R's first
    if len(distinct) < FEWEST:
        return None
    if hint == "patient" or (hint in ("record", "id") and 2 * len(distinct) > len(known)):
        return IDENTIFIER
    if hint == "code" and len(distinct) >= max(20, 0.9 * len(known)):
        return IDENTIFIER
    if _INDEX_NAME.fullmatch(name) and (len(distinct) == len(known) or ":" in name):
        return ROW_NUMBER
    if len(distinct) < max(20, rows):
        return None
    # A measurement with so many neighbouring values would also have ties.
    if np.count_nonzero(np.diff(distinct) == 1) >= 19:
        return ROW_NUMBER
    if np.count_nonzero(np.diff(known) < 0) > len(known) // 20:
        return None
    # They rise down the table: a counter, unless the table was sorted by a measurement.
    even = np.linspace(distinct[0], distinct[-1], len(distinct))
    if np.abs(distinct - even).max() < 0.1 * np.ptp(distinct) and distinct[0] < 0.1 * distinct[-1]:
        return ROW_NUMBER
    return IDENTIFIER if distinct[0] >= 1e5 else None
