"""A Resampled, rebuilt from its provenance without the samplers' code."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..data.dummies import one_hot_blocks
from ..errors import InputError
from ..records import Array

Check = tuple[str, bool]


class Given(NamedTuple):
    """One column of the sampler's input, with what it takes to rebuild its new values."""

    j: int
    values: Array
    is_category: bool
    classes: Array  # of the rows
    numbers: int  # how many columns are numeric


def replay(out: Any, data: Dataset) -> Iterator[Check]:
    """Each claim that the result makes, and whether it holds."""
    origin, kept, kind = out.origin, out.kept, type(out.origin).__name__
    source = np.concatenate([kept, origin.base])
    yield "kept rows are in order", bool((np.diff(kept) > 0).all() and (source >= 0).all())
    yield "kept rows are unchanged", _same(out.data.encoded[: len(kept)], data.encoded[kept])
    yield "rows have their source's class", _same(out.data.class_index, data.class_index[source])
    real = np.append(data.real[kept], np.zeros(len(origin.base), dtype=bool))
    yield "only kept rows are marked real", _same(out.data.real, real)
    groups = None if data.groups is None else data.groups[source]
    yield (
        "rows have their source's group",
        np.array_equal(np.asarray(out.data.groups), np.asarray(groups)),
    )
    if kind == "Chained":
        for stage in origin.stages:
            yield from replay(stage, data)
            data = stage.data
        same = _same(out.data.encoded, data.encoded) and _same(out.data.weights, data.weights)
        yield "the result is the last stage's", same
        return
    weights = data.weights * (origin.factors[data.class_index] if kind == "Reweighted" else 1)
    yield "rows have their source's weight", _same(out.data.weights, weights[source])
    if kind not in _REBUILD and kind != "Drawn":
        raise InputError(f"there is no way to replay an origin of the kind {kind}")
    new = out.data.encoded[len(kept) :]
    if len(new) == 0:
        return
    blocks = one_hot_blocks(data)
    for block in blocks:
        ones, whole = (new[:, block] == 1).sum(axis=1), ~np.isnan(new[:, block]).any(axis=1)
        yield "new rows have one 1 in a set of dummy columns", bool((ones[whole] == 1).all())
    block_of = {j: block for block in blocks for j in block.tolist()}
    drawn = _drawn_columns(origin) if kind == "Drawn" else {}
    numbers = int(np.count_nonzero(~data.categorical))
    for j, column in enumerate(data.schema.columns):
        if kind == "Drawn":
            holds = _fits_states(origin, data, j, drawn.get(j), new[:, j])
        else:
            values = data.encoded[:, j]
            given = Given(j, values, column.levels is not None, data.class_index, numbers)
            if j in block_of and kind in ("Voted", "Averaged"):
                rebuilt = _as_one_variable(_REBUILD[kind], origin, given, data, block_of[j])
            else:
                rebuilt = _REBUILD[kind](origin, given)
            error = np.abs(new[:, j] - rebuilt)
            largest = np.fmax.reduce(np.abs(np.append(values, rebuilt)), initial=0)
            allowed = 0.5 * column.whole + 1e-12 * largest
            holds = _same(np.isnan(new[:, j]), np.isnan(rebuilt)) and not (error > allowed).any()
        yield f"new values of {column.name!r} follow from the origin", holds


def _same(a: Array, b: Array) -> bool:
    return np.array_equal(a, b, equal_nan=True)


def _copied(origin: Any, given: Given) -> Array:
    return np.asarray(given.values[origin.base])


def _interpolated(origin: Any, given: Given) -> Array:
    a, b, gap = given.values[origin.base], given.values[origin.neighbour], origin.gap
    between: Array = (1 - gap) * a + gap * b
    return np.where(given.is_category | np.isnan(between), np.where(gap < 0.5, a, b), between)


def _voted(origin: Any, given: Given) -> Array:
    if not given.is_category:
        return _interpolated(origin.segments, given)
    ballots = _collected(origin.votes_for, given.values[origin.voter])
    winner = {base: _mode(votes) for base, votes in ballots.items()}
    return np.array([winner[base] for base in origin.base.tolist()])


def _centred(origin: Any, given: Given) -> Array:
    a, gap = given.values[origin.base], origin.gap
    if given.is_category:
        return np.asarray(a)
    mean, _ = _moments(given, origin.base)
    return np.asarray((1 - gap) * a + gap * mean)


def _generated(origin: Any, given: Given) -> Array:
    values, donated = given.values, given.values[origin.donors[given.j]]
    if given.is_category:
        return np.asarray(donated)
    mean, sd = _moments(given, origin.base)
    drawn = mean + sd * origin.deviates[given.j]
    drawn = np.clip(drawn, np.fmin.reduce(values), np.fmax.reduce(values))
    return np.where(np.isnan(donated), np.nan, drawn)


def _smoothed(origin: Any, given: Given) -> Array:
    a = given.values[origin.base]
    if given.is_category:
        return np.asarray(a)
    _, sd = _moments(given, origin.base)
    n, d = np.bincount(given.classes)[given.classes[origin.base]], given.numbers
    bandwidth = origin.shrinkage * sd * (n / 4 * (d + 2)) ** (-1 / (d + 4))
    return np.asarray(a + bandwidth * origin.deviates[given.j])


def _averaged(origin: Any, given: Given) -> Array:
    clusters = _collected(origin.cluster, given.values[origin.member])
    summary = _mode if given.is_category else _mean
    return np.array([summary(clusters[i]) for i in range(len(origin.base))])


def _as_one_variable(rebuild: Any, origin: Any, given: Given, data: Dataset, block: Array) -> Array:
    """A dummy column, from a vote on which column of its set holds the 1."""
    which = np.full(len(data), np.nan)
    for j in block:
        which[data.encoded[:, j] == 1] = j
    winner = rebuild(origin, given._replace(values=which))
    return np.where(np.isnan(winner), np.nan, winner == given.j)


def _drawn_columns(origin: Any) -> dict[int, tuple[int, int]]:
    """For each of the table's columns in the network: the network's column, and its variable."""
    variable = {i: v for v, i in enumerate(origin.learned.columns)}
    return {j: (i, variable[i]) for i, source in enumerate(origin.sources) for j in source.tolist()}


def _fits_states(
    origin: Any, data: Dataset, j: int, place: tuple[int, int] | None, new: Array
) -> bool:
    """Each value is the level that was drawn, or lies in the bin that was drawn."""
    if place is None:  # outside the network
        return _same(new, data.encoded[origin.base, j])
    i, variable = place
    codes, edges, source = origin.codes[:, variable], origin.learned.edges[i], origin.sources[i]
    drawn, levels = origin.schema.columns[i].levels, data.schema.columns[j].levels or ()
    if len(source) > 1:  # a block of dummies, whose state says which of them is 1
        return _same(new, np.array([*(source[k] == j for k in drawn), np.nan])[codes])
    if edges is None:
        return _same(new, np.array([*map(levels.index, drawn), np.nan])[codes])
    bounds, play = np.array([-np.inf, *edges, np.inf, np.nan]), 0.5 * data.schema.columns[j].whole
    inside = (bounds[codes] - play < new) & (new <= bounds[codes + 1] + play)
    absent = (codes > len(edges)) | np.isnan(data.encoded[:, j]).all()
    return bool(np.where(absent, np.isnan(new), inside).all())


def _collected(owners: Array, values: Array) -> dict[int, list[float]]:
    lists = defaultdict(list)
    for owner, value in zip(owners.tolist(), values.tolist()):
        lists[owner].append(value)
    return lists


def _moments(given: Given, base: Array) -> tuple[Array, Array]:
    """The mean and the standard deviation in each base's class."""
    parts = [given.values[given.classes == c] for c in range(given.classes.max() + 1)]
    fits = np.array([(_mean(v), _mean((v - _mean(v)) ** 2) ** 0.5) for v in parts])
    mean, sd = fits[given.classes[base]].T
    return mean, sd


def _mean(values: Array | list[float]) -> float:
    known = np.compress(~np.isnan(values), values)
    return float(known.mean()) if len(known) else np.nan


def _mode(values: list[float]) -> float:
    known = Counter(value for value in values if not math.isnan(value))
    return known.most_common(1)[0][0] if known else np.nan


_REBUILD: dict[str, Any] = {
    "Copied": _copied,
    "Reweighted": _copied,
    "Interpolated": _interpolated,
    "Voted": _voted,
    "Centred": _centred,
    "Generated": _generated,
    "Smoothed": _smoothed,
    "Averaged": _averaged,
}
