"""A perceptron with one hidden layer, trained by backpropagation and Adam (Kingma and Ba 2015).

    minimise  (sum_i weight_i * cross_entropy_i + ridge / 2 * |connections|^2) / total weight

Shapes: n rows, d inputs, h hidden units and m = classes - 1 logits. The first input is always 1,
so the first row of `w1` is the hidden layer's bias. Any array may have a leading axis, along which
`@` runs a stack of networks at once; each learns in a stack what it would alone.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .adam import adam
from .arrays import Array
from .one_hot import Matrix, OneHot
from .softmax import cross_entropy, expected

LEAST_PROGRESS = 1e-4


class Epoch(NamedTuple):
    """One pass over the rows, in a fresh order."""

    x: Matrix  # [n, d]
    y: Array  # [n, m]
    weights: Array  # [n, 1]: those of a batch sum to about 1
    learning_rate: float


class Network(NamedTuple):
    w1: Array  # [d, h]
    w2: Array  # [h, m]
    b2: Array  # [1, m]


def forward(net: Network, x: Matrix) -> tuple[Array, Array]:
    """The hidden layer and the logits."""
    hidden = x @ net.w1  # [n, d] -> [n, h]
    np.tanh(hidden, out=hidden)
    return hidden, hidden @ net.w2 + net.b2  # [n, h] -> [n, m]


def backward(net: Network, x: Matrix, y: Array, weights: Array) -> tuple[Network, Array]:
    """The gradient of the weighted cross-entropy, by the chain rule; and the logits."""
    hidden, logits = forward(net, x)
    d_logits = weights * (expected(logits) - y)  # [n, m]
    d_w2, d_b2 = hidden.mT @ d_logits, d_logits.sum(axis=-2, keepdims=True)
    hidden **= 2
    slope = np.subtract(1, hidden, out=hidden)  # tanh' = 1 - tanh^2: [n, h]
    if y.shape[-1] != 1 or isinstance(x, OneHot):
        d_w1 = x.mT @ (d_logits @ net.w2.mT * slope)
    else:  # the same with one logit, in an order that spares two [n, h] products
        d_w1 = (x * d_logits).mT @ slope * net.w2.mT
    return Network(d_w1, d_w2, d_b2), logits


def initial(d: int, h: int, y: Array, rng: np.random.Generator) -> Network:
    """Glorot's weights. The output starts at the class shares, so no epoch is spent on those."""

    def glorot(inputs: int, outputs: int) -> Array:
        return rng.uniform(-1, 1, (outputs, inputs)).T * math.sqrt(6 / (inputs + outputs))

    log_odds = np.log(y.sum(axis=0, keepdims=True) / (len(y) - y.sum()))
    return Network(glorot(d, h), glorot(h, y.shape[1]), log_odds)


def train(
    start: Network, epochs: Iterable[Epoch], batches: Sequence[slice], decay: Array, patience: int
) -> tuple[Network, Array]:
    """Train a stack. `decay` is each network's ridge / total weight.

    A network stops once `patience` epochs have not lowered its loss. Returns the networks, and
    their losses [epochs, stack], which are NaN after the stop.
    """
    theta = _flat(start)  # [stack, parameters], so that Adam treats them all at once
    net, step = _views(theta, start), adam(theta)
    decay = decay[:, None] * _flat(_is_connection(start))
    final, active, curve = theta.copy(), np.ones(len(theta), dtype=bool), []
    for x, y, weights, learning_rate in epochs:
        logits = np.empty((len(theta), *y.shape[-2:]), dtype=theta.dtype)
        for rows in batches:
            gradient, logits[:, rows] = backward(net, x[..., rows, :], y[:, rows], weights[:, rows])
            step(_flat(gradient) + decay * theta, learning_rate)
        loss = np.vecdot(cross_entropy(logits, y), weights[..., 0]) / len(batches)
        curve.append(np.where(active, loss + np.vecdot(decay, theta**2) / 2, np.nan))
        final[active] = theta[active]
        if len(curve) > patience:
            active &= progress(np.array(curve), patience) >= LEAST_PROGRESS
        if not active.any():
            break
    return _views(final, start), np.array(curve, dtype=float)


def progress(curve: Array, window: int) -> Array:
    """By how much the last `window` epochs improved on the best loss before them."""
    return np.asarray(curve[:-window].min(axis=0) - curve[-window:].min(axis=0))


def _is_connection(net: Network) -> Network:
    mask = Network(np.ones_like(net.w1), np.ones_like(net.w2), np.zeros_like(net.b2))
    mask.w1[:, 0] = 0
    return mask


def _flat(net: Network) -> Array:
    return np.concatenate([layer.reshape(len(layer), -1) for layer in net], axis=1)


def _views(theta: Array, like: Network) -> Network:
    parts = np.split(theta, np.cumsum([like.w1[0].size, like.w2[0].size]), axis=1)
    return Network(*(part.reshape(layer.shape) for part, layer in zip(parts, like)))
