"""The labels of a table as its classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..limits import MAX_CLASSES
from ..records import Array
from .schema import Label, positions


def outcome(
    index: Array, labels: tuple[Label, ...], positive: Any
) -> tuple[Array, tuple[Label, ...], int | None, tuple[Label, ...]]:
    """Class indices, classes, the positive one's index, and the labels merged into it."""
    check_labels(labels, len(index), "y")
    if positive is None:
        if len(labels) > 2:
            return index, labels, None, ()
        later = labels == (0, 1) or 2 * np.count_nonzero(index) <= len(index)
        return index, labels, int(later), ()
    wanted = np.atleast_1d(np.array(positive, dtype=object)).tolist()
    found = positions(wanted, labels)
    chosen = sorted({i for i in found if i is not None})
    if None in found or not 0 < len(chosen) < len(labels):
        raise InputError(
            f"positive is {listing(wanted)}, but must be some, not all, of {listing(labels)}"
        )
    if len(labels) == 2:
        return index, labels, chosen[0], ()
    merged = tuple(labels[i] for i in chosen)
    name = " or ".join(map(str, merged))
    classes = tuple(sorted([name, f"not {name}"]))
    place = classes.index(name)
    return np.where(np.isin(index, chosen), place, 1 - place), classes, place, merged


def check_labels(labels: Sequence[Label], rows: int, what: str) -> None:
    """Refuse an outcome with one class, or one that is a measurement."""
    if len(labels) < 2:
        found = f"only one class, {listing(labels)}" if labels else "no labels"
        raise InputError(f"{what} has {found}, but two or more classes are needed")
    if np.inf in labels or -np.inf in labels:
        raise InputError(f"{what} has an infinite label, which cannot name a class")
    fractional = any(isinstance(label, float) and not label.is_integer() for label in labels)
    if len(labels) > min(MAX_CLASSES, max(20, rows // 10)) or (fractional and len(labels) > 5):
        raise InputError(
            f"{what} has {len(labels):,} different values in {rows:,} rows ({listing(labels, 3)}), "
            "so it looks continuous or like an identifier; name the column of classes as the "
            "target, or cut this one into classes"
        )
