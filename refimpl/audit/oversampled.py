"""Recognising a table that was oversampled before it came, from a quick sample.

Each sign must be common in one class and rare in another, which is the control.
"""

import numpy as np

from ..data.dataset import Dataset, check_dataset, take_columns
from ..data.duplicates import distinct_rows
from ..data.values import factorise
from ..randomness import stream
from ..records import Array
from .precision import is_long, tolerance
from .segments import find_segments, is_telling

SAMPLE, MOST_ENDS, FEWEST_ROWS = 100, 50_000, 20
MOST_COLUMNS = 60  # a row that is between two others is so in any of its columns
SIGNS = (
    "lie exactly between two others, as SMOTE's do",
    "are evenly spread copies of others, as random oversampling leaves them",
    "have many more digits than were measured, as computed rows do",
)


def oversampling_sign(data: Dataset) -> str | None:
    """Say whether a table looks oversampled already, so that splitting it would leak.

    Args:
        data: The table.

    Returns:
        Why it looks so, or None if it does not.

    >>> data = ri.read_table("hepatitis")
    >>> ri.oversampling_sign(data) is None, ri.oversampling_sign(ri.smote(data, rng=0).data) is None
    (True, False)
    """
    check_dataset(data)
    classes = np.flatnonzero(data.counts >= FEWEST_ROWS).tolist()
    if len(classes) < 2:
        return None
    members = [data.rows_of(c) for c in classes]
    numeric = np.flatnonzero(~data.categorical)
    values = take_columns(data.encoded, numeric[:: 1 + len(numeric) // MOST_COLUMNS].tolist())
    numbers = [values[rows[-MOST_ENDS:]] for rows in members]
    between = [_between(own) for own in numbers]
    signs = ((between, min(between)), _copies(data, members), (_computed(numbers), 0))
    for text, (shares, control) in zip(SIGNS, signs):
        top = int(np.argmax(shares))
        if shares[top] >= max(0.15, 10 / len(members[top])) + 4 * control:
            label = data.classes[classes[top]]
            return f"about {shares[top]:.0%} of the rows of class {label!r} {text}"
    return None


def _between(values: Array) -> float:
    """The share of a class's distinct rows that lie between two others, too exactly for luck."""
    values = values[distinct_rows(values)[0]] if values.shape[1] > 1 else values[:0]
    if len(values) < 3:
        return 0
    own = stream(0).permutation(len(values))[:SAMPLE]
    # Twice the tolerance, since the ends may have been rounded too.
    found = find_segments(values[own], 2 * tolerance(values)[own], values, own=own, stages=2)
    return float(is_telling(found, values.shape[1]).mean())


def _copies(data: Dataset, members: list[Array]) -> tuple[list[float], float]:
    """Each class's share of copies beyond what chance gives, and the least such share."""
    x = data.encoded
    if data.groups is not None:  # one patient's visits may be alike, but two patients' are chance
        x = np.column_stack([x, factorise(data.groups)[0]])
    beyond_chance, suspicious = [], []
    for rows in members:
        share, is_even = _repeats(x[rows])
        # With each column shuffled on its own, only a coarse table still repeats its rows.
        chance = _repeats(stream(0).permuted(x[rows], axis=0))[0] if share else 0
        beyond_chance.append(max(share - chance, 0))
        # Oversampling brings a class up to the largest other, and not far past it.
        is_small = len(rows) <= 1.5 * max(len(other) for other in members if other is not rows)
        is_unlikely = share > 3 * chance or 1 - share < (1 - chance) / 2
        suspicious.append(share if is_even and is_small and is_unlikely else 0)
    return suspicious, min(beyond_chance)


def _repeats(x: Array) -> tuple[float, bool]:
    """The share of rows that repeat another, and whether repeats are as even as random draws."""
    extra = np.bincount(distinct_rows(x)[1]) - 1
    # Natural repeats pile up on a few common rows, far beyond Poisson's spread.
    typical = np.sort(extra)[: len(extra) - len(extra) // 20]
    return float(typical.sum() / (typical + 1).sum()), bool(typical.var() <= 1.5 * typical.mean())


def _computed(numbers: list[Array]) -> list[float]:
    """Each class's share of rows that are long in the columns where another class never is."""
    samples = [values[:: max(1, len(values) // 2000)] for values in numbers]
    long = [is_long(values) for values in samples]
    measured = np.any([~cells.any(axis=0) for cells in long], axis=0)
    shares = []
    for values, cells in zip(samples, long):
        is_computed = cells[:, measured].sum(axis=1) >= max(2, measured.sum() / 4)
        # Imputed means repeat, and a centre that did not round leaves no row short.
        are_varied = len(np.unique(values[cells & measured])) >= is_computed.sum() / 2
        has_originals = not cells[:, measured].any(axis=1).all()
        shares.append(float(is_computed.mean()) if are_varied and has_originals else 0)
    return shares
