"""Score a saved model on another table, such as another hospital's."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..evaluation.validation import Validation, validate
from ..io.saved import load
from ..report.data import data_text
from ..report.validation import validation_dict, validation_text
from . import options, outputs
from .console import note, say


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file that train wrote")
    add("data", metavar="DATA", help="rows with their outcome; columns are matched by name")
    add("--by", metavar="COLUMN", help="also score each level of this column, such as a site")
    add("--group", metavar="COLUMN", help="the patient (default: as in training)")
    add("--no-groups", action="store_true", help="no rows belong together, not even twins")
    outputs.add_options(parser)
    options.add_file_options(parser)


def run(args: Namespace) -> None:
    prints_text = outputs.check(args, [args.model, args.data], [args.report])
    model = load(args.model)
    table = options.new_table(args, args.data, model.schema)
    result = validate(model, table.data, by=table.labels(args.by) if args.by else None)
    outputs.write((args.report, lambda: _report(args, result)))
    note(result.notes)
    if args.json:
        say(outputs.as_json(validation_dict(result)))
    elif prints_text:
        say(f"{data_text(args.data, result.data)}\n{validation_text(result).rstrip()}")


def _report(args: Namespace, result: Validation) -> str:
    from ..report.page import to_html

    title = f"{Path(args.model).name} validated on {Path(args.data).name}"
    return to_html(result, title=title, rerun=[f"Command: {args.command_line}"])
