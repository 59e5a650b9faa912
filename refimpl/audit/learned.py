"""Scaling and imputation that were learned from test rows too.

The evidence is a constant that equals a statistic of all the rows, and not of the training rows.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..errors import listing
from ..records import Array
from .alignment import Aligned
from .findings import Finding
from .leakage import Split
from .links import Link
from .precision import SINGLE, tolerance


def learned_from_test(tables: Aligned, split: Split) -> Iterator[Finding]:
    """A finding for the scaling, and one for the imputation, where the evidence shows it."""
    filled, test = tables.known.values, split.test.values
    unfilled = np.where(tables.gaps, np.nan, filled)
    rest = np.repeat(np.arange(len(filled)), np.maximum(split.available, 0))
    further = test[: 0 if split.is_part else None]
    honest = [filled[rest], unfilled[rest], tables.rows.values]
    leaky = [np.vstack([part, further]) for part in (filled, unfilled)]
    leaky.append(np.vstack([tables.rows.values, test]))

    def explains(parts: list[Array], j: int, is_from: Callable[[Link, Array], bool]) -> bool:
        columns = (part[~np.isnan(part[:, j]), j] for part in parts)
        return any(len(x) > 1 and is_from(tables.links[j], x) for x in columns)

    scaled = [j for j, link in enumerate(tables.links) if link.is_scaled]
    imputed = [j for j, link in enumerate(tables.links) if tables.gaps[:, j].any()]
    for step, columns, is_from, versions in (
        ("scaling", scaled, _scales_by, slice(None)),
        ("imputation", imputed, _fills_by, slice(1, 2)),
    ):
        by_all = {j for j in columns if explains(leaky[versions], j, is_from)}
        by_training = {j for j in columns if explains(honest[versions], j, is_from)}
        if by_all > by_training and 2 * len(by_all) > len(columns):
            names = [tables.names[j] for j in sorted(by_all - by_training)]
            yield learned_finding(step, names, len(test))
    scale, offset = np.array([(link.scale, link.offset) for link in tables.links]).T
    if alone := standardised_columns(scale * test + offset):  # it got a scaler of its own
        yield learned_finding("scaling", [tables.names[j] for j in alone], len(test))


def learned_finding(step: str, names: list[str], test_rows: int) -> Finding:
    """The finding that a step of preparation saw the test rows."""
    problem = f"were among the rows that the {step} was learned from, in {listing(names, 5)}"
    return Finding(f"{step} from test rows", problem, np.arange(test_rows), "test")


def standardised_columns(values: Array) -> list[int]:
    """The columns that are standardised over just these rows, if most measurements are."""
    errors = np.clip(tolerance(values).max(axis=0), 10 * SINGLE, 1e-4)
    # A flag can have the same mean in two sets of rows by chance.
    columns = {j: column[~np.isnan(column)] for j, column in enumerate(values.T)}
    measured = {j: z for j, z in columns.items() if len(np.unique(z)) > 3}
    found = [j for j, z in measured.items() if _is_standardised(z, errors[j])]
    return found if 2 * len(found) > len(measured) else []


def _is_standardised(z: Array, error: float) -> bool:
    """Whether values have a mean of 0 and, by either convention, a standard deviation of 1."""
    deviation = min(abs(z.std() - 1), abs(z.std(ddof=1) - 1))
    return bool(abs(z.mean()) <= error and deviation <= error)


def _scales_by(link: Link, x: Array) -> bool:
    z, error = link.scale * x + link.offset, abs(link.scale) * link.error + SINGLE
    is_min_max = min(abs(z.min()), abs(z.min() + 1)) <= error and abs(z.max() - 1) <= error
    return is_min_max or _is_standardised(z, error)


def _fills_by(link: Link, x: Array) -> bool:
    error = 2 * link.error + SINGLE * abs(link.fill)
    return bool(min(abs(x.mean() - link.fill), abs(np.median(x) - link.fill)) <= error)
