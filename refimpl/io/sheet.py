"""A file's cells, before they are given meaning."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..records import Array, record
from .cells import MISSING

Cells = Sequence[str] | Array
"""A column as it was written; or as floats, where it is all plain numbers and was read quickly."""


@record
class Sheet:
    """Named columns of cells, and how they were written."""

    source: str
    names: tuple[str, ...]
    columns: list[Cells]
    lines: Sequence[int]  # on which each row starts
    header: Sequence[str] | None  # as it was written
    delimiter: str = ","
    decimal: str | None = None  # None where nothing in the file settles it
    missing: frozenset[str] = MISSING  # the markers, in lower case
    markers: Any = ()  # further ones that the caller gave, as `dataset` takes them
    # What ARFF and KEEL files declare, by column:
    kinds: Mapping[int, str] | None = None  # "numeric", "nominal", "string" or "date"
    inputs: tuple[int, ...] | None = None
    output: int | None = None
    weights: Array | None = None

    def error(self, j: int, row: int, problem: str) -> InputError:
        """An error that names the file, line, column and cell."""
        cell = str(self.columns[j][row]).strip()
        where = f"{self.source}, line {self.lines[row]}, column {self.names[j]!r}"
        return InputError(f"{where}: {cell[:60]!r} {problem}")
