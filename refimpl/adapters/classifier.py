"""Any of our learners as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np

from ..classifiers.model import Learner, decide, predict_proba
from ..data.build import dataset
from ..errors import InputError
from ..randomness import Rng
from ..records import Array
from .estimator import Estimator


class SklearnClassifier(Estimator):
    """A learner as a scikit-learn estimator, for pipelines, searches, calibration and stacking.

    It takes arrays and frames, with text and missing values. Once fitted it has our `model_`.

    Args:
        fit: A learner, such as `fit_svm` or `with_sampler(smote, fit_svm)`.
        rng: The seed.
        random_state: Replaces `rng` where it is set, as scikit-learn's ensembles do.
        categorical: As in `dataset`.
        positive: As in `dataset`.
        **settings: The learner's own, which a search can tune.
    """

    method_parameter = "fit"

    def __init__(
        self,
        fit: Learner,
        *,
        rng: Rng = 0,
        random_state: Any = None,
        categorical: Any = None,
        positive: Any = None,
        **settings: Any,
    ):
        own = {"fit": fit, "rng": rng, "random_state": random_state}
        super().__init__(own | {"categorical": categorical, "positive": positive}, settings)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the learner. Rows of weight 0 are left out; `groups` keep its inner folds honest."""
        x, labels = self._checked_rows(X, reset=True), self._checked_labels(y, warn=True)
        roles = {"categorical": self.categorical, "positive": self.positive, "groups": groups}
        weights = np.ones(len(labels)) if sample_weight is None else np.asarray(sample_weight)
        counted = weights != 0
        data = dataset(x, labels, weights=np.where(counted, weights, 1), infer=False, **roles)
        if data.schema.merged:
            raise InputError("positive must not merge classes here; recode y instead")
        if not counted.any():
            raise InputError("every sample_weight is zero")
        data = data if counted.all() else data[counted]
        self.model_ = self._own["fit"](data, rng=self._seed(), **self._settings)
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Rows x `classes_`."""
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(self, "model_")
        return predict_proba(self.model_, self._checked_rows(X, reset=False))

    def predict(self, X: Any) -> Array:
        """Each row's class, at the model's own threshold."""
        probabilities = self.predict_proba(X)
        return np.asarray(self.classes_[decide(self.model_, probabilities)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, as scikit-learn's convention has it. Give a search another `scoring`."""
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y, self.predict(X), sample_weight=sample_weight))

    def get_metadata_routing(self) -> Any:
        """Under scikit-learn's metadata routing, it asks for weights and groups."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="groups", alias=True)
        for method in (request.fit, request.score):
            method.add_request(param="sample_weight", alias=True)
        return request

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(allow_nan=True, string=True),
        )
