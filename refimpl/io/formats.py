"""From a file to a Sheet, whichever format it is in."""

from collections.abc import Sequence
from dataclasses import replace

from ..data.schema import folded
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
    missing: Sequence[str] = (),
    *,
    as_text: str | int | None = None,
    expected: Sequence[str] = (),
) -> Sheet:
    """A file's cells. The column `as_text` names, or all if it is True, stays as it was written."""
    check_choice("decimal", decimal, (None, ".", ","))
    markers = {folded(str(m)) for m in ([missing] if isinstance(missing, str) else missing)}
    all_text = bool(markers) or decimal == "," or isinstance(as_text, int)
    blocks = _without_blank_end(read_blocks(source, encoding))
    name = "standard input" if source == "-" else str(source)

    def wants_text(column: str) -> bool:
        return all_text or folded(column) == folded(as_text)

    try:
        if is_arff(lines_of(blocks)):
            sheet = read_arff("".join(blocks).split("\n")[:-1], name)
        else:
            sheet = read_delimited(blocks, name, header, expected, wants_text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return replace(sheet, decimal=decimal or decimal_mark(sheet), missing=sheet.missing | markers)


def _without_blank_end(blocks: list[str]) -> list[str]:
    """The blocks up to the last line that is not blank, and with that line's end."""
    for i in reversed(range(len(blocks))):
        if filled := blocks[i].rstrip():
            return [*blocks[:i], filled + blocks[i][len(filled) :].partition("\n")[0] + "\n"]
    return []
