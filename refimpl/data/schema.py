"""What the columns and classes of a table are, apart from its rows."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np

from ..errors import InputError, listing
from ..records import Array, record

Label: TypeAlias = Any
"""A level or a class as the caller wrote it: text, a number or a bool."""


@record
class Column:
    """A feature. It is categorical when it has `levels`; its codes are indices into them."""

    name: str
    levels: tuple[Label, ...] | None = None
    whole: bool = False  # synthetic values are rounded
    missing: tuple[str, ...] = ()  # values that stand for a missing one, such as "999"

    def __post_init__(self) -> None:
        """There is no array to freeze, and wide tables make many of these."""


@record
class Schema:
    """The features, the outcome, and how their table was read. This alone governs new rows."""

    columns: tuple[Column, ...]
    classes: tuple[Label, ...]  # sorted
    positive_index: int | None  # None with more than two classes
    target: str = "class"
    merged: tuple[Label, ...] = ()  # the labels that were set against the rest, if any
    ranges: Array | None = None  # in a model: columns x (least, greatest) value in training
    missing_shares: Array | None = None  # in a model: how often training lacked each column
    target_missing: tuple[str, ...] = ()  # labels that stand for a missing one
    decimal: str | None = None  # the file's decimal mark, if it showed one
    left_out: tuple[int, ...] = ()  # positions, in the rows as given, of what is not a feature
    identifiers: tuple[str, ...] = ()  # the columns that name rows or patients
    group: str | None = None  # the column that says whose a row is
    stem: int = 0  # if only its first parts do, how many: 1 for "300" of "300_2"
    independent: bool = False  # the caller said that no rows belong together
    group_is_found: bool = False  # by evidence, rather than named by the caller

    @property
    def names(self) -> tuple[str, ...]:
        return tuple([column.name for column in self.columns])

    @property
    def target_column(self) -> str:
        """The target's name, made distinct from the features' if need be."""
        return f"{self.target} (target)" if self.target in self.names else self.target

    @property
    def categorical(self) -> Array:
        return np.array([column.levels is not None for column in self.columns], dtype=bool)


def folded(label: Label) -> Label:
    """Text without what people type inconsistently: case, spacing, Unicode form, a full stop."""
    if not isinstance(label, str):
        return label
    text = " ".join(normalize("NFKC", label).split()).casefold()
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def case_matters(text: str) -> bool:
    """Whether a text's capitals mean something, as in the genotypes `Aa` and `ccDEe`."""
    if len(text) == 2 and text[0].casefold() == text[1].casefold():
        return True
    return text not in (text.lower(), text.upper(), text.title(), text.capitalize())


def positions(wanted: Sequence[Label], known: Sequence[Label]) -> list[int | None]:
    """Where each wanted value is among `known`: as spelled, or else whatever its case."""
    exact = {value: i for i, value in enumerate(known)}
    if all(value in exact for value in wanted):
        return [exact[value] for value in wanted]
    loose = {folded(value): i for i, value in enumerate(known)}
    return [exact.get(value, loose.get(folded(value))) for value in wanted]


def find_columns(keys: Any, names: Sequence[str], setting: str) -> list[int]:
    """The positions of one or several columns, given by name or by position."""
    keys = [keys] if isinstance(keys, str | Integral) else list(keys)
    found = []
    for key, position in zip(keys, positions(keys, names) if keys else ()):
        if isinstance(key, Integral) and -len(names) <= int(key) < len(names):
            position = int(key) % len(names)
        if position is None:
            raise InputError(f"{setting}: there is no column {key!r} among {listing(names, 20)}")
        found.append(position)
    return found


def label_array(labels: Sequence[Label]) -> Array:
    """Labels as an array whose dtype changes none of them."""
    return np.array(labels, dtype=None if len(set(map(type, labels))) == 1 else object)
