"""Backpropagation and Adam (Kingma and Ba 2015) for a stack of one-hidden-layer networks.

Each network minimises

    (sum_i weight_i * cross_entropy_i + ridge / 2 * |connections|^2) / total weight

with its own row weights. The networks take their batches in one order, so a step is a few large
array operations. Given one table, they also start alike, and each learns in a stack what it would
alone; given a table each, they start apart.

Shapes: inputs are tables x (1 + columns) x rows, targets tables x logits x rows, and weights
networks x rows.
"""

from __future__ import annotations

import numpy as np

from ..errors import check_count, check_number
from ..records import Array, record
from .softmax import cross_entropy, later_classes

Layers = tuple[Array, Array, Array]
"""networks x hidden x inputs; networks x logits x hidden; networks x logits x 1."""

MOMENTUM, RECALL, EPSILON = 0.9, 0.999, 1e-8
LEAST_PROGRESS = 1e-4


@record
class Training:
    """The settings of `fit_mlp`."""

    hidden: int = 16
    epochs: int = 50
    batch: int | None = None  # a sixteenth of the rows, within 8..1024: small tables need steps too
    rate: float = 0.03  # of the first epoch; it falls in a straight line to 0
    ridge: float = 1.0
    patience: int = 10  # stop after this many epochs without progress

    def __post_init__(self) -> None:
        for name in ("hidden", "epochs", "patience", *["batch"] * (self.batch is not None)):
            check_count(name, getattr(self, name))
        check_number("hidden", self.hidden, most=10_000)
        check_number("rate", self.rate, most=10)
        check_number("ridge", self.ridge, zero=True)


def forward(layers: Layers, inputs: Array) -> tuple[Array, Array]:
    """Hidden activations and logits, each networks x units x rows."""
    first, second, bias = layers
    hidden = first @ inputs
    np.tanh(hidden, out=hidden)
    logits = second @ hidden
    logits += bias
    return hidden, logits


def backward(layers: Layers, inputs: Array, targets: Array, weights: Array, out: Layers) -> Array:
    """Write the gradient of the weighted cross-entropy into `out`, and return the logits."""
    hidden, logits = forward(layers, inputs)
    error = later_classes(logits)
    error -= targets
    error *= weights[:, None]
    np.matmul(error, hidden.swapaxes(1, 2), out=out[1])
    np.add.reduce(error, axis=2, keepdims=True, out=out[2])
    hidden *= hidden
    slope = np.subtract(1, hidden, out=hidden)  # of tanh
    # The error that reaches unit h is slope_h * sum_k second_kh * error_k; sum over rows first.
    through = slope[:, None] @ (error[:, :, None] * inputs[:, None]).swapaxes(2, 3)
    through *= layers[1][..., None]
    np.add.reduce(through, axis=1, out=out[0])
    return logits


def as_layers(flat: Array, width: int, hidden: int, logits: int) -> Layers:
    """Views of networks x parameters, so that Adam treats all parameters at once."""
    first, second, bias = np.split(flat, [hidden * width, hidden * (width + logits)], axis=1)
    stack = len(flat)
    return (
        first.reshape(stack, hidden, width),
        second.reshape(stack, logits, hidden),
        bias[..., None],
    )


def train(
    inputs: Array, targets: Array, weights: Array, rng: np.random.Generator, how: Training
) -> tuple[Layers, Array]:
    """The trained layers, and the loss of each epoch (epochs x networks; NaN once it stopped)."""
    (stack, rows), shape = weights.shape, (inputs.shape[1], how.hidden, targets.shape[1])
    epochs, batch = how.epochs, how.batch or min(max(8, -(-rows // 16)), 1024)
    flat = np.tile([_initial(*shape, own, rng) for own in targets], (stack // len(targets), 1))
    gradient, mean, square, decay = (np.zeros_like(flat) for _ in range(4))
    layers, slopes = as_layers(flat, *shape), as_layers(gradient, *shape)
    totals, batches = weights.sum(axis=1, keepdims=True), -(-rows // batch)
    first, second, _ = as_layers(decay, *shape)
    first[..., 1:] = second[:] = how.ridge / totals[..., None]
    parts = _in_runs([inputs, targets, weights * (batches / totals)], max(1, batch // 64), rng)
    runs, rows = parts[0].shape[-2], parts[0][0, 0].size
    logits = np.empty((stack, shape[2], rows), dtype=np.float32)
    curve, active, step = np.full((epochs, stack), np.nan), np.ones((stack, 1), dtype="f4"), 0
    for epoch in range(epochs):
        order = rng.permutation(runs)
        x, t, w = (part.take(order, axis=-2).reshape(*part.shape[:-2], rows) for part in parts)
        pace = active * np.float32(how.rate * (1 - epoch / epochs))  # so that noise dies out
        for b in range(batches):
            part = slice(b * rows // batches, (b + 1) * rows // batches)
            logits[..., part] = backward(layers, x[..., part], t[..., part], w[:, part], slopes)
            gradient += decay * flat
            step += 1
            _adam(flat, gradient, mean, square, pace, step)
        loss = (cross_entropy(logits, t) * w).sum(axis=1) / batches + (decay * flat**2).sum(1) / 2
        curve[epoch] = np.where(active[:, 0], loss, np.nan)
        if epoch >= how.patience:
            active[~(progress(curve[: epoch + 1], how.patience) >= LEAST_PROGRESS)] = 0
            if not active.any():
                break
    return as_layers(flat.astype(float), *shape), curve[: epoch + 1]


def _in_runs(parts: list[Array], run: int, rng: np.random.Generator) -> list[Array]:
    """The rows shuffled into runs, which later shuffles move whole, as that is far quicker.

    Rows without weight fill up the last run. Single precision is twice as quick again.
    """
    rows = parts[0].shape[-1]
    order = np.resize(rng.permutation(rows), (-(-rows // run), run))
    inputs, targets, weights = (part.astype(np.float32).take(order, axis=-1) for part in parts)
    weights.reshape(len(weights), -1)[:, rows:] = 0
    return [inputs, targets, weights]


def progress(curve: Array, window: int) -> Array:
    """By how much the last `window` epochs improved on the best loss before them."""
    return np.asarray(curve[:-window].min(axis=0) - curve[-window:].min(axis=0))


def _adam(flat: Array, gradient: Array, mean: Array, square: Array, pace: Array, step: int) -> None:
    """One step. `mean` and `square` are decaying sums; their scale is corrected in one factor."""
    mean *= MOMENTUM
    mean += gradient
    square *= RECALL
    gradient *= gradient
    square += gradient
    unbias = (1 - MOMENTUM) / (1 - MOMENTUM**step) * ((1 - RECALL**step) / (1 - RECALL)) ** 0.5
    flat -= mean / (np.sqrt(square) + EPSILON) * (pace * unbias)


def _initial(
    width: int, hidden: int, logits: int, targets: Array, rng: np.random.Generator
) -> Array:
    """Glorot's weights. The output starts at the class shares, so no epoch is spent on those."""
    flat = np.zeros((1, hidden * (width + logits) + logits), dtype=np.float32)
    first, second, bias = as_layers(flat, width, hidden, logits)
    for layer in (first, second):
        layer[:] = rng.uniform(-1, 1, layer.shape) * (6 / sum(layer.shape[1:])) ** 0.5
    bias[0, :, 0] = np.log(targets.sum(axis=1) / (targets.shape[1] - targets.sum()))
    return np.asarray(flat[0])
