"""The model that `fit_best` returns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..data.schema import Schema
from ..records import Array, record
from .adjusted import mapped
from .model import Model, Transparent, description, log_proba

if TYPE_CHECKING:
    from ..c.program import Program


@record
class Selected(Transparent):
    """The chosen model. It holds no score: the winner's own would flatter it."""

    sampler: str
    classifier: str
    model: Model

    @property
    def schema(self) -> Schema:
        return self.model.schema

    def probabilities(self, encoded: Array) -> Array:
        return self.model.probabilities(encoded)

    def log_probabilities(self, encoded: Array) -> Array:
        return log_proba(self.model, encoded)

    def describe(self) -> Iterator[str]:
        return description(self.model)

    def mapped(self, affine: Array) -> Model | None:
        return mapped(self.model, affine)

    def c_form(self, c: Program) -> str:
        return c.model(self.model)
