"""What every learner obeys. A law returns if it holds, and raises `Broken` if it does not."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..classifiers.bayes_net import BayesNet
from ..classifiers.knn import Knn
from ..classifiers.model import nested, was_balanced
from ..data.dataset import Dataset
from ..records import Array
from .examples import as_dataset, gulf, renamed, separated_table, unit_change
from .trials import Trial, applies, leaves_its_input_unchanged, require

ROUNDING = 1e-6  # in a probability, where the same sums are made in another order or precision
SOLVER = 0.01  # where a solver may stop at another point within its tolerance


def gives_probabilities(trial: Trial) -> None:
    p, shape = _fitted(trial), (len(trial.data), len(trial.data.classes))
    require(p.shape == shape, f"the probabilities have the shape {p.shape}, not {shape}")
    require(((p >= 0) & (p <= 1 + ROUNDING)).all(), "a probability is NaN, or outside 0..1")
    require(np.allclose(p.sum(axis=1), 1), "a row's probabilities do not sum to 1")


def repeats_itself(trial: Trial) -> None:
    _require_close(_refitted(trial, trial.data), _fitted(trial), 1e-12)


def scores_each_row_alone(trial: Trial) -> None:
    together, data = _fitted(trial), trial.data
    for rows in (slice(None, None, -2), slice(1)):
        _require_close(trial.probabilities(trial.result, data[rows]), together[rows], ROUNDING)


def ignores_the_names_of_labels(trial: Trial) -> None:
    _require_close(_refitted(trial, as_dataset(renamed(trial.table))), _fitted(trial), 1e-12)


def ignores_the_unit(trial: Trial) -> None:
    applies(not trial.on_arrays)  # scikit-learn's kind leave scaling to their caller
    x = trial.table["x"] * unit_change(trial.table, trial.seed)
    _require_close(_refitted(trial, as_dataset(trial.table | {"x": x})), _fitted(trial), 1e-12)


def ignores_row_order(trial: Trial) -> None:
    applies(_is_deterministic(trial))
    order = np.random.default_rng(trial.seed).permutation(len(trial.data))
    _require_close(_solved(trial, trial.data[order]), _solved(trial, trial.data)[order], SOLVER)


def weighs_as_it_counts(trial: Trial) -> None:
    applies(trial.takes_weights and _is_deterministic(trial))
    # By their definitions, a copy takes a place among kNN's k and counts in K2's search for a
    # network, where a weight does neither.
    applies(not any(isinstance(model, Knn | BayesNet) for model in nested(trial.result)))
    require_weights_to_equal_repeats(trial)


def require_weights_to_equal_repeats(trial: Trial) -> None:
    data = trial.data
    twice = np.arange(len(data)) % 3 == trial.seed % 3
    weighted = replace(data, weights=data.weights * (1 + twice))
    repeated = data[np.append(np.arange(len(data)), np.flatnonzero(twice))]
    # The repeats are marked as copies, since scaling and bins count neither copies nor weights.
    repeated = replace(repeated, real=np.arange(len(repeated)) < len(data))
    _require_close(_solved(trial, weighted), _solved(trial, repeated)[: len(data)], SOLVER)


def learns_separate_classes(trial: Trial) -> None:
    data = trial.data
    applies(min(data.counts) >= 40 and gulf(data) is not None)  # enough for any method's defaults
    p = _fitted(trial)[:, 1]
    higher = (p[data.class_index == 1, None] > p[data.class_index == 0]).mean()
    require(higher > 0.9, f"of two rows, the right one is likelier only {higher:.0%} of the time")


def _fitted(trial: Trial) -> Array:
    return trial.probabilities(trial.result, trial.data)


def _refitted(trial: Trial, data: Dataset) -> Array:
    return trial.probabilities(trial.rerun(data), data)


def _solved(trial: Trial, data: Dataset) -> Array:
    """Refitted with a tight `tolerance`, if it has one: a sigmoid can magnify what that leaves."""
    return trial.probabilities(trial.rerun(data, tolerance=1e-7), data)


def _is_deterministic(trial: Trial) -> bool:
    """Whether the seed is idle, on a table where chance would show: its labels are noise."""
    if was_balanced(trial.result):  # it has a sampler inside, which draws and counts rows
        return False
    table = separated_table(0)
    noise = as_dataset(table | {"y": table["y"][::-1]})
    first, second = (trial.probabilities(trial.run(noise, seed=seed), noise) for seed in (0, 1))
    return np.array_equal(first, second)


def _require_close(found: Array, expected: Array, tolerance: float) -> None:
    difference = np.abs(found - expected).max()
    require(difference <= tolerance, f"a probability moved by {difference:.3g}")


LEARNER_LAWS: dict[str, Callable[[Trial], None]] = {
    "it gives each row a probability of each class": gives_probabilities,
    "it leaves its input unchanged": leaves_its_input_unchanged,
    "the same seed gives the same model": repeats_itself,
    "a row's result does not depend on the rows beside it": scores_each_row_alone,
    "the names of the labels do not matter": ignores_the_names_of_labels,
    "the unit of the numbers does not matter": ignores_the_unit,
    "row order does not matter to a deterministic learner": ignores_row_order,
    "a weight of 2 equals a repeated row": weighs_as_it_counts,
    "it learns classes that lie apart": learns_separate_classes,
}
