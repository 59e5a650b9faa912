"""Add a saved model's class, probability and reliability to each row of a table."""

from argparse import ArgumentParser, Namespace

import numpy as np

from ..classifiers.model import decide, predict_proba
from ..data.drift import drift, unfamiliar
from ..errors import InputError
from ..io.cells import as_cell
from ..io.new_rows import features_like
from ..io.saved import load
from ..io.write import sheet_columns, value_text, write_cells
from ..records import Array
from ..samplers.smoterand import reliability
from . import options
from .console import note


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file that train wrote")
    add("data", metavar="NEW", help="rows to score; columns are matched by name")
    add("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")
    add(
        "--allow-unfamiliar",
        action="store_true",
        help="score columns that are mostly unlike training",
    )
    options.add_file_options(parser)


def run(args: Namespace) -> None:
    options.check_outputs([args.model, args.data], [args.output])
    model = load(args.model)
    schema = model.schema
    sheet = options.sheet_of(args, args.data, schema, as_text=True, keep_empty=True)
    rows = np.arange(len(sheet.lines))
    table = features_like(sheet, schema, rows)
    changes = drift(schema, table)
    if not args.allow_unfamiliar and (severe := [d.message for d in changes if d.severe]):
        problems = "; ".join(severe)
        raise InputError(f"{args.data}: {problems} (to score it anyway, pass --allow-unfamiliar)")
    p = predict_proba(model, table)
    called = decide(model, p)
    shown = p[rows, called if schema.positive_index is None else schema.positive_index]
    labels = [value_text(label, sheet.decimal) for label in schema.classes]
    strange = unfamiliar(schema, table)
    sure = _cells(reliability(shown), sheet.decimal)
    added = {
        "predicted": [labels[c] for c in called.tolist()],
        "probability": _cells(shown, sheet.decimal),
        "reliability": ["" if why else cell for cell, why in zip(sure, strange)],
        "unfamiliar": list(map(as_cell, strange)),
    }
    columns = sheet_columns(sheet, rows.tolist())
    for name, values in added.items():
        while name in sheet.names:
            name = f"new_{name}"
        columns.append([name, *values] if sheet.header else values)
    write_cells(args.output, columns, sheet.delimiter)
    whose = (
        "the predicted class"
        if schema.positive_index is None
        else repr(schema.classes[schema.positive_index])
    )
    note([f"probability is that of {whose}", *(d.message for d in changes)])


def _cells(values: Array, decimal: str | None) -> list[str]:
    return [f"{value:.6g}".replace(".", decimal or ".") for value in values.tolist()]
