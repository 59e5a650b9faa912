"""Rows of text as Markdown or CSV."""

import re

from ..io.cells import as_cell
from ..io.delimited import delimited_text
from ..text import TextRows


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
