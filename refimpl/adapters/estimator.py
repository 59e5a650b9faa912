"""What scikit-learn asks of any estimator, for one that wraps a method with open settings.

Its `BaseEstimator` would not do: that takes the parameters from a fixed signature, and inheriting
from it would import scikit-learn with the package.
"""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from ..errors import InputError, check_choice
from ..randomness import Rng
from ..records import Array
from ..settings import open_settings


class Estimator:
    """Parameters, seeds and the checks on input. It is mutable because `set_params` must be."""

    method_parameter: ClassVar[str]  # the one that holds the sampler or learner

    def __init__(self, own: dict[str, Any], settings: dict[str, Any]):
        self._own = own
        self._settings: dict[str, Any] = {}
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return self._own | self._settings

    def set_params(self, **params: Any) -> Self:
        own = self._own | {name: params.pop(name) for name in self._own if name in params}
        for name in params:
            check_choice("a setting", name, [*own, *open_settings(own[self.method_parameter])])
        self._own, self._settings = own, self._settings | params
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.get_params():
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self.get_params()[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and name in self.get_params():
            self.set_params(**{name: value})
        else:
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        method = self._own[self.method_parameter]
        settings = (f"{name}={value!r}" for name, value in self._settings.items())
        parts = getattr(method, "__name__", None) or repr(method), *settings
        return f"{type(self).__name__}({', '.join(parts)})"

    def _seed(self) -> Rng:
        """`random_state` where it is set, as ensembles do for each member; otherwise `rng`."""
        state = self._own["random_state"]
        if state is None:
            return self._own["rng"]  # type: ignore[no-any-return]
        return int(state if isinstance(state, Integral) else state.randint(2**31 - 1))

    def _checked_rows(self, x: Any, *, reset: bool) -> Any:
        """A frame as it is, and anything else as an array; its width and names kept or checked."""
        from sklearn.utils.validation import check_array, validate_data

        if not hasattr(x, "columns"):
            # numpy would turn the numbers beside text into text.
            is_mixed = isinstance(x, list | tuple) and np.asarray(x).dtype.kind == "U"
            rows = np.array(x, dtype=object) if is_mixed else x
            x = check_array(rows, dtype=None, ensure_all_finite="allow-nan", estimator=self)
        return validate_data(self, x, reset=reset, skip_check_array=True)

    def _checked_labels(self, y: Any, *, warn: bool) -> Array:
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import assert_all_finite, column_or_1d

        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if np.asarray(y).ndim == 2 and np.asarray(y).shape[1] > 1:
            raise InputError("Multilabel and multioutput targets are not supported.")
        labels: Array = column_or_1d(y, warn=warn)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        return labels
