"""Write a balanced table: the input's own rows, then the new ones."""

from argparse import ArgumentParser, Namespace

from ..errors import InputError
from ..io.write import check_text_name, provenance_columns, resampled_columns, write_cells
from ..samplers.resampled import parse_counts
from ..settings import bind, open_settings
from . import options
from .console import note


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file, a bundled name, or - for stdin")
    add("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")
    add("--sampler", default="smote", help="(default: smote)")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--ratio", type=float, help="smaller class over larger (default: 1)")
    size("--counts", metavar="LABEL=ROWS,...", help="class sizes after resampling")
    add("--provenance", metavar="FILE", help="write where each row came from, apart")
    add("--knowledge", metavar="FILE", help="TOML, for mds")
    add("--seed", type=int, default=0, help="(default: 0)")
    options.add_table_options(parser)


def run(args: Namespace) -> None:
    options.check_outputs([args.data, args.knowledge], [args.output, args.provenance])
    for path in filter(None, (args.output, args.provenance)):
        check_text_name(path)
    table = options.table_of(args, options.sheet_of(args, args.data, as_text=True))
    if table.sheet.weights is not None:
        raise InputError(
            f"{args.data} has row weights, which the CSV would lose; make them a column"
        )
    data = table.data
    samplers = list(options.methods_of(args, data, [args.sampler], [])[0].values())
    if len(samplers) != 1:
        raise InputError(f"--sampler must name one method that changes rows, not {args.sampler!r}")
    sizes = {} if args.ratio is None else {"ratio": args.ratio}
    if args.counts is not None:
        sizes = {"counts": parse_counts(args.counts)}
    for name in sizes.keys() - open_settings(samplers[0]).keys():
        raise InputError(f"--{name} does not apply to {args.sampler}")
    out = bind(samplers[0], **sizes)(data, rng=args.seed)
    if (out.data.weights[: len(out.kept)] != data.weights[out.kept]).any():
        raise InputError(f"{args.sampler} changes weights, not rows; use it in compare or train")
    write_cells(args.output, resampled_columns(table, out), table.sheet.delimiter)
    if args.provenance:
        write_cells(args.provenance, provenance_columns(table, out))
    counts = zip(data.classes, data.counts, out.data.counts)
    summary = ", ".join(f"{label!r} {before:,} -> {after:,}" for label, before, after in counts)
    note([*data.notes, *out.notes, f"rows by {data.schema.target!r}: {summary}"])
