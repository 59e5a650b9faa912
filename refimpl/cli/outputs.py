"""What `compare`, `train` and `validate` write."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError
from ..io.files import write_text
from . import options

Form = tuple[str | None, Callable[[], str]]  # where it was asked for, and how to make it


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.add_argument("--report", metavar="FILE", help="write one self-contained HTML page")


def check(args: Namespace, inputs: Sequence[str | None], outputs: Sequence[str | None]) -> bool:
    """Refuse outputs that cannot be written, and say whether standard output is free for text."""
    options.check_outputs(inputs, outputs)
    takers = list(outputs).count("-") + args.json
    if takers > 1:
        raise InputError("only one output can go to standard output, counting --json")
    return not takers


def write(*forms: Form) -> None:
    """Write those that were asked for. Files go first, since a pipe's reader may have left."""
    for path, make in sorted(forms, key=lambda form: form[0] == "-"):
        if path:
            write_text(path, make())


def as_json(values: dict[str, Any]) -> str:
    return json.dumps(values, indent=2, allow_nan=False)
