"""Test rows that have relatives among the training rows."""

import numpy as np

from ..records import Array, record
from .rows import Rows, first_equal, match
from .segments import STAGES, Segments, find_segments, is_telling


@record
class Finding:
    """Something wrong with some rows of one table."""

    kind: str
    problem: str
    rows: Array
    table: str = "resampled"

    def __str__(self) -> str:
        return f"{self.kind}: {len(self.rows):,} {self.table} rows {self.problem}"


@record
class Sides:
    """How the test rows relate to the original table."""

    test: Rows
    twin: Array  # the first original row that each test row equals, or -1
    slack: Array
    synthetic: Array  # the test rows that lie between two original rows
    is_part: bool  # whether the test rows were taken from the original, or are further rows
    times: Array  # how often each first original row occurs
    trainable: Array  # the original rows that the test set has not used up


def on_segments(
    rows: Rows, slack: Array, known: Rows, numeric: Array, stages: int = len(STAGES)
) -> Segments:
    """For each row, a segment between two known rows of its class, in the numeric columns."""
    count = len(rows)
    result = [
        np.full(count, -1),
        np.full(count, -1),
        np.full(count, np.nan),
        np.ones(count),
        np.zeros(count),
    ]
    distinct = first_equal(*[Rows(known.values[:, numeric], known.labels)] * 2) == np.arange(
        len(known)
    )
    for c in np.unique(rows.labels) if numeric.any() else ():
        asked, own = (
            np.flatnonzero(rows.labels == c),
            np.flatnonzero((known.labels == c) & distinct),
        )
        points, ends = rows.values[asked][:, numeric], known.values[own][:, numeric]
        found = find_segments(points, slack[asked][:, numeric], ends, stages=stages)
        place = np.append(own, -1)
        parts = place[found.first], place[found.second], found.gap, found.chance, found.columns
        for whole, part in zip(result, parts):
            whole[asked] = part
    return Segments(*result)


def sides(known: Rows, test: Rows, categorical: Array) -> Sides:
    """Match the test rows with the original."""
    twin, slack = match(test, known, categorical)
    new = np.flatnonzero(twin < 0)
    found = on_segments(test[new], slack[new], known, ~categorical, stages=3)
    synthetic = new[is_telling(found, int((~categorical).sum()))]
    is_part = bool(
        10 * (len(new) - np.count_nonzero(found.first >= 0)) <= len(test) and len(new) < len(test)
    )
    first = first_equal(known, known)
    times = np.bincount(first, minlength=len(known))
    used = np.bincount(twin[twin >= 0], minlength=len(known)) * is_part
    return Sides(
        test, twin, slack, synthetic, is_part, times, np.flatnonzero((times > used)[first])
    )


def leaks(
    split: Sides,
    known: Rows,
    rows: Rows,
    twin: Array,
    slack: Array,
    numeric: Array,
    ends: Array,
    gap: Array,
) -> tuple[list[Finding], tuple[str, ...], Array, Array]:
    """Findings and notes; and `ends` and `gap` with the segments that end at test rows added."""
    in_training = np.isin(split.twin, twin[twin >= 0]) | (first_equal(split.test, rows) >= 0)
    if split.is_part:
        copies = in_training & ~np.isin(split.twin, split.trainable)
    else:
        # Good and Turing: rows seen twice tell how many rows seen once will honestly recur.
        copies = in_training & ((split.twin < 0) | (split.times[split.twin] == 1))
        expected = 2 * np.count_nonzero(split.times == 2) * len(split.test) / len(known)
        copies &= copies.sum() > expected + 4 * expected**0.5 + (expected > 0)
    twins = int(np.count_nonzero(in_training & ~copies))
    notes = (
        f"{twins:,} test rows equal training rows as duplicates that the data already had",
    ) * (twins > 0)

    left = np.flatnonzero((twin < 0) & np.isnan(gap) & (first_equal(rows, split.test) < 0))
    further = np.setdiff1d(np.flatnonzero(split.twin < 0), split.synthetic)
    pool = Rows(
        *(
            np.concatenate([a, b[further]])
            for a, b in zip(vars(known).values(), vars(split.test).values())
        )
    )
    found = on_segments(rows[left], slack[left], pool, numeric)
    pair, hit = np.array([found.first, found.second]), found.first >= 0
    ends, gap = ends.copy(), gap.copy()
    ends[:, left[hit]], gap[left[hit]] = (
        np.where(pair < len(known), pair, -1)[:, hit],
        found.gap[hit],
    )
    place = split.twin.copy()
    place[further] = len(known) + np.arange(len(further))
    # Where the fits are coarse, only their explaining nearly all that was left is telling.
    telling = (
        hit if hit.sum() >= max(10, 0.9 * len(left)) else is_telling(found, int(numeric.sum()))
    )
    parents = np.isin(place, np.setdiff1d(pair[:, telling], split.trainable))
    findings = [
        Finding("synthetic test row", "lie between two original rows", split.synthetic, "test"),
        Finding(
            "test row in training", "are copies of training rows", np.flatnonzero(copies), "test"
        ),
        Finding(
            "test row as parent",
            "are parents of synthetic training rows",
            np.flatnonzero(parents),
            "test",
        ),
    ]
    return findings, notes, ends, gap
