"""From a file to a Sheet, whichever format it is in."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from ..data.codes import name_hint
from ..data.schema import Schema, folded
from ..errors import InputError, check_choice
from .arff import is_arff, read_arff
from .delimited import read_delimited
from .files import Source, lines_of, read_blocks
from .parse import decimal_mark
from .sheet import Sheet


def read_sheet(
    source: Source,
    encoding: str = "utf-8",
    header: bool | None = None,
    decimal: str | None = None,
    missing: Any = (),
    *,
    as_text: bool | str | int | Sequence[str | int | None] | None = None,
    expected: Sequence[str] = (),
    keep_empty: bool = False,
) -> Sheet:
    """A file's cells.

    The columns that `as_text` names, or all if it is True, stay as they were written. A row of the
    `expected` names is a header. A row of empty cells is no row, unless `keep_empty`.
    """
    check_choice("decimal", decimal, (None, ".", ","))
    keys = [as_text] if as_text is None or isinstance(as_text, str | int) else list(as_text)
    all_text = decimal == "," or any(isinstance(key, Integral) for key in keys)
    text_names = set(map(folded, keys))
    blocks = _without_blank_end(read_blocks(source, encoding), keep_empty)
    name = "standard input" if source == "-" else str(source)

    def wants_text(column: str) -> bool:
        return all_text or folded(column) in text_names or name_hint(column) is not None

    try:
        if is_arff(lines_of(blocks)):
            sheet = read_arff("".join(blocks).split("\n")[:-1], name)
        else:
            sheet = read_delimited(blocks, name, header, expected, wants_text, keep_empty)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return replace(sheet, decimal=sheet.decimal or decimal or decimal_mark(sheet), markers=missing)


def read_sheet_like(source: Source, schema: Schema, *options: Any, **how: Any) -> Sheet:
    """`read_sheet` for new rows of the table that `schema` describes."""
    names = [column.name for column in schema.columns if column.levels is not None]
    names += [*schema.identifiers, schema.group or ""]
    how.setdefault("as_text", names)
    sheet = read_sheet(source, *options, expected=schema.names, **how)
    # Where commas separate the cells, the file was saved with other habits than training's.
    inherited = None if sheet.delimiter == "," else schema.decimal
    return replace(sheet, decimal=sheet.decimal or inherited)


def _without_blank_end(blocks: list[str], keep_empty: bool) -> list[str]:
    """The blocks up to the last line that is not blank, and with that line's end."""
    for i in reversed(range(len(blocks))):
        if filled := blocks[i].rstrip(" \n" if keep_empty else None):
            return [*blocks[:i], filled + blocks[i][len(filled) :].partition("\n")[0] + "\n"]
    return []
