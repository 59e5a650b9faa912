"""SMOTE on a Dataset, and the frame that its variants share.

The method itself is in `algorithms/smote.py`: `Task.plain` calls its `in_turn` and
`choose_segments`, and `Interpolated.rows` its `between`.

Departures: distances are on standardised columns unless `scale=False`; a category comes from the
nearer end, because the paper's vote (`smote_nc`) thins out rare levels; missing values are allowed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..algorithms.smote import choose_segments, in_turn
from ..data.dataset import Dataset
from ..errors import InputError, check_count
from ..neighbours.space import Space, space_of
from ..randomness import Rng, generator
from ..records import Array
from .origins import Interpolated
from .resampled import Counts, Resampled, build, joined, label_of, shortfalls


def smote(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """Add rows on the segments between neighbours of a class (Chawla et al. 2002).

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives each one's base, neighbour and
        gap.

    >>> data = ri.dataset([[0.0], [1.0], [2.0], [3.0], [10.0], [20.0]], list("aaaabb"))
    >>> out = ri.smote(data, k=1, rng=0)
    >>> out.origin.base, out.origin.neighbour, out.origin.gap.round(2)
    (array([4, 5]), array([5, 4]), array([0.27, 0.04]))
    >>> out.data.encoded[6:, 0].round(1)
    array([12.7, 19.6])
    """
    return interpolate(data, Task.plain, ratio, k, scale, rng, counts)


@dataclass(frozen=True)
class Task:
    """One class to enlarge. A variant turns it into a plan, mostly by choosing other bases."""

    data: Dataset
    space: Space
    rows: Array  # of the class
    count: int  # new rows wanted
    k: int
    rng: np.random.Generator
    notes: list[str]

    def plain(self) -> Interpolated:
        """SMOTE itself."""
        return self.from_bases(in_turn(np.arange(len(self.rows)), self.count, self.rng))

    def from_bases(self, bases: Array) -> Interpolated:
        """A neighbour and a gap for each base, which is given by its position in `rows`."""
        neighbour, gap = choose_segments(self.neighbours, bases, self.rng)
        return Interpolated(self.rows[bases], neighbour, gap)

    @cached_property
    def neighbours(self) -> Array:
        """Each row's k nearest in its own class."""
        return self.space.neighbours(self.rows, self.k, among=self.rows)

    def strangers(self, m: int) -> Array:
        """For each row, what share of its `m` nearest rows are of other classes."""
        near = self.data.class_index[self.space.neighbours(self.rows, m)]
        return np.asarray((near != self.data.class_index[self.rows, None]).mean(axis=1))

    def instead(self, reason: str) -> Interpolated:
        """Plain SMOTE, and a note that says why."""
        self.notes.append(f"{label_of(self.data, self.rows)}: {reason}, so plain SMOTE was used")
        return self.plain()


def interpolate(
    data: Dataset,
    plan: Callable[[Task], Interpolated],
    ratio: float,
    k: int,
    scale: bool,
    rng: Rng,
    counts: Counts = None,
) -> Resampled:
    """Plan each smaller class, and build the rows."""
    notes: list[str] = []
    origin = merged([plan(task) for task in tasks(data, ratio, counts, k, scale, rng, notes)])
    notes += note_on_copies(_count_copies(data, origin), len(origin.base))
    return build(data, origin, notes=notes)


def tasks(
    data: Dataset, ratio: float, counts: Counts, k: int, scale: bool, rng: Rng, notes: list[str]
) -> list[Task]:
    """One for each class that falls short."""
    check_count("k", k)
    wanted, draw = shortfalls(data, ratio, counts), generator(rng)
    for rows, _ in wanted:
        if len(rows) == 1:
            raise InputError(f"{label_of(data, rows)} has one row; interpolation needs two")
        if len(rows) <= k:
            notes.append(f"{label_of(data, rows)}: k lowered from {k} to {len(rows) - 1}")
    space = space_of(data, scale=scale)
    return [Task(data, space, rows, n, min(k, len(rows) - 1), draw, notes) for rows, n in wanted]


def merged(plans: list[Interpolated]) -> Interpolated:
    """Several plans as one."""
    if len(plans) < 2:
        return plans[0] if plans else Interpolated(joined([]), joined([]), joined([], float))
    fields = zip(*(vars(plan).values() for plan in plans))
    return Interpolated(*(np.concatenate(parts) for parts in fields if parts[0] is not None))


def apportion(weights: Array, count: int) -> Array:
    """Whole shares of `count` in proportion to the weights, by largest remainder."""
    exact = weights * (count / weights.sum())
    shares: Array = exact.astype(np.intp)
    shares[np.argsort(shares - exact, kind="stable")[: count - shares.sum()]] += 1
    return shares


def note_on_copies(copies: int, new: int) -> list[str]:
    """Copies of real rows add nothing new, and are no safer to share than the rows themselves."""
    return [f"{copies:,} of {new:,} new rows are exact copies"] if copies else []


def _count_copies(data: Dataset, origin: Interpolated) -> int:
    """A new row is a copy if its ends differ in no number that both have."""
    base, neighbour = origin.base, origin.neighbour
    for j in np.flatnonzero(~data.categorical):
        differ = np.abs(data.encoded[:, j][base] - data.encoded[:, j][neighbour]) > 0
        if differ.all():
            return 0
        base, neighbour = base[~differ], neighbour[~differ]
    return len(base)
