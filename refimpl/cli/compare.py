"""Compare balancing methods on a table, and say whether any helps."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.drift import drift
from ..errors import InputError, check_number
from ..evaluation.comparison import (
    DEFAULT_CLASSIFIERS,
    DEFAULT_SAMPLERS,
    Comparison,
    compare,
    default_repeats,
    with_defaults,
)
from ..evaluation.costs import long_runs
from ..evaluation.verdict import MARGIN
from ..metrics.catalogue import METRICS
from ..report.data import data_text
from ..report.summary import to_csv, to_dict, to_markdown, to_text
from ..samplers.origins import Copied
from ..samplers.resampled import Resampled, Sampler
from ..settings import bind
from . import options, outputs
from .console import note, progress, say
from .workers import workers


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--samplers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_SAMPLERS)})")
    add("--classifiers", **options.LIST, help=f"or all (default: {', '.join(DEFAULT_CLASSIFIERS)})")
    add("--ratios", **options.LIST, help="smaller class over larger (default: 1)")
    add("--metric", default="auc", help=f"to test: {', '.join(METRICS)} (default: auc)")
    add("--margin", type=float, default=MARGIN, help=f"the least useful gain (default: {MARGIN})")
    add("--test", metavar="FILE", help="score on this separate table instead of on folds")
    outputs.add_options(parser)
    add("--plot-rows", action="store_true", help="draw patients' and synthetic rows in the report")
    add("--csv", metavar="FILE", help="write the results as CSV")
    add("--markdown", metavar="FILE", help="write the results as Markdown")
    options.add_study_options(parser)
    parser.set_defaults(repeats=None)


def run(args: Namespace) -> None:
    inputs, files = [args.data, args.test, args.knowledge], [args.report, args.csv, args.markdown]
    prints_text = outputs.check(args, inputs, files)
    check_number("--margin", args.margin, zero=True)
    if args.plot_rows and not args.report:
        raise InputError("--plot-rows draws in the report, so it needs --report")
    ratios = _ratios(args)
    data, notes = options.study_data(args)
    test, test_notes = _test_set(args, data) if args.test else (None, ())
    asked = options.items(args.samplers) or None, options.items(args.classifiers) or None
    sampler_names, classifier_names, left_out = with_defaults(data, *asked)
    samplers, learners = options.methods_of(args, data, sampler_names, classifier_names)
    notes += test_notes + left_out

    if prints_text:
        say(data_text(args.data, data))
    splits = 1 if test is not None else args.folds * (args.repeats or default_repeats(data))
    resamplings = splits * len(ratios)
    note(notes + long_runs(samplers, data, resamplings))
    note(long_runs(learners, data, splits + resamplings * len(samplers)))
    with workers(args.jobs) as executor:
        result = compare(
            replace(data, notes=notes),
            samplers,
            learners,
            ratios=ratios,
            metric=args.metric,
            margin=args.margin,
            folds=args.folds,
            repeats=args.repeats,
            test=test,
            executor=executor,
            progress=progress,
            rng=args.seed,
        )

    outputs.write(
        (args.csv, lambda: to_csv(result)),
        (args.markdown, lambda: to_markdown(result)),
        (args.report, lambda: _report(args, result, samplers)),
    )
    note(result.notes)
    if args.json:
        say(outputs.as_json(to_dict(result)))
    elif prints_text:
        say(to_text(result).rstrip())


def _ratios(args: Namespace) -> list[float]:
    try:
        return [float(ratio) for ratio in options.items(args.ratios)] or [1.0]
    except ValueError:
        raise InputError(
            f"--ratios must be numbers such as 0.5,1, not {args.ratios[-1]!r}"
        ) from None


def _test_set(args: Namespace, data: Dataset) -> tuple[Dataset, tuple[str, ...]]:
    """The test rows, and notes on them, with how they depart from training."""
    test = options.new_table(args, args.test, data.schema).data
    changes = drift(as_trained(data).schema, test)
    return test, (*test.notes, *(f"{args.test}: {d.message}" for d in changes))


def _report(args: Namespace, result: Comparison, samplers: Mapping[str, Sampler]) -> str:
    from ..report.page import to_html

    return to_html(
        result,
        title=f"Does balancing help on {Path(args.data).name}?",
        example=_example(result, samplers, args.seed) if args.plot_rows else None,
        rerun=[f"Command: {args.command_line}", f"Seed: {args.seed}"],
    )


def _example(result: Comparison, samplers: Mapping[str, Sampler], seed: int) -> Resampled | None:
    """The whole table under the first sampler that makes synthetic rows."""
    fitted = {r.sampler: r.ratio for r in result.results if r.is_balanced and r.scores}
    for name, ratio in fitted.items():
        out: Resampled = bind(samplers[name], ratio=ratio)(result.splits.data, rng=seed)
        if len(out.origin.base) and not isinstance(out.origin, Copied):
            return out
    return None
