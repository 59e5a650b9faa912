"""What an audit reports."""

import numpy as np

from ..records import Array, record

KINDS = ("original", "copy", "segment", "unexplained")
ORIGINAL, COPY, SEGMENT, UNEXPLAINED = range(len(KINDS))
PROBLEMS = {
    "integer truncation": "were cut down to whole numbers, not rounded",
    "changed label": "have another label than the rows they come from",
    "unexplained": "lie on no segment of their class",
    "synthetic test row": "lie between two other rows of their class",
    "unknown test row": "are not in the original, though the other test rows are",
    "test row in training": "are copies of training rows",
    "test row as parent": "are parents of synthetic training rows",
}


@record
class Finding:
    """Something wrong with some rows of one table."""

    kind: str
    problem: str
    rows: Array
    table: str = "resampled"

    def __str__(self) -> str:
        return f"{self.kind}: {len(self.rows):,} {self.table} rows {self.problem}"


def finding(kind: str, rows: Array) -> Finding:
    """A finding of one of the kinds that have a fixed wording, from indices or a mask."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    return Finding(kind, PROBLEMS[kind], rows, "test" if "test row" in kind else "resampled")


@record
class Audit:
    """One entry per resampled row. Indices are into the original, and -1 where there is none.

    Without an original, they are into the training table itself.
    """

    kind: Array  # "original", "copy", "segment" or "unexplained"
    base: Array  # the row that it equals, or one end of its segment
    neighbour: Array  # the other end
    gap: Array
    raw_rank: Array  # of the neighbour among the base's own class, from 1; 0 if beyond 50 or none
    scaled_rank: Array
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    recovered: tuple[str, ...] = ()  # the preparation that was undone
    cannot_tell: tuple[str, ...] = ()  # what the rows leave open, and why

    @property
    def counts(self) -> dict[str, int]:
        return {kind: int(np.count_nonzero(self.kind == kind)) for kind in KINDS}

    @property
    def verdict(self) -> str:
        """One of "findings", "cannot tell" and "clean"."""
        if self.findings:
            return "findings"
        return "cannot tell" if self.cannot_tell else "clean"

    @property
    def clean(self) -> bool:
        return self.verdict == "clean"

    def _repr_html_(self) -> str:
        from ..report.notebook import audit_html

        return audit_html(self)
