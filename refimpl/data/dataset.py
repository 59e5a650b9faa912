"""The Dataset record, and taking rows from it."""

from collections.abc import Mapping

import numpy as np

from ..errors import InputError
from ..records import Array, record
from .schema import Label, Schema


@record
class Dataset:
    """Checked rows and their classes. Build one with `dataset` or `read_table`.

    `data[rows]` takes some rows, and `to_arrays` gives the caller's own values back.
    """

    encoded: Array  # rows x columns; categories as codes, NaN for missing; stored by column
    class_index: Array  # indices into `classes`
    schema: Schema
    weights: Array
    real: Array  # False for copied and synthetic rows
    groups: Array | None = None  # each row's patient; None for a row whose patient is unknown
    notes: tuple[str, ...] = ()  # what a reader left out or noticed
    identifiers: Mapping[str, Array] | None = None  # left-out columns, to know a patient again

    def __len__(self) -> int:
        return len(self.class_index)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Dataset":
        """The rows picked by indices, a mask or a slice."""
        index = np.arange(len(self))[rows].reshape(-1)
        return Dataset(
            take_rows(self.encoded, index),
            self.class_index[index],
            self.schema,
            self.weights[index],
            self.real[index],
            None if self.groups is None else self.groups[index],
        )

    def __repr__(self) -> str:
        counts = ", ".join(f"{c!r}: {n}" for c, n in zip(self.classes, self.counts))
        return f"Dataset({len(self)} rows x {len(self.names)} columns, classes {{{counts}}})"

    def _repr_html_(self) -> str:
        from ..report.notebook import dataset_html

        return dataset_html(self)

    @property
    def names(self) -> tuple[str, ...]:
        return self.schema.names

    @property
    def categorical(self) -> Array:
        return self.schema.categorical

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.schema.classes

    @property
    def positive(self) -> Label:
        """The positive class's label; None with more than two classes."""
        index = self.schema.positive_index
        return None if index is None else self.classes[index]

    @property
    def counts(self) -> Array:
        """Rows in each class."""
        return np.array([np.count_nonzero(self.class_index == c) for c in range(len(self.classes))])

    @property
    def totals(self) -> Array:
        """Weight in each class."""
        return np.bincount(self.class_index, self.weights, len(self.classes))

    @property
    def members(self) -> list[Array]:
        """The rows of each class that has any."""
        return [self.rows_of(c) for c, count in enumerate(self.counts) if count]

    def rows_of(self, class_index: int) -> Array:
        """The indices of one class's rows."""
        return np.flatnonzero(self.class_index == class_index)


def take_rows(matrix: Array, rows: Array) -> Array:
    """`matrix[rows]`, stored by column: numpy is far quicker along long runs than short ones."""
    if matrix.flags.f_contiguous:
        return matrix.T.take(rows, axis=1).T
    return np.asfortranarray(matrix.take(rows, axis=0))


def take_columns(matrix: Array, columns: list[int]) -> Array:
    """A copy of `matrix[:, columns]`, stored by column."""
    return np.asfortranarray(matrix.T[columns].T)


def real_rows(data: Dataset) -> Dataset:
    """What preparation may learn from: the real rows, and all of a class that has none."""
    if data.real.all():
        return data
    has_real = np.bincount(data.class_index[data.real], minlength=len(data.classes)) > 0
    return data[data.real | ~has_real[data.class_index]]


def check_dataset(data: object) -> None:
    """Refuse arrays where a Dataset is due, and a Dataset without rows."""
    if not isinstance(data, Dataset):
        raise InputError(f"expected a Dataset, not {type(data).__name__}; see dataset(x, y)")
    if len(data) == 0:
        raise InputError("the data has no rows")


def check_real(data: Dataset) -> None:
    """Refuse to split resampled rows: held-out rows would have relatives in training."""
    check_dataset(data)
    if not data.real.all():
        raise InputError(
            f"{np.count_nonzero(~data.real):,} rows are copies or synthetic, so a split would "
            "leak; split the original data and put the sampler inside, with with_sampler"
        )
