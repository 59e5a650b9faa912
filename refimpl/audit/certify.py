"""A fitted model, checked against its training rows by conditions that a right fit meets."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

import numpy as np

from ..classifiers.adjusted import Draw, assumed_prior
from ..classifiers.model import Check, inner
from ..data.align import recode
from ..data.dataset import Dataset
from ..errors import InputError
from ..evaluation.methods import SAMPLERS, by_name
from ..records import Array
from ..samplers.learners import drawn_again
from ..samplers.resampled import Sampler
from .replay import replay


def certify(model: Any, data: Dataset) -> Iterator[Check]:
    """Each condition that a right fit meets, and whether this one does, through any wrappers."""
    own = getattr(type(model), "certify", _CHECKS.get(type(model).__name__))
    if not own and not inner(model):
        raise InputError(f"there is no certificate for a model of the kind {type(model).__name__}")
    if model.schema.names != data.names or model.schema.classes != data.classes:
        raise InputError("verify needs the data that the model was fitted on")
    if own:
        yield from own(model, recode(data.encoded, data.schema, model.schema), data)
    if draw := getattr(model, "draw", None):
        out, rows = drawn_again(draw, _sampler(draw), data)
        yield from replay(out, data)
        data = rows
        shares = assumed_prior(model.model, data)
        yield "the prior is the resampled class shares", np.allclose(model.prior, shares)
    fitted_to = model.inner_data(data) if hasattr(model, "inner_data") else repeat(data)
    for part, rows in zip(inner(model), fitted_to):
        yield from certify(part, rows)


def _sampler(draw: Draw) -> Sampler:
    if draw.sampler is None:
        raise InputError(
            "the model was fitted after a sampler that its file cannot name; verify it before "
            "saving, or verify its inner model on the resampled rows"
        )
    return draw.sampler if callable(draw.sampler) else by_name(draw.sampler, SAMPLERS, "sampler")


def _design(model: Any, x: Array) -> Array:
    values, level = x[:, model.design.source], model.design.level
    plain = np.where(level < 0, values, values == level)
    return np.where(np.isnan(values), 0, (plain - model.design.centre) * model.design.factor)


def _svm(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    z, kernel = _design(model, x), model.kernel
    vectors = z[model.support]
    keys = [(*row, c) for row, c in zip(np.fmin(x, np.inf).tolist(), data.class_index)]
    weight: Counter[Any] = Counter()
    for key, w in zip(keys, data.weights):
        weight[key] += w
    bounds = model.c * np.array([weight[keys[i]] for i in model.support])
    yield "the vectors are training rows", np.allclose(model.vectors, vectors)
    scores = np.zeros((len(z), len(model.offsets)))
    for vector, beta in zip(vectors, model.coefficients.T):
        if kernel.degree:
            row = (kernel.gamma * (z @ vector) + kernel.coef0) ** kernel.degree
        else:
            row = np.exp(-kernel.gamma * ((z - vector) ** 2).sum(axis=1))
        scores += np.outer(row, beta)
    positives = model.present[len(model.present) - len(model.offsets) :]
    for c, beta, offset, score in zip(positives, model.coefficients, model.offsets, scores.T):
        y = np.where(data.class_index == c, 1, -1)
        alpha, norm = beta * y[model.support], beta @ score[model.support]
        yield (
            "multipliers lie within their bounds",
            bool(((alpha >= 0) & (alpha <= bounds * (1 + 1e-9))).all()),
        )
        yield "signed multipliers sum to 0", bool(abs(beta.sum()) <= 1e-7 * bounds.sum())
        slack = 1 - y * (score + offset)
        gap = norm + model.c * data.weights @ np.maximum(slack, 0) - alpha.sum()
        # Only a row within the tolerance of the margin adds to the gap, and at most that much.
        near = data.weights @ (np.abs(slack) <= model.tolerance * 1.001)
        yield (
            "the duality gap is within the tolerance",
            bool(gap <= model.c * (model.tolerance * near + 1e-7 * data.weights.sum())),
        )


def _loss(logits: Array, model: Any, data: Dataset) -> float:
    scores = np.column_stack([np.zeros(len(logits)), logits])
    own = scores[np.arange(len(scores)), np.searchsorted(model.present, data.class_index)]
    return float(data.weights @ (np.logaddexp.reduce(scores, axis=1) - own))


def _slope(objective: Callable[[Array], float], parameters: Array) -> float:
    """The gradient's largest entry by central differences, over at most 200 of them."""
    chosen = np.unique(np.linspace(0, len(parameters) - 1, min(200, len(parameters))).astype(int))
    steps = (1e-5 * (np.arange(len(parameters)) == i) for i in chosen)
    return max(
        (abs(objective(parameters + h) - objective(parameters - h)) / 2e-5 for h in steps),
        default=0,
    )


def _logistic(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    z = _design(model, x)

    def objective(flat: Array) -> float:
        b = flat.reshape(model.coefficients.shape)
        slopes = np.vstack([np.zeros(z.shape[1]), b[:, 1:]])
        penalty = model.ridge / 2 * ((slopes - (len(b) > 1) * slopes.mean(axis=0)) ** 2).sum()
        return float((_loss(z @ b[:, 1:].T + b[:, 0], model, data) + penalty) / data.weights.sum())

    yield "the gradient is 0", _slope(objective, model.coefficients.ravel()) < 1e-6


def _mlp(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    z, layers = _design(model, x), (model.first, model.second, model.bias)

    def objective(flat: Array) -> float:
        parts = np.split(flat, np.cumsum([layer.size for layer in layers[:2]]))
        first, second, bias = (part.reshape(layer.shape) for part, layer in zip(parts, layers))
        logits = np.tanh(z @ first[:, 1:].T + first[:, 0]) @ second.T + bias
        penalty = model.ridge / 2 * ((first[:, 1:] ** 2).sum() + (second**2).sum())
        return float((_loss(logits, model, data) + penalty) / data.weights.sum())

    flat, curve = np.concatenate([layer.ravel() for layer in layers]), model.loss_curve
    # The curve was measured while the parameters moved, so it lags by up to its recent changes.
    play = 0.002 + 0.02 * curve[-1] + 2 * np.ptp(curve[-5:])
    yield "the loss is the one recorded", bool(abs(objective(flat) - curve[-1]) <= play)
    yield "the gradient is small", _slope(objective, flat) < 0.05 + 3 * play


def _bayes_net(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    learned, net = model.learned, model.learned.network
    yield (
        "the graph is acyclic",
        all(p < v for v, parents in enumerate(net.parents) for p in parents),
    )
    columns = [
        values if edges is None else (values[:, None] > edges).sum(axis=1) + 0 * values
        for values, edges in zip(x.T, learned.edges)
    ]
    codes = np.array([*columns, data.class_index])[list(learned.columns)]
    for v, (name, table) in enumerate(zip(net.names, net.tables)):
        family = codes[[*net.parents[v], v]]
        complete = ~np.isnan(family).any(axis=0)
        counts = np.zeros(table.shape) + learned.priors[v]
        np.add.at(counts, tuple(family[:, complete].astype(int)), data.weights[complete])
        totals = counts.sum(axis=-1, keepdims=True)
        yield (
            f"the table of {name!r} equals the counts",
            np.allclose(table * totals, counts, 1e-9, 1e-12),
        )


def _tree(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    arriving, holds = {0: data.weights}, True
    for node, j in enumerate(model.column):
        weights = arriving.pop(node)
        holds &= np.allclose(
            model.counts[node], np.bincount(data.class_index, weights, len(data.classes))
        )
        if j >= 0:
            values, cut = x[:, j], model.threshold[node]
            tests = (
                [values == b for b in range(model.branches[node])]
                if np.isnan(cut)
                else [values <= cut, values > cut]
            )
            sizes = np.array([weights @ test for test in tests])
            sizes = sizes + (not sizes.any())
            for b, test in enumerate(tests):
                arriving[model.first_child[node] + b] = weights * (
                    test + np.isnan(values) * sizes[b] / sizes.sum()
                )
    yield "each node's counts are those of the rows that reach it", bool(holds and not arriving)


def _knn(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    votes = {
        tuple(point): np.zeros(len(data.classes) + 1) for point in (model.points + 0.0).tolist()
    }
    for row, c, weight in zip(_design(model, x).tolist(), data.class_index, data.weights):
        votes[tuple(row)][[c, -1]] += weight, 1
    stored = np.column_stack([model.votes, model.counts])
    yield "the points and votes are the training rows'", np.allclose(list(votes.values()), stored)


def _naive_bayes(model: Any, x: Array, data: Dataset) -> Iterator[Check]:
    member = np.eye(len(data.classes))[data.class_index].T * data.weights
    yield "the prior is the class shares", np.allclose(model.prior, member.sum(1) / member.sum())
    z = (x[:, ~data.categorical] - model.centre) * model.factor
    for values, mean, variance, factor in zip(z.T, model.mean.T, model.variance.T, model.factor):
        w, values = member * ~np.isnan(values), np.nan_to_num(values)
        spread = (w * (values - mean[:, None]) ** 2).sum(axis=1)
        is_floor = (variance <= 1e-4) & (spread <= variance * w.sum(1) + 1e-9)
        fits = np.isclose(spread, variance * w.sum(1)) | is_floor | (factor == 0)
        yield (
            "means and variances are the rows'",
            np.allclose(w @ values, mean * w.sum(1), atol=1e-7) and fits.all(),
        )
    for codes, table in zip(x.T[data.categorical], model.tables):
        counts = member @ (codes[:, None] == np.arange(table.shape[1])) + model.pseudo_count
        yield "tables equal the counts", np.allclose(table * counts.sum(1, keepdims=True), counts)


_CHECKS = {
    "Svm": _svm,
    "Logistic": _logistic,
    "Mlp": _mlp,
    "BayesNet": _bayes_net,
    "Tree": _tree,
    "Knn": _knn,
    "NaiveBayes": _naive_bayes,
}
