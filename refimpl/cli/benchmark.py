"""Run the same methods on many tables, and test which are better."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

from ..benchmarking import DEFAULT_CLASSIFIERS, DEFAULT_SAMPLERS, benchmark
from ..data.dataset import Dataset
from ..errors import InputError, check_count
from ..metrics.catalogue import METRICS
from ..report.benchmark import benchmark_dict, benchmark_page
from . import options, outputs
from .console import note, progress, say
from .workers import workers


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tables", nargs="+", metavar="DATA", help="files or bundled names")
    add("--samplers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_SAMPLERS)})")
    add("--classifiers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_CLASSIFIERS)})")
    add("--metric", default="auc", help=f"to rank: {', '.join(METRICS)} (default: auc)")
    add("--against", metavar="SAMPLER", help="test the others against it (default: no resampling)")
    add("--allow-oversampled", action="store_true", help="keep tables that look oversampled")
    outputs.add_options(parser)
    options.add_table_options(parser)
    options.add_run_options(parser)


def run(args: Namespace) -> None:
    prints_text = outputs.check(args, args.tables, [args.report])
    check_count("--seed", args.seed, 0)
    if "-" in args.tables or len(set(args.tables)) < len(args.tables):
        raise InputError("name each table once, as a file or a bundled name")
    with workers(args.jobs) as executor:
        result = benchmark(
            {source: partial(_read, args, source) for source in args.tables},
            options.items(args.samplers) or DEFAULT_SAMPLERS,
            options.items(args.classifiers) or DEFAULT_CLASSIFIERS,
            metric=args.metric,
            against=args.against,
            folds=args.folds,
            repeats=args.repeats,
            executor=executor,
            progress=progress,
            rng=args.seed,
        )
    rerun = [f"Command: {args.command_line}", f"Seed: {args.seed}"]
    outputs.write((args.report, partial(benchmark_page, result, rerun)))
    note([*(f"{t.name}: {text}" for t in result.tables for text in t.notes), *result.notes])
    if args.json:
        say(outputs.as_json(benchmark_dict(result)))
    elif prints_text:
        say(str(result))


def _read(args: Namespace, source: str) -> Dataset:
    data, notes = options.study_data(Namespace(**vars(args), data=source))
    return replace(data, notes=notes)
