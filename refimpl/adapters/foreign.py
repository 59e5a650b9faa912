"""Any scikit-learn classifier as one of our learners."""

from functools import partial
from typing import Any

import numpy as np

from ..classifiers.model import Learner, over_all_classes
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.schema import Schema, label_array
from ..errors import InputError
from ..randomness import Rng, generator
from ..records import Array, record


@record
class Foreign:
    """A fitted scikit-learn classifier, behind our scaling, encoding and imputation."""

    schema: Schema
    design: Design
    estimator: Any
    class_index: Array  # of each of the estimator's `classes_`
    decision_weights: Array

    def probabilities(self, encoded: Array) -> Array:
        p = np.asarray(self.estimator.predict_proba(self.design(encoded)), dtype=float)
        order = self.class_index.argsort()
        return over_all_classes(p.T[order], self.class_index[order], self.schema)


def from_sklearn(estimator: Any) -> Learner:
    """A learner from a scikit-learn classifier, which gets our scaled and encoded columns.

    Settings such as `class_weight` and `pos_label` name the data's own labels, and
    `scale_pos_weight` weights its positive class. A fixed or tuned threshold is kept.

    Args:
        estimator: An unfitted classifier with `predict_proba`. Each fit is of a clone.

    Returns:
        A learner. The fitted classifier is its result's `estimator`.
    """
    if isinstance(estimator, type) or not hasattr(estimator, "predict_proba"):
        raise InputError(f"expected an instance of a classifier with predict_proba: {estimator!r}")
    return partial(_fit if _weight_parameter(estimator) else _fit_unweighted, estimator)


def _fit_unweighted(estimator: Any, data: Dataset, *, rng: Rng = 0) -> Foreign:
    return _fit(estimator, data, rng=rng)


vars(_fit_unweighted)["takes_weights"] = False  # so a bag repeats the rows that it draws twice


def _fit(estimator: Any, data: Dataset, *, rng: Rng = 0) -> Foreign:
    from sklearn.base import clone

    data, fresh = as_trained(data), clone(estimator)
    params = fresh.get_params()
    unseeded = [name for name in params if name.endswith("random_state") and params[name] is None]
    fresh.set_params(**dict.fromkeys(unseeded, int(generator(rng).integers(2**31))))
    weights = {}
    if (data.weights != 1).any():
        if (parameter := _weight_parameter(fresh)) is None:
            raise InputError(
                f"{type(fresh).__name__} takes no sample_weight, so it cannot learn from weighted "
                "rows; resample them instead, as random_oversample does"
            )
        weights[parameter] = data.weights
    design, labels = fit_design(data), _labels_for(params, data)
    x = design(data.encoded)
    fresh.fit(x, labels[data.class_index], **weights)
    index = np.array(
        [labels.tolist().index(label) for label in np.asarray(fresh.classes_).tolist()]
    )
    decision_weights = np.ones(len(labels))
    decision_weights[index] = _threshold_weights(fresh, x)
    return Foreign(data.schema, design, fresh, index, decision_weights)


def _labels_for(params: dict[str, Any], data: Dataset) -> Array:
    """The label under which the estimator sees each class."""
    from sklearn.utils.multiclass import type_of_target

    settings = [(name.rpartition("__")[2], value) for name, value in params.items()]
    names_labels = any(
        (name == "class_weight" and isinstance(value, dict))
        or (name == "pos_label" and value is not None)
        for name, value in settings
    )
    wants_codes = "scale_pos_weight" in dict(settings) and not names_labels
    own = label_array(data.classes)
    if not wants_codes and type_of_target(own) in ("binary", "multiclass"):
        return own
    # XGBoost takes only 0, 1, ... for the classes that have rows, and calls 1 positive.
    is_positive = np.arange(len(own)) == data.schema.positive_index
    return np.asarray(np.lexsort((is_positive, data.counts == 0)).argsort())


def _weight_parameter(estimator: Any) -> str | None:
    """The name under which an estimator's `fit` takes weights, if it does."""
    from sklearn.utils.validation import has_fit_parameter

    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if steps := getattr(estimator, "steps", None):
        name, last = steps[-1]
        resamples = any(hasattr(step, "fit_resample") for _, step in steps)
        parameter = None if resamples else _weight_parameter(last)
        return parameter and f"{name}__{parameter}"
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return _weight_parameter(estimator.estimator)
    members = [member for _, member in getattr(estimator, "estimators", ()) if member != "drop"]
    parameters = {_weight_parameter(member) for member in members}  # of a vote or a stack
    return "sample_weight" if parameters == {"sample_weight"} else None


def _threshold_weights(fitted: Any, x: Array) -> Array:
    """A weight for each of `classes_` under which our decisions are the estimator's own."""
    last = fitted
    while hasattr(last, "steps") or hasattr(last, "best_estimator_"):
        last = last.steps[-1][1] if hasattr(last, "steps") else last.best_estimator_
    threshold: Any = getattr(last, "best_threshold_", getattr(last, "threshold", "auto"))
    if not hasattr(last, "response_method") or threshold == "auto":
        return np.ones(len(fitted.classes_))
    # The positive class is called from the threshold upwards, so it wins a tie.
    weights = np.array([threshold, (1 - threshold) * (1 + 1e-12)])
    options = [weights, weights[::-1]]
    if getattr(last, "pos_label", None) == fitted.classes_[0]:
        options.reverse()
    probabilities, decisions = fitted.predict_proba(x), fitted.predict(x)
    for option in options if last.response_method != "decision_function" else ():
        if np.array_equal(fitted.classes_[(probabilities * option).argmax(axis=1)], decisions):
            return option
    raise InputError("only a threshold on predict_proba can be kept; set response_method to it")
