"""Moving the decision threshold, which leaves the probabilities as they are."""

from functools import partial

import numpy as np

from ..classifiers.adjusted import Adjusted, assumed_prior
from ..classifiers.model import Learner, Model
from ..classifiers.out_of_fold import out_of_fold
from ..data.dataset import Dataset
from ..errors import InputError, SettingError, check_choice, check_number
from ..metrics.ranking import called_positive
from ..randomness import Rng, generator
from ..records import Array, record

RULES = ("prevalence", "g-mean", "sensitivity", "cost")


@record
class Rule:
    """How a threshold is chosen. `value` is the sensitivity required, or a miss's relative cost."""

    name: str = "prevalence"
    value: float | None = None

    def __post_init__(self) -> None:
        check_choice("the threshold rule", self.name, RULES)
        if self.name in ("sensitivity", "cost"):
            check_number(self.name, self.value, most=1 if self.name == "sensitivity" else np.inf)
        elif self.value is not None:
            raise SettingError(f"the threshold rule {self.name!r} takes no value")

    def check_classes(self, data: Dataset) -> None:
        """Refuse, before any fitting, classes that the rule does not suit."""
        if self.name != "prevalence" and data.schema.positive_index is None:
            raise InputError(
                f"the threshold rule {self.name!r} needs two classes; name a positive one"
            )


def with_threshold(
    learner: Learner, rule: str = "prevalence", value: float | None = None, *, folds: int = 5
) -> Learner:
    """A learner that also sets its decision weights.

    Args:
        learner: `fit(data, *, rng)`.
        rule: "prevalence" weighs each class by 1 / prior. For two classes, "g-mean",
            "sensitivity" and "cost" are met on out-of-fold predictions.
        value: The least sensitivity, or how many false alarms a miss is worth.
        folds: How many inner folds give those predictions.

    Returns:
        A learner. The model that it wraps is its result's `model`.

    >>> data = ri.dataset([[age] for age in range(20)], [0] * 12 + [1, 0, 0, 1] * 2)
    >>> ri.with_threshold(ri.fit_logistic)(data, rng=0).decision_weights.tolist()
    [1.25, 5.0]
    """
    return partial(_fit, learner, Rule(rule, value), folds)


def _fit(learner: Learner, rule: Rule, folds: int, data: Dataset, *, rng: Rng) -> Adjusted:
    rule.check_classes(data)
    draw = generator(rng)
    model = learner(data, rng=draw)
    if rule.name == "prevalence":
        return at_prevalence(model, data)
    return at_rule(model, data, out_of_fold(learner, data, folds=folds, rng=draw), rule)


def at_prevalence(model: Model, data: Dataset) -> Adjusted:
    """The model, deciding as if the classes were equally common."""
    prior = assumed_prior(model, data)
    return Adjusted(model, prior, 1 / np.where(prior > 0, prior, np.inf))


def at_rule(model: Model, data: Dataset, held_out: Array, rule: Rule) -> Adjusted:
    """The model with the threshold that meets the rule on the held-out probabilities."""
    if rule.name == "prevalence":
        return at_prevalence(model, data)
    rule.check_classes(data)
    positive = data.schema.positive_index
    tp, fp, score = called_positive(
        data.class_index == positive, held_out[:, positive], data.weights
    )
    tp, fp = np.append(0, tp), np.append(0, fp)  # first, calling nobody
    value = rule.value or 0.0
    if rule.name == "g-mean":
        tn = fp[-1] - fp
        best = (tp * tn).argmax()
    elif rule.name == "sensitivity":
        best = (tp >= value * tp[-1] * (1 - 1e-12)).argmax()
    else:
        best = (value * tp - fp).argmax()
    midpoints = (score[:-1] + score[1:]) / 2
    threshold = np.concatenate([[1], midpoints, [0]])[best]
    weights = np.where(np.arange(2) == positive, 1 - threshold, threshold)
    notes: tuple[str, ...] = ()
    if threshold == 0 and score[-1] == 0:
        notes = ("some rows get probability 0, so no threshold meets the rule",)
    return Adjusted(model, assumed_prior(model, data), weights, notes)
