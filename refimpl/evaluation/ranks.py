"""Comparing methods over many tables by ranks (Demšar 2006).

Scores on different tables are not commensurable, so one easy table would dominate a mean. Ranks
treat all tables alike.
"""

import math

import numpy as np

from ..records import Array

DIGITS = 10  # scores that agree this far are tied
MOST_EXACT = 50  # tables up to which the signed-rank test is exact


def mid_ranks(values: Array) -> Array:
    """Ranks from 1 for the least. Tied values share the mean of their ranks."""
    values = values.round(DIGITS)
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + 1 + ordered.searchsorted(values, "right")) / 2


def signed_rank_test(differences: Array) -> float:
    """Wilcoxon's two-sided p-value, against differences that are as likely up as down.

    A zero is ranked with the rest, and counts for neither side.
    """
    differences = differences.round(DIGITS)
    ranks = mid_ranks(np.abs(differences))
    up, down = ranks[differences > 0], ranks[differences < 0]
    smaller, signed = min(up.sum(), down.sum()), np.concatenate([up, down])
    if len(signed) > MOST_EXACT:
        z = (signed.sum() / 2 - smaller) / math.sqrt(signed @ signed / 4)
        return math.erfc(z / math.sqrt(2))
    # chance[s]: that the ranks which a fair coin picks add up to s / 2
    chance = np.ones(1)
    for doubled in (2 * signed).astype(int):
        chance = (np.pad(chance, (0, doubled)) + np.pad(chance, (doubled, 0))) / 2
    return min(1.0, 2 * float(chance[: int(2 * smaller) + 1].sum()))


def cliques(differs: Array) -> list[tuple[int, int]]:
    """The first and last of each longest run of methods, in rank order, of which no two differ."""
    runs: list[tuple[int, int]] = []
    for first in range(len(differs)):
        last = first
        while last + 1 < len(differs) and not differs[first : last + 1, last + 1].any():
            last += 1
        if last > first and not (runs and runs[-1][1] >= last):
            runs.append((first, last))
    return runs
