"""Bridges to imbalanced-learn and scikit-learn. Neither is imported until a bridge is used."""

from functools import partial
from typing import Any

import numpy as np

from .classifiers.model import Learner, over_all_classes
from .data.align import as_trained
from .data.build import dataset
from .data.dataset import Dataset
from .data.design import Design, fit_design
from .data.export import column_values, to_arrays
from .data.schema import Schema
from .errors import InputError, check_choice
from .randomness import Rng, generator
from .records import Array, record
from .samplers.resampled import Sampler
from .settings import open_settings


class ImblearnSampler:
    """One of our samplers as a step of imbalanced-learn's `Pipeline`; `GridSearchCV` can tune it.

    It is mutable because scikit-learn's `set_params` must be. `categorical` goes to `dataset`.
    """

    def __init__(self, sampler: Sampler, *, rng: Rng, categorical: Any = None, **settings: Any):
        self.sampler, self.rng, self.categorical = sampler, rng, categorical
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(vars(self))

    def set_params(self, **settings: Any) -> "ImblearnSampler":
        takes = open_settings(settings.get("sampler", self.sampler))
        for name, value in settings.items():
            check_choice("a setting", name, ["sampler", "rng", "categorical", *takes])
            setattr(self, name, value)
        return self

    def fit_resample(self, x: Any, y: Any) -> tuple[Any, Array]:
        """The resampled rows, as a frame if `x` was one, and their labels."""
        settings = self.get_params()
        data = dataset(x, y, categorical=settings.pop("categorical"))
        out = settings.pop("sampler")(data, **settings).data
        if (out.weights != 1).any():
            raise InputError("a Pipeline cannot pass weights on; use the classifier's class_weight")
        rows, labels = to_arrays(out)
        if hasattr(x, "columns"):
            columns = map(column_values, out.schema.columns, out.encoded.T)
            return type(x)(dict(zip(x.columns, columns))), labels
        return rows, labels


@record
class Foreign:
    """A fitted scikit-learn classifier, behind our scaling, encoding and imputation."""

    schema: Schema
    design: Design
    estimator: Any

    def probabilities(self, encoded: Array) -> Array:
        p = np.asarray(self.estimator.predict_proba(self.design(encoded)), dtype=float)
        return over_all_classes(p.T, self.estimator.classes_, self.schema)


def from_sklearn(estimator: Any) -> Learner:
    """A learner from any scikit-learn classifier that has `predict_proba`."""
    return partial(_fit_foreign, estimator)


def _fit_foreign(estimator: Any, data: Dataset, *, rng: Rng = 0) -> Foreign:
    from sklearn.base import clone

    data, fresh = as_trained(data), clone(estimator)
    design, seed = fit_design(data), int(generator(rng).integers(2**31))
    unseeded = [
        k for k, v in fresh.get_params().items() if k.endswith("random_state") and v is None
    ]
    fresh.set_params(**dict.fromkeys(unseeded, seed))
    # An estimator that cannot take weights then says so, instead of ignoring them.
    weights = {} if (data.weights == 1).all() else {"sample_weight": data.weights}
    return Foreign(
        data.schema, design, fresh.fit(design(data.encoded), data.class_index, **weights)
    )
