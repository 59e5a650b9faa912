"""Pairing audited rows with the original rows that they are, when the columns have changed.

Within a class that was not oversampled, an audited column holds a line's image of some of an
original column's values. Its extremes must be the images of two values near that column's
extremes, which leaves few lines to try. Each line allows some pairs of rows; a further column must
agree with pairs that are still allowed. A beam search keeps the likeliest few chains of lines,
until most rows have one partner left.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..data.duplicates import distinct_rows
from ..randomness import stream
from ..records import Array
from .links import Link, Source
from .rows import agree

BEAM = 12
MOST_ROWS, MOST_PAIRS, MOST_LINES = 2000, 300_000, 2000
MOST_FAILURES = 8  # columns that fit no source, before the search is given up
ALIVE = 0.8  # the share of rows that must still have a partner
UNSEEN = 0.01  # stands for a count of 0 in a likelihood


class Pairing(NamedTuple):
    """Pairs of an audited and an original row that agree under some links."""

    links: dict[int, Link]
    audited: Array
    original: Array
    score: float  # the log likelihood of the audited rows, up to a constant


def pair_rows(
    rows: Array, known: Array, slack: Array, sources_for: Callable[[int], Sequence[Source]]
) -> Pairing | None:
    """Pair some of `rows` with distinct rows of `known`, given the sources to try for a column."""
    mine, theirs = distinct_rows(rows)[0], distinct_rows(known)[0]
    rows, known = rows[mine], known[theirs]
    values = [np.unique(column[~np.isnan(column)]) for column in rows.T]
    # The chance that two rows agree in a column; the most telling columns go first.
    alike = [np.sum((np.unique(c, return_counts=True)[1] / len(c)) ** 2) for c in rows.T]
    order = sorted((j for j, v in enumerate(values) if len(v) > 1), key=alike.__getitem__)
    if not order:
        return None
    size = int(np.clip(MOST_PAIRS / (alike[order[0]] * len(known)), 30, MOST_ROWS))
    drawn = stream(0).permutation(len(rows))[:size]
    sample, reach = rows[drawn], min(300, 2 + 8 * len(known) // len(rows))
    ordered = cache(lambda source: np.sort(source.of(known)))  # NaN last
    beam, failures = [Pairing({}, drawn[:0], drawn[:0], 0.0)], 0
    for j in order:
        lines = [
            line
            for source in sources_for(j)
            for line in _lines(source, ordered(source), values[j], sample[:, j], slack[j], reach)
        ]
        links = [link for _, link in sorted(lines, key=lambda line: -line[0])[: 2 * BEAM]]
        longer = [
            _extend(pairing, j, link, sample[:, j], link.source.of(known))
            for pairing in beam
            for link in links
            if link.source not in (used.source for used in pairing.links.values())
        ]
        longer = [
            p for p in longer if np.count_nonzero(np.bincount(p.audited)) >= ALIVE * len(sample)
        ]
        if longer:
            beam = sorted(longer, key=lambda pairing: -pairing.score)[:BEAM]
        else:
            failures += 1
        settled = np.count_nonzero(np.bincount(beam[0].audited) == 1) >= ALIVE * len(sample)
        if failures == MOST_FAILURES or (settled and len(beam[0].links) >= 4):
            break
    best = beam[0]
    if len(best.links) < max(1, failures):
        return None
    return best._replace(audited=mine[drawn[best.audited]], original=theirs[best.original])


def _lines(
    source: Source, ordered: Array, values: Array, sample: Array, slack: float, reach: int
) -> list[tuple[float, Link]]:
    """The likeliest lines that take a source's sorted values to a column's, with their scores."""
    known, gaps = ordered[~np.isnan(ordered)], int(np.isnan(ordered).sum())
    distinct = np.unique(known)
    if len(distinct) < 2 or len(values) > 1.2 * len(distinct) + 1:
        return []
    filled = gaps > 0 and not np.isnan(sample).any()
    reach = min(reach, max(2, len(distinct) - len(values) + 2))
    low, high = (v.ravel() for v in np.meshgrid(distinct[:reach], distinct[::-1][:reach]))
    low, high = low[low < high], high[low < high]
    anchors = [(values[0], values[-1])]
    if filled and len(values) > 2:  # the fill, such as -1 or 999, may be an extreme
        anchors += [(values[1], values[-1]), (values[0], values[-2])]
    scale = np.concatenate([[1.0], *((top - bottom) / (high - low) for bottom, top in anchors)])
    offset = np.concatenate([[0.0], *(b - (t - b) / (high - low) * low for b, t in anchors)])

    def support(audited: Array) -> Array:
        """Lines x values: how many source values each line takes to each audited value."""
        start, stop = (
            (audited - offset[:, None] + side) / scale[:, None] for side in (-2 * slack, 2 * slack)
        )
        return np.asarray(known.searchsorted(stop, "right") - known.searchsorted(start))

    for probes in (values[1 :: max(1, len(values) // 4)], values[:: max(1, len(values) // 24)]):
        kept = np.flatnonzero((support(probes) == 0).sum(axis=1) <= 1)
        scale, offset = scale[kept], offset[kept]
    scale, offset = scale[:MOST_LINES], offset[:MOST_LINES]
    seen, times = np.unique(sample[:300][~np.isnan(sample[:300])], return_counts=True)
    if len(scale) == 0 or len(seen) == 0:
        return []
    counts = support(seen) + UNSEEN
    gain = times * np.log1p(gaps * filled / counts)  # from taking each value for the fill
    score = np.log(counts) @ times + gain.max(axis=1)
    score += np.isnan(sample[:300]).sum() * np.log(gaps + UNSEEN)
    fill = (seen[gain.argmax(axis=1)] - offset) / scale if filled else np.full(len(scale), np.nan)
    return [
        (score[i], Link(source, scale[i], offset[i], 2 * slack / scale[i], fill[i]))
        for i in np.argsort(-score, kind="stable")[:4]
    ]


def _extend(pairing: Pairing, j: int, link: Link, audited: Array, source: Array) -> Pairing:
    """The pairs that agree in one more column."""
    audited, source = link.undo(audited), np.where(np.isnan(source), link.fill, source)
    if pairing.links:
        kept = agree(audited[pairing.audited], source[pairing.original], link.error)
        mine, theirs = pairing.audited[kept], pairing.original[kept]
    else:
        order = source.argsort()
        start = source[order].searchsorted(audited - link.error)
        count = source[order].searchsorted(audited + link.error, "right") - start
        mine = np.repeat(np.arange(len(audited)), count)
        theirs = order[np.arange(len(mine)) + np.repeat(start - (count.cumsum() - count), count)]
    score = np.log(np.bincount(mine, minlength=len(audited)) + UNSEEN).sum()
    return Pairing(pairing.links | {j: link}, mine, theirs, float(score))
