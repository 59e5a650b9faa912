"""Stratified folds that keep groups whole."""

from __future__ import annotations

import numpy as np

from ..errors import InputError, check_count
from ..randomness import Rng, generator
from ..records import Array
from .dataset import Dataset, check_real, take_rows
from .twins import twin_index
from .values import factorise

MOST_PACKED = 500  # groups that are placed one by one, the largest first


def assign_folds(data: Dataset, folds: int = 10, *, rng: Rng) -> Array:
    """Shuffled, stratified folds that keep twins and each patient's rows together.

    Args:
        data: The rows to split.
        folds: How many folds.
        rng: A seed or a numpy Generator.

    Returns:
        The fold, from 0, in which each row is held out.

    >>> np.bincount(ri.assign_folds(ri.read_table("haberman"), 3, rng=0)).tolist()
    [102, 102, 102]
    """
    check_real(data)
    return folds_of_groups(data.class_index, group_index(data), folds, generator(rng))


def folds_of_groups(
    class_index: Array, group: Array, folds: int, rng: np.random.Generator
) -> Array:
    """`assign_folds`, given each row's class and its `group_index`."""
    check_count("folds", folds, 2)
    groups, classes = int(group.max()) + 1, int(class_index.max()) + 1
    if folds > groups:
        unit = "rows" if groups == len(group) else "groups of rows that belong together"
        raise InputError(f"folds is {folds}, but there are only {groups} {unit}")
    if groups == len(group):
        return deal(class_index, folds, rng)
    counts = np.bincount(group * classes + class_index, minlength=groups * classes)
    counts = counts.reshape(groups, classes)
    return np.asarray(_assign_groups(counts[:, counts.any(axis=0)], folds, rng)[group])


def group_index(data: Dataset) -> Array:
    """Each row's group, from 0: a patient's rows and twins share one, other rows have their own."""
    return _joined(_patient_index(data), _twin_index(data))


def grouping_notes(data: Dataset) -> tuple[str, ...]:
    """Say which rows every split holds together."""
    notes, patient, twin = [], _patient_index(data), _twin_index(data)
    if (patients := patient.max() + 1) < len(data):
        whose = f"share {data.schema.group!r}" if data.schema.group else "are of one group"
        notes.append(f"rows that {whose} stay in one fold ({patients:,} groups)")
    if (patient != patient[twin]).any():
        twins = np.count_nonzero(np.bincount(twin)[twin] > 1)
        notes.append(
            f"{twins:,} rows have an identical twin that chance does not explain, and are held in "
            "one fold with it; if they are different patients, pass groups=False"
        )
    return tuple(notes)


def _patient_index(data: Dataset) -> Array:
    if data.groups is None:
        return np.arange(len(data))
    codes, patients = factorise(data.groups)
    unknown = np.isnan(codes)
    codes[unknown] = len(patients) + np.arange(unknown.sum())
    return codes.astype(np.intp)


def _twin_index(data: Dataset) -> Array:
    """For each row, the first of its twins; unless the caller has said what belongs together.

    Rows that a sampler made are nobody's twins.
    """
    twin, real = np.arange(len(data)), np.flatnonzero(data.real)
    is_settled = data.schema.independent or not (data.groups is None or data.schema.group_is_found)
    if len(real) and not is_settled:
        x = data.encoded if len(real) == len(data) else take_rows(data.encoded, real)
        twin[real] = real[twin_index(x)]
    return twin


def _joined(patient: Array, twin: Array) -> Array:
    """The connected components: patients with a twin in common become one group."""
    root = np.arange(patient.max() + 1)
    while ((a := root[patient]) != (b := root[patient[twin]])).any():
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while (root[root] != root).any():
            root = root[root]
    is_root = root == np.arange(len(root))
    return np.asarray((np.cumsum(is_root) - 1)[root[patient]])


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
    if len(counts) > max(MOST_PACKED, folds):
        return _pack_and_pour(shares, order, folds, rng)
    best, covered = _pack(shares, order, folds)
    for _ in range(min(500, 20_000 // len(counts))):
        if covered == reachable:
            break
        fold, score = _pack(shares, rng.permutation(len(counts)), folds)
        if score > covered:
            best, covered = fold, score
    return best


def _pack_and_pour(shares: Array, order: Array, folds: int, rng: np.random.Generator) -> Array:
    """Pack the largest groups. Then, class by class, cut the others to what each fold lacks."""
    large = order[: max(MOST_PACKED, folds)]
    fold = np.full(len(shares), -1)
    fold[large] = _pack(shares[large], np.arange(len(large)), folds)[0]
    shuffled = rng.permutation(len(shares))
    for share in shares.T[np.argsort((shares > 0).sum(axis=0))]:  # the rarest class first
        held = np.bincount(fold[fold >= 0], share[fold >= 0], folds)
        lacking = np.cumsum(np.maximum(1 / folds - held, 1e-12))
        rest = shuffled[(fold[shuffled] < 0) & (share[shuffled] > 0)]
        middle = np.cumsum(share[rest]) - share[rest] / 2
        fold[rest] = np.searchsorted(lacking / lacking[-1] * share[rest].sum(), middle)
    return fold


def _pack(shares: Array, order: Array, folds: int) -> tuple[Array, int]:
    """Each group in turn joins the fold that has least of its classes."""
    held = np.zeros((folds, shares.shape[1]))
    fold = np.empty(len(shares), dtype=np.intp)
    for step, group in enumerate(order):
        lacking = (held == 0) @ np.sign(shares[group])
        fold[group] = step if step < folds else np.argmin(held @ shares[group] - lacking)
        held[fold[group]] += shares[group]
    return fold, int(np.count_nonzero(held))
