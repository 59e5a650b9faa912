"""Compare balancing methods on a table, and say whether any helps."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..data.align import as_trained
from ..data.drift import drift
from ..errors import InputError
from ..evaluation.comparison import DEFAULT_CLASSIFIERS, DEFAULT_SAMPLERS, Comparison, compare
from ..evaluation.scores import METRICS
from ..io.files import write_text
from ..io.new_rows import dataset_like
from ..report.summary import data_text, to_csv, to_dict, to_markdown, to_text
from ..samplers.origins import Copied
from ..samplers.resampled import Resampled, Sampler
from ..settings import bind
from . import options
from .console import note, progress, say
from .workers import workers


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--samplers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_SAMPLERS)})")
    add("--classifiers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_CLASSIFIERS)})")
    add("--ratios", **options.LIST, help="smaller class over larger (default: 1)")
    add("--metric", default="auc", help=f"to test: {', '.join(METRICS)} (default: auc)")
    add("--test", metavar="FILE", help="score on this separate table instead of on folds")
    add("--json", action="store_true", help="print JSON instead of text")
    add("--report", metavar="FILE", help="write one self-contained HTML page")
    add("--csv", metavar="FILE", help="write the results as CSV")
    add("--markdown", metavar="FILE", help="write the results as Markdown")
    options.add_study_options(parser)


def run(args: Namespace) -> None:
    options.check_outputs(
        [args.data, args.test, args.knowledge], [args.report, args.csv, args.markdown]
    )
    try:
        ratios = [float(ratio) for ratio in options.items(args.ratios)] or [1.0]
    except ValueError:
        raise InputError(
            f"--ratios must be numbers such as 0.5,1, not {args.ratios[-1]!r}"
        ) from None
    data, notes = options.study_data(args)
    test = None
    if args.test:
        sheet = options.sheet_of(args, args.test, as_text=args.group, expected=data.names)
        test = dataset_like(sheet, data.schema, args.group)
        notes += test.notes + tuple(
            f"{args.test}: {d.message}" for d in drift(as_trained(data).schema, test) if d.severe
        )
    names = (
        options.items(args.samplers) or DEFAULT_SAMPLERS,
        options.items(args.classifiers) or DEFAULT_CLASSIFIERS,
    )
    samplers, learners = options.methods_of(args, data, *names)
    if not args.json:
        say(data_text(args.data, data))
    note(notes)
    with workers(args.jobs) as executor:
        result = compare(
            replace(data, notes=notes),
            samplers,
            learners,
            ratios=ratios,
            metric=args.metric,
            folds=args.folds,
            repeats=args.repeats,
            test=test,
            executor=executor,
            progress=progress,
            rng=args.seed,
        )
    note(result.notes)
    say(
        json.dumps(to_dict(result), indent=2, allow_nan=False)
        if args.json
        else to_text(result).rstrip()
    )
    for path, form in ((args.csv, to_csv), (args.markdown, to_markdown)):
        if path:
            write_text(path, form(result))
    if args.report:
        from ..report.page import to_html

        title = f"Does balancing help on {Path(args.data).name}?"
        rerun = [f"Command: {args.command_line}", f"Seed: {args.seed}"]
        example = _example(result, samplers, args.seed)
        write_text(args.report, to_html(result, title=title, example=example, rerun=rerun))


def _example(result: Comparison, samplers: Mapping[str, Sampler], seed: int) -> Resampled | None:
    """The whole table under the first sampler that makes synthetic rows."""
    fitted = {r.sampler: r.ratio for r in result.results if r.is_balanced and r.scores}
    outs = (
        bind(samplers[name], ratio=ratio)(result.splits.data, rng=seed)
        for name, ratio in fitted.items()
    )
    return next((o for o in outs if len(o.origin.base) and not isinstance(o.origin, Copied)), None)
