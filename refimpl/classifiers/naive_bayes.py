"""Naive Bayes: in each class a Gaussian per numeric column and smoothed frequencies per category.

A missing value drops out of the product. A variance is at least a fixed share of its own column's,
so no column's units affect another's.
"""

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset, real_rows
from ..data.design import FARTHEST, fit_scaling, is_tame, standardise
from ..data.schema import Schema
from ..data.values import slots
from ..errors import check_number
from ..randomness import Rng
from ..records import Array, record
from .softmax import softmax

LEAST_VARIANCE = 1e-4


@record
class NaiveBayes:
    """Means and variances are in standard units: `(value - centre) * factor`."""

    schema: Schema
    centre: Array
    factor: Array
    prior: Array
    mean: Array  # classes x numeric columns
    variance: Array
    tables: tuple[Array, ...]  # for each categorical column, classes x levels
    pseudo_count: float

    def probabilities(self, encoded: Array) -> Array:
        z, known = numeric_part(encoded, self.schema, self.centre, self.factor)
        precision = 1 / self.variance
        constant = np.log(precision) - self.mean**2 * precision
        scores = (self.mean * precision) @ z.T
        scores -= (precision / 2) @ np.square(z, out=z).T
        scores += constant.sum(axis=1)[:, None] / 2 if known is None else constant @ known.T / 2
        for table, j in zip(self.tables, np.flatnonzero(self.schema.categorical)):
            logs = np.hstack([np.log(table), np.zeros((len(table), 1))])
            scores += logs.take(slots(encoded[:, j], table.shape[1]), axis=1)
        with np.errstate(divide="ignore"):
            return softmax(scores + np.log(self.prior)[:, None]).T


def fit_naive_bayes(data: Dataset, *, pseudo_count: float = 1.0, rng: Rng = None) -> NaiveBayes:
    """Fit, adding `pseudo_count` to the count of each level in each class."""
    check_number("pseudo_count", pseudo_count)
    data = as_trained(data)
    centre, factor = fit_scaling(_numeric(real_rows(data).encoded, data.schema))
    return from_sums(sums(data, centre, factor), data.schema, centre, factor, pseudo_count)


def sums(data: Dataset, centre: Array, factor: Array) -> list[Array]:
    """All that the model needs from the rows. These add up, so a row can be taken out again."""
    classes = len(data.classes)
    member = (data.class_index == np.arange(classes)[:, None]) * data.weights
    totals = member.sum(axis=1)
    z, known = numeric_part(data.encoded, data.schema, centre, factor)
    seen = np.outer(totals, np.ones(z.shape[1])) if known is None else member @ known
    result = [totals, seen, member @ z, member @ np.square(z, out=z)]
    for column, codes in zip(data.schema.columns, data.encoded.T):
        if column.levels is not None:
            size = len(column.levels)
            cell = slots(codes, size) * classes + data.class_index
            counts = np.bincount(cell, data.weights, (size + 1) * classes)
            result.append(counts.reshape(size + 1, classes)[:size].T)
    return result


def from_sums(
    sums: list[Array], schema: Schema, centre: Array, factor: Array, pseudo_count: float
) -> NaiveBayes:
    """The model that those sums imply."""
    totals, seen, first, second, *counts = sums
    # A class with no value in a column takes the column's overall distribution.
    has_values = seen > 1e-13
    seen = np.where(has_values, seen, 1)
    mean = np.where(has_values, first / seen, 0)
    variance = np.where(has_values & (factor > 0), second / seen - mean**2, 1)
    tables = tuple((n + pseudo_count) / (n + pseudo_count).sum(1, keepdims=True) for n in counts)
    prior = np.maximum(totals, 0) / totals.sum()
    variance = np.maximum(variance, LEAST_VARIANCE)
    return NaiveBayes(schema, centre, factor, prior, mean, variance, tables, float(pseudo_count))


def numeric_part(
    encoded: Array, schema: Schema, centre: Array, factor: Array
) -> tuple[Array, Array | None]:
    """Standardised numeric columns with 0 for missing, and which are known (None if all are)."""
    z = standardise(_numeric(encoded, schema), centre, factor)
    if is_tame(z):
        return z, None
    known = ~np.isnan(z)
    return np.where(known, z.clip(-FARTHEST, FARTHEST), 0), known.astype(float)


def _numeric(encoded: Array, schema: Schema) -> Array:
    categorical = schema.categorical
    return encoded.T[~categorical].T if categorical.any() else encoded
