"""Stratified folds that keep groups whole."""

from __future__ import annotations

import numpy as np

from ..errors import InputError, check_count
from ..randomness import Rng, generator
from ..records import Array
from .dataset import Dataset, check_real
from .values import factorise


def assign_folds(data: Dataset, folds: int = 10, *, rng: Rng) -> Array:
    """The fold, from 0, in which each row is held out. Rows are always shuffled."""
    check_real(data)
    check_count("folds", folds, 2)
    rng = generator(rng)
    group = group_index(data)
    units = group.max() + 1
    if folds > units:
        unit = "rows" if data.groups is None else "groups"
        raise InputError(f"folds is {folds}, but there are only {units} {unit}")
    if units == len(data):
        return deal(data.class_index, folds, rng)
    counts = np.zeros((units, len(data.classes)))
    np.add.at(counts, (group, data.class_index), 1)
    return np.asarray(_assign_groups(counts[:, counts.any(axis=0)], folds, rng)[group])


def group_index(data: Dataset) -> Array:
    """Each row's group as a number from 0. Without groups, each row is its own."""
    if data.groups is None:
        return np.arange(len(data))
    return factorise(data.groups)[0].astype(np.intp)


def deal(class_index: Array, folds: int, rng: np.random.Generator) -> Array:
    """Shuffle, sort by class, and deal the rows out like cards."""
    shuffled = rng.permutation(len(class_index))
    order = shuffled[np.argsort(class_index[shuffled], kind="stable")]
    fold = np.empty(len(order), dtype=np.intp)
    fold[order] = np.arange(len(order)) % folds
    return fold


def _assign_groups(counts: Array, folds: int, rng: np.random.Generator) -> Array:
    """Pack groups greedily, trying other orders while a fold needlessly lacks a class."""
    shares = counts / counts.sum(axis=0)
    reachable = np.minimum((counts > 0).sum(axis=0), folds).sum()
    order = rng.permutation(len(counts))
    order = order[np.argsort(-shares.max(axis=1)[order], kind="stable")]
    best, covered = _pack(shares, order, folds)
    for _ in range(min(500, 20_000 // len(counts))):
        if covered == reachable:
            break
        fold, score = _pack(shares, rng.permutation(len(counts)), folds)
        if score > covered:
            best, covered = fold, score
    return best


def _pack(shares: Array, order: Array, folds: int) -> tuple[Array, int]:
    """Each group in turn joins the fold that has least of its classes."""
    held = np.zeros((folds, shares.shape[1]))
    fold = np.empty(len(shares), dtype=np.intp)
    for step, group in enumerate(order):
        lacking = (held == 0) @ np.sign(shares[group])
        fold[group] = step if step < folds else np.argmin(held @ shares[group] - lacking)
        held[fold[group]] += shares[group]
    return fold, int(np.count_nonzero(held))
