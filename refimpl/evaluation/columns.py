"""What single columns say about the class: the simplest rival, and the usual sign of a leak."""

import math

import numpy as np

from ..algorithms.metrics import wins
from ..data.dataset import Dataset, check_dataset
from ..data.values import slots
from ..errors import listing
from ..records import Array
from .splits import Splits

GIVES_AWAY = 0.99  # an AUC that honest predictors rarely reach
MOST_ROWS = 20_000  # enough to learn a column's direction, or to judge a giveaway


def column_aucs(splits: Splits) -> Array:
    """Each column's held-out AUC when it is used alone."""
    data, test = splits.data, splits.test
    if test is None:
        x, y, fold = _ranked(data.encoded, data.categorical), data.class_index, splits.fold[0]
        parts = [(fold != f, fold == f) for f in range(splits.folds)]
    else:
        x = _ranked(np.vstack([data.encoded, test.encoded]), data.categorical)
        y = np.concatenate([data.class_index, test.class_index])
        parts = [(np.arange(len(y)) < len(data), np.arange(len(y)) >= len(data))]
    aucs = np.array([_alone(data, x, y, *map(np.flatnonzero, part)) for part in parts])
    defined = aucs[~np.isnan(aucs[:, 0])]
    return np.asarray(defined.mean(axis=0) if len(defined) else aucs[0])


def _ranked(encoded: Array, categorical: Array) -> Array:
    """Columns x rows: a category's codes, and a number's rank in 0..1. Missing is the median."""
    x, numbers = encoded.T.copy(), encoded.T[~categorical]
    for values in (numbers[j] for j in np.flatnonzero(np.isnan(numbers).any(axis=1))):
        gaps = np.isnan(values)
        values[gaps] = 0 if gaps.all() else np.median(values[~gaps])
    order = numbers.argsort(axis=1)
    rising = np.take_along_axis(numbers, order, axis=1)
    ranks = np.cumsum(np.diff(rising, axis=1, prepend=rising[:, :1]) > 0, axis=1)
    np.put_along_axis(numbers, order, ranks / len(encoded), axis=1)
    x[~categorical] = numbers
    return np.asarray(x)


def _alone(data: Dataset, x: Array, y: Array, train: Array, test: Array) -> Array:
    """Each column's AUC on the `test` rows; with more than two classes, the mean over them.

    A level scores its share of positives in `train`; a number scores itself, up or down.
    """
    train, positive = train[thinned(y[train])], data.schema.positive_index
    old, new, aucs = x[:, train], x[:, test], []
    numeric = ~data.categorical
    for c in range(len(data.classes)) if positive is None else [positive]:
        was, is_positive = y[train] == c, y[test] == c
        if is_positive.all() or not is_positive.any():
            continue
        scores = new.copy()
        for j in np.flatnonzero(~numeric).tolist():
            size = len(data.schema.columns[j].levels or ())
            known = slots(old[j], size)
            rows, hits = (np.bincount(known, w, size + 1) for w in (None, was))
            scores[j] = ((hits + was.mean()) / (rows + 1))[slots(new[j], size)]
        falls = np.zeros(len(x), dtype=bool)
        if was.any() and not was.all():
            falls[numeric] = _aucs(was, old[numeric]) < 0.5
        rising = _aucs(is_positive, scores)
        aucs.append(np.where(falls, 1 - rising, rising))
    return np.asarray(np.mean(aucs, axis=0)) if aucs else np.full(len(x), np.nan)


def _aucs(y: Array, scores: Array) -> Array:
    """The AUC of each line of scores in 0..1. Set apart, all lines are judged in one call."""
    line = np.arange(len(scores))[:, None]
    positives, negatives = np.sort(scores[:, y]) + 2 * line, scores[:, ~y] + 2 * line
    beaten = wins(positives, negatives.ravel()) - line * negatives.shape[1]
    return np.asarray(beaten.mean(axis=1) / negatives.shape[1])


def thinned(class_index: Array, most: int = MOST_ROWS) -> Array:
    """The indices of about `most` rows at most. A rare class keeps all of its own."""
    if len(class_index) <= most:
        return np.arange(len(class_index))
    counts = np.bincount(class_index)
    steps = 1 + counts * len(counts) // most
    return np.concatenate([np.flatnonzero(class_index == c)[::s] for c, s in enumerate(steps)])


def giveaways(data: Dataset) -> Array:
    """Each column's AUC alone, over the whole table; 0 where rows are too few to rule out luck."""
    sample = data[thinned(data.class_index)]
    rarest = int(sample.counts[sample.counts > 0].min())
    # Of all ways to place the rarest class among the rows, one sorts a column perfectly.
    orders = math.comb(len(sample), min(rarest, 20))
    if rarest < 5 or orders < 10_000 * len(data.names):
        return np.zeros(len(data.names))
    x, y = _ranked(sample.encoded, sample.categorical), sample.class_index
    everyone, by_class = np.arange(len(y)), np.argsort(y, kind="stable")
    aucs = _alone(sample, x, y, everyone, everyone)
    if sample.categorical.any():  # rare levels would only be memorised, so other rows judge them
        a, b = by_class[::2], by_class[1::2]
        crossed = (_alone(sample, x, y, a, b) + _alone(sample, x, y, b, a)) / 2
        aucs = np.where(sample.categorical, crossed, aucs)
    return np.nan_to_num(aucs)


def column_notes(data: Dataset) -> tuple[str, ...]:
    """Point out columns that give the outcome away, and missingness that depends on the class.

    Args:
        data: The table.

    Returns:
        Sentences for the user; none for most tables.
    """
    check_dataset(data)
    aucs = giveaways(data)
    strong = [j for j in np.argsort(-aucs, kind="stable") if aucs[j] >= GIVES_AWAY]
    notes = [
        f"column {data.names[j]!r} alone gives away the outcome (AUC {aucs[j]:.3f}); "
        "drop it unless it is known before the outcome is"
        for j in strong[:3]
    ]
    if rest := [data.names[j] for j in strong[3:]]:
        notes.append(f"so do {listing(rest)}")
    return (*notes, *_missingness_notes(data[thinned(data.class_index)], int(data.counts.argmin())))


def _missingness_notes(data: Dataset, rarest: int) -> list[str]:
    gaps, rare = np.isnan(data.encoded), data.class_index == rarest
    if rare.all() or not rare.any():
        return []
    overall, inside, outside = gaps.mean(axis=0), gaps[rare].mean(axis=0), gaps[~rare].mean(axis=0)
    error = np.sqrt(overall * (1 - overall) * (1 / rare.sum() + 1 / (~rare).sum()))
    telling = np.flatnonzero(np.abs(inside - outside) > np.maximum(3.5 * error, 0.05))
    if len(telling) == 0:
        return []
    telling = telling[np.argsort(-np.abs(inside - outside)[telling], kind="stable")]
    shares = [f"{data.names[j]!r} {inside[j]:.0%} against {outside[j]:.0%}" for j in telling[:3]]
    return [
        f"missingness depends on the class in {len(telling)} of the columns (missing in "
        f"{data.classes[rarest]!r} against the rest: {', '.join(shares)}); "
        "models can use that through with_indicators"
    ]
