"""Finding the column that says whose a row is.

Rows that share a patient's number resemble each other in the other columns. Rows that share a
diagnosis hardly do. Rows that share a measurement may, but then so do those with the next value.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..records import Array
from .codes import are_diagnoses, name_hint
from .frame import Frame
from .resemblance import (
    association,
    differences,
    random_pairs,
    resemblance,
    sharing_pairs,
    some_columns,
)
from .schema import Label
from .values import factorise, labels_of, translate

FEWEST_PATIENTS = 8
FEW_ROWS = 10  # a patient's usual most; larger groups may be wards or diagnoses
SLIGHT, MARKED, STRONG = 0.15, 0.3, 0.5  # resemblance; the less a column is like ids, the more
SAME_OUTCOME = 0.7  # the resemblance, in the class alone, that is enough for small groups
TIED_TO = 0.6  # the rank correlation with another column that shows a measurement
_PART = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")


class Candidate(NamedTuple):
    """A column, or the first parts of its texts, whose values repeat."""

    column: int
    stem: int  # how many parts; 0 for the whole value
    values: Array  # numbers or codes; NaN where the row has none
    groups: int  # how many distinct values
    is_label: bool  # False for numbers that may also be a measurement
    is_text: bool
    hint: str | None  # what the column's name suggests of the whole value


def find_patients(
    table: Frame, class_index: Array, columns: list[int], identifiers: Mapping[int, bool]
) -> list[Candidate]:
    """Those of the `columns` that gather like rows, the finest first. The last names patients.

    `identifiers` are the columns that are no features, and whether their repeats are patients
    without further evidence.
    """
    candidates = [c for j in columns for c in _candidates(table, j, j in identifiers)]
    if not candidates:
        return []
    compared = some_columns([j for j in range(len(table.columns)) if j not in identifiers])
    x = np.column_stack([table.values[:, compared], class_index])
    categorical = np.array([table.columns[j].levels is not None for j in compared] + [True])
    found: list[Candidate] = []
    # The finest first: a stay's number gives way to the patient's that holds it.
    for candidate in sorted(candidates, key=lambda c: (not c.is_label, -c.groups)):
        values = _one_row_each(found[-1], candidate) if found else candidate.values
        if values is None or not _repeats(values):
            continue
        if candidate.hint == "patient":
            return [*found, candidate]
        others = np.array([*compared, -1]) != candidate.column
        if candidate.hint == "record" or _are_alike(values, candidate, x, categorical, others):
            found.append(candidate)
    return found or [c for c in candidates if c.stem == 0 and identifiers.get(c.column)][:1]


def _candidates(table: Frame, j: int, is_identifier: bool) -> Iterator[Candidate]:
    name, levels, values = table.columns[j].name, table.columns[j].levels, table.values[:, j]
    if levels and (len(levels) < FEWEST_PATIENTS or are_diagnoses(levels)):
        return
    forms = [values]
    if levels and is_identifier:
        parts = min(6, max(len(_PART.findall(str(level))) for level in levels[:100]))
        forms += [translate(values, factorise(stems(levels, n))[0]) for n in range(1, parts)]
    for stem, form in enumerate(forms):
        distinct, sizes = np.unique(form[~np.isnan(form)], return_counts=True)
        if len(distinct) < FEWEST_PATIENTS or sizes.max() == 1:
            continue
        is_label = bool(levels or name_hint(name)) or _are_labels(distinct, sizes)
        if not is_label and _is_crowded(distinct, sizes):
            continue
        # A few diagnoses cover most rows. So does a 0 that stands for "not measured".
        is_even = np.median(np.repeat(sizes, sizes)) <= 5 * sizes.mean()
        if is_even or is_identifier or name_hint(name) == "record":
            named, hint = _without_placeholders(form), None if stem else name_hint(name)
            yield Candidate(j, stem, named, len(distinct), is_label, bool(levels), hint)


def stems(texts: Sequence[Label], parts: int) -> list[str]:
    """Each text up to the end of its first few parts: `P17_2`, `P17-b` and `P17v2` start `P17`."""
    start = re.compile(rf"(?:[\W_]*(?>{_PART.pattern})){{1,{parts}}}")
    return [found[0] if (found := start.match(text)) else text for text in map(str, texts)]


def group_labels(table: Frame, patient: Candidate) -> Array:
    """Each row's patient as the table names them; None where it does not."""
    values = np.where(np.isnan(patient.values), np.nan, table.values[:, patient.column])
    levels = table.columns[patient.column].levels
    return labels_of(values, stems(levels, patient.stem) if levels and patient.stem else levels)


def _without_placeholders(values: Array) -> Array:
    """A value such as "unknown", which far more rows have than any patient's, names nobody."""
    distinct, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    common = distinct[sizes > max(20 * np.median(sizes), len(values) / 10)]
    return np.where(np.isin(values, common), np.nan, values)


def _are_labels(distinct: Array, sizes: Array) -> bool:
    """Numbers that were handed out are long, count up from 1, or are spread evenly."""
    if distinct[0] < 0 or distinct[-1] > 2**53 or np.gcd.reduce(distinct.astype(np.int64)) > 1:
        return False
    middle, span = distinct[len(distinct) // 2], distinct[-1] - distinct[0]
    if middle >= 1e6 or (distinct[0] % 100 <= 1 and span < 1.1 * len(distinct)):
        return True
    return bool((len(distinct) >= 100 or middle >= 1e4) and _unevenness(distinct, sizes) < 0.1)


def _is_crowded(distinct: Array, sizes: Array) -> bool:
    """Whether the values bunch as ages do, so that different patients often share one."""
    is_dense = 2 * np.count_nonzero(np.diff(distinct) == 1) > len(distinct)
    return bool(is_dense and _unevenness(distinct, sizes) > 0.15)


def _unevenness(distinct: Array, sizes: Array) -> float:
    """Kolmogorov's distance from the uniform distribution."""
    position = (distinct - distinct[0]) / np.ptp(distinct)
    return float(np.abs(np.cumsum(sizes) / sizes.sum() - position).max())


def _repeats(values: Array) -> bool:
    known = values[~np.isnan(values)]
    return len(np.unique(known)) < len(known)


def _one_row_each(inner: Candidate, outer: Candidate) -> Array | None:
    """The outer values on one row of each inner group, if they gather a few whole groups each."""
    if not outer.is_label or inner.groups > FEW_ROWS * outer.groups:
        return None
    _, first, group = np.unique(inner.values, True, True, equal_nan=False)
    if (np.abs(outer.values - outer.values[first[group]]) > 0).any():
        return None
    return np.where(first[group] == np.arange(len(group)), outer.values, np.nan)


def _are_alike(
    values: Array, candidate: Candidate, x: Array, categorical: Array, others: Array
) -> bool:
    """Whether the rows that share a value resemble each other enough in the `others` of `x`."""
    same, next_to = sharing_pairs(values)
    within, neighbours, random = (
        differences(x, categorical, pairs) for pairs in (same, next_to, random_pairs(same))
    )
    rows = int(np.count_nonzero(~np.isnan(values)))
    is_small = candidate.is_label and rows <= FEW_ROWS * candidate.groups
    if candidate.groups < 20:
        enough = STRONG
    elif candidate.hint == "code":
        enough = MARKED if is_small else STRONG
    else:
        enough = SLIGHT if is_small else MARKED
    if not is_small:  # a ward fixes its building, and a drug its class
        others = others & ~(categorical & ~(within > 0).any(axis=0))
    if not candidate.is_label:  # twins share every measurement
        within = within[(within > 0).any(axis=1)]
        if association(values, x[:, others & ~categorical], random_pairs(same)) >= TIED_TO:
            return False  # it measures what another column does, as an area does a length
    errors = 3.5 if candidate.is_label else 5  # a table has few labels, and many measurements

    def is_alike(columns: Array | list[int], least: float) -> bool:
        close, near, far = within[:, columns], neighbours[:, columns], random[:, columns]
        if resemblance(close, far, far, errors) < least:
            return False
        return candidate.is_text or resemblance(close, near, far, errors / 2) >= 2 / 3 * least

    by_outcome = is_small and candidate.hint != "code" and is_alike([-1], SAME_OUTCOME)
    return by_outcome or is_alike(others, enough)
