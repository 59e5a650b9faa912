"""Fit a model to keep, and say how well the whole procedure does."""

import warnings
from argparse import ArgumentParser, Namespace
from functools import partial

from ..classifiers.model import Learner, model_notes
from ..data.dataset import Dataset
from ..data.values import is_number
from ..errors import InputError
from ..evaluation.calibration import with_calibration
from ..evaluation.columns import GIVES_AWAY
from ..evaluation.cross_validation import cross_validate
from ..evaluation.selection import BALANCERS, CLASSIFIERS, fit_best
from ..evaluation.thresholds import Rule, with_threshold
from ..io.saved import save
from ..report.models import headline
from ..report.summary import data_text, score_cells
from ..report.tables import aligned
from ..samplers.learners import with_sampler
from . import options
from .console import note, progress, say
from .workers import workers


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the model, as JSON")
    add("--classifier", help="(default: choose by inner cross-validation)")
    add("--sampler", help="(default: choose too, or none if --classifier is given)")
    add("--threshold", metavar="RULE", help="prevalence, g-mean, sensitivity=0.9 or cost=10")
    options.add_study_options(parser)


def run(args: Namespace) -> None:
    options.check_outputs([args.data, args.knowledge], [args.output])
    data, notes = options.study_data(args)
    learner = _learner(args, data)
    say(data_text(args.data, data))
    note(notes)
    with workers(args.jobs) as executor:
        scores = cross_validate(
            learner,
            data,
            folds=args.folds,
            repeats=args.repeats,
            executor=executor,
            progress=progress,
            rng=args.seed,
        )
    model, cells = learner(data, rng=args.seed), score_cells(scores, data, "auc")
    performance = (
        f"Expected performance, from {args.folds}-fold cross-validation around the whole fit:\n"
        + aligned([list(cells), list(cells.values())], left=0)
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        save(model, args.output, about={"command": args.command_line, "performance": performance})
    leak = ["the score is near-perfect, which suggests a leak; compare names the columns"]
    note(
        [
            *scores.notes,
            *model_notes(model),
            *leak * (scores.auc >= GIVES_AWAY),
            *(str(w.message) for w in caught),
        ]
    )
    say(f"{headline(model)}\n\n{performance}")


def _learner(args: Namespace, data: Dataset) -> Learner:
    name, _, text = (args.threshold or "prevalence").partition("=")
    rule = Rule(name, float(text) if is_number(text) else text or None)  # type: ignore[arg-type]
    if not (args.classifier or args.sampler):
        samplers, learners = options.methods_of(args, data, BALANCERS, CLASSIFIERS)
        threshold = args.threshold and rule.name
        return partial(
            fit_best, samplers=samplers, classifiers=learners, threshold=threshold, value=rule.value
        )
    samplers, learners = options.methods_of(
        args, data, [args.sampler or "none"], [args.classifier or "logistic"]
    )
    if len(samplers) > 1 or len(learners) > 1:
        raise InputError(
            "train takes one sampler and one classifier; name neither to have it choose"
        )
    (learner,) = learners.values()
    for sampler in samplers.values():  # resampling inflates risks, so they are repaired
        learner = with_calibration(with_sampler(sampler, learner))
    return with_threshold(learner, rule.name, rule.value)
