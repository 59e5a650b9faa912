"""Leave-one-out probabilities: by refitting any learner, or by a shortcut for one kind of model.

A shortcut holds fixed what was learned from all rows to prepare them (scaling, levels, bins, the
network's arcs) and the SVM's sigmoid.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..algorithms.naive_bayes import estimate
from ..bayesnet.tables import all_counts, normalise
from ..data.align import as_trained
from ..data.dataset import Dataset, check_real
from ..data.duplicates import merge_duplicates
from ..data.folds import group_index
from ..errors import InputError
from ..randomness import Rng, root_seed, stream
from ..records import Array
from . import logistic, naive_bayes
from .bayes_net import fit_bayes_net
from .mlp import Training, fit_mlp_stack
from .model import Learner, Model, held_out_proba, over_all_classes, present_classes
from .platt import apply_sigmoids, one_against_rest
from .svm import fit_svm
from .svm_solver import solver

STACK = 32  # networks trained at once; more would overflow the cache


def leave_one_out(learner: Learner, data: Dataset, rows: Any = None, *, rng: Rng = 0) -> Array:
    """Each row's probabilities from a model that was refitted without it.

    Args:
        learner: any fitting function.
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: a seed or Generator, for the fits.

    Returns:
        `len(rows)` x classes.
    """
    seed = root_seed(rng)

    def without(out: Array) -> Model:
        return learner(data[np.delete(np.arange(len(data)), out)], rng=stream(seed, int(out[0])))

    return _each(data, rows, without)


def naive_bayes_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """Naive Bayes's leave-one-out probabilities, by subtracting the row from the model's sums.

    Args:
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: unused; every shortcut takes it.
        settings: those of `fit_naive_bayes`.

    Returns:
        `len(rows)` x classes.
    """
    data = as_trained(data)
    model = naive_bayes.fit_naive_bayes(data, **settings)
    scaling = model.centre, model.factor
    sums = naive_bayes.sums(data, *scaling)

    def without(out: Array) -> Model:
        rest = [whole - part for whole, part in zip(sums, naive_bayes.sums(data[out], *scaling))]
        return replace(model, **estimate(rest, model.pseudo_count)._asdict())

    return _each(data, rows, without)


def bayes_net_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """A network's leave-one-out probabilities, by subtracting the row from each table's counts.

    Args:
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: unused; every shortcut takes it.
        settings: those of `fit_bayes_net`.

    Returns:
        `len(rows)` x classes.
    """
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
    """Logistic leave-one-out probabilities, by resuming Newton's method from the full fit.

    Args:
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: unused; every shortcut takes it.
        settings: those of `fit_logistic`.

    Returns:
        `len(rows)` x classes.
    """
    data = as_trained(data)
    model = logistic.fit_logistic(data, **settings)
    solve, coefficients = logistic.solver(model.design, data, model.ridge)
    full = solve(data.weights).theta

    def without(out: Array) -> Model:
        theta, _ = solve(_without(data, out), start=full)
        return replace(model, coefficients=coefficients(theta))

    return _each(data, rows, without)


def svm_leave_one_out(
    data: Dataset, rows: Any = None, *, rng: Rng = None, **settings: Any
) -> Array:
    """The SVM's leave-one-out probabilities, by solving again only for support vectors.

    Args:
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: unused; every shortcut takes it.
        settings: those of `fit_svm`.

    Returns:
        `len(rows)` x classes.
    """
    rows, data = checked_rows(data, rows), as_trained(data)
    model = fit_svm(data, **settings)
    merged, _, kind = merge_duplicates(data)
    signs = 2.0 * one_against_rest(present_classes(merged)[1]) - 1
    alphas = np.zeros(signs.shape)
    alphas[:, kind[model.support]] = np.abs(model.coefficients)
    how = {key: settings[key] for key in ("fast_start", "memory") if key in settings}
    solve = solver(model.kernel, model.design.compact(merged.encoded), model.tolerance, **how)
    margins = model.margins(data.encoded[rows])
    for asked, out in _groups(data, rows):
        bounds = model.c * np.bincount(kind, _without(data, out))
        for margin, y, alpha in zip(margins, signs, alphas):
            if (alpha > bounds).any():
                margin[asked] = solve(y, bounds, alpha).margins[kind[rows[asked]]]
    return over_all_classes(apply_sigmoids(margins, model.sigmoids), model.present, model.schema)


def mlp_leave_one_out(data: Dataset, rows: Any = None, *, rng: Rng, **settings: Any) -> Array:
    """The MLP's leave-one-out probabilities, from stacks in which each network ignores one row.

    Args:
        data: real rows. A row's whole group is left out with it.
        rows: indices or a mask; by default, all.
        rng: a seed or Generator. All the networks start alike.
        settings: those of `fit_mlp`.

    Returns:
        `len(rows)` x classes.
    """
    rows, data, seed = checked_rows(data, rows), as_trained(data), root_seed(rng)
    groups = _groups(data, rows)
    p = np.empty((len(rows), len(data.classes)))
    for at in range(0, len(groups), STACK):
        weights = np.array([_without(data, out) for _, out in groups[at : at + STACK]])
        models = fit_mlp_stack([data], weights, stream(seed), Training(**settings))
        for (asked, _), model in zip(groups[at:], models):
            p[asked] = model.probabilities(data.encoded[rows[asked]])
    return p


def _each(data: Dataset, rows: Any, without: Callable[[Array], Model]) -> Array:
    rows = checked_rows(data, rows)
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


def checked_rows(data: Dataset, rows: Any) -> Array:
    """The indices of the rows to leave out, after refusing data that cannot be split."""
    check_real(data)
    if group_index(data).max() == 0:
        raise InputError("leaving one out needs at least two rows, in different groups")
    try:
        return np.arange(len(data))[slice(None) if rows is None else rows].reshape(-1)
    except IndexError:
        raise InputError(f"rows must be indices below {len(data)}, or a mask") from None
