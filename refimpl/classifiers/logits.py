"""What the models on a design matrix share in prediction."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..algorithms.one_hot import Matrix, OneHot
from ..algorithms.softmax import as_scores, log_softmax
from ..data.design import Design
from ..data.schema import Schema
from ..limits import slabs
from ..records import Array
from .model import product


class _SparingBlas(np.ndarray):
    def __matmul__(self, other: Array) -> Array:  # type: ignore[override]
        return product(np.asarray(self), np.asarray(other)).view(_SparingBlas)


def sparing_blas(x: Matrix) -> Matrix:
    """The same matrix, whose `@` is `product`: a few rows are then scored in little memory."""
    return (
        replace(x, numbers=x.numbers.view(_SparingBlas))
        if isinstance(x, OneHot)
        else x.view(_SparingBlas)
    )


def by_slabs(
    function: Callable[[Matrix], Array], design: Design, encoded: Array, units: int = 1
) -> Array:
    """A function of the design's rows, taken in slabs. It makes `units` numbers for each row."""
    least = 4096 if design.has_many_levels else 64  # each product goes through all the levels
    parts = slabs(max(len(encoded), 1), max(encoded.shape[1], units), least)
    results = [function(design.compact(encoded[part], few_levels=1)) for part in parts]
    return np.asarray(np.concatenate(results))


def log_probabilities_of(logits: Array, present: Array, schema: Schema) -> Array:
    """Rows x all classes, from the logits of those `present`. A class never seen gets -inf."""
    log_p = np.full((len(logits), len(schema.classes)), -np.inf)
    log_p[:, present] = log_softmax(as_scores(logits))
    return log_p
