"""SMOTE (Chawla, Bowyer, Hall and Kegelmeyer 2002), and the frame that its variants share.

Take the rows of a smaller class in turn. For each, pick one of its k nearest neighbours in that
class and one gap in [0, 1), and add `row + gap * (neighbour - row)`.

Departures: distances are on standardised columns unless `scale=False`; a category comes from the
nearer end, because the paper's vote (`smote_nc`) thins out rare levels; missing values are allowed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError, check_count
from ..neighbours.space import Space, space_of
from ..randomness import Rng, generator, in_turn
from ..records import Array
from .origins import Interpolated
from .resampled import Resampled, build, joined, label_of, shortfalls


def smote(
    data: Dataset, *, ratio: float = 1.0, k: int = 5, scale: bool = True, rng: Rng
) -> Resampled:
    """Raise each smaller class to `ratio` times the largest with rows between neighbours."""
    return interpolate(data, Task.plain, ratio, k, scale, rng)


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
        near, bases = self.neighbours, bases.astype(np.intp, copy=False)
        nth = self.rng.integers(near.shape[1], size=len(bases), dtype=np.intp)
        neighbour = near.take(bases * near.shape[1] + nth)
        return Interpolated(self.rows.take(bases), neighbour, self.rng.random(len(bases)))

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
    data: Dataset, plan: Callable[[Task], Interpolated], ratio: float, k: int, scale: bool, rng: Rng
) -> Resampled:
    """Plan each smaller class, and build the rows."""
    notes: list[str] = []
    origin = merged([plan(task) for task in tasks(data, ratio, k, scale, rng, notes)])
    if copies := _count_copies(data, origin):
        notes.append(f"{copies:,} of {len(origin.base):,} new rows are exact copies")
    return build(data, origin, notes=notes)


def tasks(
    data: Dataset, ratio: float, k: int, scale: bool, rng: Rng, notes: list[str]
) -> list[Task]:
    """One for each class that falls short."""
    check_count("k", k)
    wanted, draw = shortfalls(data, ratio), generator(rng)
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


def _count_copies(data: Dataset, origin: Interpolated) -> int:
    """A new row is a copy if its ends differ in no number that both have."""
    base, neighbour = origin.base, origin.neighbour
    for j in (~data.categorical).nonzero()[0].tolist():
        values = data.encoded[:, j]
        same = (~(np.abs(values.take(base) - values.take(neighbour)) > 0)).nonzero()[0]
        if len(same) == 0:
            return 0
        base, neighbour = base.take(same), neighbour.take(same)
    return len(base)
