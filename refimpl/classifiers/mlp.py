"""A multilayer perceptron: one hidden layer of tanh units on standardised columns.

It stops on training loss, never on accuracy, which an imbalanced table satisfies at once.
"""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from ..data.align import as_trained
from ..data.dataset import Dataset, check_dataset
from ..data.design import Design, fit_design
from ..data.schema import Schema
from ..randomness import Rng, generator
from ..records import Array, record
from .backprop import Layers, Training, forward, progress, train
from .model import in_slabs, over_all_classes, present_classes
from .softmax import from_logits, with_ones

SETTLED = 0.02  # the most by which the last tenth of the epochs may still lower the loss


@record
class Mlp:
    """Log odds against the first class: `bias + second @ tanh(first @ [1, design(row)])`."""

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    first: Array  # hidden units x (bias, design columns)
    second: Array  # later present classes x hidden units
    bias: Array
    ridge: float
    loss_curve: Array
    converged: bool

    @property
    def layers(self) -> Layers:
        return self.first[None], self.second[None], self.bias[None, :, None]

    def probabilities(self, encoded: Array) -> Array:
        p = in_slabs(self._present_classes, encoded, max(self.first.shape))
        return over_all_classes(p, self.present, self.schema)

    def _present_classes(self, encoded: Array) -> Array:
        _, logits = forward(self.layers, with_ones(self.design(encoded)))
        return from_logits(logits[0])


def fit_mlp(
    data: Dataset,
    *,
    hidden: int = Training.hidden,
    epochs: int = Training.epochs,
    batch: int | None = Training.batch,
    rate: float = Training.rate,
    ridge: float = Training.ridge,
    patience: int = Training.patience,
    rng: Rng,
) -> Mlp:
    """Train one network. `Training` explains the settings."""
    training = Training(hidden, epochs, batch, rate, ridge, patience)
    check_dataset(data)
    return fit_mlp_stack([data], data.weights[None], rng, training)[0]


def fit_mlp_stack(
    tables: Sequence[Dataset], weights: Array, rng: Rng, training: Training
) -> list[Mlp]:
    """One network for each row of `weights`, on one table or on equally shaped ones, one each."""
    tables = [as_trained(data) for data in tables]
    designs, (present, targets) = list(map(fit_design, tables)), zip(*map(present_classes, tables))
    inputs = np.array([with_ones(design(data.encoded)) for design, data in zip(designs, tables)])
    layers, curves = train(inputs, np.array(targets)[:, 1:], weights, generator(rng), training)
    prepared = cycle(zip([data.schema for data in tables], designs, present))
    losses = [curve[~np.isnan(curve)] for curve in curves.T]
    return [
        Mlp(*preparation, first, second, bias[:, 0], float(training.ridge), loss, _settled(loss))
        for preparation, first, second, bias, loss in zip(prepared, *layers, losses)
    ]


def _settled(loss: Array) -> bool:
    return len(loss) > 1 and bool(progress(loss, max(1, len(loss) // 10)) <= SETTLED)
