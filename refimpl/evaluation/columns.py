"""What single columns say about the class: the simplest rival, and the usual sign of a leak."""

import math
from dataclasses import replace

import numpy as np

from ..classifiers.model import Learner, held_out_proba
from ..data.dataset import Dataset
from ..data.values import slots
from ..metrics.ranking import auc
from ..randomness import stream
from ..records import Array
from .splits import Splits

GIVES_AWAY = 0.99  # an AUC that honest predictors rarely reach
MOST_ROWS = 20_000  # enough to learn a column's direction, or to judge a giveaway


def column_aucs(splits: Splits) -> Array:
    """Each column's held-out AUC when it is used alone."""
    aucs = np.array([_alone(*splits.rows(key)) for key in splits.keys if key[0] == 0])
    defined = aucs[~np.isnan(aucs[:, 0])]
    return np.asarray(defined.mean(axis=0) if len(defined) else aucs[0])


def _alone(train: Dataset, test: Dataset) -> list[float]:
    train, positive = _thinned(train), train.schema.positive_index
    classes = range(len(train.classes)) if positive is None else [positive]
    sides = [(train.class_index == c, test.class_index == c) for c in classes]
    sides = [(a, b) for a, b in sides if b.any() and not b.all()]
    return [
        sum(auc(b, _rule(column.levels, old, a, new)) for a, b in sides) / (len(sides) or math.nan)
        for column, old, new in zip(train.schema.columns, train.encoded.T, test.encoded.T)
    ]


def _rule(levels: tuple[object, ...] | None, old: Array, is_positive: Array, new: Array) -> Array:
    """A level scores its share of positives; a number scores itself, up or down."""
    if levels is not None:
        known, asked = (slots(codes, len(levels)) for codes in (old, new))
        rows, hits = (np.bincount(known, w, len(levels) + 1) for w in (None, is_positive))
        return np.asarray(((hits + is_positive.mean()) / (rows + 1))[asked])
    known = ~np.isnan(old)
    if not known.any():
        return np.zeros(len(new))
    falls = auc(is_positive[known], old[known]) < 0.5
    middle = np.median(old[known]) if np.isnan(new).any() else 0
    return np.asarray(np.where(np.isnan(new), middle, new) * (-1 if falls else 1))


def _thinned(data: Dataset) -> Dataset:
    if len(data) <= MOST_ROWS:
        return data
    steps = 1 + data.counts * len(data.classes) // MOST_ROWS
    return data[np.concatenate([data.rows_of(c)[::step] for c, step in enumerate(steps)])]


def relied_on(learner: Learner, splits: Splits) -> list[str]:
    """The columns whose shuffling costs a fitted model the most AUC, at most five."""
    (train, test), rng = splits.rows(splits.keys[0]), stream(splits.seed, 2)
    model, rare = learner(train, rng=rng), int(train.counts.argmin())

    def auc_shuffling(columns: list[int]) -> float:
        encoded = test.encoded.copy(order="F")
        encoded[:, columns] = rng.permutation(encoded[:, columns])
        rows = replace(test, encoded=encoded)
        return auc(test.class_index == rare, held_out_proba(model, rows)[:, rare])

    loss = auc_shuffling([]) - np.array([auc_shuffling([j]) for j in range(len(test.names))])
    return [test.names[j] for j in np.argsort(-loss, kind="stable")[:5] if loss[j] > 0.02]


def column_notes(data: Dataset) -> tuple[str, ...]:
    """Point out columns that give the outcome away, and missingness that depends on the class."""
    notes, sample = [], _thinned(data)
    if data.counts.min() >= 5:
        for name, value in zip(data.names, _alone(sample, sample)):
            if value >= GIVES_AWAY:
                notes.append(
                    f"column {name!r} alone gives away the outcome (AUC {value:.3f}); "
                    "drop it unless it is known before the outcome is"
                )
    gaps, rare = np.isnan(sample.encoded), sample.class_index == data.counts.argmin()
    overall, inside, outside = gaps.mean(axis=0), gaps[rare].mean(axis=0), gaps[~rare].mean(axis=0)
    error = np.sqrt(overall * (1 - overall) * (1 / rare.sum() + 1 / (~rare).sum()))
    telling = np.flatnonzero(np.abs(inside - outside) > np.maximum(3.5 * error, 0.05))
    if len(telling):
        telling = telling[np.argsort(-np.abs(inside - outside)[telling], kind="stable")]
        shares = [
            f"{data.names[j]!r} {inside[j]:.0%} against {outside[j]:.0%}" for j in telling[:3]
        ]
        notes.append(
            f"missingness depends on the class in {len(telling)} of the columns (missing in "
            f"{data.classes[data.counts.argmin()]!r} against the rest: {', '.join(shares)}); "
            "models can use that through --missing-indicators (in Python, with_indicators)"
        )
    return tuple(notes)
