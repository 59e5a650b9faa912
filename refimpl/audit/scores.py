"""`check_scores`: can a paper's rounded scores come from one confusion matrix?

The question is that of Fazekas and Kovács (2023, arXiv:2310.12527). For given true positives, no
score here falls as the true negatives grow, so those that fit form an interval, found by bisection.
"""

from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np

from ..algorithms import metrics
from ..errors import InputError, check_choice, check_count, check_number
from ..records import Array, record

SCORES: dict[str, Callable[[Array], Array]] = {
    "accuracy": metrics.accuracy,
    "sensitivity": metrics.sensitivity,
    "specificity": metrics.specificity,
    "precision": metrics.precision,
    "f1": metrics.f1,
    "g_mean": metrics.g_mean,
}
MOST_POSITIVES, MOST_NEGATIVES, MOST_LISTED = 10**6, 10**12, 10**6


@record
class ScoreCheck:
    """True if some confusion matrix gives all the scores."""

    count: int  # of such matrices
    matrices: Array  # the first million of them, each as (tp, fn, fp, tn)
    failed: tuple[str, ...]  # each smallest set of scores that no matrix gives

    def __bool__(self) -> bool:
        return self.count > 0

    def __str__(self) -> str:
        if not self:
            return "\n".join(f"FAILED: no confusion matrix gives {names}" for names in self.failed)
        spans = zip(("tp", "fn", "fp", "tn"), self.matrices.min(0), self.matrices.max(0))
        cells = [f"{name} {a:,}" if a == b else f"{name} {a:,} to {b:,}" for name, a, b in spans]
        if self.count > len(self.matrices):
            return f"ok: {self.count:,} confusion matrices"
        noun = "matrix" if self.count == 1 else "matrices"
        return f"ok: {self.count:,} confusion {noun}, with {', '.join(cells)}"


def check_scores(
    *,
    positives: int,
    negatives: int,
    decimals: int | Mapping[str, int],
    truncated: bool = False,
    **scores: float,
) -> ScoreCheck:
    """Find the confusion matrices that give a paper's rounded scores.

    The scores must be of one test set or of pooled folds: a mean over folds need not fit.

    Args:
        positives: The positive rows that were scored.
        negatives: The negative rows.
        decimals: The places that the scores were rounded to, or `{score: places}`.
        truncated: Whether they may have been cut off, and not rounded.
        **scores: Any of accuracy, sensitivity, specificity, precision, f1 and g_mean, in 0..1.

    Returns:
        A result that is true if any matrix fits. It has those `matrices`, as rows of
        (tp, fn, fp, tn); or else, in `failed`, the scores that cannot hold together.

    >>> print(ri.check_scores(positives=42, negatives=530, decimals=3, sensitivity=0.905, f1=0.5))
    ok: 1 confusion matrix, with tp 38, fn 4, fp 72, tn 458
    """
    check_count("positives", positives)
    check_count("negatives", negatives)
    if positives > MOST_POSITIVES or negatives > MOST_NEGATIVES:
        raise InputError(f"the limits are {MOST_POSITIVES:,} positives and 10**12 negatives")
    if not scores:
        raise InputError(f"give at least one of the scores {', '.join(SCORES)}")
    tp, intervals = np.arange(positives + 1, dtype=np.int64), {}
    for name, value in scores.items():
        check_choice("a score", name, SCORES)
        check_number(name, value, most=1, zero=True)
        places = decimals.get(name) if isinstance(decimals, Mapping) else decimals
        check_count(f"decimals of {name}", places, 0)
        unit = 10.0 ** -min(places or 0, 20)
        low, high = value - unit / 2, value + (unit if truncated else unit / 2)
        intervals[name] = [
            _fewest_negatives(SCORES[name], bound, tp, negatives)
            for bound in (low - 1e-12, high + 1e-12)  # a tie may have been rounded either way
        ]

    def fitting(names: tuple[str, ...]) -> tuple[Array, Array]:
        """For each tp, the first tn that fits all these scores, and how many do."""
        first = np.max([intervals[name][0] for name in names], axis=0)
        return first, np.maximum(np.min([intervals[name][1] for name in names], axis=0) - first, 0)

    first, counts = fitting(tuple(scores))
    conflicts: list[tuple[str, ...]] = []
    for size in () if counts.any() else range(1, len(scores) + 1):
        for names in combinations(scores, size):
            is_new = not any(set(known) <= set(names) for known in conflicts)
            if is_new and not fitting(names)[1].any():
                conflicts.append(names)
    failed = tuple(" with ".join(f"{name} {scores[name]}" for name in each) for each in conflicts)
    return ScoreCheck(int(counts.sum()), _listed(first, counts, negatives), failed)


def _fewest_negatives(
    score: Callable[[Array], Array], bound: float, tp: Array, negatives: int
) -> Array:
    """For each of `tp`, the least tn whose score reaches `bound`; `negatives + 1` if none does."""
    low, high = np.zeros_like(tp), np.full_like(tp, negatives + 1)
    while (is_open := low < high).any():
        tn = np.minimum((low + high) // 2, negatives)
        matrices = np.stack([tn, negatives - tn, tp[-1] - tp, tp], axis=1).reshape(-1, 2, 2)
        reaches = np.nan_to_num(score(matrices)) >= bound  # papers print 0 for an undefined score
        low, high = np.where(is_open & ~reaches, tn + 1, low), np.where(is_open & reaches, tn, high)
    return low


def _listed(first: Array, counts: Array, negatives: int) -> Array:
    """The matrices of each tp's interval of tn, up to the limit."""
    ends = np.minimum(counts.cumsum(), MOST_LISTED)
    taken = np.diff(ends, prepend=0)
    tp = np.repeat(np.arange(len(first)), taken.astype(np.intp))
    tn = first[tp] + np.arange(len(tp)) - (ends - taken)[tp]
    return np.column_stack([tp, len(first) - 1 - tp, negatives - tn, tn])
