"""Boosting that resamples each round: RUSBoost, SMOTEBoost and EasyEnsemble."""

from functools import partial

from ..classifiers.boosted import fit_adaboost
from ..classifiers.c45 import fit_c45
from ..classifiers.model import Learner, Model, balancing
from ..data.dataset import Dataset
from ..errors import check_count
from ..randomness import Rng
from .learners import bagged, with_sampler
from .random import random_undersample
from .resampled import Sampler
from .smote import smote

TREE = partial(fit_c45, midpoints=True)  # so that a threshold is not a patient's own value


def boosted(sampler: Sampler | None, learner: Learner, *, rounds: int = 10) -> Learner:
    """AdaBoost.M2 that resamples the weighted rows before each fit.

    Args:
        sampler: `sample(data, *, rng)`, such as `random_undersample`; None for plain AdaBoost.
        learner: `fit(data, *, rng)`, such as `fit_c45`. It must honour weights.
        rounds: the most models to fit.

    Returns:
        A learner, whose probabilities are the mean of its `models`', weighted by their `votes`.

    >>> rusboost = ri.boosted(ri.random_undersample, ri.fit_c45, rounds=5)
    >>> len(rusboost(ri.read_table("hepatitis"), rng=0).votes)
    5
    """
    check_count("rounds", rounds)
    each_round = learner if sampler is None else with_sampler(sampler, learner)
    return partial(fit_adaboost, each_round, rounds)


@balancing
def fit_rusboost(data: Dataset, *, rounds: int = 10, rng: Rng) -> Model:
    """Boost C4.5 trees, each on a random undersample (Seiffert et al. 2010)."""
    return boosted(random_undersample, TREE, rounds=rounds)(data, rng=rng)


@balancing
def fit_smoteboost(data: Dataset, *, rounds: int = 10, rng: Rng) -> Model:
    """Boost C4.5 trees, each after a fresh SMOTE (Chawla et al. 2003)."""
    return boosted(smote, TREE, rounds=rounds)(data, rng=rng)


@balancing
def fit_easy_ensemble(data: Dataset, *, bags: int = 10, rounds: int = 10, rng: Rng) -> Model:
    """Boost C4.5 trees on each of several random undersamples (Liu, Wu and Zhou 2009)."""
    return bagged(random_undersample, boosted(None, TREE, rounds=rounds), bags=bags)(data, rng=rng)
