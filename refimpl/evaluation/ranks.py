"""Comparing methods over many tables by ranks (Demšar 2006).

Scores on different tables are not commensurable, so one easy table would dominate a mean. Ranks
treat all tables alike.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from ..records import Array, record
from .statistics import holm

LEVEL = 0.05
DIGITS = 10  # scores that agree this far are tied
MOST_EXACT = 50  # tables up to which the signed-rank test is exact


@record
class Duel:
    """One method against another over all tables."""

    difference: float  # the mean of its score less the other's
    median: float
    wins: int
    ties: int
    losses: int
    p_value: float  # of the signed-rank test, after Holm's correction
    finding: str  # "better", "worse" or "not distinguishable"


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


def mean_ranks(scores: Array, direction: int) -> Array:
    """From tables x methods to each method's mean rank, where 1 is the best."""
    return np.asarray(np.mean([mid_ranks(-direction * row) for row in scores], axis=0))


def duels(scores: Array, pairs: Sequence[tuple[int, int]], direction: int) -> list[Duel]:
    """Test pairs of columns of tables x methods, as one family."""
    differences = [(scores[:, a] - scores[:, b]).round(DIGITS) for a, b in pairs]
    corrected = holm([signed_rank_test(difference) for difference in differences])
    found = []
    for difference, p_value in zip(differences, corrected.tolist()):
        gain = direction * difference
        finding = "better" if np.sign(gain) @ mid_ranks(np.abs(gain)) > 0 else "worse"
        found.append(
            Duel(
                difference=float(difference.mean()),
                median=float(np.median(difference)),
                wins=int((gain > 0).sum()),
                ties=int((gain == 0).sum()),
                losses=int((gain < 0).sum()),
                p_value=p_value,
                finding=finding if p_value < LEVEL else "not distinguishable",
            )
        )
    return found


def differing(scores: Array) -> Array:
    """Methods x methods: which are shown to differ, with all pairs as one family."""
    pairs = list(combinations(range(scores.shape[1]), 2))
    differs = np.zeros((scores.shape[1], scores.shape[1]), dtype=bool)
    for (a, b), duel in zip(pairs, duels(scores, pairs, 1)):
        differs[a, b] = differs[b, a] = duel.p_value < LEVEL
    return differs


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


def by_source(scores: Array, tables: Sequence[str], sources: Mapping[str, str]) -> Array:
    """One mean row for the tables of each source, since the tests assume independent rows."""
    source = np.array([str(sources.get(table, table)) for table in tables])
    return np.array([scores[source == name].mean(axis=0) for name in dict.fromkeys(source)])
