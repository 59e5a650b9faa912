"""The entry point. Bad input gives one message and exit 2; Ctrl-C gives 130."""

import io
import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from ..errors import InputError
from ..version import __version__
from .console import discard, printable
from .flags import as_flags
from .workers import limit_threads

COMMANDS = (
    "compare",
    "benchmark",
    "resample",
    "train",
    "predict",
    "show",
    "validate",
    "export",
    "audit",
    "reproduce",
    "list",
)
SIDE_BY_SIDE = ("compare", "train", "benchmark", "reproduce")  # these use the cores by processes


def build_parser(names: Sequence[str] = COMMANDS) -> ArgumentParser:
    """Each command's module gives its summary, its options and `run`."""
    parser = ArgumentParser("refimpl", description="Does balancing help on my data?")
    parser.add_argument("--version", action="version", version=f"refimpl {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f".{name}", __package__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run)
        module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    if argv and argv[0] in SIDE_BY_SIDE:
        limit_threads()
    try:
        # Loading only the command that is asked for starts it sooner.
        names = argv[:1] if argv and argv[0] in COMMANDS else COMMANDS
        args = build_parser(names).parse_args(argv)
        args.command_line = shlex.join(["refimpl", *argv])
        return args.run(args) or 0
    except (InputError, MemoryError) as error:
        print(f"refimpl: {printable(as_flags(str(error))) or 'out of memory'}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nrefimpl: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        discard(sys.stdout)
        return 141
    except OSError as error:  # files name themselves in an InputError; this is a standard stream
        discard(sys.stdout)
        print(f"refimpl: cannot write the output: {error.strerror or error}", file=sys.stderr)
        return 2
