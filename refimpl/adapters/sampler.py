"""Any of our samplers as an imbalanced-learn sampler."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np

from ..data.build import dataset
from ..errors import InputError
from ..randomness import Rng
from ..records import Array
from ..samplers.resampled import Sampler
from ..settings import open_settings
from .containers import resampled_like, rounding_integers, take
from .estimator import Estimator


class ImblearnSampler(Estimator):
    """A sampler as a step of imbalanced-learn's `Pipeline` and ensembles; a search can tune it.

    Args:
        sampler: A sampler, such as `smote`.
        rng: The seed.
        random_state: Replaces `rng` where it is set, as ensembles do for each member.
        categorical: As in `dataset`.
        sampling_strategy: imbalanced-learn's name for `ratio` (a number) or `counts` (a dict).
        **settings: The sampler's own.
    """

    method_parameter = "sampler"
    # Its ensembles hand a sampler of this type their own `sampling_strategy`, unchecked.
    _sampling_type = "ensemble"

    def __init__(
        self,
        sampler: Sampler,
        *,
        rng: Rng = 0,
        random_state: Any = None,
        categorical: Any = None,
        sampling_strategy: Any = "auto",
        **settings: Any,
    ):
        own = {"sampler": sampler, "rng": rng, "random_state": random_state}
        own |= {"categorical": categorical, "sampling_strategy": sampling_strategy}
        super().__init__(own, settings)

    def fit(self, X: Any, y: Any) -> Self:
        """Resample, and keep only what that shows: the columns, and `sampling_strategy_`."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The resampled rows and labels, in the containers and types that they came in."""
        x = self._checked_rows(X, reset=True)
        labels = self._checked_labels(_from_one_hot(y), warn=False)
        data = rounding_integers(dataset(x, labels, categorical=self.categorical, infer=False), x)
        out = self.sampler(data, rng=self._seed(), **self._settings, **self._sizes())
        if (out.data.weights != 1).any():
            raise InputError("a Pipeline cannot pass weights on; use the classifier's class_weight")
        # As imbalanced-learn has it: the rows that a class gained, or those that it was cut to.
        self.sampling_strategy_ = {
            label: after - before if after > before else after
            for label, before, after in zip(
                data.classes, *(d.counts.tolist() for d in (data, out.data))
            )
            if after != before
        }
        source = np.concatenate([out.kept, out.origin.base])
        rows = resampled_like(x, data, out.data, source)
        return rows.tolist() if isinstance(X, list) else rows, take(y, source)

    def _sizes(self) -> dict[str, Any]:
        strategy = self.sampling_strategy
        if isinstance(strategy, str) and strategy == "auto":
            return {}
        if not isinstance(strategy, Real | Mapping):
            raise InputError(
                f"sampling_strategy must be 'auto', a ratio or a dict, not {strategy!r}"
            )
        setting = "counts" if isinstance(strategy, Mapping) else "ratio"
        if setting not in open_settings(self.sampler).keys() - self._settings.keys():
            raise InputError(
                f"sampling_strategy sets {setting}, which this sampler does not leave open"
            )
        return {setting: strategy}

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns, which resampling keeps."""
        from sklearn.base import OneToOneFeatureMixin

        return np.asarray(OneToOneFeatureMixin.get_feature_names_out(self, input_features))

    def __sklearn_tags__(self) -> Any:
        from imblearn import FunctionSampler  # type: ignore[import-untyped]

        tags = FunctionSampler().__sklearn_tags__()  # its classes of tags are not public
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _from_one_hot(y: Any) -> Any:
    """Labels from a column for each class, which imbalanced-learn allows; other `y` as it is."""
    cells = np.asarray(y)
    is_one_hot = cells.ndim == 2 and cells.shape[1] > 1 and np.isin(cells, (0, 1)).all()
    return cells.argmax(axis=1) if is_one_hot and (cells.sum(axis=1) == 1).all() else y
