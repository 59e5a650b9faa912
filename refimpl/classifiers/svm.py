"""The support vector machine (Cortes and Vapnik 1995) on standardised columns.

A row's weight scales its bound. More than two classes get one machine each, against the rest.
Probabilities are Platt's sigmoid of the margin, fitted on the training margins with the weights.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.one_hot import Matrix, OneHot, dense
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.design import Design, fit_design
from ..data.duplicates import merge_duplicates
from ..data.schema import Schema
from ..errors import check_choice, check_count, check_number
from ..limits import MEMORY, slabs
from ..randomness import Rng
from ..records import Array, record
from .certificates import design_matrix, design_slabs
from .kernels import Kernel
from .model import Check, over_all_classes, present_classes
from .platt import apply_sigmoids, fit_platt, one_against_rest

if TYPE_CHECKING:
    from ..c.program import Program

MAX_DEGREE = 10


@record
class Svm:
    """A machine's margin is `coefficients @ kernel(vectors, design(row)) + offset`."""

    citation: ClassVar[str] = "Cortes and Vapnik 1995; Platt 1999"
    holds_rows: ClassVar[bool] = True

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    kernel: Kernel
    support: Array  # the training row behind each vector; it stands for its duplicates too
    vectors: Array  # rows of the design matrix; none where there are `encoded_vectors`
    coefficients: Array  # machines x vectors: sign times multiplier
    offsets: Array
    sigmoids: Array  # machines x (intercept, slope)
    c: float
    tolerance: float
    gap: float
    steps: int
    converged: bool
    encoded_vectors: Array | None = None  # with many levels, the vectors keep their codes

    def dense_vectors(self) -> Array:
        """Vectors x design columns, however they are stored."""
        return dense(self._vectors())

    def _vectors(self) -> Matrix:
        if self.encoded_vectors is None:
            return self.vectors
        return self.design.compact(self.encoded_vectors)

    def margins(self, encoded: Array) -> Array:
        """Machines x rows."""
        z = self.design.compact(encoded)
        scores = self.kernel.expansion(self.coefficients, self._vectors(), z)
        return np.asarray(scores + self.offsets[:, None])

    def probabilities(self, encoded: Array) -> Array:
        p = apply_sigmoids(self.margins(encoded), self.sigmoids)
        return over_all_classes(p, self.present, self.schema)

    def describe(self) -> Iterator[str]:
        k = self.kernel
        if k.degree:
            form = f"({k.gamma:.3g} <a, b> + {k.coef0:g})^{k.degree}"
        else:
            form = f"exp(-{k.gamma:.3g} |a - b|^2)"
        yield f"SVM with kernel {form}, c {self.c:g}, and {len(self.support):,} stored rows."

    def check(self) -> None:
        if self.kernel.degree > MAX_DEGREE:
            raise ValueError("its kernel's degree is past the limit")

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        if self.support.max(initial=0) >= len(x):
            are_rows = False
        elif self.encoded_vectors is None:
            are_rows = np.allclose(self.vectors, design_matrix(self.design, x[self.support]))
        else:
            are_rows = np.allclose(self.encoded_vectors, x[self.support], equal_nan=True)
        yield "the vectors are training rows", are_rows
        if not are_rows:
            return
        # A vector's bound is that of all the rows that it stands for.
        rows = np.column_stack([np.fmin(x, np.inf) + 0.0, data.class_index])
        distinct = np.unique(rows, axis=0, return_inverse=True)[1].ravel()
        bounds = self.c * np.bincount(distinct, data.weights)[distinct[self.support]]
        positives = self.present[len(self.present) - len(self.offsets) :]
        machines = zip(positives, self.coefficients, self.offsets, self._plain_scores(x, data).T)
        for c, beta, offset, scores in machines:
            y = np.where(data.class_index == c, 1, -1)
            alpha, slack = beta * y[self.support], 1 - y * (scores + offset)
            is_inside = (alpha >= 0) & (alpha <= bounds * (1 + 1e-9))
            yield "multipliers lie within their bounds", bool(is_inside.all())
            yield "signed multipliers sum to 0", bool(abs(beta.sum()) <= 1e-7 * bounds.sum())
            hinge = self.c * data.weights @ np.maximum(slack, 0)
            gap = beta @ scores[self.support] + hinge - alpha.sum()
            # Only a row within the tolerance of the margin adds to the gap, and at most that much.
            near = data.weights @ (np.abs(slack) <= self.tolerance * 1.001)
            allowed = self.c * (self.tolerance * near + 1e-7 * data.weights.sum())
            yield "the duality gap is within the tolerance", bool(gap <= allowed)

    def _plain_scores(self, x: Array, data: Dataset) -> Array:
        """Rows x machines, from the kernel's definition and without `Kernel`'s code."""
        k, scores = self.kernel, []
        for z, _ in design_slabs(self.design, x, data):
            scores.append(np.zeros((len(z), len(self.offsets))))
            for part in slabs(len(self.support), max(z.shape), size=2**21):
                v = design_matrix(self.design, x[self.support[part]])
                if k.degree:
                    block = (k.gamma * z @ v.T + k.coef0) ** k.degree
                else:
                    squared = (z**2).sum(axis=1)[:, None] - 2 * z @ v.T + (v**2).sum(axis=1)
                    block = np.exp(-k.gamma * squared)
                scores[-1] += block @ self.coefficients[:, part].T
        return np.vstack(scores)

    def c_form(self, c: Program) -> str:
        design, used = c.design(self.schema, self.design)
        machines, width = len(self.offsets), used.sum()
        c.check_room(len(self.support) * int(width))
        if self.kernel.degree:
            term = "vector[j] * z[j]"
            kernel = f"within(pow(scale * sum + coef0, {self.kernel.degree}), HUGE_REAL)"
            settings = {"scale": self.kernel.gamma, "coef0": self.kernel.coef0}
        else:
            term, kernel = "(vector[j] - z[j]) * (vector[j] - z[j])", "exp(-scale * sum)"
            settings = {"scale": self.kernel.gamma}
        if machines == 1:
            scores = "p[0] = 0, p[1] = logit[0];"
        else:
            scores = f"for (int m = 0; m < {machines}; m++) p[m] = -log_add(0, -logit[m]);"
        body = f"""
            real z[{c.workspace(width)}] = {{0}}, logit[{machines}], lost[{machines}] = {{0}};
            {design}(x, z);
            for (int m = 0; m < {machines}; m++) logit[m] = offset[m];
            for (int i = 0; i < {self.coefficients.shape[1]}; i++, vector += {width}) {{
                real sum = 0;
                for (int j = 0; j < {width}; j++) sum += {term};
                real kernel = {kernel};
                for (int m = 0; m < {machines}; m++) {{ /* Kahan's sum, as large terms cancel */
                    real term = *coefficient++ * kernel - lost[m], total = logit[m] + term;
                    lost[m] = (total - logit[m]) - term;
                    logit[m] = total;
                }}
            }}
            {scores}
            softmax(p, {len(self.present)});
        """
        intercept, slope = self.sigmoids.T
        vectors, coefficients = self.dense_vectors(), self.coefficients.T * slope
        kernels = self.kernel(vectors, vectors[:: 1 + len(vectors) // 200])  # as at typical rows
        c.check_rounding(np.sqrt(kernels.T**2 @ coefficients**2).max(initial=0))
        return c.function(
            "svm",
            "A support vector machine, with Platt's sigmoid taken into its coefficients.",
            body,
            vector=vectors[:, used],
            coefficient=coefficients,
            offset=intercept + slope * self.offsets,
            **settings,
        )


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
    """Fit a support vector machine on standardised columns, by SMO.

    Args:
        data: the training rows.
        kernel: "polynomial", `(gamma * <a, b> + coef0) ** degree`; "linear"; or "rbf",
            `exp(-gamma * |a - b|^2)`.
        degree: of the polynomial.
        c: the cost of a unit of slack. A row's weight multiplies it.
        gamma: by default 1 / columns, counting one for each level.
        coef0: the polynomial's constant.
        tolerance: the largest violation of the KKT conditions that is left.
        fast_start: give SMO a start that leaves it little to do. False is plain SMO.
        memory: bytes for kernel rows. The fast start may take four times as much.
        rng: unused; every learner takes it.

    Returns:
        The model. It holds its support vectors, which are training rows.

    >>> model = ri.fit_svm(ri.dataset([[0], [1], [3], [4]], [0, 0, 1, 1]), kernel="linear", c=10)
    >>> model.support.tolist(), ri.margins(model, [[1], [3]]).round(2).tolist()
    ([1, 2], [-1.0, 1.0])
    """
    from .svm_solver import solver  # scoring does without it

    check_number("c", c)
    check_number("tolerance", tolerance)
    check_count("memory", memory)
    data = as_trained(data)
    design = fit_design(data)
    function = _kernel(kernel, degree, 1 / len(design.source) if gamma is None else gamma, coef0)
    data, first, _ = merge_duplicates(data)
    z = design.compact(data.encoded)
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
        vectors=dense(z[:0] if isinstance(z, OneHot) else z[used]),
        coefficients=coefficients[:, used],
        offsets=np.array([s.offset for s in solutions]),
        sigmoids=np.reshape(sigmoids, (-1, 2)),
        c=float(c),
        tolerance=float(tolerance),
        gap=max((s.gap for s in solutions), default=0.0),
        steps=sum(s.steps for s in solutions),
        converged=all(s.converged for s in solutions),
        encoded_vectors=data.encoded[used] if isinstance(z, OneHot) else None,
    )


def _kernel(name: str, degree: int, gamma: float, coef0: float) -> Kernel:
    check_choice("kernel", name, ("polynomial", "linear", "rbf"))
    check_count("degree", degree)
    check_number("degree", degree, most=MAX_DEGREE)
    check_number("gamma", gamma, most=1e6)
    check_number("coef0", coef0, most=1e6, zero=True)
    if name == "linear":
        return Kernel(1, 1.0, 0.0)
    return Kernel(int(degree) if name == "polynomial" else 0, float(gamma), float(coef0))
