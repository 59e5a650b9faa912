"""Check anyone's resampled table, or a training and a test table. Exits with 1 on findings."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from ..audit.explain import audit_rows
from ..audit.findings import Audit
from ..audit.links import letters
from ..data.frame import Frame
from ..data.markers import markers_by_column
from ..data.schema import Schema, label_array, positions
from ..data.values import whole_as_int
from ..errors import InputError
from ..io.new_rows import labelled_rows
from ..io.parse import Parsed, parse, parse_like
from ..io.sheet import Sheet
from ..io.table import Table, to_frame
from ..records import Array
from . import options
from .console import note, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", nargs="?", help="the table before resampling, if known")
    add("resampled", metavar="RESAMPLED", help="the training table, from any tool")
    add("--test", metavar="FILE", help="the test rows, to look for leakage")
    add("--expect", choices=("smote",), help="new rows must lie between near neighbours")
    add("--k", type=int, default=10, help="how many neighbours count as near (default: 10)")
    add("--json", action="store_true", help="print JSON, with an entry for each row")
    options.add_table_options(parser)


def run(args: Namespace) -> int:
    if not args.original and (not args.test or args.expect):
        raise InputError("without ORIGINAL, an audit needs --test, and cannot check --expect")
    args.positive = []  # an audit is of the labels as they are
    first = options.table_of(args, options.sheet_of(args, args.original or args.resampled))
    original = first.data if args.original else None
    resampled: Any = first.data
    lines = {"original": first.lines, "resampled": first.lines}
    if args.original:
        resampled, lines["resampled"] = _read(args, args.resampled, first)
    test = None
    if args.test:
        test, lines["test"] = _read(args, args.test, first)
    audit = audit_rows(original, resampled, test=test, expect=args.expect, k=args.k)
    note(first.data.notes + audit.notes)
    say(
        json.dumps(_as_dict(audit, lines), allow_nan=False) if args.json else _as_text(audit, lines)
    )
    return int(bool(audit.findings))


def _read(args: Namespace, source: str, first: Table) -> tuple[tuple[Frame, Array], Array]:
    """A further table's rows and their lines, without the columns that the first left out."""
    schema, sheet = first.data.schema, options.sheet_of(args, source)
    target = _target(sheet, first)
    rows, codes, labels = labelled_rows(sheet, target, schema.target_missing)
    labels = tuple(whole_as_int([v])[0] if isinstance(v, float) else v for v in labels)
    left_out = set(first.sheet.names) - set(schema.names)
    columns = {
        j: _parsed(sheet, j, schema)
        for j, name in enumerate(sheet.names)
        if name != target and (name not in left_out or sheet.header is None)
    }
    if not columns:
        raise InputError(f"{source} has no column to audit")
    x = replace(to_frame(sheet, columns, rows), named=sheet.header is not None or bool(sheet.kinds))
    return (x, label_array(labels)[codes]), np.array(sheet.lines)[rows]


def _target(sheet: Sheet, first: Table) -> str:
    """The outcome's column: by its name, however that was rewritten, or else by its place."""
    name, names = first.data.schema.target, first.sheet.names
    same = [other for other in sheet.names if letters(other) == letters(name)]
    if same and (first.sheet.header is not None or len(names) == len(sheet.names)):
        return name if name in same else same[0]
    place = names.index(name) if name in names else -1
    is_in_place = place == 0 or len(names) == len(sheet.names)
    return sheet.names[place if is_in_place else -1]


def _parsed(sheet: Sheet, j: int, schema: Schema) -> Parsed:
    """A column read with its namesake's markers; and as that was, if it still holds its levels."""
    markers = markers_by_column(sheet.markers, sheet.names)[j]
    (place,) = positions([sheet.names[j]], schema.names)
    if place is None:
        return parse(sheet, j, markers=markers)
    namesake = schema.columns[place]
    if namesake.levels is not None:
        column = parse_like(sheet, j, namesake, markers)
        if set(column.levels or ()) & set(namesake.levels):
            return column
    return parse(sheet, j, "numeric", markers + namesake.missing)


def _as_text(audit: Audit, lines: dict[str, Array]) -> str:
    counts = audit.counts
    text = [f"Recovered, {change}" for change in audit.recovered]
    text.append(
        f"{len(audit.kind):,} rows: {counts['original']:,} original, {counts['copy']:,} copies, "
        f"{counts['segment']:,} on a segment between two rows of their class, "
        f"{counts['unexplained']:,} unexplained"
    )
    on = (audit.base >= 0) & (audit.neighbour >= 0)
    for name, ranks in (("raw", audit.raw_rank[on]), ("scaled", audit.scaled_rank[on])):
        if ranks.any():
            close = ((ranks > 0) & (ranks <= 5)).mean()
            text.append(
                f"  under {name} distance, {close:.1%} of segments join a row to one of its "
                "5 nearest"
            )
    for finding in audit.findings:
        where = lines[finding.table][finding.rows]
        shown = ", ".join(map(str, where[:5])) + (", ..." if len(where) > 5 else "")
        is_whole_table = len(where) == len(lines[finding.table]) > 5
        text.append(str(finding) if is_whole_table else f"{finding} (lines {shown})")
    text += [f"Cannot tell {question}." for question in audit.cannot_tell]
    if audit.clean:
        text.append("No findings.")
    return "\n".join(text)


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
        "verdict": audit.verdict,
        "cannot_tell": audit.cannot_tell,
        "recovered": audit.recovered,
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
