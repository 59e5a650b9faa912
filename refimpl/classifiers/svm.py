"""The support vector machine (Cortes and Vapnik 1995) on standardised columns.

A row's weight scales its bound. More than two classes get one machine each, against the rest.
Probabilities are Platt's sigmoid of the margin, fitted on the training margins with the weights.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from ..data.align import as_trained, encode
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.duplicates import merge_duplicates
from ..data.schema import Schema
from ..errors import InputError, check_choice, check_count, check_number
from ..limits import MEMORY
from ..randomness import Rng
from ..records import Array, record
from .kernels import Kernel
from .model import over_all_classes, present_classes
from .platt import apply_sigmoids, fit_platt, one_against_rest
from .smo import Solution, smo
from .svm_finish import ROUGH_GAPS, active_set_start
from .svm_start import OFFSET_SCALE, newton_start

MAX_DEGREE = 10
FEW_FEATURES = 200  # up to here, Newton steps are always cheap
MOST_FEATURES = 700  # past this, Newton steps cost more than the SMO steps that they save

Solver = Callable[[Array, Array, Array | None], Solution]


@record
class Svm:
    """A machine's margin is `coefficients @ kernel(vectors, design(row)) + offset`."""

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    kernel: Kernel
    support: Array  # the training row behind each vector; it stands for its duplicates too
    vectors: Array
    coefficients: Array  # machines x vectors: sign times multiplier
    offsets: Array
    sigmoids: Array  # machines x (intercept, slope)
    c: float
    tolerance: float
    gap: float
    steps: int
    converged: bool

    def margins(self, encoded: Array) -> Array:
        """Machines x rows."""
        scores = self.kernel.expansion(self.coefficients, self.vectors, self.design(encoded))
        return np.asarray(scores + self.offsets[:, None])

    def probabilities(self, encoded: Array) -> Array:
        p = apply_sigmoids(self.margins(encoded), self.sigmoids)
        return over_all_classes(p, self.present, self.schema)


def fit_svm(
    data: Dataset,
    *,
    kernel: str = "polynomial",
    degree: int = 2,
    c: float = 1.0,
    gamma: float | None = None,
    coef0: float = 1.0,
    tolerance: float = 1e-3,
    fast_start: bool = True,
    memory: int = MEMORY,
    rng: Rng = None,
) -> Svm:
    """Fit with a "polynomial", "linear" or "rbf" kernel. `gamma` is 1 / columns by default."""
    check_number("c", c)
    check_count("memory", memory)
    data = as_trained(data)
    design = fit_design(data)
    function = _kernel(kernel, degree, 1 / len(design.source) if gamma is None else gamma, coef0)
    data, first, _ = merge_duplicates(data)
    z = design(data.encoded)
    present, targets = present_classes(data)
    sides = one_against_rest(targets)
    signs = 2.0 * sides - 1
    solve = solver(function, z, tolerance, fast_start=fast_start, memory=memory)
    solutions = [solve(y, c * data.weights, None) for y in signs]
    coefficients = signs * np.reshape([s.multipliers for s in solutions], signs.shape)
    used = np.flatnonzero(coefficients.any(axis=0))
    sigmoids = [
        fit_platt(s.margins[None], np.array([~side, side]), data.weights)
        for s, side in zip(solutions, sides)
    ]
    return Svm(
        data.schema,
        design,
        present,
        function,
        support=first[used],
        vectors=z[used],
        coefficients=coefficients[:, used],
        offsets=np.array([s.offset for s in solutions]),
        sigmoids=np.reshape(sigmoids, (-1, 2)),
        c=float(c),
        tolerance=float(tolerance),
        gap=max((s.gap for s in solutions), default=0.0),
        steps=sum(s.steps for s in solutions),
        converged=all(s.converged for s in solutions),
    )


def margins(model: Svm, x: Any) -> Array:
    """Raw margins: one per row, positive towards the second class; or rows x classes."""
    if not isinstance(model, Svm):
        raise InputError(f"margins needs a model from fit_svm, not {type(model).__name__}")
    values = model.margins(encode(x, model.schema))
    return np.asarray(values[0]) if len(values) == 1 else values.T


def _kernel(name: str, degree: int, gamma: float, coef0: float) -> Kernel:
    check_choice("kernel", name, ("polynomial", "linear", "rbf"))
    check_count("degree", degree)
    check_number("degree", degree, most=MAX_DEGREE)
    check_number("gamma", gamma, most=1e6)
    check_number("coef0", coef0, most=1e6, zero=True)
    if name == "linear":
        return Kernel(1, 1.0, 0.0)
    return Kernel(int(degree) if name == "polynomial" else 0, float(gamma), float(coef0))


def solver(
    kernel: Kernel, z: Array, tolerance: float, *, fast_start: bool = True, memory: int = MEMORY
) -> Solver:
    """`solve(signs, bounds, multipliers of a similar problem or None)` for these rows."""
    check_number("tolerance", tolerance)
    left, right = kernel.left(z), kernel.right(z)
    diagonal = kernel.of_products(np.einsum("ij,ji->i", left, right))
    size = kernel.feature_count(z.shape[1])
    can_start = fast_start and size <= min(MOST_FEATURES, 4 * memory / (8 * len(z)))

    @cache
    def features() -> Array:
        result = kernel.features(z)
        result[0] = OFFSET_SCALE
        return result

    @lru_cache(maxsize=max(2, memory // (8 * len(z) + 256)))
    def row(i: int) -> Array:
        return kernel.of_products(left[i] @ right)

    def solve(signs: Array, bounds: Array, near: Array | None) -> Solution:
        run = partial(smo, row, signs, bounds, diagonal=diagonal)
        # SMO's steps grow with the smaller class and its bounds, Newton's cost with the features.
        smaller = np.bincount(signs > 0, np.maximum(bounds, 1), 2).min()
        if can_start and (near is not None or size <= max(FEW_FEATURES, 2 * smaller)):
            alpha, margins = newton_start(features(), signs, bounds, tolerance, near)
            return run(start=alpha, scores=margins, tolerance=tolerance)
        start, scores, steps = None, None, 0
        for gap in [*(g for g in ROUGH_GAPS if fast_start and g > tolerance), tolerance]:
            found = run(start=start, scores=scores, tolerance=gap)
            steps += found.steps
            if found.gap <= tolerance or not found.converged:
                break
            start, scores = active_set_start(kernel, z, diagonal, signs, bounds, found, memory)
        return replace(found, steps=steps)

    return solve
