"""A test set whose class shares are not those of the original."""

import math

import numpy as np

from ..records import Array
from .alignment import Aligned
from .findings import Finding
from .rows import Rows

UNLIKELY = 1e-4  # the chance of an honest split, below which shares count as changed


def changed_shares(tables: Aligned, test: Rows, is_part: bool) -> list[Finding]:
    """A finding if a random draw from the original would hardly give these shares."""
    whole, train, held = (
        class_counts(rows, len(tables.classes)) for rows in (tables.known, tables.rows, test)
    )
    if held.sum() == 0 or not (is_part or looks_balanced(held)):
        return []  # rows from elsewhere may well have another prevalence
    if not is_part:
        whole = whole + held  # as in Fisher's exact test
    chances = [_tail(count, held.sum(), size, whole.sum()) for count, size in zip(held, whole)]
    # Classes that, with the test rows put back, all have the size of one were balanced with them.
    is_even_together = np.ptp(whole) > 0 and set(train + held) in ({whole.min()}, {whole.max()})
    if is_even_together and np.ptp(train) == 0:  # an honest test set can be even by luck
        is_even_together = min(chances) < 0.02
    if min(chances) * len(chances) >= UNLIKELY and not is_even_together:
        return []
    before = class_counts(tables.known, len(whole)) / len(tables.known)
    c = int(np.argmax(held / held.sum() - before))
    problem = (
        f"are {held[c] / held.sum():.0%} of class {tables.classes[c]!r}, "
        f"against {before[c]:.0%} in the original"
    )
    return [Finding("changed class shares", problem, np.arange(len(test)), "test")]


def class_counts(rows: Rows, classes: int) -> Array:
    """The rows in each class, without those of an unknown label."""
    return np.bincount(rows.labels[rows.labels >= 0], minlength=classes)


def looks_balanced(counts: Array) -> bool:
    """Whether the classes could have been drawn from equal ones."""
    expected = counts.mean()
    return bool((np.abs(counts - expected) <= 0.1 * expected + 2.5 * expected**0.5).all())


def _tail(count: int, drawn: int, size: int, total: int) -> float:
    """The chance of `count` or a more extreme number from a class of `size`, among `drawn` rows."""
    if drawn > total:  # the test set has copies, so only its shares can be compared
        count, drawn = round(count * total / drawn), total
    possible = np.arange(max(0, drawn - (total - size)), min(size, drawn) + 1)
    logs = [_log_choose(size, i) + _log_choose(total - size, drawn - i) for i in possible.tolist()]
    chance = np.exp(np.array(logs) - _log_choose(total, drawn))  # hypergeometric
    return float(min(chance[possible <= count].sum(), chance[possible >= count].sum()))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
