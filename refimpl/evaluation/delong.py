"""The uncertainty of an AUC on one test set, from plain arrays."""

from typing import Any, NamedTuple

import numpy as np

from ..data.schema import Label
from ..data.values import factorise
from ..errors import InputError
from ..metrics.inputs import paired, scored
from ..records import Array
from .statistics import Interval, delong, effective_count


class AucDifference(NamedTuple):
    """One AUC less another, its 95% interval, and the two-sided p-value against no difference."""

    difference: float
    low: float
    high: float
    p_value: float


def auc_interval(y: Any, score: Any, *, positive: Label = 1, groups: Any = None) -> Interval:
    """The 95% interval of a fixed model's AUC, by DeLong's variance on the logit scale.

    It does not hold for cross-validated scores; `Scores.interval` does.

    Args:
        y, score: The true label and a number for each row.
        positive: The label that high scores stand for.
        groups: Each row's patient, if one can have several rows.

    Returns:
        `(low, high)`; NaN unless each class has two patients.

    >>> low, high = ri.auc_interval([0, 0, 0, 1] * 25, [1, 2, 4, 3] * 25)
    >>> round(low, 2), round(high, 2)
    (0.55, 0.77)
    """
    is_positive, score = scored(y, score, positive)
    patient = _patients(y, groups)
    fewest = min(effective_count(patient[is_positive]), effective_count(patient[~is_positive]))
    return delong(is_positive, score, patient).interval_within((0, 1), fewest)


def auc_difference(
    y: Any, a: Any, b: Any, *, positive: Label = 1, groups: Any = None
) -> AucDifference:
    """The paired test of DeLong, DeLong and Clarke-Pearson (1988), for two fixed models.

    Args:
        y: The true label of each row.
        a, b: Each model's score for the same rows.
        positive: The label that high scores stand for.
        groups: Each row's patient, if one can have several rows.

    Returns:
        `(difference, low, high, p_value)` for the AUC of `a` less that of `b`.

    >>> found = ri.auc_difference([0, 0, 0, 1] * 25, [1, 2, 3, 4] * 25, [1, 2, 4, 3] * 25)
    >>> round(found.difference, 3), found.p_value < 0.001
    (0.333, True)
    """
    patient = _patients(y, groups)
    gap = delong(*scored(y, a, positive), patient) - delong(*scored(y, b, positive), patient)
    return AucDifference(gap.value, *gap.interval, gap.p_value)


def _patients(y: Any, groups: Any) -> Array:
    if groups is None:
        return np.arange(np.size(y))
    _, groups = paired(y, groups, "groups")
    if groups.ndim != 1 or np.isnan(codes := factorise(groups)[0]).any():
        raise InputError("groups must name one patient for each row")
    return codes.astype(np.intp)
