"""Test rows that have relatives among the training rows, judged by the original."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..records import Array, record
from .alignment import Aligned
from .findings import Finding, finding
from .rows import Rows, first_equal, match, stacked
from .segments import Segments, is_telling, on_loose_segments, whole_columns
from .shares import class_counts

FEWEST = 3  # rows, below which a loose fit or a stray row is no evidence
PARENTS = "whether test rows are parents of new training rows"


@record
class Split:
    """How the test rows relate to the original. Counts stand at the first of equal rows."""

    test: Rows
    twin: Array  # the first original row that each test row equals, or -1
    is_part: bool  # whether the test rows were taken from the original, or are further rows
    times: Array  # how often each original row occurs
    available: Array  # how many of those the test set has left for training


class Leaks(NamedTuple):
    segments: Segments  # with those added that end at test rows
    findings: list[Finding]
    notes: list[str]
    cannot_tell: list[str]


def locate_test(tables: Aligned, test: Rows, times: Array) -> Split:
    """Match the test rows with the original."""
    known = tables.known
    twin, test = match(test, known, tables.categorical & ~tables.numeric)
    is_part = False
    for c in np.intersect1d(test.labels, known.labels):
        # Good and Turing: the share of rows seen once is the chance that a further row is new.
        new, own = twin[test.labels == c] < 0, times[known.labels == c]
        expected = len(new) * np.count_nonzero(own == 1) / len(own)
        is_part |= bool(expected >= 2 and new.sum() <= 0.1 * expected)
    used = np.bincount(twin[twin >= 0], minlength=len(known)) if is_part else 0
    return Split(test, twin, is_part, times, times - used)


def leaks(tables: Aligned, split: Split, rows: Rows, twin: Array, found: Segments) -> Leaks:
    """Judge a split, given each training row's twin and its segment among the available rows."""
    synthetic, unknown = _new_test_rows(tables, split)
    in_training = np.isin(split.twin, twin[twin >= 0]) | (first_equal(split.test, rows) >= 0)
    copies = _beyond_duplicates(split, in_training)
    copies &= ~_coincidences(tables, split, copies, rows[twin < 0])
    found, parents = _parents(tables, split, rows, twin, found, synthetic)
    findings = [
        finding("synthetic test row", synthetic),
        finding("unknown test row", unknown),
        finding("test row in training", copies),
        finding("test row as parent", parents),
    ]
    notes = []
    if twins := np.count_nonzero(in_training & ~copies):
        notes.append(
            f"{twins:,} test rows equal training rows as duplicates that the data already had, "
            "or by chance"
        )
    return Leaks(found, findings, notes, list(_open_questions(tables, split, twin, found)))


def _new_test_rows(tables: Aligned, split: Split) -> tuple[Array, Array]:
    """Of the test rows that the original lacks, those on a segment and those that stray."""
    new, numeric = np.flatnonzero(split.twin < 0), tables.numeric
    rows = split.test[new]
    found = on_loose_segments(rows, tables.known, numeric, whole_columns(rows, numeric), stages=3)
    synthetic = is_telling(found, int(numeric.sum()))
    labels = split.test.labels
    if not split.is_part:
        return new[synthetic & (synthetic.sum() >= FEWEST)], new[:0]
    # The largest class is the control: only a change that was not undone makes its rows new.
    in_largest = labels == np.bincount(tables.known.labels).argmax()
    control = np.count_nonzero(in_largest[new]) / max(1, in_largest.sum())
    if len(new) < max(FEWEST, (0.02 + 4 * control) * len(labels)):
        return new[synthetic], new[:0]
    return new[found.first >= 0], new[found.first < 0]


def _beyond_duplicates(split: Split, in_training: Array) -> Array:
    """Which test rows that are in training the original's own duplicates do not account for."""
    if split.is_part:
        return np.asarray(in_training & ((split.twin < 0) | (split.available[split.twin] <= 0)))
    # Good and Turing: rows seen twice tell how many rows seen once will honestly recur.
    copies = in_training & ((split.twin < 0) | (split.times[split.twin] == 1))
    expected = 2 * np.count_nonzero(split.times == 2) * len(split.test) / len(split.times)
    return np.asarray(copies & (copies.sum() > expected + 4 * expected**0.5 + (expected > 0)))


def _coincidences(tables: Aligned, split: Split, copies: Array, new: Rows) -> Array:
    """Which copies an honest training row could equal: once rounded, or once interpolated."""
    which, numeric = np.flatnonzero(copies), tables.numeric
    rows = split.test[which]
    trainable = tables.known[split.available > 0]
    result = np.zeros(len(copies), dtype=bool)
    if split.is_part:
        result[which] = match(rows, trainable, ~numeric)[0] >= 0
    if len(new):
        # A synthetic row has the slack of the other new rows, which is wide if they were rounded.
        slack = np.broadcast_to(np.median(new.slack, axis=0), rows.values.shape)
        loose = Rows(rows.values, rows.labels, slack)
        found = on_loose_segments(loose, trainable, numeric, whole_columns(new, numeric), stages=3)
        by_luck = (found.first >= 0) & ~is_telling(found, int(numeric.sum()))
        is_coarse = (slack[:, numeric] > 1e-4 * np.abs(rows.values[:, numeric])).any(axis=1)
        result[which] |= by_luck & is_coarse & np.isin(rows.labels, new.labels)
    return result


def _parents(
    tables: Aligned, split: Split, rows: Rows, twin: Array, found: Segments, synthetic: Array
) -> tuple[Segments, Array]:
    """Explain what is left with the test rows' help; and which test rows that takes."""
    known, numeric = tables.known, tables.numeric
    left = np.flatnonzero((twin < 0) & np.isnan(found.gap) & (first_equal(rows, split.test) < 0))
    further = np.setdiff1d(np.flatnonzero(split.twin < 0), synthetic)
    pool = stacked(known, split.test[further])
    more = on_loose_segments(rows[left], pool, numeric, whole_columns(rows[left], numeric))
    fits = more.first >= 0
    # Where the fits are coarse, only their explaining nearly all that was left is telling.
    is_general = fits.sum() >= max(10, 0.9 * len(left), 0.1 * np.count_nonzero(twin < 0))
    telling = fits if is_general else is_telling(more, int(numeric.sum()))
    ends = np.append(more.first[telling], more.second[telling])
    trainable = known[split.available > 0].columns(numeric)
    ends = ends[first_equal(pool[ends].columns(numeric), trainable) < 0]
    place = split.twin.copy()
    place[further] = len(known) + np.arange(len(further))
    in_original = np.append(np.arange(len(known)), np.full(len(further), -1))
    return found.updated(left, more.renumbered(in_original)), np.isin(place, ends)


def _open_questions(tables: Aligned, split: Split, twin: Array, found: Segments) -> Iterator[str]:
    new = twin < 0
    loose = new & ~is_telling(found, int(tables.numeric.sum()))
    nowhere = np.count_nonzero(new & np.isnan(found.gap))
    if nowhere >= max(FEWEST, 0.1 * new.sum()):
        yield f"{PARENTS}: {nowhere:,} training rows are on no segment, so their source is unknown"
    elif loose.sum() >= max(FEWEST, 0.5 * new.sum()):
        yield f"{PARENTS}: with so few columns and digits, segments fit by chance"
    classes = len(tables.classes)
    unused = class_counts(tables.known, classes) - class_counts(tables.rows[twin >= 0], classes)
    is_scaled = any(link.is_scaled for link in tables.links)
    if is_scaled and not split.is_part and (unused >= class_counts(split.test, classes) / 2).all():
        yield "where the test rows came from: scaled as the training rows, none is an original row"
    if np.count_nonzero(split.times == 1) < 0.2 * len(split.times):
        yield "whether test rows are in training: most rows of the original repeat anyway"
