"""Calling anyone's sampler or learner in one way, whichever convention it follows."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from ..classifiers.model import predict_proba
from ..data.dataset import Dataset
from ..data.export import to_arrays
from ..errors import InputError
from ..records import Array
from ..samplers.resampled import Resampled
from ..settings import bind
from .examples import Table, as_dataset


class Broken(Exception):
    """A law does not hold. The message says how."""


class Inapplicable(Exception):
    """A law has nothing to say of this method on this table."""


class Refused(Inapplicable):
    """The method declined the table, as it may."""


def require(holds: Any, problem: str) -> None:
    """Raise `Broken` unless a condition holds."""
    if not holds:
        raise Broken(problem)


def applies(holds: Any) -> None:
    """Raise `Inapplicable` unless a condition holds."""
    if not holds:
        raise Inapplicable


def takes_arrays(method: Any) -> bool:
    """Whether a method is an estimator or `f(x, y)`, and not a function of a Dataset."""
    if _is_estimator(method):
        return True
    if not callable(method) or hasattr(method, "get_params"):
        raise InputError(f"expected a function or an instance of an estimator, not {method!r}")
    later = list(inspect.signature(method).parameters.values())[1:2]
    return any(
        p.name != "rng" and p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
        for p in later
    )


def _is_estimator(method: Any) -> bool:
    fits = hasattr(method, "fit_resample") or hasattr(method, "fit")
    return fits and not isinstance(method, type)


class Trial:
    """One method, one table and one seed."""

    def __init__(self, method: Any, table: Table, seed: int):
        self.method, self.table, self.seed = method, table, seed
        self.on_arrays = takes_arrays(method)

    @cached_property
    def data(self) -> Dataset:
        return as_dataset(self.table)

    @cached_property
    def result(self) -> Any:
        """What the method makes of the table. Most laws start from it."""
        return self.run(self.data)

    def run(self, data: Dataset, *, seed: int | None = None, **settings: Any) -> Any:
        """Call the method on a Dataset with those settings that it takes, or else on the arrays."""
        seed = self.seed if seed is None else seed
        if self.on_arrays:
            weights = {} if (data.weights == 1).all() else {"sample_weight": data.weights.copy()}
            x, y = to_arrays(data)
            return self.run_on_arrays(x, y, seed, **weights)
        try:
            return bind(self.method, **settings)(data, **_seeding(self.method, seed))
        except InputError as error:
            raise Refused(str(error)) from error

    def rerun(self, data: Dataset, **settings: Any) -> Any:
        """Call the method on another form of the table, which it has no reason to decline."""
        _ = self.result
        try:
            return self.run(data, **settings)
        except Refused as refusal:
            raise Broken(f"it took the table, but not its other form: {refusal}") from refusal

    def run_on_arrays(self, x: Array, y: Array, seed: int, **more: Any) -> Any:
        function = self._array_function(seed)
        try:
            return function(x, y, **_seeding(function, seed), **more)
        except (ValueError, RuntimeError) as error:  # how scikit-learn's kind decline a table
            raise Refused(f"{type(error).__name__}: {error}") from error

    @property
    def takes_weights(self) -> bool:
        if not self.on_arrays:
            return True
        return "sample_weight" in inspect.signature(self._array_function(0)).parameters

    def _array_function(self, seed: int) -> Any:
        if not _is_estimator(self.method):
            return self.method
        fresh = deepcopy(self.method)
        if hasattr(fresh, "get_params"):
            names = [name for name in fresh.get_params() if name.endswith("random_state")]
            fresh.set_params(**dict.fromkeys(names, seed))
        return fresh.fit_resample if hasattr(fresh, "fit_resample") else fresh.fit

    def rows(self, result: Any) -> tuple[Array, Array]:
        """A sampler's result as encoded rows and their labels."""
        data = result.data if isinstance(result, Resampled) else result
        if isinstance(data, Dataset):
            return data.encoded, np.array(data.classes)[data.class_index]
        require(
            isinstance(data, tuple | list) and len(data) == 2 and self.on_arrays,
            f"it returned a {type(result).__name__}, not "
            + ("a pair (x, y)" if self.on_arrays else "a Resampled or a Dataset"),
        )
        return np.asarray(data[0], dtype=float), np.asarray(data[1])

    def probabilities(self, model: Any, data: Dataset) -> Array:
        """What a learner's result gives for some rows, as rows x classes."""
        if not self.on_arrays:
            return predict_proba(model, data)
        function = getattr(model, "predict_proba", model)
        require(callable(function), "it returned no function, and nothing with predict_proba")
        try:
            return np.asarray(function(to_arrays(data)[0]), dtype=float)
        except ValueError as error:  # a lazy learner, such as kNN, declines only now
            raise Refused(f"ValueError: {error}") from error


def _seeding(function: Callable[..., Any], seed: int) -> dict[str, Any]:
    """The seed, under whichever of the usual names the function takes."""
    offered = {"rng": np.random.default_rng(seed), "seed": seed, "random_state": seed}
    takes = inspect.signature(function).parameters
    return {name: value for name, value in offered.items() if name in takes}


def leaves_its_input_unchanged(trial: Trial) -> None:
    """A law of samplers and learners alike."""
    data = as_dataset(trial.table)
    given = to_arrays(data) if trial.on_arrays else (data.encoded, data.class_index, data.weights)
    before = deepcopy(given)
    if trial.on_arrays:
        trial.run_on_arrays(given[0], given[1], trial.seed)
    else:
        trial.run(data)
    for old, new in zip(before, given):
        require(np.array_equal(old, new, equal_nan=True), "it wrote into the arrays it was given")
