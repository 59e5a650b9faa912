"""AdaBoost.M2 (Freund and Schapire 1997), on which SMOTEBoost and RUSBoost are built.

D weighs each pair of a row and a wrong class. A round's model gives each class a plausibility h in
0..1, and is judged by its pseudo-loss. Pairs that it tells apart then lose weight.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .arrays import Array

Model = TypeVar("Model")
PERFECT = 1e-10  # a smaller pseudo-loss counts as this, and ends the boosting


def adaboost(
    fit: Callable[[Array], tuple[Model, Array]], y: Array, weight: Array, classes: int, rounds: int
) -> tuple[list[Model], Array]:
    """Boost any learner. The result is the mean of the models' h, weighted by their votes.

    Args:
        fit: from row weights that sum to 1, to a model and its h (rows x classes) on these rows.
        y: each row's class, below `classes`.
        weight: of each row, at the start.
        classes: how many there are.
        rounds: the most models to fit.

    Returns:
        The models that beat chance, and their votes, log(1 / beta). If none did, the last alone.
    """
    d = weight[:, None] * (y[:, None] != np.arange(classes))  # rows x classes
    models, votes = [], []
    for _ in range(rounds):
        d = d / d.sum()
        model, h = fit(d.sum(axis=1))
        margin = h[np.arange(len(y)), y, None] - h  # the right class's lead over each other one
        loss = max((d * (1 - margin)).sum() / 2, PERFECT)
        if loss > 0.5 - PERFECT:
            continue  # a learner that resamples may do better next round
        beta = loss / (1 - loss)
        models.append(model)
        votes.append(np.log(1 / beta))
        if loss == PERFECT:
            break
        d = d * beta ** ((1 + margin) / 2)
    return (models, np.array(votes)) if models else ([model], np.ones(1))
