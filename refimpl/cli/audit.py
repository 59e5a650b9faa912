"""Check anyone's resampled table against its original. Exits with 1 on findings."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ..audit.explain import Audit, audit_rows
from ..data.frame import Frame
from ..data.schema import Schema, label_array
from ..io.new_rows import features_like, labelled_rows
from ..records import Array
from . import options
from .console import note, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", help="the table before resampling")
    add("resampled", metavar="RESAMPLED", help="the table after it, from any tool")
    add("--test", metavar="FILE", help="the test rows, to look for leakage")
    add("--expect", choices=("smote",), help="make rows on no segment a finding")
    add("--json", action="store_true", help="print JSON, with an entry for each row")
    options.add_table_options(parser)


def run(args: Namespace) -> int:
    args.positive = []  # an audit is of the labels as they are
    table = options.table_of(
        args, options.sheet_of(args, args.original, as_text=args.group), will_split=False
    )
    lines = {"original": table.lines}
    resampled, lines["resampled"] = _read(args, args.resampled, table.data.schema)
    test = None
    if args.test:
        test, lines["test"] = _read(args, args.test, table.data.schema)
    audit = audit_rows(table.data, resampled, test=test, expect=args.expect)
    note(table.data.notes + audit.notes)
    say(
        json.dumps(_as_dict(audit, lines), allow_nan=False) if args.json else _as_text(audit, lines)
    )
    return int(not audit.clean)


def _read(args: Namespace, source: str, schema: Schema) -> tuple[tuple[Frame, Array], Array]:
    sheet = options.sheet_of(args, source, expected=schema.names)
    rows, codes, labels = labelled_rows(sheet, schema.target)
    x, y = features_like(sheet, schema, rows), label_array(labels)[codes]
    return (x, y), np.array(sheet.lines)[rows]


def _as_text(audit: Audit, lines: dict[str, Array]) -> str:
    counts = audit.counts
    text = [
        f"{len(audit.kind):,} rows: {counts['original']:,} original, {counts['copy']:,} copies, "
        f"{counts['segment']:,} on a segment between two rows of their class, "
        f"{counts['unexplained']:,} unexplained"
    ]
    on = (audit.base >= 0) & (audit.neighbour >= 0)
    ranked = {"raw": audit.raw_rank[on], "scaled": audit.scaled_rank[on]} if on.any() else {}
    for name, ranks in ranked.items():
        close = ((ranks > 0) & (ranks <= 5)).mean()
        text.append(
            f"  under {name} distance, {close:.1%} of segments join a row to one of its 5 nearest"
        )
    for finding in audit.findings:
        where = ", ".join(map(str, lines[finding.table][finding.rows[:5]]))
        text.append(f"{finding} (lines {where}{', ...' * (len(finding.rows) > 5)})")
    return "\n".join(text + ["No findings."] * audit.clean)


def _as_dict(audit: Audit, lines: dict[str, Array]) -> dict[str, Any]:
    source = np.append(lines["original"], 0)
    columns = {
        "line": lines["resampled"].tolist(),
        "kind": audit.kind.tolist(),
        "base_line": [line or None for line in source[audit.base].tolist()],
        "neighbour_line": [line or None for line in source[audit.neighbour].tolist()],
        "gap": [gap if gap == gap else None for gap in audit.gap.tolist()],
        "raw_rank": [rank or None for rank in audit.raw_rank.tolist()],
        "scaled_rank": [rank or None for rank in audit.scaled_rank.tolist()],
    }
    return {
        "clean": audit.clean,
        "counts": audit.counts,
        "findings": [
            {
                "kind": f.kind,
                "text": str(f),
                "table": f.table,
                "lines": lines[f.table][f.rows].tolist(),
            }
            for f in audit.findings
        ],
        "notes": audit.notes,
        "rows": [dict(zip(columns, row)) for row in zip(*columns.values())],
    }
