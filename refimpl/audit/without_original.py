"""An audit of a training and a test table alone, where nobody says which rows are real."""

from collections.abc import Iterator

import numpy as np

from ..neighbours.search import search
from ..records import Array
from .findings import COPY, KINDS, ORIGINAL, SEGMENT, Audit, Finding, finding
from .given import Given, label_indices
from .learned import learned_finding, standardised_columns
from .precision import tolerance
from .rows import Rows, first_equal, is_first, stacked
from .segments import Segments, find_segments, is_telling, no_segments
from .shares import class_counts

FEWEST = 3


def audit_without_original(table: Given, held_out: Given | None) -> Audit:
    """Look for test rows between, at the end of, or among the other rows of their class."""
    train = Rows(table.values, table.class_index, np.zeros(table.values.shape))
    test = train[np.arange(0)]
    if held_out is not None:
        labels = label_indices(held_out.classes, table.classes)[held_out.class_index]
        test = Rows(held_out.values, labels, np.zeros(held_out.values.shape))
    pool, count = stacked(train, test), len(train)
    numbers = _with_resolution(pool.columns(~table.categorical))
    found = _between_others(numbers)
    between = _beyond_control(is_telling(found, numbers.values.shape[1]), pool.labels)

    twin = first_equal(train, train)
    on = between[:count]
    kind = np.where(on, SEGMENT, np.where(twin < np.arange(count), COPY, ORIGINAL))
    in_train = found.renumbered(np.append(np.arange(count), np.full(len(test), -1)))
    findings: list[Finding] = []
    cannot_tell: list[str] = []
    if len(test):
        ends = np.append(found.first[:count][on], found.second[:count][on])
        parents = np.isin(np.arange(count, len(pool)), ends) & ~between[count:]
        findings = [
            finding("synthetic test row", _if_enough(between[count:], test.labels)),
            finding("test row in training", _copies(train, test)),
            finding("test row as parent", _if_enough(parents, test.labels)),
            *_standardised_together(table, test, kind),
        ]
        cannot_tell = list(_open_questions(train, test, numbers, kind, len(table.classes)))
    no_rank = np.zeros(count, dtype=np.intp)
    return Audit(
        kind=np.array(KINDS)[kind],
        base=np.where(on, in_train.first[:count], twin),
        neighbour=np.where(on, in_train.second[:count], -1),
        gap=np.where(on, found.gap[:count], np.nan),
        raw_rank=no_rank,
        scaled_rank=no_rank,
        findings=tuple(each for each in findings if len(each.rows)),
        notes=(),
        cannot_tell=tuple(cannot_tell),
    )


def _with_resolution(rows: Rows) -> Rows:
    """With the slack of a row whose ends may have been rounded as it was.

    A value that recurs lies on the grid that was measured on, whatever digits scaling gave it.
    """
    if rows.values.shape[1] == 0:
        return rows
    slack, distinct = 2 * tolerance(rows.values), rows.values[is_first(rows)]
    for j, column in enumerate(distinct.T):
        values, times = np.unique(column[~np.isnan(column)], return_counts=True)
        if len(grid := values[times > 1]) > 1:
            step = np.quantile(np.diff(grid), 0.25)
            is_all_grid = times[times > 1].sum() >= 0.9 * times.sum()
            on_grid = np.isin(rows.values[:, j], grid) | is_all_grid
            slack[on_grid, j] = np.maximum(slack[on_grid, j], step)
    return Rows(rows.values, rows.labels, slack)


def _between_others(rows: Rows) -> Segments:
    """For each row, a segment between two other rows of its class."""
    result, first = no_segments(len(rows)), first_equal(rows, rows)
    for c in np.unique(rows.labels) if rows.values.shape[1] > 1 else ():
        own = np.flatnonzero((rows.labels == c) & (first == np.arange(len(rows))))
        if len(own) > 2:
            values, itself = rows.values[own], np.arange(len(own))
            found = find_segments(values, rows.slack[own], values, own=itself, stages=2)
            result = result.updated(own, found.renumbered(own))
    return result


def _beyond_control(marked: Array, labels: Array) -> Array:
    """The marks of those classes that have far more than the class with the fewest."""
    shares = {c: marked[labels == c].mean() for c in np.unique(labels[labels >= 0])}
    control = min(shares.values())
    return marked & np.isin(labels, [c for c in shares if shares[c] >= 0.02 + 4 * control])


def _if_enough(marked: Array, labels: Array) -> Array:
    """The marks, unless they are so few in every class that luck may have made them."""
    counts = [(marked[labels == c].sum(), np.sum(labels == c)) for c in np.unique(labels)]
    return marked & any(hits >= max(FEWEST, 0.05 * size) for hits, size in counts)


def _copies(train: Rows, test: Rows) -> Array:
    """The test rows that are in training, in classes where natural repeats do not explain it."""
    twin, distinct = first_equal(test, train), is_first(test)
    times = np.bincount(first_equal(train, train), minlength=len(train))
    classes = np.intersect1d(test.labels, train.labels)
    recur = {c: twin[distinct & (test.labels == c)] >= 0 for c in classes}
    result = np.zeros(len(test), dtype=bool)
    for c in classes:
        own = times[(train.labels == c) & (times > 0)]
        # Good and Turing: the share of rows that repeat is the chance that a further one does.
        chance = own[own > 1].sum() / own.sum()
        others = np.concatenate([[], *(recur[other] for other in classes if other != c)])
        if _is_even(own) and len(recur[c]) <= 1.3 * len(others):
            # In a rarer class those repeats may be the oversampling, so the rest is the control.
            chance = min(chance, 1.5 * (others.sum() + 1) / (len(others) + 1))
        expected = (chance + 1 / own.sum()) * len(recur[c])
        if recur[c].sum() >= expected + 3 * expected**0.5 + FEWEST:
            result |= (test.labels == c) & (twin >= 0)
    return result


def _is_even(times: Array) -> bool:
    """Whether repeats are spread as random draws are; natural ones pile up on a few rows."""
    extra = np.sort(times - 1)[: len(times) - len(times) // 20]
    return bool(extra.mean() >= 0.2 and extra.var() <= 1.5 * extra.mean())


def _standardised_together(table: Given, test: Rows, kind: Array) -> Iterator[Finding]:
    """Columns that are standardised exactly over rows that include the test rows."""
    for rows in (kind >= 0, kind != SEGMENT, kind == ORIGINAL, kind < 0):
        if found := standardised_columns(np.vstack([table.values[rows], test.values])):
            yield learned_finding("scaling", [table.names[j] for j in found], len(test))
            return


def _open_questions(
    train: Rows, test: Rows, numbers: Rows, kind: Array, classes: int
) -> Iterator[str]:
    in_train, in_test = class_counts(train, classes), class_counts(test, classes)
    shares = in_train / in_train.sum()
    spread = np.sqrt(len(test) * shares * (1 - shares) * (1 + len(test) / len(train)))
    is_like_training = (np.abs(in_test - len(test) * shares) <= 3 * spread).all()
    was_resampled = np.isin(kind, SEGMENT).any() or 2 * in_train.min() >= in_train.max()
    if is_like_training and was_resampled:
        yield (
            "whether the test set was resampled too: its class shares are like the training "
            "set's, and only the original shows what they were"
        )
    rare = np.flatnonzero(numbers.labels == np.argmin(np.where(in_test > 0, in_test, np.inf)))
    if not _segments_would_show(numbers[rare]):
        yield (
            "whether test rows are synthetic, or parents of training rows: with so few numeric "
            "columns and digits, segments fit by chance"
        )


def _segments_would_show(rows: Rows) -> bool:
    """Whether the midpoints of near rows, written as the rows are, would be recognised."""
    if rows.values.shape[1] < 2 or len(rows := rows[is_first(rows)]) < 3:
        return False
    asked = rows[np.arange(0, len(rows), max(1, len(rows) // 50))]
    no_categories = np.zeros(rows.values.shape[1], dtype=bool)
    partner = search(rows.values, asked.values, min(20, len(rows)), no_categories)[0][:, -1]
    slack = np.broadcast_to(np.quantile(rows.slack, 0.1, axis=0), asked.values.shape)
    found = find_segments((asked.values + rows.values[partner]) / 2, slack, rows.values, stages=2)
    return bool(is_telling(found, len(no_categories)).mean() >= 0.5)
