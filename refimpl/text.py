"""Figures and small tables as plain text."""

from collections.abc import Sequence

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
