"""A multilayer perceptron: one hidden layer of tanh units on standardised columns.

It stops on training loss, never on accuracy, which an imbalanced table satisfies at once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from math import ceil, prod
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..algorithms.mlp import Epoch, Network, forward, initial, progress, train
from ..algorithms.one_hot import Matrix, OneHot, dense, with_ones
from ..algorithms.softmax import from_logits
from ..data.align import as_trained
from ..data.dataset import Dataset, check_dataset
from ..data.design import Design, fit_design
from ..data.schema import Schema
from ..errors import check_count, check_number
from ..randomness import Rng, generator
from ..records import Array, record
from .certificates import design_slabs, loss_and_errors
from .logits import by_slabs, log_probabilities_of, sparing_blas
from .model import SMALL_PRODUCT, Check, over_all_classes, present_classes

if TYPE_CHECKING:
    from ..c.program import Program

SETTLED = 0.02  # the most by which the last tenth of the epochs may still lower the loss
PRECISION = np.float32  # of training: twice as quick as double, and finer than the batches' noise
SMALL_CATEGORY, SMALL_TABLE = 2**18, 2**23  # rows x levels


@record
class Mlp:
    """Log odds against the first class: `bias + second @ tanh(first @ [1, design(row)])`."""

    citation: ClassVar[str] = "Rumelhart, Hinton and Williams 1986; Kingma and Ba 2015"

    schema: Schema
    design: Design
    present: Array  # the classes that had training rows
    first: Array  # hidden units x (bias, design columns)
    second: Array  # later present classes x hidden units
    bias: Array
    ridge: float
    loss_curve: Array
    converged: bool

    def logits(self, encoded: Array) -> Array:
        """Rows x later present classes."""
        net = Network(self.first.T, self.second.T, self.bias)
        is_small = len(encoded) * self.first.size <= SMALL_PRODUCT  # as a whole, not each slab

        def logits(x: Matrix) -> Array:
            return forward(net, sparing_blas(with_ones(x)) if is_small else with_ones(x))[1]

        return by_slabs(logits, self.design, encoded, units=len(self.first))

    def probabilities(self, encoded: Array) -> Array:
        return over_all_classes(from_logits(self.logits(encoded)).T, self.present, self.schema)

    def log_probabilities(self, encoded: Array) -> Array:
        return log_probabilities_of(self.logits(encoded), self.present, self.schema)

    def describe(self) -> Iterator[str]:
        curve = self.loss_curve
        yield f"MLP of {len(self.first)} units; loss {curve[-1]:.4f} at epoch {len(curve)}."

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        w1, w2, total = self.first[:, 1:], self.second, data.weights.sum()
        loss = self.ridge / 2 * ((w1**2).sum() + (w2**2).sum())
        gradient = [self.ridge * w1, np.zeros(len(w1)), self.ridge * w2, np.zeros(len(w2))]
        for z, part in design_slabs(self.design, x, data):
            hidden = np.tanh(z @ w1.T + self.first[:, 0])
            part_loss, errors = loss_and_errors(hidden @ w2.T + self.bias, self.present, part)
            inner = errors @ w2 * (1 - hidden**2)
            terms = inner.T @ z, inner.sum(axis=0), errors.T @ hidden, errors.sum(axis=0)
            loss, gradient = loss + part_loss, [g + term for g, term in zip(gradient, terms)]
        steepest = max(np.abs(g).max(initial=0) for g in gradient) / total
        # The curve was measured while the parameters moved, so it lags by up to its recent changes.
        last = self.loss_curve[-1]
        play = 0.002 + 0.02 * last + 2 * np.ptp(self.loss_curve[-5:])
        yield "the loss is the one recorded", bool(abs(loss / total - last) <= play)
        yield "the gradient is small", bool(steepest < 0.05 + 3 * play)

    def c_form(self, c: Program) -> str:
        units, classes = len(self.first), len(self.present)
        body = f"""
            real hidden[{c.workspace(units)}];
            {c.linear(self.schema, self.design, self.first)}(x, hidden);
            for (int u = 0; u < {units}; u++) hidden[u] = tanh(hidden[u]);
            p[0] = 0;
            for (int k = 1; k < {classes}; k++) {{
                p[k] = output_bias[k - 1];
                for (int u = 0; u < {units}; u++) p[k] += *output_weights++ * hidden[u];
            }}
            softmax(p, {classes});
        """
        about = "A multilayer perceptron with one hidden layer."
        return c.function("mlp", about, body, output_bias=self.bias, output_weights=self.second)


@record
class Training:
    """The settings of `fit_mlp`."""

    hidden: int = 16
    epochs: int = 50
    batch: int | None = None
    rate: float = 0.03
    ridge: float = 1.0
    patience: int = 10

    def __post_init__(self) -> None:
        for name in ("hidden", "epochs", "patience"):
            check_count(name, getattr(self, name))
        if self.batch is not None:
            check_count("batch", self.batch)
        check_number("hidden", self.hidden, most=10_000)
        check_number("rate", self.rate, most=10)
        check_number("ridge", self.ridge, zero=True)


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
    """Train a network with one hidden layer, by backpropagation and Adam.

    Args:
        data: the training rows.
        hidden: how many tanh units.
        epochs: the most passes over the rows.
        batch: rows in each step. By default a sixteenth of them, within 8 to 1,024.
        rate: the first epoch's learning rate. It falls in a straight line to 0.
        ridge: the penalty is `ridge / 2 * |connections|^2`, beside the summed loss.
        patience: stop after this many epochs without a fall in the training loss.
        rng: a seed or Generator, for the first weights and the order of the rows.

    Returns:
        The model, with its `loss_curve`.

    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> model = ri.fit_mlp(ri.dataset(corners * 20, [0, 1, 1, 0] * 20), rng=0)
    >>> ri.predict(model, corners).tolist()
    [0, 1, 1, 0]
    """
    training = Training(hidden, epochs, batch, rate, ridge, patience)
    check_dataset(data)
    return fit_mlp_stack([data], data.weights[None], rng, training)[0]


def fit_mlp_stack(
    tables: Sequence[Dataset], weights: Array, rng: Rng, training: Training
) -> list[Mlp]:
    """One network for each row of `weights`.

    Given one table, they all start alike. Given one each, equally shaped and without many levels,
    they start apart.
    """
    rng, tables = generator(rng), [as_trained(data) for data in tables]
    designs, (present, targets) = list(map(fit_design, tables)), zip(*map(present_classes, tables))
    inputs = [with_ones(d.compact(data.encoded), PRECISION) for d, data in zip(designs, tables)]
    x = _dense_if_small(inputs[0]) if len(inputs) == 1 else np.array(inputs)
    y = np.array(targets)[:, 1:].mT  # tables x rows x logits
    starts = [initial(x.shape[-1], training.hidden, own, rng) for own in y]
    starts *= len(weights) // len(starts)
    start = Network(*(np.array(layer, PRECISION) for layer in zip(*starts)))
    totals = weights.sum(axis=1)
    batches, epochs = _schedule(x, y, weights / totals[:, None], training, rng)
    decay = (training.ridge / totals).astype(PRECISION)
    net, curves = train(start, epochs, batches, decay, training.patience)
    layers = zip(net.w1.mT.astype(float), net.w2.mT.astype(float), net.b2[:, 0].astype(float))
    prepared = cycle(zip([data.schema for data in tables], designs, present))
    losses = [curve[~np.isnan(curve)] for curve in curves.T]
    return [
        Mlp(*preparation, first, second, bias, float(training.ridge), loss, _settled(loss))
        for preparation, (first, second, bias), loss in zip(prepared, layers, losses)
    ]


def _dense_if_small(x: Matrix) -> Matrix:
    """In batches of few rows, looking up each category's codes costs more than a plain product."""
    categories = sum(map(len, x.groups)) if isinstance(x, OneHot) else 0
    return dense(x) if prod(x.shape) <= min(categories * SMALL_CATEGORY, SMALL_TABLE) else x


def _schedule(
    x: Matrix, y: Array, shares: Array, training: Training, rng: np.random.Generator
) -> tuple[list[slice], Iterator[Epoch]]:
    """Where the batches are cut, and each epoch's rows and learning rate."""
    n = y.shape[1]
    size = training.batch or min(max(8, ceil(n / 16)), 1024)  # small tables need many steps too
    count = ceil(n / size)
    # Rows are shuffled once into short runs, and later shuffles move whole runs, which is cheaper.
    run = max(1, size // 64)
    runs = np.resize(rng.permutation(n), (ceil(n / run), run))
    weights = (shares * count).take(runs.ravel(), axis=-1)[..., None].astype(PRECISION)
    weights[:, n:] = 0  # the rows that fill up the last run
    x, y = (_in_order(part, runs.ravel(), 1) for part in (x, y.astype(PRECISION)))

    def epoch(done: int) -> Epoch:
        order = rng.permutation(len(runs))
        xs, ys, ws = (_in_order(part, order, run) for part in (x, y, weights))
        rate = training.rate * (1 - done / training.epochs)  # falling, so that noise dies out
        return Epoch(xs, ys, ws, float(rate))

    cuts = [k * runs.size // count for k in range(count + 1)]
    return [slice(a, b) for a, b in pairwise(cuts)], map(epoch, range(training.epochs))


def _in_order(x: Any, order: Array, run: int) -> Any:
    """[..., n, d], with its runs of rows in another order, and stored by column."""
    if isinstance(x, OneHot):
        numbers, codes = _in_order(x.numbers, order, run), _in_order(x.codes, order, run)
        return replace(x, numbers=numbers, codes=codes)
    *columns, n = x.mT.shape
    runs = x.mT.reshape(*columns, n // run, run)
    return runs.take(order, axis=-2).reshape(*columns, len(order) * run).mT


def _settled(loss: Array) -> bool:
    return len(loss) > 1 and bool(progress(loss, max(1, len(loss) // 10)) <= SETTLED)
