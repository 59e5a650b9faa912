"""Penalised logistic regression on plain arrays, by Newton's method.

    minimise  sum_i weight_i * cross_entropy(B x_i, target_i)  +  ridge / 2 * |slopes|^2

With more than two classes the penalty is on every class's slopes about their mean, so that the
choice of the first class as the reference changes nothing.
"""

from itertools import combinations_with_replacement

import numpy as np

from ..limits import slabs
from ..records import Array
from .softmax import cross_entropy, later_classes

MAX_STEPS = 100
TOLERANCE = 1e-9  # on the fall in loss that a step promises, per unit of weight


def logistic_regression(
    inputs: Array, targets: Array, weights: Array, ridge: float, start: Array | None = None
) -> tuple[Array, bool]:
    """Coefficients (logits x inputs) and whether they converged. Inputs start with a row of 1s."""
    logits, width = len(targets), len(inputs)
    coupling = np.eye(logits) - (logits > 1) / (logits + 1)
    slopes = np.diag(np.append(0.0, np.full(width - 1, ridge)))
    penalty = np.einsum("ab,ij->aibj", coupling, slopes).reshape(logits * width, logits * width)

    def loss(b: Array) -> float:
        fit = np.einsum("i,i", cross_entropy(b @ inputs, targets), weights)
        return float(fit + b.ravel() @ penalty @ b.ravel() / 2)

    def slope(b: Array) -> tuple[Array, Array]:
        p = later_classes(b @ inputs)
        return p, (((p - targets) * weights) @ inputs.T).ravel() + penalty @ b.ravel()

    b = _intercepts_only(targets, weights, width) if start is None else start
    p, gradient = slope(b)
    for _ in range(MAX_STEPS):
        step = np.linalg.solve(_curvature(inputs, p, weights) + penalty, gradient).reshape(b.shape)
        if gradient @ step.ravel() <= TOLERANCE * weights.sum():
            return b - step, True
        for _ in range(40):  # halve the step until the loss falls
            p, gradient = slope(after := b - step)
            # The loss is convex, so it has fallen if it is still falling; that is cheaper to see.
            if gradient @ step.ravel() >= 0 or loss(after) < loss(b):
                break
            step = step / 2
        b = after
    return b, False


def _intercepts_only(targets: Array, weights: Array, width: int) -> Array:
    totals = np.maximum(np.append(1 - targets.sum(axis=0), targets).reshape(-1, len(weights)), 0)
    logs = np.log(totals @ weights + 1e-300)
    b = np.zeros((len(targets), width))
    b[:, 0] = logs[1:] - logs[0]
    return b


def _curvature(inputs: Array, p: Array, weights: Array) -> Array:
    logits, width = len(p), len(inputs)
    blocks = np.empty((logits, width, logits, width))
    for a, b in combinations_with_replacement(range(logits), 2):
        # The floor keeps the matrix regular when every row is predicted with certainty.
        spread = p[a] * (1 - p[a]) + 1e-12 if a == b else p[a] * p[b]
        blocks[a, :, b] = blocks[b, :, a] = (1 if a == b else -1) * _gram(inputs, spread * weights)
    return blocks.reshape(logits * width, logits * width)


def _gram(inputs: Array, weights: Array) -> Array:
    """`inputs @ diag(weights) @ inputs.T`. BLAS's symmetric product pays only for many inputs."""
    if len(inputs) > 50:
        scaled = inputs * np.sqrt(weights)
        return np.asarray(scaled @ scaled.T)
    parts = slabs(len(weights), len(inputs))
    return np.asarray(sum((inputs[:, at] * weights[at]) @ inputs[:, at].T for at in parts))
