"""Write a saved model as one C99 file."""

import warnings
from argparse import ArgumentParser, Namespace

from ..io.files import write_text
from ..io.saved import load
from ..io.to_c import to_c
from . import options
from .console import note


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file that train wrote")
    add("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")
    add("--name", default="model", help="the prefix of the C functions (default: model)")
    add("--float", action="store_true", help="single precision, in place of double")


def run(args: Namespace) -> None:
    options.check_outputs([args.model], [args.output])
    with warnings.catch_warnings(record=True, action="always") as caught:
        source = to_c(load(args.model), name=args.name, single=args.float)
    write_text(args.output, source)
    note(str(warning.message) for warning in caught)
