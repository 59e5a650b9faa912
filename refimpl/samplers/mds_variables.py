"""A table's columns as the variables of model-driven sampling's network."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset, real_rows
from ..data.discretise import Edges, fit_edges
from ..data.dummies import one_hot_blocks
from ..data.schema import Column
from ..errors import listing
from ..records import Array


def decile_edges(data: Dataset, classes: Sequence[int]) -> Edges:
    """Bins that spread the growing `classes` evenly, so that arcs can say how their columns vary
    together. MDL's only part the classes, and often leave a column a single bin."""
    data = real_rows(data)
    rows = np.isin(data.class_index, classes)
    return fit_edges(data[rows] if rows.any() else data, bins=10)


def as_variables(
    data: Dataset, max_columns: int, mentioned: Collection[str]
) -> tuple[Dataset, tuple[Array, ...], list[str]]:
    """The table as the network sees it, the columns behind each of its own, and notes.

    A block of dummy columns is one variable, whose state says which of them is 1. A column that
    knowledge has `mentioned` stays as it is.
    """
    names, notes = data.names, []
    sources = {j: np.array([j]) for j in range(len(names))}
    for block in one_hot_blocks(data):
        members = [names[j] for j in block]
        if any(name in mentioned for name in members):
            notes.append(
                f"knowledge names some of the dummy columns {listing(members)}, so they were "
                "drawn one by one, and a new row may not have exactly one 1 among them"
            )
            continue
        for j in block[1:]:
            del sources[j]
        sources[block[0]] = block
    kept = list(sources.values())
    if len(kept) > max_columns:
        strength = _class_separation(data)
        strength[[name in mentioned for name in names]] = np.inf
        starts = np.cumsum([0, *map(len, kept[:-1])])
        strongest = np.maximum.reduceat(strength[np.concatenate(kept)], starts)
        count = max(max_columns, np.count_nonzero(np.isinf(strongest)))
        kept = [kept[i] for i in np.sort(np.argsort(-strongest, kind="stable")[:count])]
        notes.append(
            f"the network covers the {sum(map(len, kept)):,} of {len(names):,} columns that differ "
            "most between the classes, and new rows copy the rest from the nearest real row; "
            "max_columns raises that"
        )
    if len(kept) == len(names):
        return data, tuple(kept), notes
    columns, values = zip(*(_variable(data, source) for source in kept))
    schema = replace(data.schema, columns=columns)
    return replace(data, encoded=np.array(values).T, schema=schema), tuple(kept), notes


def _variable(data: Dataset, source: Array) -> tuple[Column, Array]:
    if len(source) == 1:
        return data.schema.columns[source[0]], data.encoded[:, source[0]]
    name = " | ".join(data.schema.columns[j].name for j in source)
    ones = data.encoded[:, source] == 1
    which = np.where(ones.any(axis=1), ones.argmax(axis=1), np.nan)
    return Column(name, tuple(range(len(source)))), which


def _class_separation(data: Dataset) -> Array:
    """For each column, the share of its variance that lies between the classes' means."""
    data = real_rows(data)
    known = ~np.isnan(data.encoded)
    x = np.where(known, data.encoded, 0)
    x = np.where(known, x - x.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    x /= np.maximum(np.abs(x).max(axis=0), 1e-300)  # so that no square overflows
    between = sum(
        x[rows].sum(axis=0) ** 2 / np.maximum(known[rows].sum(axis=0), 1) for rows in data.members
    )
    return np.asarray(between / np.maximum((x**2).sum(axis=0), 1e-300))
