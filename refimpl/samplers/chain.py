"""Samplers one after another, and the usual combinations."""

from functools import partial
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..errors import SettingError, check_choice
from ..randomness import Rng, generator
from ..records import Array, record
from ..settings import bind, open_settings
from .editing import edited_nearest_neighbours
from .ipf import partition_filter
from .resampled import Resampled, Sampler
from .smote import smote
from .tomek import tomek_links


@record
class Chained:
    """One result, with its own origin, per stage. A stage's indices are into the one before."""

    base: Array  # in the first stage's input
    stages: tuple[Resampled, ...]

    def rows(self, data: Dataset) -> Array:
        last = self.stages[-1].data
        return last.encoded[len(last) - len(self.base) :]


@record
class Chain:
    """A sampler. A setting goes to each stage that takes it and has not bound it."""

    stages: tuple[Sampler, ...]

    def __call__(self, data: Dataset, *, rng: Rng, **settings: Any) -> Resampled:
        for name in settings:
            check_choice("a setting of this chain", name, open_settings(self))
        draw = generator(rng)
        results: list[Resampled] = []
        for stage in self.stages:
            results.append(bind(stage, **settings)(results[-1].data if results else data, rng=draw))
        source, originals = np.arange(len(data)), len(data)
        for result in results:
            source = source[np.concatenate([result.kept, result.origin.base])]
            originals = int(np.count_nonzero(result.kept < originals))
        notes = tuple(dict.fromkeys(note for result in results for note in result.notes))
        origin = Chained(source[originals:], tuple(results))
        return Resampled(results[-1].data, source[:originals], origin, notes)


def chain(*samplers: Sampler) -> Sampler:
    """A sampler that runs each of these on the output of the one before."""
    if not samplers:
        raise SettingError("chain needs at least one sampler")
    return Chain(samplers)


# Batista, Prati and Monard (2004) clean both classes; so do Sáez et al. (2015) in SMOTE-IPF.
smote_tomek = chain(smote, partial(tomek_links, every_class=True))
smote_enn = chain(smote, partial(edited_nearest_neighbours, k=3, every_class=True))
smote_ipf = chain(smote, partition_filter)
