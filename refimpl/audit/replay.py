"""A Resampled, rebuilt from its provenance without the samplers' code."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError
from ..records import Array

Check = tuple[str, bool]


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
    for j, column in enumerate(data.schema.columns if len(new) else ()):
        values, is_category = data.encoded[:, j], column.levels is not None
        if kind == "Drawn":
            holds = _fits_states(origin, data, j, new[:, j])
        else:
            rebuilt = _REBUILD[kind](origin, values, data.class_index, is_category, j)
            error = np.abs(new[:, j] - rebuilt)
            allowed = 0.5 * column.whole + 1e-12 * np.fmax.reduce(np.abs(values), initial=0)
            holds = _same(np.isnan(new[:, j]), np.isnan(rebuilt)) and not (error > allowed).any()
        yield f"new values of {column.name!r} follow from the origin", holds


def _same(a: Array, b: Array) -> bool:
    return np.array_equal(a, b, equal_nan=True)


def _copied(origin: Any, values: Array, *_: object) -> Array:
    return np.asarray(values[origin.base])


def _interpolated(origin: Any, values: Array, _: Array, is_category: bool, j: int) -> Array:
    a, b, gap = values[origin.base], values[origin.neighbour], origin.gap
    between: Array = (1 - gap) * a + gap * b
    return np.where(is_category | np.isnan(between), np.where(gap < 0.5, a, b), between)


def _voted(origin: Any, values: Array, classes: Array, is_category: bool, j: int) -> Array:
    if not is_category:
        return _interpolated(origin.segments, values, classes, False, j)
    winner = {b: _mode(values[origin.voter[origin.votes_for == b]]) for b in np.unique(origin.base)}
    return np.array([winner[b] for b in origin.base])


def _centred(origin: Any, values: Array, classes: Array, is_category: bool, j: int) -> Array:
    means = np.array([_mean(values[classes == c]) for c in range(classes.max() + 1)])
    a, gap = values[origin.base], origin.gap
    return np.asarray(a if is_category else (1 - gap) * a + gap * means[classes[origin.base]])


def _generated(origin: Any, values: Array, classes: Array, is_category: bool, j: int) -> Array:
    donated = values[origin.donors[j]]
    if is_category:
        return np.asarray(donated)
    parts = [values[classes == c] for c in range(classes.max() + 1)]
    fits = np.array([(_mean(v), _mean((v - _mean(v)) ** 2) ** 0.5) for v in parts])
    mean, sd = fits[classes[origin.base]].T
    drawn = np.clip(mean + sd * origin.deviates[j], np.fmin.reduce(values), np.fmax.reduce(values))
    return np.where(np.isnan(donated), np.nan, drawn)


def _averaged(origin: Any, values: Array, _: Array, is_category: bool, j: int) -> Array:
    clusters = (values[origin.member[origin.cluster == i]] for i in range(len(origin.base)))
    return np.array([(_mode if is_category else _mean)(cluster) for cluster in clusters])


def _fits_states(origin: Any, data: Dataset, j: int, new: Array) -> bool:
    """Each value is the level that was drawn, or lies in the bin that was drawn."""
    codes, edges = origin.codes[:, origin.learned.columns.index(j)], origin.learned.edges[j]
    if edges is None:
        drawn, levels = origin.schema.columns[j].levels, data.schema.columns[j].levels or ()
        return _same(new, np.array([*map(levels.index, drawn), np.nan])[codes])
    bounds, play = np.array([-np.inf, *edges, np.inf, np.nan]), 0.5 * data.schema.columns[j].whole
    inside = (bounds[codes] - play < new) & (new <= bounds[codes + 1] + play)
    absent = (codes > len(edges)) | np.isnan(data.encoded[:, j]).all()
    return bool(np.where(absent, np.isnan(new), inside).all())


def _mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _mode(values: Array) -> float:
    return float(
        (Counter(values[~np.isnan(values)].tolist()).most_common(1) or [(np.nan, 0)])[0][0]
    )


_REBUILD: dict[str, Any] = {
    "Copied": _copied,
    "Reweighted": _copied,
    "Interpolated": _interpolated,
    "Voted": _voted,
    "Centred": _centred,
    "Generated": _generated,
    "Averaged": _averaged,
}
