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
    ends, gap = np.full((2, len(rows)), -1), np.full(len(rows), np.nan)
    chance, columns = np.ones(len(rows)), np.zeros(len(rows))
    numbers = Rows(known.values[:, numeric], known.labels)
    is_first = first_equal(numbers, numbers) == np.arange(len(known))
    for c in np.unique(rows.labels) if numeric.any() else ():
        asked = np.flatnonzero(rows.labels == c)
        own = np.flatnonzero((known.labels == c) & is_first)
        points, allowed = rows.values[asked][:, numeric], slack[asked][:, numeric]
        found = find_segments(points, allowed, numbers.values[own], stages=stages)
        ends[:, asked] = np.append(own, -1)[np.array([found.first, found.second])]
        gap[asked], chance[asked], columns[asked] = found.gap, found.chance, found.columns
    return Segments(ends[0], ends[1], gap, chance, columns)


def sides(known: Rows, test: Rows, categorical: Array) -> Sides:
    """Match the test rows with the original."""
    twin, slack = match(test, known, categorical)
    new = np.flatnonzero(twin < 0)
    found = on_segments(test[new], slack[new], known, ~categorical, stages=3)
    synthetic = new[is_telling(found, int((~categorical).sum()))]
    strangers = len(new) - np.count_nonzero(found.first >= 0)
    is_part = bool(10 * strangers <= len(test) and len(new) < len(test))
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
    copies = _beyond_duplicates(split, in_training)
    twins = np.count_nonzero(in_training & ~copies)
    note = f"{twins:,} test rows equal training rows as duplicates that the data already had"

    left = np.flatnonzero((twin < 0) & np.isnan(gap) & (first_equal(rows, split.test) < 0))
    further = np.setdiff1d(np.flatnonzero(split.twin < 0), split.synthetic)
    extra = split.test[further]
    pool = Rows(np.vstack([known.values, extra.values]), np.append(known.labels, extra.labels))
    found = on_segments(rows[left], slack[left], pool, numeric)
    pair, hit = np.array([found.first, found.second]), found.first >= 0
    ends, gap = ends.copy(), gap.copy()
    ends[:, left[hit]] = np.where(pair < len(known), pair, -1)[:, hit]
    gap[left[hit]] = found.gap[hit]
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
    return findings, (note,) if twins else (), ends, gap


def _beyond_duplicates(split: Sides, in_training: Array) -> Array:
    """Which test rows that are in training the original's own duplicates do not account for."""
    if split.is_part:
        return np.asarray(in_training & ~np.isin(split.twin, split.trainable))
    # Good and Turing: rows seen twice tell how many rows seen once will honestly recur.
    copies = in_training & ((split.twin < 0) | (split.times[split.twin] == 1))
    expected = 2 * np.count_nonzero(split.times == 2) * len(split.test) / len(split.times)
    return np.asarray(copies & (copies.sum() > expected + 4 * expected**0.5 + (expected > 0)))
