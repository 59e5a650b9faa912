"""Values that stand for a missing one: those the caller names, and piles such as 999."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..records import Array
from .codes import PADDED
from .schema import Label, find_columns, folded
from .values import factorise, is_number, spelling, translate

Markers = tuple[str, ...]
NINES = (9, 99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9)
SENTINELS = (*NINES, *(-value for value in NINES), -1, 777, 888, 998, 7777, 8888, 9998)
FEWEST = 3  # rows that make a pile


def markers_by_column(missing: Any, names: Sequence[str]) -> list[Markers]:
    """Each column's markers, from a marker, a `{column: markers}`, or a list of either."""
    everywhere: Markers = ()
    own: list[Markers] = [()] * len(names)
    for entry in _entries(missing):
        if isinstance(entry, Mapping):
            for j, markers in zip(find_columns(entry, names, "missing"), entry.values()):
                own[j] += tuple(map(spelling, _entries(markers)))
        else:
            everywhere += (spelling(entry),)
    return [everywhere + markers for markers in own] if everywhere else own


def _entries(given: Any) -> list[Any]:
    return [given] if np.isscalar(given) or isinstance(given, Mapping) else list(given)


def without_markers(
    values: Array, levels: tuple[Label, ...] | None, markers: Markers
) -> tuple[Array, tuple[Label, ...] | None, set[str]]:
    """A column's values and levels with the markers made missing, and which markers it held."""
    found = set()
    for marker in markers:
        if levels is None:
            hit = values == (float(marker) if is_number(marker) else np.nan)
            if hit.any():
                values = np.where(hit, np.nan, values)
                found.add(marker)
        elif gone := {level for level in levels if _matches(level, marker)}:
            table, levels = factorise([None if level in gone else level for level in levels])
            values = translate(values, table)
            found.add(marker)
    return values, levels, found


def _matches(level: Label, marker: str) -> bool:
    """999 matches `999.0`, but 42 does not match the code `042`."""
    text = str(level)
    if is_number(text) and is_number(marker) and not (PADDED.match(text) or PADDED.match(marker)):
        return float(text) == float(marker)
    return bool(folded(text) == folded(marker))


def unmatched_notes(markers: Sequence[Markers], found: set[str]) -> list[str]:
    """Point out markers that no cell holds: they were probably mistyped."""
    given = dict.fromkeys(marker for own in markers for marker in own)
    return [f"no cell holds the missing marker {m!r}" for m in given if m not in found]


def sentinels(x: Array) -> dict[int, Markers]:
    """For the columns that have any, the values such as 999 that are not measurements."""
    ends = np.array([np.fmin.reduce(x), np.fmax.reduce(x)])
    suspects = np.flatnonzero(np.isin(ends, SENTINELS).any(axis=0)).tolist()
    return {j: piles for j in suspects if (piles := _piles(x[:, j]))}


def _piles(values: Array) -> Markers:
    """Sentinels that several rows hold, and that lie far from all other values."""
    known = values[~np.isnan(values)]
    rest = known[~np.isin(known, SENTINELS)]
    if len(known) - len(rest) < FEWEST or len(rest) < 10 or rest.min() == rest.max():
        return ()
    low, lower_quartile, upper_quartile, high = np.percentile(rest, [0, 25, 75, 100])
    spread = upper_quartile - lower_quartile
    far = max(3 * spread, (high - low) / 2, 5)
    below = 3 if low >= 0 else far  # under a quantity that is never negative, a small gap will do
    is_far = (known < low - below) | (known > high + far)
    outside, counts = np.unique(known[is_far], return_counts=True)
    piles = [v for v in outside[counts >= FEWEST].tolist() if v < 0 or v > high]
    return tuple(map(spelling, piles))
