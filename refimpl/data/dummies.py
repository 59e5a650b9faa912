"""0/1 columns that together spell one variable."""

import numpy as np

from ..records import Array
from .dataset import Dataset, real_rows

FEWEST_ROWS = 20  # in fewer, flags complement each other by chance
REACH = 300  # how many later flags are tried as a column's partners


def one_hot_blocks(data: Dataset) -> list[Array]:
    """The sets of 0/1 or bool columns in which every real row has exactly one 1.

    In these columns a code is the value itself. A row that lacks a value is not held against a set.

    Returns:
        The column indices of each set, rising. No column is in two sets.
    """
    flags = [j for j, column in enumerate(data.schema.columns) if column.levels == (0, 1)]
    if len(flags) < 2 or len(x := real_rows(data).encoded) < FEWEST_ROWS:
        return []
    ones = {j: _row_set(x[:, j] == 1) for j in flags}
    gaps = {j: _row_set(np.isnan(x[:, j])) for j in flags}
    free, blocks = [j for j in flags if ones[j]], []
    while free:
        block = [free.pop(0)]
        covered, unknown = ones[block[0]], gaps[block[0]]
        for j in free[:REACH]:
            if not ones[j] & covered:
                block.append(j)
                covered, unknown = covered | ones[j], unknown | gaps[j]
        is_whole = (covered | unknown).bit_count() == len(x)
        if len(block) > 1 and is_whole and (covered & ~unknown).bit_count() >= FEWEST_ROWS:
            blocks.append(np.array(block))
            free = [j for j in free if j not in block]
    return blocks


def _row_set(mask: Array) -> int:
    """A set of rows as the bits of one number."""
    return int.from_bytes(np.packbits(mask).tobytes())
