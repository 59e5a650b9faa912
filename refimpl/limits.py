"""Sizes past which input is refused, before the memory for it is taken."""

from .errors import InputError

MAX_CELLS = 200_000_000
MAX_COLUMNS = 20_000
MAX_LEVELS = 10_000
MAX_CLASSES = 100
MAX_MAGNITUDE = 1e150  # sums of squares stay finite
MAX_TABLE = 4_000_000  # entries of one probability table, or of one step of elimination
MAX_FILE_BYTES = 1_000_000_000
MEMORY = 64 * 2**20  # default bytes for neighbour blocks and kernel rows


def check_size(rows: int, columns: int, what: str = "the table") -> None:
    """Refuse a matrix with too many columns or cells."""
    if columns > MAX_COLUMNS:
        raise InputError(f"{what} has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{what} has {rows:,} x {columns:,} cells; the limit is {MAX_CELLS:,} cells"
        )


def slabs(count: int, each: int, least: int = 1, size: int = 2**16) -> list[slice]:
    """`count` things of `each` numbers, in parts of about `size` numbers that stay in the cache."""
    step = max(least, size // max(1, each))
    return [slice(at, at + step) for at in range(0, count, step)]
