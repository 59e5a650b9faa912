"""Naive Bayes on a table's numeric and categorical columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.naive_bayes import (
    LEAST_VARIANCE,
    Parameters,
    estimate,
    log_joint,
    sufficient_statistics,
)
from ..algorithms.softmax import log_softmax, softmax
from ..data.align import as_trained
from ..data.dataset import Dataset, real_rows
from ..data.design import FARTHEST, fit_scaling, standardise
from ..data.schema import Schema
from ..data.values import slots
from ..errors import check_number
from ..randomness import Rng
from ..records import Array, record
from ..text import aligned
from .model import Check

if TYPE_CHECKING:
    from ..c.program import Program


@record
class NaiveBayes:
    """Means and variances are in standard units: `(value - centre) * factor`."""

    citation: ClassVar[str] = "John and Langley 1995"

    schema: Schema
    centre: Array
    factor: Array
    prior: Array
    mean: Array  # classes x numeric columns
    variance: Array
    tables: tuple[Array, ...]  # for each categorical column, classes x levels
    pseudo_count: float

    def probabilities(self, encoded: Array) -> Array:
        return softmax(self._log_joint(encoded))

    def log_probabilities(self, encoded: Array) -> Array:
        return log_softmax(self._log_joint(encoded))

    def _log_joint(self, encoded: Array) -> Array:
        x, codes, _ = _inputs(encoded, self.schema, self.centre, self.factor)
        return log_joint(Parameters(self.prior, self.mean, self.variance, self.tables), x, codes)

    def describe(self) -> Iterator[str]:
        numeric = [column for column in self.schema.columns if column.levels is None]
        categorical = [column for column in self.schema.columns if column.levels is not None]
        sd = np.divide(1, self.factor, out=np.zeros(len(self.factor)), where=self.factor > 0)
        means, spreads = self.centre + self.mean * sd, np.sqrt(self.variance) * sd
        rows = [["", *map(str, self.schema.classes)], ["prior", *(f"{p:.3f}" for p in self.prior)]]
        for column, mean, spread in zip(numeric, means.T, spreads.T):
            rows.append([column.name, *(f"{m:.4g} ({s:.3g})" for m, s in zip(mean, spread))])
        for column, table in zip(categorical, self.tables):
            for level, shares in zip(column.levels or (), table.T):
                rows.append([f"{column.name} = {level}", *(f"{p:.3f}" for p in shares)])
        yield "Naive Bayes. In each class, mean (SD) or the share of a level:"
        yield aligned(rows)

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        yield (
            "the prior is the class shares",
            np.allclose(self.prior, data.totals / data.weights.sum()),
        )
        z = (x[:, ~data.categorical] - self.centre) * self.factor
        moments_hold = True
        for c, (mean, variance) in enumerate(zip(self.mean, self.variance)):
            rows = data.rows_of(c)
            deviations, weights = np.nan_to_num(z[rows] - mean), data.weights[rows]
            n, squares = weights @ ~np.isnan(z[rows]), weights @ deviations**2
            is_floor = (variance <= LEAST_VARIANCE) & (squares <= variance * n + 1e-9)
            fits = np.isclose(squares, variance * n) | is_floor | (self.factor == 0)
            moments_hold &= bool((fits & (np.abs(weights @ deviations) <= 1e-7 * (1 + n))).all())
        yield "means and variances are the rows'", moments_hold
        for codes, table in zip(x.T[data.categorical], self.tables):
            known, counts = ~np.isnan(codes), np.full(table.shape, self.pseudo_count)
            cells = data.class_index[known], codes[known].astype(int)
            np.add.at(counts, cells, data.weights[known])
            totals = counts.sum(axis=1, keepdims=True)
            yield "tables equal the counts", np.allclose(table * totals, counts)

    def c_form(self, c: Program) -> str:
        classes, is_coded = len(self.prior), self.schema.categorical
        varies = self.factor != 0
        body = f"""
            for (int k = 0; k < {classes}; k++) p[k] = log_prior[k];
            for (int i = 0; i < {varies.sum()}; i++) {{
                if (isnan(x[numeric[i]])) continue;
                real z = standardised(x[numeric[i]], centre[i], factor[i]), first = 0;
                for (int k = 0, at = i * {classes}; k < {classes}; k++, at++) {{
                    real log_density = log_peak[at] - (z - mean[at]) * (z - mean[at]) * decay[at];
                    if (k == 0) first = log_density;
                    p[k] += log_density - first; /* only differences matter, and they stay small */
                }}
            }}
            for (int i = 0; i < {is_coded.sum()}; i++) {{
                int level = level_of(x[coded[i]], levels[i]);
                if (level >= 0)
                    for (int k = 0; k < {classes}; k++) p[k] += log_table[level * {classes} + k];
                log_table += levels[i] * {classes};
            }}
            softmax(p, {classes});
        """
        with np.errstate(divide="ignore"):
            log_prior = np.log(self.prior)
        return c.function(
            "naive_bayes",
            "Naive Bayes, in logarithms. A missing value drops out.",
            body,
            log_prior=log_prior,
            numeric=np.flatnonzero(~is_coded)[varies],
            centre=self.centre[varies],
            factor=self.factor[varies],
            mean=self.mean.T[varies],
            log_peak=-np.log(self.variance.T[varies]) / 2,
            decay=1 / (2 * self.variance.T[varies]),
            coded=np.flatnonzero(is_coded),
            levels=c.levels(self.schema)[is_coded],
            log_table=np.log(np.hstack([np.empty((classes, 0)), *self.tables])).T,
        )


def fit_naive_bayes(data: Dataset, *, pseudo_count: float = 1.0, rng: Rng = None) -> NaiveBayes:
    """Fit naive Bayes: a Gaussian for each numeric column, and frequencies for each category.

    Args:
        data: the training rows. A missing value drops out of the product.
        pseudo_count: added to the count of each level in each class.
        rng: unused; every learner takes it.

    Returns:
        The model.

    >>> model = ri.fit_naive_bayes(ri.dataset([["cough"], ["cough"], ["none"]], [1, 1, 0]))
    >>> ri.predict_proba(model, [["cough"]]).round(2).tolist()
    [[0.18, 0.82]]
    """
    check_number("pseudo_count", pseudo_count)
    data = as_trained(data)
    centre, factor = fit_scaling(real_rows(data).encoded[:, ~data.categorical])
    parameters = estimate(sums(data, centre, factor), pseudo_count)
    return NaiveBayes(data.schema, centre, factor, *parameters, float(pseudo_count))


def sums(data: Dataset, centre: Array, factor: Array) -> list[Array]:
    """The sufficient statistics of some rows, under a scaling."""
    inputs = _inputs(data.encoded, data.schema, centre, factor)
    return sufficient_statistics(*inputs, data.class_index, data.weights, len(data.classes))


def _inputs(
    encoded: Array, schema: Schema, centre: Array, factor: Array
) -> tuple[Array, Iterator[Array], list[int]]:
    """The numbers in standard units, each category's codes, and how many levels each has."""
    categorical = schema.categorical
    x = encoded.T[~categorical].T
    standardise(x, centre, factor, out=x).clip(-FARTHEST, FARTHEST, out=x)
    columns = np.flatnonzero(categorical)
    levels = [len(schema.columns[j].levels or ()) for j in columns]
    return x, (slots(encoded[:, j], size) for j, size in zip(columns, levels)), levels
