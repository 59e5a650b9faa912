"""SMOTE-NC and SMOTE-N as Chawla et al. (2002) give them: categories by majority vote.

SMOTE-NC counts a differing category as the median standard deviation of the class's numeric
columns, and the k neighbours vote. SMOTE-N, for categories only, measures by the value difference
metric, and the row votes with its neighbours. A tie goes to the nearest voter. Departure: with
more than two classes, levels differ by the Euclidean distance of their class frequencies.
"""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset, check_dataset
from ..data.design import fit_scaling
from ..data.duplicates import distinct_rows
from ..data.values import slots, translate
from ..errors import InputError, listing
from ..neighbours.space import Space
from ..randomness import Rng
from ..records import Array, record
from .origins import Interpolated, modes
from .resampled import Counts, Resampled, build, joined
from .smote import Task, merged, note_on_copies, tasks


@record
class Voted:
    """Numbers as in `segments`; each category by the vote of the base's voters."""

    segments: Interpolated
    voter: Array  # input rows, nearest first
    votes_for: Array  # the base that each of them votes for

    @property
    def base(self) -> Array:
        return self.segments.base

    def rows(self, data: Dataset) -> Array:
        bases, owner = np.unique(self.votes_for, return_inverse=True)
        winners = modes(data, self.voter, owner, len(bases))[bases.searchsorted(self.base)]
        return np.where(data.categorical, winners, self.segments.rows(data))


def smote_nc(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE for mixed columns, with each category the most common among the neighbours.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class vote, and may be a row's neighbour.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives their segments and voters.
    """
    notes: list[str] = []
    work = [_with_median_penalty(task) for task in tasks(data, ratio, counts, k, scale, rng, notes)]
    return _vote(data, work, [task.neighbours for task in work], notes)


def smote_n(
    data: Dataset, *, ratio: float = 1.0, counts: Counts = None, k: int = 5, rng: Rng
) -> Resampled:
    """SMOTE for categories only: each is the most common among a row and its neighbours.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class vote with a row.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`: the rows, then the new ones. `origin` gives their voters.
    """
    check_dataset(data)
    if numeric := [c.name for c in data.schema.columns if c.levels is None]:
        raise InputError(
            f"smote_n needs categories only, and not the numeric {listing(numeric, 3)}"
        )
    notes: list[str] = []
    space = _value_differences(data)
    work = [replace(task, space=space) for task in tasks(data, ratio, counts, k, False, rng, notes)]
    return _vote(data, work, [np.column_stack([t.rows, t.neighbours]) for t in work], notes)


def _vote(data: Dataset, work: list[Task], voters: list[Array], notes: list[str]) -> Resampled:
    owners = joined(np.repeat(task.rows, near.shape[1]) for task, near in zip(work, voters))
    origin = Voted(merged([task.plain() for task in work]), joined(map(np.ravel, voters)), owners)
    out = build(data, origin, notes=notes)
    # A vote can make a copy of any real row, not only of an end of the segment.
    first, copy_of = distinct_rows(out.data.encoded)
    copies = int(np.count_nonzero(first[copy_of[len(data) :]] < len(data)))
    return replace(out, notes=(*out.notes, *note_on_copies(copies, len(origin.base))))


def _with_median_penalty(task: Task) -> Task:
    """Dividing the numbers by the median is the same as charging it for each category."""
    space = task.space
    _, factor = fit_scaling(space.points(task.rows)[:, ~space.categorical])
    median = np.median(1 / factor[factor > 0]) if factor.any() else 1.0
    centre, factor = space.scaling or (np.zeros(len(space.categorical)), np.ones(1))
    factor = np.where(space.categorical, 1, factor / median)
    return replace(task, space=replace(space, scaling=(centre, factor)))


def _value_differences(data: Dataset) -> Space:
    """Each level as the frequencies of the classes among the rows that have it."""
    axes, classes = [], len(data.classes)
    for column, codes in zip(data.schema.columns, data.encoded.T):
        size = len(column.levels or ())
        cell = slots(codes, size) * classes + data.class_index
        table = np.bincount(cell, minlength=(size + 1) * classes).reshape(-1, classes)[:size]
        shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
        if classes == 2:
            shares = shares[:, 1:]  # one class's frequency gives the other's
        axes += [translate(codes, share) for share in shares.T]
    return Space(np.array(axes).T, np.zeros(len(axes), bool))
