"""A spreadsheet's totals row, which would pass for an extreme patient."""

import re

import numpy as np

from .cells import clean
from .parse import Parsed
from .sheet import Sheet

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b.{0,12}", re.IGNORECASE)
PROBLEM = "looks like part of a totals row; remove the line"


def refuse_totals(sheet: Sheet, features: dict[int, Parsed], labels: Parsed) -> None:
    """Refuse a last row that is called a total and has no class, or that sums the rows above."""
    rows = len(sheet.lines)
    for row in range(max(2, rows - 3), rows):
        # "Total hip" is a procedure, if its row has a class as others do.
        if np.count_nonzero(labels.values == labels.values[row]) > 1:
            continue
        for j, cells in enumerate(sheet.columns[:2]):
            is_called_so = isinstance(cells, list) and _TOTAL.fullmatch(clean(cells[row]))
            if is_called_so and list(cells).count(cells[row]) == 1:
                raise sheet.error(j, row, PROBLEM)
    numbers = {j: c.values for j, c in features.items() if c.levels is None}
    filled = [j for j, values in numbers.items() if not np.isnan(values[-1])]
    sums = []
    for tried, j in enumerate(filled):
        above, last = numbers[j][:-1], numbers[j][-1]
        if abs(last - np.nansum(above)) < 1e-4 * abs(last) and np.count_nonzero(above > 0) >= 5:
            sums.append(j)
        elif tried - len(sums) > 20 + len(sums):
            return
    if sums and 2 * len(sums) >= len(filled):
        raise sheet.error(sums[0], rows - 1, PROBLEM)
