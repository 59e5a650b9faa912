"""The sampler contract: `sample(data, *, rng, ...) -> Resampled`."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np

from ..data.align import match_levels
from ..data.dataset import Dataset, check_dataset
from ..data.schema import Label
from ..errors import InputError, SettingError, check_count, check_number, listing
from ..limits import check_size
from ..records import Array, record
from .origins import Copied, Interpolated, Origin


@record
class Resampled:
    """`data` holds the input's rows `kept`, in order, and then the new rows."""

    data: Dataset
    kept: Array
    origin: Origin
    notes: tuple[str, ...]  # every departure from what was asked


Sampler: TypeAlias = Callable[..., Resampled]
Counts: TypeAlias = Mapping[Label, int] | None
"""Class sizes after resampling, by label. A class that is not named keeps its size."""


def build(
    data: Dataset, origin: Origin, *, kept: Array | None = None, notes: Iterable[str] = ()
) -> Resampled:
    """Put the rows that `origin` plans after the kept ones (by default, all)."""
    old = data if kept is None else data[kept]
    kept, count = np.arange(len(data)) if kept is None else kept, len(old)
    check_size(count + len(origin.base), data.encoded.shape[1], "the resampled table")
    encoded = old.encoded
    if len(origin.base):
        encoded = np.empty((count + len(origin.base), encoded.shape[1]), order="F")
        encoded[:count] = old.encoded
        if isinstance(origin, Interpolated):
            origin.fill(encoded[count:], data)  # spares a copy of the largest part
        else:
            encoded[count:] = origin.rows(data)
    whole = [j for j, column in enumerate(data.schema.columns) if column.whole]
    if whole and len(origin.base):
        # To the nearest, which on a segment between whole numbers errs equally up and down.
        encoded[count:, whole] = np.rint(encoded[count:, whole])
    real = np.concatenate([old.real, np.zeros(len(origin.base), dtype=bool)])
    class_index = np.concatenate([old.class_index, data.class_index.take(origin.base)])
    weights = np.concatenate([old.weights, data.weights.take(origin.base)])
    groups = None if data.groups is None else data.groups[np.concatenate([kept, origin.base])]
    result = Dataset(encoded, class_index, data.schema, weights, real, groups)
    return Resampled(result, kept, origin, tuple(dict.fromkeys(notes)))


def remove(data: Dataset, unwanted: Array) -> Resampled:
    """Drop the rows in a mask or list, except those of a class that would have none left."""
    keep = np.ones(len(data), dtype=bool)
    keep[unwanted] = False
    left, notes = np.bincount(data.class_index[keep], minlength=len(data.classes)), []
    for c in np.flatnonzero((left == 0) & (data.counts > 0)):
        keep[data.class_index == c] = True
        notes.append(f"class {data.classes[c]!r} would have lost every row, so it kept them")
    return build(data, Copied(np.empty(0, dtype=np.intp)), kept=np.flatnonzero(keep), notes=notes)


def shortfalls(data: Dataset, ratio: float, counts: Counts = None) -> list[tuple[Array, int]]:
    """The rows of each class that is to grow, and how many more it needs.

    A class grows to `round(ratio * largest)`, or to the size that `counts` gives it.
    """
    asked, sizes = asked_sizes(data, ratio, counts), data.counts
    goals = np.maximum(sizes, round(ratio * sizes.max())) if asked is None else sizes.copy()
    for c, goal in (asked or {}).items():
        if goal < sizes[c]:
            raise InputError(_wrong_way(data, c, goal, "an oversampler removes none"))
        goals[c] = goal
    check_size(sum(goals[sizes > 0].tolist()), len(data.names), "the resampled table")
    growing = np.flatnonzero((sizes > 0) & (goals > sizes)).tolist()
    return [(data.rows_of(c), int(goals[c] - sizes[c])) for c in growing]


def surpluses(data: Dataset, ratio: float, counts: Counts = None) -> list[tuple[Array, int]]:
    """The rows of each class that is to shrink, and how many it may keep.

    A class shrinks to `round(smallest / ratio)`, or to the size that `counts` gives it.
    """
    asked, sizes = asked_sizes(data, ratio, counts), data.counts
    most = round(min(int(sizes[sizes > 0].min()) / ratio, len(data)))
    goals = np.minimum(sizes, most) if asked is None else sizes.copy()
    for c, goal in (asked or {}).items():
        if goal > sizes[c]:
            raise InputError(_wrong_way(data, c, goal, "an undersampler adds none"))
        goals[c] = goal
    return [(data.rows_of(c), int(goals[c])) for c in np.flatnonzero(goals < sizes).tolist()]


def asked_sizes(data: Dataset, ratio: float, counts: Counts) -> dict[int, int] | None:
    """Check a sampler's first arguments, and give `counts` by class index."""
    check_dataset(data)
    check_number("ratio", ratio, most=1)
    if counts is None:
        return None
    if not isinstance(counts, Mapping) or not counts:
        raise SettingError(f"counts must be {{label: rows}}, not {counts!r}")
    if ratio != 1:
        raise SettingError("give ratio or counts, not both")
    sizes: dict[int, int] = {}
    for (label, rows), c in zip(counts.items(), match_levels(tuple(counts), data.classes)):
        if c is None:
            raise SettingError(f"counts: class {label!r} is not among {listing(data.classes)}")
        if c in sizes:
            raise SettingError(f"counts names class {data.classes[c]!r} twice")
        check_count(f"counts for class {label!r}", rows)
        check_size(int(rows), 1, f"class {label!r}")
        if data.counts[c] == 0:
            raise InputError(f"counts: class {label!r} has no rows")
        sizes[c] = int(rows)
    return sizes


def parse_counts(text: str) -> dict[str, int]:
    """`counts` as a command line has it: `yes=500,no=900`, or with `+` in place of the comma."""
    pair = r"(.+?)=\s*(\d{1,18})\s*(?:[,+]|$)"
    pairs = re.findall(pair, text)
    counts = {label.strip(): int(rows) for label, rows in pairs}
    if not pairs or len(counts) < len(pairs) or re.sub(pair, "", text):
        raise SettingError(f"write counts as LABEL=ROWS+LABEL=ROWS, each label once, not {text!r}")
    return counts


def _wrong_way(data: Dataset, c: int, goal: int, reason: str) -> str:
    return (
        f"counts asks for {goal:,} rows of class {data.classes[c]!r}, "
        f"which has {data.counts[c]:,}; {reason}"
    )


def in_rarest(data: Dataset) -> Array:
    """Which rows are of the rarest class."""
    return np.asarray(rarest(data) == data.class_index)


def rarest(data: Dataset) -> int:
    """The class with the fewest real rows, among those present; the positive one on a tie."""
    check_dataset(data)
    real = np.bincount(data.class_index[data.real], minlength=len(data.classes))
    present = np.flatnonzero(data.counts).tolist()
    return int(min(present, key=lambda c: (real[c] or np.inf, c != data.schema.positive_index)))


def label_of(data: Dataset, rows: Array) -> str:
    """The class of some rows, for a message."""
    return f"class {data.classes[data.class_index[rows[0]]]!r}"


def joined(parts: Iterable[Array], dtype: type = np.intp) -> Array:
    """The parts end to end, of which there may be none."""
    return np.concatenate([np.empty(0, dtype=dtype), *parts])
