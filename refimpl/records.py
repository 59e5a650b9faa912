"""Records: frozen dataclasses of read-only arrays that print briefly and pickle."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from .algorithms.arrays import Array as Array

T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: type[T]) -> type[T]:
    """Make `cls` a record. It takes over the arrays it is given, so pass none of a caller's."""
    methods = {"__post_init__": _freeze, "__reduce__": _reduce, "__repr__": _describe}
    if callable(getattr(cls, "probabilities", None)):  # a model
        methods["_repr_html_"] = _display_model
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def _freeze(self: object) -> None:
    for value in vars(self).values():
        for item in value if type(value) is tuple else (value,):
            if type(item) is np.ndarray:
                item.setflags(write=False)


def _values(self: Any) -> dict[str, object]:
    """The fields, without anything that a `cached_property` has added."""
    return {field.name: getattr(self, field.name) for field in fields(self)}


def _reduce(self: object) -> tuple[type, tuple[object, ...]]:
    # Through the constructor, so that arrays are read-only in the other process too.
    return type(self), tuple(_values(self).values())


def _describe(self: object) -> str:
    shown = ", ".join(f"{name}={_brief(value)}" for name, value in _values(self).items())
    return f"{type(self).__name__}({shown})"


def _display_model(self: Any) -> str:
    from .report.notebook import model_html

    return model_html(self)


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"<{' x '.join(map(str, value.shape))} array>"
    text = f"{value:.4g}" if isinstance(value, float) else repr(value)
    if len(text) <= 48:
        return text
    return f"<{len(value)} items>" if isinstance(value, tuple) else f"<{type(value).__name__}>"
