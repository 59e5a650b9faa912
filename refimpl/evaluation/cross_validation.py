"""Cross-validation of one learner."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..classifiers.model import Learner, Model, decide, held_out_proba, model_notes
from ..data.dataset import Dataset
from ..randomness import Rng
from ..records import Array, record
from .jobs import Progress, run_all
from .scores import Scores, score
from .splits import Splits, make_splits

if TYPE_CHECKING:
    from concurrent.futures import Executor


@record
class Predictions:
    """What one fit says of its held-out rows."""

    probabilities: Array
    decided: Array
    notes: tuple[str, ...]


def cross_validate(
    learner: Learner,
    data: Dataset,
    *,
    folds: int = 10,
    repeats: int = 1,
    test: Dataset | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> Scores:
    """Score a learner on stratified folds that keep groups whole, or on a separate `test` set."""
    splits = make_splits(data, folds, repeats, rng, test)
    jobs = [partial(_fit_fold, learner, splits, key) for key in splits.keys]
    return gather(splits, run_all(jobs, executor, progress), splits.notes)


def _fit_fold(learner: Learner, splits: Splits, key: tuple[int, int]) -> Predictions:
    train, test = splits.rows(key)
    return predictions(learner(train, rng=splits.rng(key)), test)


def predictions(model: Model, test: Dataset) -> Predictions:
    """A model's probabilities, calls and notes."""
    p = held_out_proba(model, test)
    return Predictions(p, decide(model, p), model_notes(model))


def gather(splits: Splits, parts: Sequence[Predictions], notes: tuple[str, ...] = ()) -> Scores:
    """Score the predictions of all fits, given in the order of `splits.keys`."""
    probabilities = np.empty((*splits.fold.shape, len(splits.data.classes)))
    decided = np.empty(splits.fold.shape, dtype=np.intp)
    for key, part in zip(splits.keys, parts):
        rows = splits.held_out(key)
        probabilities[key[0], rows], decided[key[0], rows] = part.probabilities, part.decided
    return score(splits, probabilities, decided, notes + _summary([part.notes for part in parts]))


def _summary(notes_of_fits: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Notes that differ only in their numbers are said once, with how many fits had them."""
    alike: dict[str, list[str]] = {}
    for note in (note for notes in notes_of_fits for note in notes):
        subject, _, rest = note.rpartition(": ")
        alike.setdefault(subject + "".join(filter(str.isalpha, rest)), []).append(note)
    fits = len(notes_of_fits)
    counted = (f"in {len(notes)} of {fits} folds, such as: {notes[0]}" for notes in alike.values())
    return tuple(counted) if fits > 1 else notes_of_fits[0]
