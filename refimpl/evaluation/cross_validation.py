"""Cross-validation of one learner."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..classifiers.model import (
    Learner,
    Model,
    decide,
    held_out_proba,
    log_proba,
    model_notes,
    saturates,
    was_balanced,
)
from ..data.align import recode
from ..data.dataset import Dataset
from ..randomness import Rng
from ..records import Array, record
from .jobs import Progress, run_all
from .scores import Scores
from .splits import Splits, make_splits

if TYPE_CHECKING:
    from concurrent.futures import Executor

SATURATED = 1 - 1e-12  # above this, probabilities that should differ begin to round alike


@record
class Predictions:
    """What one fit says of its held-out rows."""

    probabilities: Array  # rows x classes
    log_probabilities: Array | None  # where they say more
    decided: Array
    balanced: bool
    notes: tuple[str, ...]

    @property
    def log_odds(self) -> Array:
        """Rows x classes: each class against the rest."""
        with np.errstate(divide="ignore"):
            logs = self.log_probabilities
            logs = np.log(self.probabilities) if logs is None else logs
            is_top = np.arange(logs.shape[1]) == logs.argmax(axis=1, keepdims=True)
            # 1 - p has lost its digits for the likeliest class, so the others are summed instead.
            others = np.logaddexp.reduce(np.where(is_top, -np.inf, logs), axis=1, keepdims=True)
            return np.asarray(logs - np.where(is_top, others, np.log1p(-self.probabilities)))

    @property
    def ranks(self) -> Array:
        """Rows x classes of numbers that order the rows as the model does."""
        return self.probabilities if self.log_probabilities is None else self.log_odds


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
    """Score a learner on stratified folds that keep each patient's rows together.

    Args:
        learner: `fit(data, *, rng)`. Put any sampler inside it, with `with_sampler`.
        data: The original rows.
        folds: How many parts the rows are cut into.
        repeats: How often they are shuffled and cut.
        test: Separate rows to score one fit on, in place of folds.
        executor: Any `concurrent.futures` executor, to run the fits.
        progress: Called with `(done, total)`; True shows a counter.
        rng: A seed or a Generator.

    Returns:
        The held-out predictions, with each metric as an attribute, and `interval(metric)`.

    >>> scores = ri.cross_validate(ri.fit_logistic, ri.read_table("haberman"), rng=0)
    >>> low, high = scores.interval("auc")
    >>> 0.5 < low < scores.auc < high < 0.8
    True
    """
    splits = make_splits(data, folds, repeats, rng, test)
    jobs = [partial(_fit_fold, learner, splits, key) for key in splits.keys]
    return gather(splits, run_all(jobs, executor, progress), splits.notes)


def _fit_fold(learner: Learner, splits: Splits, key: tuple[int, int]) -> Predictions:
    train, test = splits.rows(key)
    return predictions(learner(train, rng=splits.rng(key)), test)


def predictions(model: Model, test: Dataset) -> Predictions:
    """A model's probabilities, calls and notes."""
    p, logs = held_out_proba(model, test), None
    if saturates(model) and (p > SATURATED).any():
        logs = log_proba(model, recode(test.encoded, test.schema, model.schema))
    return Predictions(p, logs, decide(model, p), was_balanced(model), model_notes(model))


def gather(splits: Splits, parts: Sequence[Predictions], notes: tuple[str, ...] = ()) -> Scores:
    """Put together the predictions of all fits, given in the order of `splits.keys`."""
    held_out = [(key[0], splits.held_out(key)) for key in splits.keys]

    def in_row_order(pieces: list[Array]) -> Array:
        whole = np.empty(splits.fold.shape + pieces[0].shape[1:], pieces[0].dtype)
        for place, piece in zip(held_out, pieces):
            whole[place] = piece
        return whole

    ranks = probabilities = in_row_order([part.probabilities for part in parts])
    if any(part.log_probabilities is not None for part in parts):
        ranks = in_row_order([part.log_odds for part in parts])
    decided = in_row_order([part.decided for part in parts])
    balanced = any(part.balanced for part in parts)
    notes += _summary([part.notes for part in parts])
    return Scores(splits, probabilities, ranks, decided, balanced, notes)


def _summary(notes_of_fits: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Notes that differ only in their numbers are said once, with how many fits had them."""
    if len(notes_of_fits) == 1:
        return notes_of_fits[0]
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for notes in notes_of_fits:
        for note in notes:
            subject, _, rest = note.rpartition(": ")
            alike[subject, "".join(filter(str.isalpha, rest))].append(note)
    return tuple(
        f"in {len(notes)} of {len(notes_of_fits)} folds, such as: {notes[0]}"
        for notes in alike.values()
    )
