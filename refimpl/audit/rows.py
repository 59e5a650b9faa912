"""Rows in common numbers, and which of them are the same."""

import numpy as np

from ..data.design import fit_scaling
from ..data.duplicates import distinct_rows
from ..neighbours.search import search
from ..records import Array, record
from .precision import SINGLE, tolerance


@record
class Rows:
    """Values in the original's units. A level that is a number is that number, else its code."""

    values: Array  # rows x columns
    labels: Array  # index among the classes, or -1 for another label
    slack: Array  # how far each value may lie from the number that it stands for

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Array) -> "Rows":
        return Rows(self.values[index], self.labels[index], self.slack[index])

    def columns(self, index: Array) -> "Rows":
        return Rows(self.values[:, index], self.labels, self.slack[:, index])

    def labelled(self, label: int) -> "Rows":
        """The same rows, as if all were of one class."""
        return Rows(self.values, np.full(len(self), label), self.slack)


def stacked(first: Rows, second: Rows) -> Rows:
    """One table below another."""
    return Rows(
        np.vstack([first.values, second.values]),
        np.append(first.labels, second.labels),
        np.vstack([first.slack, second.slack]),
    )


def match(rows: Rows, known: Rows, categorical: Array) -> tuple[Array, Rows]:
    """The first known row that each row equals, label included, or -1; and the rows again.

    Equal means within the digits that the rows were written with, which become their slack.
    """
    twin, slack = first_equal(rows, known), rows.slack.copy()
    if len(rest := np.flatnonzero(twin < 0)):
        written = tolerance(rows.values[rest]) * ~categorical
        # Rounding to whole numbers would leave too little to tell rows apart by.
        allowed = np.where(written < 0.4, written, SINGLE * np.abs(rows.values[rest]))
        loose = Rows(rows.values[rest], rows.labels[rest], np.fmax(allowed, slack[rest]))
        twin[rest] = _nearest_within_slack(loose, known)
        slack[rest] = np.maximum(written, slack[rest])
    return twin, Rows(rows.values, rows.labels, slack)


def _nearest_within_slack(rows: Rows, known: Rows) -> Array:
    twin = np.full(len(rows), -1)
    for c in np.intersect1d(rows.labels, known.labels):
        asked, own = np.flatnonzero(rows.labels == c), np.flatnonzero(known.labels == c)
        centre, factor = fit_scaling(known.values[own])
        given = rows.values[asked]
        there, here = (
            np.nan_to_num((v - centre) * factor, nan=-9).clip(-1e15, 1e15)
            for v in (known.values[own], given)
        )
        best = own[search(there, here, 1, np.zeros(len(factor), dtype=bool))[0][:, 0]]
        same = agree(given, known.values[best], rows.slack[asked]).all(axis=1)
        twin[asked[same]] = best[same]
    return twin


def agree(a: Array, b: Array, slack: Array | float) -> Array:
    """Which values are within `slack` of each other, or both missing."""
    return np.asarray((np.abs(a - b) <= slack) | (np.isnan(a) & np.isnan(b)))


def first_equal(rows: Rows, known: Rows) -> Array:
    """The first known row that is exactly each row, label included, or -1."""
    first, kind = distinct_rows(
        np.vstack([np.column_stack([r.values, r.labels]) for r in (known, rows)])
    )
    twin = first[kind[len(known) :]]
    return np.where(twin < len(known), twin, -1)


def is_first(rows: Rows) -> Array:
    """Which rows repeat no earlier one."""
    return np.asarray(first_equal(rows, rows) == np.arange(len(rows)))


def occurrence(keys: Array) -> Array:
    """How many equal keys come before each one."""
    order = np.argsort(keys, kind="stable")
    result = np.empty(len(keys), dtype=np.intp)
    result[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return result
