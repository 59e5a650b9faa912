"""Naming the columns behind a near-perfect score: those without which it falls."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..algorithms.metrics import auc
from ..classifiers.model import Learner, Model, held_out_proba
from ..data.dataset import Dataset, take_columns
from ..data.dummies import one_hot_blocks
from ..errors import listing
from ..randomness import stream
from ..records import Array
from .columns import GIVES_AWAY, giveaways, thinned
from .splits import Splits

SUSPECT = 0.97  # the AUC from which a column is removed first
MOST_ROUNDS = 4
ENOUGH_TESTED, MOST_ROWS = 1000, 4000  # rows to judge by, and rows in one fit
BRANCHES = 30  # more variables than this are shuffled in bunches first
ADVICE = (
    "Check that {} known before the outcome and do not define it, and that no patient has rows "
    "in several folds."
)


class _Fit(NamedTuple):
    model: Model
    test: Dataset


def leak_remark(learner: Learner, splits: Splits, alone: Array, value: float) -> str:
    """A warning if the best model's AUC `value`, or a column's `alone`, is near-perfect."""
    if max(value, np.nanmax(alone, initial=0)) < GIVES_AWAY:
        return ""
    data, aucs = splits.data, giveaways(splits.data)
    if (value := max(value, aucs.max())) < GIVES_AWAY:
        return ""
    suspects = [j for j in np.argsort(-aucs, kind="stable").tolist() if aucs[j] >= SUSPECT]
    without = None
    if len(data.names) < len(data):  # in wider tables, other columns always stand in
        honest = min(GIVES_AWAY, 1 - 2 * (1 - value))  # twice as many pairs in the wrong order
        suspects, without = _remove_until_honest(learner, splits, suspects, honest)
    opening = f"Likely leak: an AUC of {value:.3f} is near-perfect"
    if not suspects:
        return f"{opening}, and no few columns account for it. {ADVICE.format('all are')}"
    rest = "" if without is None else f" Without them it is about {without:.3f}."
    names = listing([data.names[j] for j in suspects], 20)
    return f"{opening}, and comes from {names}.{rest} {ADVICE.format('these are')}"


def _remove_until_honest(
    learner: Learner, splits: Splits, suspects: list[int], honest: float
) -> tuple[list[int], float | None]:
    """Refit without the suspects, then without what each refit leans on, until the AUC falls."""
    blocks = [block.tolist() for block in one_hot_blocks(splits.data)]
    in_blocks = {j for block in blocks for j in block}
    everything = range(len(splits.data.names))
    variables = blocks + [[j] for j in everything if j not in in_blocks]
    removed = list(suspects)
    for round_ in range(MOST_ROUNDS + 1):
        if not (kept := [j for j in everything if j not in removed]):
            return removed, None
        fits = _fits(learner, splits, kept)
        score = _auc(fits, [])
        if removed and score < honest:
            return removed, score
        place = {j: i for i, j in enumerate(kept)}
        left = [[place[j] for j in columns if j in place] for columns in variables]
        if round_ == MOST_ROUNDS or not (relied := _relied_on(fits, left, score)):
            break
        removed += [kept[i] for i in relied]
    return suspects, None


def _fits(learner: Learner, splits: Splits, columns: list[int]) -> list[_Fit]:
    """Models of some columns, on as many of the first folds as it takes to judge them."""
    fits: list[_Fit] = []
    for key in (key for key in splits.keys if key[0] == 0):
        train, test = (_narrowed(rows, columns) for rows in splits.rows(key))
        fits.append(_Fit(learner(train, rng=splits.rng(key)), test))
        if sum(len(fit.test) for fit in fits) >= ENOUGH_TESTED:
            break
    return fits


def _narrowed(data: Dataset, columns: list[int]) -> Dataset:
    data = data[thinned(data.class_index, MOST_ROWS)]
    schema = replace(data.schema, columns=tuple(data.schema.columns[j] for j in columns))
    return replace(data, encoded=take_columns(data.encoded, columns), schema=schema)


def _auc(fits: list[_Fit], shuffled: list[int]) -> float:
    """The AUC over all held-out rows, with some columns' values dealt to other rows."""
    parts = []
    for model, test in fits:
        encoded = test.encoded.copy(order="F")
        encoded[:, shuffled] = stream(0).permutation(encoded[:, shuffled])
        parts.append(held_out_proba(model, replace(test, encoded=encoded)))
    p, y = np.vstack(parts), np.concatenate([fit.test.class_index for fit in fits])
    return float(np.mean([auc(y == c, p[:, c]) for c in np.unique(y)]))


def _relied_on(fits: list[_Fit], variables: list[list[int]], score: float) -> list[int]:
    """The columns of the few variables whose shuffling costs the most AUC."""
    variables = [columns for columns in variables if columns]
    size = -(-len(variables) // BRANCHES)
    bunches = [variables[at : at + size] for at in range(0, len(variables), size)]
    loss = score - np.array([_auc(fits, [j for v in bunch for j in v]) for bunch in bunches])
    worst = [
        i for i in np.argsort(-loss, kind="stable")[:3] if loss[i] > max(loss.max() / 2, 0.002)
    ]
    chosen = [columns for i in sorted(worst) for columns in bunches[i]]
    return (
        _relied_on(fits, chosen, score) if size > 1 and chosen else [j for v in chosen for j in v]
    )
