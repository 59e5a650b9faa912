"""Which original column each audited column was made from, and by what line."""

from collections.abc import Iterator

import numpy as np

from ..data.duplicates import distinct_rows
from ..limits import slabs
from ..records import Array
from .given import Given, label_indices
from .links import Link, Source, by_name, fit_link, indicators
from .pairing import Pairing, pair_rows
from .precision import SINGLE, tolerance


def recover_links(table: Given, original: Given) -> dict[int, Link]:
    """A link for each column that can be traced. Fills are left for later."""
    plain = [Source(j) for j in range(len(original.names))]
    named = by_name(table, original, plain)
    same_width = len(table.names) == len(plain)
    hints = dict(enumerate(plain)) if same_width and len(named) < len(plain) else {}
    unchanged = {j: Link(source) for j, source in (hints | named).items()}
    if len(unchanged) == min(len(table.names), len(plain)) and _holds(unchanged, table, original):
        return unchanged

    levels = indicators(original)
    named = by_name(table, original, plain + levels)
    best: dict[int, Link] = {}
    for rows, known in _classes_to_pair(table, original):
        search = _Search(rows, known, plain, levels, hints | named, named)
        for hinted_only in (True, False):
            best = max(best, search.links(hinted_only), key=len)
            if len(best) >= (1.0 if hinted_only else 0.85) * len(search.varying):
                return best
    if len(best) >= max(2, 0.3 * min(len(table.names), len(plain))):
        return best
    # No row is an original one. Columns that look like their namesakes are taken as they are.
    alike = {
        j: link
        for j, link in unchanged.items()
        if _alike(table.values[:, j], link.source.of(original.values))
    }
    return alike if len(alike) >= 0.9 * len(unchanged) else {}


def _holds(links: dict[int, Link], table: Given, original: Given) -> bool:
    """Whether, in some class, nearly all rows or nearly all of the original's are in both."""
    known = np.column_stack([link.source.of(original.values) for link in links.values()])
    kind = distinct_rows(np.vstack([known, table.values[:, list(links)]]))[1]
    theirs, mine = kind[: len(known)], kind[len(known) :]
    shares = [np.isin(mine, theirs)[table.class_index == c] for c in np.unique(table.class_index)]
    return any(share.mean() >= 0.9 for share in shares) or np.isin(theirs, mine).mean() >= 0.9


def _classes_to_pair(table: Given, original: Given) -> Iterator[tuple[Array, Array]]:
    """Rows of each table that may be the same patients, likeliest first."""
    sizes = np.bincount(original.class_index, minlength=len(original.classes))
    largest = [c for c in np.argsort(-sizes, kind="stable")[:2] if sizes[c]]
    same = label_indices(table.classes, original.classes)
    present = np.unique(table.class_index)
    pairs = [(label, c) for c in largest for label in present if same[label] == c]
    if (same < 0).any():  # the labels were recoded
        pairs += [(label, c) for c in largest for label in present if same[label] != c]
    for label, c in pairs[:8]:
        yield table.values[table.class_index == label], original.values[original.class_index == c]
    if len(present) < np.count_nonzero(sizes):  # classes may have been merged
        for label in present[:2]:
            yield table.values[table.class_index == label], original.values


def _alike(a: Array, b: Array) -> bool:
    a, b = a[~np.isnan(a)], b[~np.isnan(b)]
    if len(a) == 0 or len(b) == 0:
        return len(a) == len(b)
    spread = np.ptp(b) + SINGLE * np.abs(b).max()
    return bool(abs(a.mean() - b.mean()) <= b.std() + spread * SINGLE and a.std() >= b.std() / 3)


class _Search:
    """The search for links among the rows of one class."""

    def __init__(
        self,
        rows: Array,
        known: Array,
        plain: list[Source],
        levels: list[Source],
        hints: dict[int, Source],
        named: dict[int, Source],
    ):
        self.rows, self.known, self.plain, self.levels = rows, known, plain, levels
        self.hints, self.named = hints, named
        self.sizes = [len(np.unique(column)) for column in rows.T]
        self.varying = [j for j, size in enumerate(self.sizes) if size > 1]
        # A file is rounded alike in all its columns, and whole numbers are taken as exact.
        written = tolerance(rows[:2000].reshape(-1, 1)).reshape(-1, rows.shape[1]).max(axis=0)
        exact = SINGLE * np.fmax.reduce(np.abs(rows), initial=0)
        self.slack = exact if written.min() >= 0.4 else np.maximum(written, exact)

    def sources(self, j: int) -> list[Source]:
        # An indicator has two values, and a third if its gaps were filled.
        return self.plain + self.levels if self.sizes[j] <= 3 else self.plain

    def hinted(self, j: int) -> list[Source]:
        return [self.hints[j]] if j in self.hints else []

    def links(self, hinted_only: bool) -> dict[int, Link]:
        """Pair rows by a few columns, and then trace every column on the paired rows."""
        sources = self.hinted if hinted_only else self.sources
        pairing = pair_rows(self.rows, self.known, self.slack, sources)
        if pairing is None:
            return {}
        links = self._refitted(pairing)
        is_settled = np.bincount(pairing.audited)[pairing.audited] == 1
        rows = self.rows[pairing.audited[is_settled]]
        known = self.known[pairing.original[is_settled]]
        if len(rows) < 5:
            return links
        for j, source in self.hints.items():
            if j not in links and (j in self.named or np.ptp(rows[:, j]) != 0):
                fit = fit_link(source, source.of(known), rows[:, j], self.slack[j])
                if fit and (j in self.named or fit[0] == 0):
                    links[j] = fit[1]
        others = [j for j in self.varying if j not in links and np.ptp(rows[:, j]) != 0]
        return dict(sorted((links | self._by_correlation(others, rows, known)).items()))

    def _refitted(self, pairing: Pairing) -> dict[int, Link]:
        """The lines that paired the rows, fitted to all pairs and not just to two extremes."""
        first = np.unique(pairing.audited, return_index=True)[1]
        rows, known = self.rows[pairing.audited[first]], self.known[pairing.original[first]]
        fits = {
            j: fit_link(link.source, link.source.of(known), rows[:, j], self.slack[j])
            for j, link in pairing.links.items()
        }
        return {j: fit[1] for j, fit in fits.items() if fit}

    def _by_correlation(self, columns: list[int], rows: Array, known: Array) -> dict[int, Link]:
        """For each column, the best fit among the sources that correlate most with it."""
        if not columns:
            return {}
        sources = max(map(self.sources, columns), key=len)
        candidates, links = np.column_stack([source.of(known) for source in sources]), {}
        for part in slabs(len(columns), len(sources), size=2**20):
            strength = _squared_correlation(rows[:, columns[part]], candidates)
            for j, row in zip(columns[part], strength):
                fits = [
                    fit_link(sources[i], candidates[:, i], rows[:, j], self.slack[j])
                    for i in np.argsort(-row.round(9), kind="stable")[:6]
                    if row[i] > 0.25
                ]
                if any(fits):
                    links[j] = min(filter(None, fits), key=_plainest)[1]
        return links


def _plainest(fit: tuple[int, Link]) -> tuple[int, bool, bool]:
    misfits, link = fit
    return misfits, link.is_scaled, link.scale < 0


def _squared_correlation(a: Array, b: Array) -> Array:
    """Columns of `a` x columns of `b`, over the rows in which `b` has a value."""
    has = ~np.isnan(b) * 1.0
    count = np.maximum(has.sum(axis=0), 1)
    a, b = (np.nan_to_num(v - np.nansum(v, 0) / np.maximum((v == v).sum(0), 1)) for v in (a, b))
    a, b = (v / np.maximum(np.abs(v).max(axis=0), 1e-300) for v in (a, b))
    spread = ((a * a).T @ has - (a.T @ has) ** 2 / count) * (b * b).sum(axis=0)
    return np.asarray((a.T @ b) ** 2 / np.where(spread > 1e-12, spread, np.inf))
