"""Which keyword settings a method takes."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any


def open_settings(method: Callable[..., Any]) -> dict[str, Any]:
    """The settings that are not yet bound, with their defaults. A chain has all its stages'."""
    if isinstance(method, partial):
        return {
            name: v for name, v in open_settings(method.func).items() if name not in method.keywords
        }
    if stages := getattr(method, "stages", None):
        return {name: v for stage in stages[::-1] for name, v in open_settings(stage).items()}
    parameters = list(inspect.signature(method).parameters.values())[1:]
    return {p.name: p.default for p in parameters if p.name != "rng" and p.default is not p.empty}


def bind(method: Callable[..., Any], **settings: Any) -> Callable[..., Any]:
    """The method with those of the settings that it takes and has not bound already."""
    takes = open_settings(method)
    chosen = {name: value for name, value in settings.items() if name in takes}
    return partial(method, **chosen) if chosen else method
