"""How an audited column may have been made from one of the original's."""

import re
from typing import NamedTuple

import numpy as np

from ..data.schema import positions
from ..data.values import spelling
from ..records import Array
from .given import Given
from .rows import agree

MOST_CODES = 30  # a column of whole numbers with more values than this was not made one-hot
MISFITS = 0.05  # the share of rows that may contradict a link, being faulty or wrongly paired


class Source(NamedTuple):
    """A column of the original, or the 0/1 indicator of one of its levels (or of NaN)."""

    column: int
    level: float | None = None

    def of(self, values: Array) -> Array:
        """This source in rows of the original."""
        return self.indicate(values[:, self.column])

    def indicate(self, column: Array) -> Array:
        if self.level is None:
            return column
        if np.isnan(self.level):
            return np.isnan(column) * 1.0
        return np.where(np.isnan(column), np.nan, column == self.level)


class Link(NamedTuple):
    """audited = scale * source + offset, with `fill` where the source is missing."""

    source: Source
    scale: float = 1.0
    offset: float = 0.0
    error: float = 0.0  # of an audited value once it is scaled back
    fill: float = np.nan  # in the source's units; NaN if gaps were left
    span: float = np.inf  # of the source values that the line was fitted to

    @property
    def is_scaled(self) -> bool:
        return (self.scale, self.offset) != (1, 0)

    def extended_to(self, source: Array) -> "Link":
        """With the error that the line has over all of its source's values."""
        stretch = (np.fmax.reduce(source) - np.fmin.reduce(source)) / self.span
        return self._replace(error=self.error * stretch) if stretch > 1 else self

    def undo(self, audited: Array) -> Array:
        """Audited values in the source's units."""
        return (audited - self.offset) / self.scale


def indicators(original: Given) -> list[Source]:
    """Every 0/1 column that one-hot encoding, or marking gaps, could make of the original."""
    found = []
    for j, column in enumerate(original.values.T):
        gaps = np.isnan(column)
        levels = np.unique(column[~gaps])
        if original.categorical[j] or (len(levels) <= MOST_CODES and not (levels % 1).any()):
            found += [Source(j, level) for level in levels.tolist()]
        if gaps.any():
            found.append(Source(j, np.nan))
    return found


def name_of(source: Source, original: Given) -> str:
    """Such as `age`, or `site=arm`."""
    name, texts = original.names[source.column], original.texts[source.column]
    if source.level is None:
        return name
    is_text = texts is not None and not np.isnan(source.level)
    return f"{name}={texts[int(source.level)] if texts and is_text else spelling(source.level)}"


def by_name(table: Given, original: Given, sources: list[Source]) -> dict[int, Source]:
    """The source that each column is named after, whatever the case and punctuation."""
    if not (table.named and original.named):
        return {}
    loose = {letters(name_of(source, original)): source for source in reversed(sources)}
    found = {}
    for j, exact in enumerate(positions(table.names, original.names)):
        source = loose.get(letters(table.names[j])) if exact is None else Source(exact)
        if source is not None:
            found[j] = source
    return found


def letters(name: str) -> str:
    """A name without punctuation, the prefix of a ColumnTransformer, or the `.0` of a level."""
    return re.sub(r"^\w+?__|\.0$|[\W_]", "", name).casefold()


def fit_link(source: Source, x: Array, audited: Array, slack: float) -> tuple[int, Link] | None:
    """The line through the values of paired rows, if they lie on one; and how many do not."""
    x, audited = x[~np.isnan(x)], audited[~np.isnan(x)]
    if len(x) == 0 or np.isnan(audited).all():
        return None
    # A rare flag would fit any other, if the rows that have neither were counted.
    informative = max(len(x) - np.unique(v, return_counts=True)[1].max() for v in (x, audited))
    misfits = int(np.count_nonzero(~agree(x, audited, slack)))
    if misfits <= MISFITS * informative:
        return misfits, Link(source)
    fits = ~np.isnan(audited)
    for _ in range(3):  # least squares, then again without the rows that lie far from the line
        if np.ptp(x[fits]) == 0 or np.ptp(audited[fits]) <= 2 * slack:
            return None
        centred = x[fits] - x[fits].mean()
        scale = float(centred @ audited[fits] / (centred @ centred))
        offset = float(audited[fits].mean() - scale * x[fits].mean())
        residual = np.abs(audited - (scale * x + offset))
        fits = residual <= 3 * np.nanmedian(residual) + 2 * slack
    fits = residual <= 2 * slack
    if (misfits := int(np.count_nonzero(~fits))) > MISFITS * informative or scale == 0:
        return None
    error = 1.5 * max(residual[fits].max(), slack) / abs(scale)
    return misfits, Link(source, scale, offset, error, span=float(np.ptp(x[fits])))
