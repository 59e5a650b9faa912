"""SMOTERAND-ASC and -DESC on a Dataset: where the probabilities come from, and the notes.

The method itself is in `algorithms/reliability.py`.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..algorithms import reliability as paper
from ..algorithms.reliability import READINGS as READINGS
from ..classifiers.knn_leave_one_out import knn_leave_one_out
from ..classifiers.leave_one_out import leave_one_out
from ..classifiers.model import Learner
from ..data.dataset import Dataset
from ..errors import InputError, SettingError, check_choice, check_number
from ..randomness import Rng
from ..records import Array
from .origins import Interpolated
from .resampled import Counts, Resampled, joined, label_of, shortfalls
from .smote import Task, interpolate


def reliability(p: Any) -> Array:
    """The reliability estimate of Košir, Bosnić and Kononenko (2012).

    Args:
        p: Predicted probabilities, of any shape.

    Returns:
        1 - 2p(1 - p), which is 1 for a certain prediction and 0.5 for a coin toss.

    >>> ri.reliability([0.5, 0.9]).round(2)
    array([0.5 , 0.82])
    """
    p = np.asarray(p, dtype=float)
    if not ((p >= 0) & (p <= 1)).all():
        raise InputError("probabilities must lie in 0..1")
    return paper.reliability(p)


def smoterand(
    data: Dataset,
    *,
    ascending: bool,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    learner: Learner | None = None,
    probabilities: Any = None,
    exponent: float = 4,
    misclassified: str = "floor",
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, with bases drawn by their reliability (Košir, Bosnić and Kononenko 2012).

    Args:
        data: The rows to resample.
        ascending: Whether to prefer unreliable rows.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        learner: Refitted without each row, to give its probability.
        probabilities: In place of `learner`: rows x classes, each row's probability of its own
            class, or a shortcut such as `svm_leave_one_out`. By default, `knn_leave_one_out`.
        exponent: A base is drawn with weight `preference ** exponent`.
        misclassified: Misclassified rows get the lowest preference ("floor"), are treated like the
            rest ("formula"), or are never drawn ("exclude").
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, whose `origin` also has each base's `probability` and `weight`.
    """
    check_number("exponent", exponent, most=100, zero=True)
    check_choice("misclassified", misclassified, READINGS)
    if learner is not None and probabilities is not None:
        raise SettingError("give learner or probabilities, not both")
    source = partial(leave_one_out, learner) if learner else probabilities
    if source is None:
        source = _from_knn(data, joined(rows for rows, _ in shortfalls(data, ratio, counts)))

    def plan(task: Task) -> Interpolated:
        p, correct = _own_probability(task, source)
        weight = paper.base_weights(p, correct, ascending, exponent, misclassified)
        if misclassified != "formula" and not correct.any():
            label = label_of(data, task.rows)
            task.notes.append(f"{label}: every row is misclassified, so weights are uniform")
        bases = paper.draw_bases(weight, task.count, task.rng)
        return replace(task.from_bases(bases), probability=p[bases], weight=weight[bases])

    return interpolate(data, plan, ratio, k, scale, rng, counts)


def smoterand_asc(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    learner: Learner | None = None,
    probabilities: Any = None,
    exponent: float = 4,
    misclassified: str = "floor",
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTERAND-ASC: SMOTE, mostly from unreliable rows, which lie near the class border.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        learner: Refitted without each row, to give its probability.
        probabilities: In place of `learner`: rows x classes, each row's probability of its own
            class, or a shortcut such as `svm_leave_one_out`. By default, `knn_leave_one_out`.
        exponent: A base is drawn with weight `preference ** exponent`.
        misclassified: Misclassified rows get the lowest preference ("floor"), are treated like the
            rest ("formula"), or are never drawn ("exclude").
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, whose `origin` also has each base's `probability` and `weight`.
    """
    return smoterand(
        data,
        ascending=True,
        ratio=ratio,
        counts=counts,
        k=k,
        learner=learner,
        probabilities=probabilities,
        exponent=exponent,
        misclassified=misclassified,
        scale=scale,
        rng=rng,
    )


def smoterand_desc(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    learner: Learner | None = None,
    probabilities: Any = None,
    exponent: float = 4,
    misclassified: str = "floor",
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTERAND-DESC: SMOTE, mostly from reliable rows, which lie deep in their class.

    Args:
        data: The rows to resample.
        ratio: Each class is raised to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after resampling.
        k: How many nearest rows of its own class a row picks its neighbour from.
        learner: Refitted without each row, to give its probability.
        probabilities: In place of `learner`: rows x classes, each row's probability of its own
            class, or a shortcut such as `svm_leave_one_out`. By default, `knn_leave_one_out`.
        exponent: A base is drawn with weight `preference ** exponent`.
        misclassified: Misclassified rows get the lowest preference ("floor"), are treated like the
            rest ("formula"), or are never drawn ("exclude").
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, whose `origin` also has each base's `probability` and `weight`.

    >>> out = ri.smoterand_desc(ri.read_table("haberman"), rng=0)
    >>> out.data.counts.tolist(), float(out.origin.weight.min())
    ([225, 225], 0.0625)
    """
    return smoterand(
        data,
        ascending=False,
        ratio=ratio,
        counts=counts,
        k=k,
        learner=learner,
        probabilities=probabilities,
        exponent=exponent,
        misclassified=misclassified,
        scale=scale,
        rng=rng,
    )


def _from_knn(data: Dataset, rows: Array) -> Array:
    """Probabilities for `rows`, and 0 for the rest. One search serves all the classes that grow."""
    p = np.zeros((len(data), len(data.classes)))
    if len(rows):
        p[rows] = knn_leave_one_out(data, rows)
    return p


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
