"""Whether a test set holds patients of the training set."""

import re
from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..records import Array
from .codes import name_hint
from .dataset import Dataset
from .duplicates import distinct_rows
from .patients import SLIGHT
from .resemblance import MOST_PAIRS, Pairs, differences, random_pairs, resemblance, some_columns
from .roles import EDGE
from .schema import Label, folded
from .values import is_whole, labels_of, spelling

ADVICE = "so the scores would be too good; remove them from one of the two tables"


def refuse_overlap(data: Dataset, test: Dataset) -> None:
    """Refuse a test set, in the same codes, that shares patients or rows with the data."""
    _refuse_shared_rows(data, test)
    if data.schema.independent:
        return
    ours, theirs = data.groups, test.groups
    if ours is not None and theirs is not None and (shared := len(_matches(ours, theirs).a)):
        whose = f" of {data.schema.group!r}" if data.schema.group else ""
        raise InputError(
            f"{shared:,} groups{whose} have rows in both the data and the test set, {ADVICE}"
        )
    for name, ours, theirs in _identifiers(data, test):
        pairs = _matches(ours, theirs)
        # Two tables that each count their patients from 1 share nearly all numbers, and no rows.
        is_partial = 0 < 2 * len(pairs.a) < min(len(set(ours)), len(set(theirs)))
        if (is_partial and name_hint(name) == "patient") or _are_alike(data, test, pairs, name):
            raise InputError(
                f"{len(pairs.a):,} values of {name!r} are in both the data and the test set, and "
                f"seem to be the same patients, {ADVICE}, or pass groups=False if they are not"
            )


def _identifiers(data: Dataset, test: Dataset) -> Iterator[tuple[str, Array, Array]]:
    """The columns that may name a patient in both tables, even one who has one row in each."""
    for name, ours in (data.identifiers or {}).items():
        theirs = (test.identifiers or {}).get(name)
        if theirs is not None:
            yield name, ours, theirs
    for j, column in enumerate(data.schema.columns[:EDGE]):
        values = data.encoded[:, j]
        is_long = column.levels is None and (values >= 1000).mean() > 0.8 and is_whole(values)
        if is_long and len(np.unique(values)) == len(data):
            yield column.name, labels_of(values, None), labels_of(test.encoded[:, j], None)


def _matches(ours: Array, theirs: Array) -> Pairs:
    """A row of each table for every value that both hold."""
    here, there = (
        {_key(label): row for row, label in enumerate(labels.tolist()) if label is not None}
        for labels in (ours, theirs)
    )
    rows = [(row, there[key]) for key, row in here.items() if key in there]
    return Pairs(*np.array(rows, dtype=np.intp).reshape(-1, 2).T)


def _key(label: Label) -> Label:
    """An id as another export may spell it: `0042`, `42` and `42.0` are one."""
    whole = re.fullmatch(r"0*(\d+)(\.0*)?", text := spelling(label))
    return whole[1] if whole else folded(text)


def _are_alike(data: Dataset, test: Dataset, pairs: Pairs, name: str) -> bool:
    if len(pairs.a) == 0:
        return False
    columns = some_columns([j for j, other in enumerate(data.names) if other != name])
    x = np.vstack(
        [
            np.column_stack([table[rows].encoded[:, columns], table.class_index[rows]])
            for table, rows in ((data, pairs.a[:MOST_PAIRS]), (test, pairs.b[:MOST_PAIRS]))
        ]
    )
    categorical = np.append(data.categorical[columns], True)
    a, b = np.split(np.arange(len(x)), 2)
    # Tables that are both sorted by class or by date also pair their neighbouring rows well.
    same, next_to, random = (
        differences(x, categorical, rows)
        for rows in (Pairs(a, b), Pairs(a, np.roll(b, 1)), random_pairs(Pairs(a, b)))
    )
    return min(resemblance(same, control, random, 4) for control in (next_to, random)) >= SLIGHT


def _refuse_shared_rows(data: Dataset, test: Dataset) -> None:
    """Honest test rows repeat a training row about as often as training rows repeat each other."""
    _, pattern = distinct_rows(np.vstack([data.encoded, test.encoded]))
    ours, theirs = pattern[: len(data)], pattern[len(data) :]
    times = np.bincount(ours, minlength=len(pattern))
    usual, found = (times[ours] > 1).mean(), (times[theirs] > 0).mean()
    if found > usual + 0.05 + 3 * (found / min(len(data), len(test))) ** 0.5:
        raise InputError(f"{found:.0%} of the test rows are also training rows, {ADVICE}")
