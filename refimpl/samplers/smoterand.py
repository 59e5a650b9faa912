"""SMOTERAND-ASC and -DESC (Košir, Bosnić and Kononenko 2012).

SMOTE, with each base drawn with weight `preference ** 4`. From p, a row's leave-one-out
probability of its own class, reliability is 1 - 2p(1 - p). DESC prefers reliable rows
(preference = reliability) and ASC unreliable ones (1.5 - reliability).

The formula is symmetric, so a noise row with p near 0 looks reliable, and the paper does not say
what becomes of misclassified rows. `misclassified` offers three readings: "floor" gives them the
lowest preference, 0.5; "formula" treats them like the rest; "exclude" never draws them.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..classifiers.knn_leave_one_out import knn_leave_one_out
from ..classifiers.leave_one_out import leave_one_out
from ..classifiers.model import Learner
from ..data.dataset import Dataset
from ..errors import InputError, SettingError, check_choice, check_number
from ..randomness import Rng
from ..records import Array
from .origins import Interpolated
from .resampled import Resampled, label_of
from .smote import Task, interpolate

READINGS = ("floor", "formula", "exclude")


def reliability(p: Any) -> Array:
    """1 - 2p(1 - p): 1 for a certain prediction and 0.5 for a coin toss."""
    p = np.asarray(p, dtype=float)
    if not ((p >= 0) & (p <= 1)).all():
        raise InputError("probabilities must lie in 0..1")
    return np.asarray(1 - 2 * p * (1 - p))


def smoterand(
    data: Dataset,
    *,
    ascending: bool,
    ratio: float = 1.0,
    k: int = 5,
    learner: Learner | None = None,
    probabilities: Any = None,
    exponent: float = 4,
    misclassified: str = "floor",
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """Oversample from unreliable rows (ASC) or from reliable ones (DESC).

    p comes from refitting `learner`, or from `probabilities`: rows x classes, each row's
    probability of its own class, or a shortcut such as `svm_leave_one_out`. By default it comes
    from `knn_leave_one_out`.
    """
    check_number("exponent", exponent, most=100, zero=True)
    check_choice("misclassified", misclassified, READINGS)
    if learner is not None and probabilities is not None:
        raise SettingError("give learner or probabilities, not both")
    source = partial(leave_one_out, learner) if learner else probabilities

    def plan(task: Task) -> Interpolated:
        p, correct = _own_probability(task, knn_leave_one_out if source is None else source)
        preference = 1.5 - reliability(p) if ascending else reliability(p)
        weight = preference**exponent
        if misclassified != "formula":
            lowest = 0.0 if misclassified == "exclude" and correct.any() else 0.5**exponent
            weight = np.where(correct, weight, lowest)
            if not correct.any():
                label = label_of(data, task.rows)
                task.notes.append(f"{label}: every row is misclassified, so weights are uniform")
        bases = task.rng.choice(len(p), task.count, p=weight / weight.sum())
        return replace(task.from_bases(bases), probability=p[bases], weight=weight[bases])

    return interpolate(data, plan, ratio, k, scale, rng)


smoterand_asc = partial(smoterand, ascending=True)
smoterand_desc = partial(smoterand, ascending=False)


def _own_probability(task: Task, source: Any) -> tuple[Array, Array]:
    """Each row's probability of its own class, and whether no other class's is higher."""
    data, rows = task.data, task.rows
    if callable(source):
        p = source(data, rows, rng=task.rng)
    elif np.shape(source) in ((len(data),), (len(data), len(data.classes))):
        p = np.asarray(source, dtype=float)[rows]
    else:
        raise InputError(
            f"probabilities must have shape ({len(data)},) or ({len(data)}, {len(data.classes)}), "
            f"not {np.shape(source)}"
        )
    if p.ndim == 1:
        return p, p >= 0.5
    own = p[:, data.class_index[rows[0]]]
    return np.minimum(own, 1), own >= p.max(axis=1)
