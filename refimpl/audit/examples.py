"""Small awkward tables to try the laws on, and making a failing one smaller."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from ..data.build import dataset
from ..data.dataset import Dataset
from ..records import Array

Table: TypeAlias = dict[str, Any]
"""The arguments of `dataset`: `x`, `y` (0, 1, ...), `categorical`, and perhaps more."""

NUMERIC_KINDS = ("smooth", "smooth", "tied", "constant", "offset")
CATEGORICAL_KINDS = ("level", "flag")
PER_ROW = ("x", "y", "weights", "groups")


def random_column(kind: str, rows: int, rng: np.random.Generator) -> Array:
    """One column of a kind that is listed above, or an "empty" one."""
    return {
        "smooth": rng.normal(size=rows).clip(-5, 5),
        "tied": rng.integers(-2, 3, rows) * 1.0,
        "constant": np.full(rows, 0.1),
        "offset": 1 + rng.integers(0, 50, rows) * 2.0**-30,
        "empty": np.full(rows, np.nan),
        "level": rng.integers(0, 4, rows) * 1.0,
        "flag": rng.integers(0, 2, rows) * 1.0,
    }[kind]


def random_table(rng: np.random.Generator, *, plain: bool) -> Table:
    """Two or three unequal classes, with ties, duplicates and constant columns.

    Unless it is `plain`, it may also have categories, missing values, groups and tiny classes.
    """
    sizes = rng.integers(7 if plain else 1, 15, rng.choice([2, 2, 3]))
    sizes[0] += rng.integers(8, 24)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    options = NUMERIC_KINDS if plain else (*NUMERIC_KINDS, *CATEGORICAL_KINDS, "empty")
    only_categories = not plain and rng.random() < 0.2
    kinds = rng.choice(CATEGORICAL_KINDS if only_categories else options, rng.integers(1, 5))
    x = np.column_stack([random_column(kind, len(y), rng) for kind in kinds])
    if not plain and rng.random() < 0.4:
        x[rng.random(x.shape) < 0.2] = np.nan
    if rng.random() < 0.3:
        x = x[rng.integers(0, len(y), len(y))]
    table = {"x": x, "y": y, "categorical": np.isin(kinds, CATEGORICAL_KINDS)}
    if not plain and rng.random() < 0.3:
        table["weights"] = rng.integers(1, 5, len(y)) / 2
    if not plain and rng.random() < 0.3:
        table["groups"] = rng.permutation(len(y)) // 2
    return table


def separated_table(seed: int) -> Table:
    """80 and 40 rows around two centres that are far apart, and far from the origin."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1], [80, 40]))
    x = rng.normal(size=(len(y), 3)) + 100 + 10 * y[:, None]
    return {"x": x, "y": y, "categorical": np.zeros(3, dtype=bool)}


def as_dataset(table: Table) -> Dataset:
    """The table as it is, with no search for identifiers or markers of missing values."""
    return dataset(**table, infer=False)


def gulf(data: Dataset) -> Array | None:
    """The distance between two classes' means in each column, if it dwarfs their spread."""
    if len(data.classes) != 2 or min(data.counts) < 7 or data.categorical.any():
        return None
    first, second = (data.encoded[rows] for rows in data.members)
    apart = np.abs(first.mean(axis=0) - second.mean(axis=0))
    spread = first.std(axis=0) + second.std(axis=0)
    return apart if ((apart > 3 * spread) & (spread > 1e-6 * apart)).all() else None


def take(table: Table, rows: Array) -> Table:
    """Some rows of a table."""
    return {key: value[rows] if key in PER_ROW else value for key, value in table.items()}


def renamed(table: Table) -> Table:
    """The table with text for labels, which sorts in the same order."""
    names = np.array(["a", "b", "c"])
    return table | {key: names[table[key]] for key in ("y", "positive") if key in table}


def unit_change(table: Table, seed: int) -> Array:
    """A factor for each column: one power of two for all numbers, so that nothing is rounded."""
    power = np.random.default_rng(seed).choice([-30, -10, -3, 3, 10, 30])
    return np.where(table["categorical"], 1, 2.0**power)


def shrink(table: Table, fails: Callable[[Table], bool]) -> Table:
    """A table that still fails, but would not without any one of its rows or columns."""
    while (smaller := next(filter(fails, _simpler(table)), None)) is not None:
        table = smaller
    return table


def _simpler(table: Table) -> Iterator[Table]:
    """Tables that are one step simpler, boldest first. Each keeps every class below its last."""
    x, y = table["x"], table["y"]
    for extra in sorted({"weights", "groups"} & table.keys()):
        yield {key: value for key, value in table.items() if key != extra}
    for j in range(x.shape[1]) if x.shape[1] > 1 else ():
        yield table | {"x": np.delete(x, j, 1), "categorical": np.delete(table["categorical"], j)}
    if y.max() > 1:
        yield take(table, y < y.max())
    for size in (16, 8, 4, 2, 1):
        for start in range(0, len(y), size):
            rows = np.delete(np.arange(len(y)), slice(start, start + size))
            if set(y[rows]) == set(y):
                yield take(table, rows)
    for decimals in (0, 1, 2):
        if not np.array_equal(rounded := x.round(decimals) + 0.0, x, equal_nan=True):
            yield table | {"x": rounded}
