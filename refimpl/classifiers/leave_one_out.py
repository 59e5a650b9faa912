"""Leave-one-out probabilities: by refitting any learner, or by a shortcut for one kind of model.

Each function returns `len(rows)` x classes, and with groups leaves out the row's whole group. A
shortcut holds fixed what was learned from all rows to prepare them (scaling, levels, bins, the
network's arcs) and the SVM's sigmoid, and takes the settings of its learner.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..bayesnet.learn import all_counts
from ..bayesnet.tables import normalise
from ..data.align import as_trained
from ..data.dataset import Dataset, check_real
from ..data.duplicates import distinct_rows, merge_duplicates
from ..data.folds import group_index
from ..errors import InputError
from ..randomness import Rng, root_seed, stream
from ..records import Array
from . import naive_bayes
from .backprop import Training
from .bayes_net import fit_bayes_net
from .knn import fit_knn, ranked, vote
from .logistic import fit_logistic
from .mlp import fit_mlp_stack
from .model import Learner, Model, held_out_proba, over_all_classes, present_classes
from .newton import logistic_regression
from .platt import apply_sigmoids, one_against_rest
from .softmax import with_ones
from .svm import fit_svm, solver

STACK = 32  # networks trained at once; more would overflow the cache


def leave_one_out(learner: Learner, data: Dataset, rows: Any = None, *, rng: Rng = 0) -> Array:
    """Refit `learner` without each of `rows` (by default, all), and predict that row."""
    seed = root_seed(rng)

    def without(out: Array) -> Model:
        return learner(data[np.delete(np.arange(len(data)), out)], rng=stream(seed, int(out[0])))

    return _each(data, rows, without)


def knn_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """One search, in which a row's own group has no vote."""
    rows, group = _checked(data, rows), group_index(data)
    data = as_trained(data)
    model = fit_knn(data, **settings)
    z = model.design(data.encoded)
    # What each group contributes to each point; the last entry, for no contribution, stays 0.
    pairs, pair = np.unique(group * np.int64(len(z)) + distinct_rows(z)[1], return_inverse=True)
    own_votes = np.zeros((len(pairs) + 1, len(data.classes)))
    np.add.at(own_votes, (pair, data.class_index), data.weights)
    own_counts = np.bincount(pair, minlength=len(own_votes))
    p = np.empty((len(rows), len(data.classes)))
    for query, point, distance in ranked(model.points, z[rows], model.k + np.bincount(group).max()):
        key = group[rows[query]] * np.int64(len(z)) + point
        at = pairs.searchsorted(key)
        at[pairs.take(at, mode="clip") != key] = -1
        votes = np.maximum(model.votes[point] - own_votes[at], 0)
        asked, shares = vote(query, distance, model.counts[point] - own_counts[at], votes, model.k)
        p[asked] = shares
    return p


def naive_bayes_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """Subtract the row from the model's sums."""
    data = as_trained(data)
    model = naive_bayes.fit_naive_bayes(data, **settings)
    scaling = model.centre, model.factor
    sums = naive_bayes.sums(data, *scaling)

    def without(out: Array) -> Model:
        rest = [whole - part for whole, part in zip(sums, naive_bayes.sums(data[out], *scaling))]
        return naive_bayes.from_sums(rest, model.schema, *scaling, model.pseudo_count)

    return _each(data, rows, without)


def bayes_net_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """Subtract the row from the counts behind each table."""
    data = as_trained(data)
    model = fit_bayes_net(data, **settings)
    learned, net = model.learned, model.network
    codes = learned.codes(data.encoded, data.class_index)
    shape = net.parents, list(net.sizes), list(net.names)
    whole = all_counts(codes, data.weights, *shape)

    def without(out: Array) -> Model:
        parts = zip(whole, all_counts(codes[out], data.weights[out], *shape), learned.priors)
        tables = tuple(normalise(np.maximum(n - part, 0) + prior) for n, part, prior in parts)
        return replace(model, learned=replace(learned, network=replace(net, tables=tables)))

    return _each(data, rows, without)


def logistic_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """Resume Newton's method from the full fit."""
    data = as_trained(data)
    model = fit_logistic(data, **settings)
    inputs, targets = with_ones(model.design(data.encoded)), present_classes(data)[1][1:]

    def without(out: Array) -> Model:
        weights = _without(data, out)
        b, _ = logistic_regression(inputs, targets, weights, model.ridge, model.coefficients)
        return replace(model, coefficients=b)

    return _each(data, rows, without)


def svm_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """Solve again, from the full solution, only where a multiplier would break its new bound."""
    rows, data = _checked(data, rows), as_trained(data)
    model = fit_svm(data, **settings)
    merged, _, kind = merge_duplicates(data)
    signs = 2.0 * one_against_rest(present_classes(merged)[1]) - 1
    alphas = np.zeros(signs.shape)
    alphas[:, kind[model.support]] = np.abs(model.coefficients)
    how = {key: settings[key] for key in ("fast_start", "memory") if key in settings}
    solve = solver(model.kernel, model.design(merged.encoded), model.tolerance, **how)
    margins = model.margins(data.encoded[rows])
    for asked, out in _groups(data, rows):
        bounds = model.c * np.bincount(kind, _without(data, out))
        for margin, y, alpha in zip(margins, signs, alphas):
            if (alpha > bounds).any():
                margin[asked] = solve(y, bounds, alpha).margins[kind[rows[asked]]]
    return over_all_classes(apply_sigmoids(margins, model.sigmoids), model.present, model.schema)


def mlp_leave_one_out(data: Dataset, rows: Any = None, *, rng: Rng, **settings: Any) -> Array:
    """Train the networks as stacks, with one row's weight set to 0 in each."""
    rows, data, seed = _checked(data, rows), as_trained(data), root_seed(rng)
    groups = _groups(data, rows)
    p = np.empty((len(rows), len(data.classes)))
    for at in range(0, len(groups), STACK):
        weights = np.array([_without(data, out) for _, out in groups[at : at + STACK]])
        models = fit_mlp_stack([data], weights, stream(seed), Training(**settings))
        for (asked, _), model in zip(groups[at:], models):
            p[asked] = model.probabilities(data.encoded[rows[asked]])
    return p


def _each(data: Dataset, rows: Any, without: Callable[[Array], Model]) -> Array:
    rows = _checked(data, rows)
    p = np.empty((len(rows), len(data.classes)))
    for asked, out in _groups(data, rows):
        p[asked] = held_out_proba(without(out), data[rows[asked]])
    return p


def _groups(data: Dataset, rows: Array) -> list[tuple[Array, Array]]:
    """For each group that is asked about: the positions in `rows`, and all the group's rows."""
    group = group_index(data)
    wanted = np.unique(group[rows])

    def members(of: Array) -> list[Array]:
        order = np.argsort(of, kind="stable")
        ends = of[order].searchsorted([wanted, wanted + 1])
        return [order[start:end] for start, end in zip(*ends)]

    return list(zip(members(group[rows]), members(group)))


def _without(data: Dataset, out: Array) -> Array:
    weights = data.weights.copy()
    weights[out] = 0
    return weights


def _checked(data: Dataset, rows: Any) -> Array:
    check_real(data)
    if group_index(data).max() == 0:
        raise InputError("leaving one out needs at least two rows, in different groups")
    try:
        return np.arange(len(data))[slice(None) if rows is None else rows].reshape(-1)
    except IndexError:
        raise InputError(f"rows must be indices below {len(data)}, or a mask") from None
