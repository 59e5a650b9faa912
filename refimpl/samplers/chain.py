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
from .resampled import Counts, Resampled, Sampler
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
    """Join samplers, so that each runs on the output of the one before.

    Args:
        samplers: The stages, in order.

    Returns:
        A sampler. A setting given to it goes to each stage that takes it and has not bound it.

    >>> both = ri.chain(ri.smote, ri.tomek_links)
    >>> len(both(ri.read_table("haberman"), k=3, rng=0).origin.stages)
    2
    """
    if not samplers:
        raise SettingError("chain needs at least one sampler")
    return Chain(samplers)


def smote_tomek(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, then remove both rows of each Tomek link (Batista, Prati and Monard 2004).

    Args:
        data: The rows to resample.
        ratio: SMOTE raises each class to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after SMOTE, before cleaning.
        k: How many nearest rows of its own class a row picks its neighbour from.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, with each stage's own result in `origin.stages`.
    """
    both = chain(smote, partial(tomek_links, every_class=True))
    return both(data, ratio=ratio, counts=counts, k=k, scale=scale, rng=rng)


def smote_enn(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, then remove every row that its 3 nearest outvote (Batista, Prati and Monard 2004).

    Args:
        data: The rows to resample.
        ratio: SMOTE raises each class to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after SMOTE, before cleaning.
        k: How many nearest rows of its own class a row picks its neighbour from.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, with each stage's own result in `origin.stages`.
    """
    both = chain(smote, partial(edited_nearest_neighbours, k=3, every_class=True))
    return both(data, ratio=ratio, counts=counts, k=k, scale=scale, rng=rng)


def smote_ipf(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    k: int = 5,
    parts: int = 9,
    scale: bool = True,
    rng: Rng,
) -> Resampled:
    """SMOTE, then `partition_filter` (Sáez, Luengo, Stefanowski and Herrera 2015).

    Args:
        data: The rows to resample.
        ratio: SMOTE raises each class to `round(ratio * largest)` rows.
        counts: In place of `ratio`: `{label: rows}` after SMOTE, before cleaning.
        k: How many nearest rows of its own class a row picks its neighbour from.
        parts: How many parts the rows are split into, each with its own tree.
        scale: Whether distances are in standard deviations, rather than the columns' own units.
        rng: A seed or a Generator.

    Returns:
        A `Resampled`, with each stage's own result in `origin.stages`.
    """
    both = chain(smote, partition_filter)
    return both(data, ratio=ratio, counts=counts, k=k, parts=parts, scale=scale, rng=rng)
