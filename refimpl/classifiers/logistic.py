"""Ridge logistic regression on standardised columns; multinomial for more than two classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.logistic import Fit, logistic_regression
from ..algorithms.logistic_large import row_space, truncated_step
from ..algorithms.softmax import from_logits
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.schema import Schema
from ..errors import check_number
from ..randomness import Rng
from ..records import Array, record
from ..text import aligned
from .certificates import design_slabs, loss_and_errors
from .logits import by_slabs, log_probabilities_of, sparing_blas
from .model import Check, over_all_classes, present_classes

if TYPE_CHECKING:
    from ..c.program import Program

FEW_COLUMNS, FEW_COEFFICIENTS = 100, 300  # past either, conjugate gradients beat the Hessian
FEW_ROWS = 500  # past this, they also beat finding the rows' space


@record
class Logistic:
    """Log odds against the first class: `intercept + slopes @ design(row)`."""

    citation: ClassVar[str] = "le Cessie and van Houwelingen 1992"

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    coefficients: Array  # later present classes x (intercept, design columns)
    ridge: float
    converged: bool
    whole_columns: tuple[int, ...] = ()  # the numeric columns whose real values were all whole

    def logits(self, encoded: Array) -> Array:
        """Rows x later present classes."""
        b, w = self.coefficients[:, 0], self.coefficients[:, 1:].T
        return by_slabs(lambda x: sparing_blas(x) @ w + b, self.design, encoded)

    def probabilities(self, encoded: Array) -> Array:
        return over_all_classes(from_logits(self.logits(encoded)).T, self.present, self.schema)

    def log_probabilities(self, encoded: Array) -> Array:
        return log_probabilities_of(self.logits(encoded), self.present, self.schema)

    def mapped(self, affine: Array) -> Logistic | None:
        """The model whose log odds are `affine @ (1, these)`; None if a class had no rows."""
        if len(self.present) < len(self.schema.classes):
            return None
        coefficients = affine[:, 1:] @ self.coefficients
        coefficients[:, 0] += affine[:, 0]
        return replace(self, coefficients=coefficients)

    def describe(self) -> Iterator[str]:
        classes, (first, *later) = self.schema.classes, self.present.tolist()
        pairs, sign = [(c, first) for c in later], 1
        if self.schema.positive_index == 0 and later:
            pairs, sign = [(first, later[0])], -1
        rows = [["column", "for", *(f"{classes[a]} vs {classes[b]}" for a, b in pairs)]]
        for name, change, log_ratios in self._contrasts():
            ratios = np.exp((sign * log_ratios).clip(-700, 700))
            rows.append([name, change, *(f"{ratio:#.4g}" for ratio in ratios)])
        intercepts = ", ".join(f"{b:.5g}" for b in sign * self._intercepts() + 0.0)
        yield f"Ridge logistic regression, penalty {self.ridge:g}."
        yield f"Intercept: {intercepts} (log odds with every number 0 and every reference level)."
        yield "Odds ratios (shrunk by the penalty):"
        yield aligned(rows, left=2)

    def _intercepts(self) -> Array:
        """The logits where numbers are 0, flags at their first level and others at the usual."""
        design, row = self.design, np.zeros(len(self.design.source))
        for own in design.columns_of_each():
            if len(own) > 1:
                row[own[design.centre[own].argmax()]] = 1
        z = (row - design.centre) * design.factor
        return np.asarray(self.coefficients[:, 0] + self.coefficients[:, 1:] @ z)

    def _contrasts(self) -> Iterator[tuple[str, str, Array]]:
        """Each column's name, a change in it, and what that adds to the logits."""
        design = self.design
        slopes = self.coefficients[:, 1:] * design.factor  # for each unit of the column
        whole = set(self.whole_columns)
        for j, (column, own) in enumerate(zip(self.schema.columns, design.columns_of_each())):
            if not design.factor[own].any():
                continue
            if (levels := column.levels) is None:
                step = _natural_step(1 / design.factor[own[0]], whole=j in whole)
                yield column.name, f"+{step:g}", slopes[:, own[0]] * step
            elif len(own) == 1:
                yield column.name, f"{levels[1]} vs {levels[0]}", slopes[:, own[0]]
            else:
                usual = design.centre[own].argmax()
                for code in np.delete(np.arange(len(own)), usual):
                    difference = slopes[:, own[code]] - slopes[:, own[usual]]
                    yield column.name, f"{levels[code]} vs {levels[usual]}", difference

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        b, w = self.coefficients[:, 0], self.coefficients[:, 1:]
        mean_slopes = w.sum(axis=0) / (len(w) + 1) if len(w) > 1 else 0
        gradient = np.column_stack([0 * b, self.ridge * (w - mean_slopes)])
        for z, part in design_slabs(self.design, x, data):
            _, errors = loss_and_errors(z @ w.T + b, self.present, part)
            gradient += np.column_stack([errors.sum(axis=0), errors.T @ z])
        yield "the gradient is 0", bool((np.abs(gradient) < 1e-6 * data.weights.sum()).all())

    def c_form(self, c: Program) -> str:
        body = f"""
            p[0] = 0;
            {c.linear(self.schema, self.design, self.coefficients)}(x, p + 1);
            softmax(p, {len(self.present)});
        """
        return c.function("logistic", "Log odds against the first class, then probabilities.", body)


def _natural_step(spread: float, *, whole: bool) -> float:
    """The largest power of ten within a standard deviation, and 1 for a count or an age."""
    if whole and spread < 100:
        return 1
    return float(10 ** np.floor(np.log10(spread)))


def _whole_columns(data: Dataset) -> tuple[int, ...]:
    def is_whole(values: Array) -> Array:
        return ~(values > np.floor(values))  # as a missing value is

    candidates = np.flatnonzero(~data.categorical & is_whole(data.encoded[data.real.argmax()]))
    values = data.encoded.T[candidates]
    return tuple(candidates[is_whole(values).all(axis=1, where=data.real)].tolist())


def fit_logistic(data: Dataset, *, ridge: float = 1.0, rng: Rng = None) -> Logistic:
    """Fit ridge logistic regression on standardised columns.

    Args:
        data: the training rows.
        ridge: the penalty is `ridge / 2 * |slopes|^2`, beside the summed loss.
        rng: unused; every learner takes it.

    Returns:
        The model. `describe` gives its intercept and odds ratios.

    >>> model = ri.fit_logistic(ri.dataset([[1], [2], [3], [4]], [0, 0, 1, 1]))
    >>> ri.predict_proba(model, [[1], [4]]).round(2).tolist()
    [[0.78, 0.22], [0.22, 0.78]]
    """
    check_number("ridge", ridge)
    data = as_trained(data)
    design = fit_design(data)
    solve, coefficients = solver(design, data, ridge)
    theta, converged = solve(data.weights)
    present = np.flatnonzero(data.counts)
    fitted = coefficients(theta), float(ridge), converged
    return Logistic(data.schema, design, present, *fitted, _whole_columns(data))


def solver(
    design: Design, data: Dataset, ridge: float
) -> tuple[Callable[..., Fit], Callable[[Array], Array]]:
    """`solve(weights, start=)` by the way that suits the table's shape, and `coefficients(theta)`.

    The second is needed because a wide table's theta is in the space of its rows.
    """
    x, y = design.compact(data.encoded, few_levels=1), present_classes(data)[1][1:].T
    widths, basis = np.bincount(design.source), None
    z = x
    if isinstance(x, np.ndarray) and len(x) < min(x.shape[1], FEW_ROWS):
        z, basis = row_space(x)
        widths = np.ones(z.shape[1], dtype=int)
    solve = partial(logistic_regression, z, y, ridge=ridge)
    if z.shape[1] > min(FEW_COLUMNS, FEW_COEFFICIENTS // max(y.shape[1], 1)):
        solve = partial(solve, newton_step=partial(truncated_step, widths=widths))

    def coefficients(theta: Array) -> Array:
        slopes = theta[1:] if basis is None else x.T @ (basis @ theta[1:])
        return np.column_stack([theta[0], slopes.T])

    return solve, coefficients
