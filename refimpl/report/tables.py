"""Rows of text as an aligned table, Markdown, or CSV."""

import re
from collections.abc import Sequence

from ..io.cells import as_cell
from ..io.delimited import delimited_text

TextRows = Sequence[Sequence[str]]


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    """A figure, or a dash where there is none."""
    return "-" if value is None or value != value else f"{value:{sign}.{digits}f}"


def aligned(rows: TextRows, left: int = 1) -> str:
    """Columns padded to one width. The first `left` are text, and the rest figures."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    padded = (
        [c.ljust(w) if j < left else c.rjust(w) for j, (c, w) in enumerate(zip(row, widths))]
        for row in rows
    )
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def as_csv(rows: TextRows) -> str:
    """CSV in which no cell is a formula."""
    return delimited_text([as_cell(cell) for cell in row] for row in rows)


def as_markdown(rows: TextRows, left: int = 1) -> str:
    """A Markdown table in which no cell is markup."""
    header, *body = ([plain_markdown(cell) for cell in row] for row in rows)
    rule = ["---" if j < left else "---:" for j in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def plain_markdown(text: str) -> str:
    """Text that stays text."""
    escaped = re.sub(r"([\\`*_\[\]|~$])", r"\\\1", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
