"""Recognising a table that was oversampled before it came, from a quick sample.

Each sign must be common in one class and rare in another, which is the control.
"""

import numpy as np

from ..data.dataset import Dataset, check_dataset
from ..data.duplicates import distinct_rows
from ..data.folds import group_index
from ..randomness import stream
from ..records import Array
from .precision import is_long, tolerance
from .segments import find_segments, is_telling

SAMPLE, MOST_ENDS, FEWEST_ROWS = 100, 50_000, 20
SIGNS = (
    "lie exactly between two others, as SMOTE's do",
    "are evenly spread copies of others, as random oversampling leaves them",
    "have many more digits than were measured, as computed rows do",
)


def oversampling_sign(data: Dataset) -> str | None:
    """Why the table looks oversampled, or None if it does not."""
    check_dataset(data)
    classes = np.flatnonzero(data.counts >= FEWEST_ROWS).tolist()
    if len(classes) < 2:
        return None
    group = group_index(data) * (data.groups is not None)
    members = [data.rows_of(c) for c in classes]
    numbers = [data.encoded[rows[-MOST_ENDS:]][:, ~data.categorical] for rows in members]
    copied = [_copied(np.column_stack([data.encoded[rows], group[rows]])) for rows in members]
    long = [is_long(values[:: max(1, len(values) // 2000)]) for values in numbers]
    measured = np.any([~cells.any(axis=0) for cells in long], axis=0)
    between = [_between(values) for values in numbers]
    signs = (
        (between, min(between)),
        ([share * even for share, even in copied], min(share for share, _ in copied)),
        ([cells[:, measured].any(axis=1).mean() for cells in long], 0),
    )
    for text, (shares, control) in zip(SIGNS, signs):
        top = int(np.argmax(shares))
        if shares[top] >= max(0.15, 10 / len(members[top])) + 4 * control:
            label = data.classes[classes[top]]
            return f"about {shares[top]:.0%} of the rows of class {label!r} {text}"
    return None


def _between(values: Array) -> float:
    values = values[distinct_rows(values)[0]] if values.shape[1] > 1 else values[:0]
    if len(values) < 3:
        return 0
    own = stream(0).permutation(len(values))[:SAMPLE]
    # Twice the tolerance, since the ends may have been rounded too.
    found = find_segments(values[own], 2 * tolerance(values)[own], values, own=own, stages=2)
    return float(is_telling(found, values.shape[1]).mean())


def _copied(values: Array) -> tuple[float, bool]:
    """The share of rows that repeat another, and whether repeats are as even as random draws."""
    extra = np.bincount(distinct_rows(values)[1]) - 1
    # Natural repeats pile up on a few common rows, far beyond Poisson's spread.
    typical = np.sort(extra)[: len(extra) - len(extra) // 20]
    return float(typical.sum() / (typical + 1).sum()), bool(typical.var() <= 1.5 * typical.mean())
