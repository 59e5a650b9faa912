"""Seeds, and the independent streams that are derived from them."""

from __future__ import annotations

from contextlib import suppress
from typing import TypeAlias

import numpy as np

from .errors import SettingError

Rng: TypeAlias = "int | np.random.SeedSequence | np.random.Generator | None"
"""None is only for a method that draws nothing, and takes `rng` to be called like the others."""


def generator(rng: Rng) -> np.random.Generator:
    """A Generator from a seed. A Generator is returned as it is."""
    if rng is not None:  # numpy would seed itself, and the result could never be repeated
        with suppress(TypeError, ValueError):
            return np.random.default_rng(rng)
    raise SettingError(f"rng must be a seed of 0 or more, or a Generator, not {rng!r}")


def root_seed(rng: Rng) -> int:
    """One number from which all the streams of a run are derived."""
    return int(generator(rng).integers(2**63, dtype=np.uint64))


def stream(seed: int, *key: int) -> np.random.Generator:
    """The stream named `key`: the same in any process, whichever others were drawn before."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
