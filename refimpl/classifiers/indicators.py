"""Letting any model see which values are missing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..data.align import as_trained, recode
from ..data.dataset import Dataset
from ..data.schema import Column, Schema
from ..randomness import Rng
from ..records import Array, record
from .adjusted import mapped
from .model import (
    Check,
    Learner,
    Model,
    Transparent,
    description,
    log_proba,
)

if TYPE_CHECKING:
    from ..c.program import Program


@record
class Indicated(Transparent):
    """A model that was given a 0/1 column for each of `gappy`, after the other columns."""

    schema: Schema
    gappy: Array
    model: Model

    def inner_rows(self, encoded: Array, model: Model) -> Array:
        widened, schema = _widen(encoded, self.schema, self.gappy)
        return recode(widened, schema, model.schema)

    def inner_data(self, data: Dataset) -> Iterator[Dataset]:
        yield _widened(as_trained(data), self.gappy)

    def probabilities(self, encoded: Array) -> Array:
        return self.model.probabilities(self.inner_rows(encoded, self.model))

    def log_probabilities(self, encoded: Array) -> Array:
        return log_proba(self.model, self.inner_rows(encoded, self.model))

    def describe(self) -> Iterator[str]:
        yield f"{len(self.gappy)} columns also have an indicator of being missing."
        yield from description(self.model)

    def mapped(self, affine: Array) -> Model | None:
        folded = mapped(self.model, affine)
        return folded and replace(self, model=folded)

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        with_gaps = [j for j, values in enumerate(x.T) if np.isnan(values).any()]
        yield "the columns with gaps are those with indicators", self.gappy.tolist() == with_gaps

    def c_form(self, c: Program) -> str:
        columns = len(self.schema.columns)
        body = f"""
            real row[{c.workspace(columns + len(self.gappy))}];
            for (int j = 0; j < {columns}; j++) row[j] = x[j];
            for (int i = 0; i < {len(self.gappy)}; i++) {{
                real value = x[gappy[i]];
                int is_missing = levels[i] < 0 ? isnan(value) : level_of(value, levels[i]) < 0;
                row[{columns} + i] = is_missing ? 1 : 0;
            }}
            {c.inner(_wider_schema(self.schema, self.gappy), self.model)}(row, p);
        """
        levels = np.where(self.schema.categorical, c.levels(self.schema), -1)[self.gappy]
        about = "The row, followed by whether each column that had gaps in training is missing."
        return c.function("indicators", about, body, gappy=self.gappy, levels=levels)


def with_indicators(learner: Learner) -> Learner:
    """A learner that also learns from where the training rows have missing values.

    Args:
        learner: `fit(data, *, rng)`. It is given a 0/1 column "NAME (missing)" for each column
            that has a gap in training.

    Returns:
        A learner, whose models take rows without those columns.
    """
    return partial(_fit, learner)


def _fit(learner: Learner, data: Dataset, *, rng: Rng) -> Indicated:
    data = as_trained(data)
    gappy = np.flatnonzero(np.isnan(data.encoded).any(axis=0))
    return Indicated(data.schema, gappy, learner(_widened(data, gappy), rng=rng))


def _widened(data: Dataset, gappy: Array) -> Dataset:
    encoded, schema = _widen(data.encoded, data.schema, gappy)
    return replace(data, encoded=encoded, schema=schema)


def _widen(encoded: Array, schema: Schema, gappy: Array) -> tuple[Array, Schema]:
    return np.vstack([encoded.T, np.isnan(encoded.T[gappy])]).T, _wider_schema(schema, gappy)


def _wider_schema(schema: Schema, gappy: Array) -> Schema:
    extra = tuple(Column(f"{schema.columns[j].name} (missing)", (0, 1)) for j in gappy)
    return replace(schema, columns=schema.columns + extra, ranges=None, missing_shares=None)
