"""Which rows train and which test."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..classifiers.out_of_fold import inner_folds
from ..data.align import align
from ..data.dataset import Dataset, check_real
from ..data.folds import folds_of_groups, group_index, grouping_notes
from ..data.overlap import refuse_overlap
from ..errors import check_count
from ..randomness import Rng, root_seed, stream
from ..records import Array, record

TEST_PARTS = 20  # a separate test set is cut into parts only to estimate uncertainty


@record
class Splits:
    """Repeated folds of `data`; or all of `data` against a separate `test` set."""

    data: Dataset
    test: Dataset | None
    fold: Array  # repeats x scored rows
    seed: int

    @property
    def scored(self) -> Dataset:
        """The rows that get predictions."""
        return self.data if self.test is None else self.test

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def keys(self) -> list[tuple[int, int]]:
        """(repeat, fold) of each fit."""
        count = self.folds if self.test is None else 1
        return [(repeat, f) for repeat in range(len(self.fold)) for f in range(count)]

    @property
    def test_over_train(self) -> float:
        return 1 / (self.folds - 1) if self.test is None else 0

    def held_out(self, key: tuple[int, int]) -> Array:
        """The scored rows that one fit predicts."""
        if self.test is not None:
            return np.arange(len(self.test))
        return np.flatnonzero(self.fold[key[0]] == key[1])

    def rows(self, key: tuple[int, int]) -> tuple[Dataset, Dataset]:
        """Training and test rows."""
        if self.test is not None:
            return self.data, self.test
        return self.data[self.fold[key[0]] != key[1]], self.data[self.held_out(key)]

    def rng(self, key: tuple[int, int]) -> np.random.Generator:
        """A fit's own stream, so that it gives the same numbers wherever and whenever it runs."""
        return stream(self.seed, 1, *key)

    @cached_property
    def group(self) -> Array:
        """Which of the scored rows belong together, as `group_index` numbers them."""
        return group_index(self.scored)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Which rows were held together, and which classes are too small for the folds."""
        if self.test is not None:
            return ()
        return grouping_notes(self.data) + tuple(
            f"class {label!r} has {count} rows for {self.folds} folds, so some folds lack it "
            "and give no AUC"
            for label, count in zip(self.data.classes, self.data.counts)
            if count < self.folds
        )


def make_splits(
    data: Dataset, folds: int, repeats: int, rng: Rng, test: Dataset | None = None
) -> Splits:
    """Cut the folds once, for every method to share."""
    check_real(data)
    check_count("repeats", repeats)
    seed = root_seed(rng)
    if test is None:
        group, streams = group_index(data), (stream(seed, 0, r) for r in range(repeats))
        fold = [folds_of_groups(data.class_index, group, folds, own) for own in streams]
        return Splits(data, None, np.array(fold), seed)
    check_real(test)
    test = align(test, data.schema)
    refuse_overlap(data, test)
    parts = min(TEST_PARTS, max(2, int(test.counts[test.counts > 0].min())))
    return Splits(data, test, inner_folds(test, parts, seed)[None], seed)
