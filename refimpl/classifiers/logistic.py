"""Ridge logistic regression on standardised columns; multinomial for more than two classes."""

from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.schema import Schema
from ..errors import InputError, check_number
from ..randomness import Rng
from ..records import Array, record
from .model import in_slabs, over_all_classes, present_classes
from .newton import logistic_regression
from .softmax import from_logits, with_ones

MAX_COEFFICIENTS = 8_000  # Newton's method solves a square system of this size


@record
class Logistic:
    """Log odds against the first class: `intercept + slopes @ design(row)`."""

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    coefficients: Array  # later present classes x (intercept, design columns)
    ridge: float
    converged: bool

    def probabilities(self, encoded: Array) -> Array:
        p = in_slabs(self._present_classes, encoded, len(self.design.source))
        return over_all_classes(p, self.present, self.schema)

    def _present_classes(self, encoded: Array) -> Array:
        intercepts, slopes = self.coefficients[:, :1], self.coefficients[:, 1:]
        return from_logits(intercepts + slopes @ self.design(encoded).T)


def fit_logistic(data: Dataset, *, ridge: float = 1.0, rng: Rng = None) -> Logistic:
    """Fit with the penalty `ridge / 2 * |slopes|^2` beside the summed loss."""
    check_number("ridge", ridge)
    data = as_trained(data)
    design = fit_design(data)
    present, targets = present_classes(data)
    if (size := (len(present) - 1) * (len(design.source) + 1)) > MAX_COEFFICIENTS:
        raise InputError(f"logistic needs {size:,} coefficients; the limit is {MAX_COEFFICIENTS:,}")
    inputs = with_ones(design(data.encoded))
    coefficients, converged = logistic_regression(inputs, targets[1:], data.weights, ridge)
    return Logistic(data.schema, design, present, coefficients, float(ridge), converged)
