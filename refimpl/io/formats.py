"""From a file to a Sheet, whichever format it is in."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.schema import folded
from ..errors import InputError, check_choice
from .arff import is_arff, read_arff
from .delimited import read_delimited
from .files import Source, read_text
from .parse import decimal_mark
from .sheet import Sheet


def read_sheet(
    source: Source,
    encoding: str = "utf-8",
    header: bool | None = None,
    decimal: str | None = None,
    missing: Sequence[str] = (),
    *,
    as_text: str | int | None = None,
    expected: Sequence[str] = (),
) -> Sheet:
    """A file's cells. The column `as_text` names, or all if it is True, stays as it was written."""
    check_choice("decimal", decimal, (None, ".", ","))
    markers = {folded(str(m)) for m in ([missing] if isinstance(missing, str) else missing)}
    all_text = bool(markers) or decimal == "," or isinstance(as_text, int)
    lines = read_text(source, encoding).split("\n")
    while lines and not lines[-1].strip():
        lines.pop()
    name = "standard input" if source == "-" else str(source)

    def wants_text(column: str) -> bool:
        return all_text or folded(column) == folded(as_text)

    try:
        if is_arff(lines):
            sheet = read_arff(lines, name)
        else:
            sheet = read_delimited(lines, name, header, expected, wants_text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return replace(sheet, decimal=decimal or decimal_mark(sheet), missing=sheet.missing | markers)
