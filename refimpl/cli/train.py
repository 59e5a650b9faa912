"""Fit a model to keep, and say how well the whole procedure does."""

import warnings
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from ..classifiers.model import Learner, Model, balances, holds_rows, model_notes
from ..data.dataset import Dataset
from ..data.values import is_number
from ..evaluation.calibration import check_calibrable, with_calibration
from ..evaluation.columns import GIVES_AWAY
from ..evaluation.costs import affordable, long_runs
from ..evaluation.cross_validation import cross_validate
from ..evaluation.scores import Scores
from ..evaluation.selection import CLASSIFIERS, fit_best
from ..evaluation.thresholds import Rule, with_threshold
from ..io.saved import HOLDS_ROWS, save
from ..report.data import data_text
from ..report.models import headline
from ..report.training import expected_text, training_dict
from ..samplers.learners import with_sampler
from . import options, outputs
from .console import note, progress, say
from .workers import workers

INNER_FITS = 6  # five inner folds, and the fit that is kept


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the model, as JSON")
    add("--classifier", **options.LIST, help="one, or several to choose from (default: choose)")
    add("--sampler", **options.LIST, help="one, or several to choose from (default: none)")
    add("--threshold", metavar="RULE", help="prevalence, g-mean, sensitivity=0.9 or cost=10")
    outputs.add_options(parser)
    options.add_study_options(parser)


def run(args: Namespace) -> None:
    prints_text = outputs.check(args, [args.data, args.knowledge], [args.output, args.report])
    data, notes = options.study_data(args)
    learner, plan_notes = _learner(args, data)
    if prints_text:
        say(data_text(args.data, data))
    notes += plan_notes
    note(notes)
    with workers(args.jobs) as executor:
        # The fit that is kept is one more job, beside those of the folds.
        final_fit = partial(learner, data, rng=args.seed)
        fitted = executor.submit(final_fit).result if executor else final_fit
        scores = cross_validate(
            learner,
            data,
            folds=args.folds,
            repeats=args.repeats,
            executor=executor,
            progress=progress,
            rng=args.seed,
        )
        model = fitted()

    fit_notes, performance = _fit_notes(model, scores), expected_text(scores)
    about = {"command": args.command_line, "performance": performance}
    with warnings.catch_warnings(action="ignore"):  # what `save` warns of is among the notes
        save(model, args.output, about=about)
    outputs.write((args.report, lambda: _report(args, model, scores, notes + fit_notes)))
    note(fit_notes)
    if args.json:
        say(outputs.as_json(training_dict(model, scores, notes + fit_notes)))
    elif prints_text:
        say(f"{headline(model)}\n\n{performance}")


def _learner(args: Namespace, data: Dataset) -> tuple[Learner, tuple[str, ...]]:
    """The whole procedure that the options ask for, and notes on what it will cost."""
    rule_name, _, text = (args.threshold or "prevalence").partition("=")
    rule = Rule(rule_name, float(text) if is_number(text) else text or None)  # type: ignore[arg-type]
    rule.check_classes(data)
    sampler_names, classifier_names = options.items(args.sampler), options.items(args.classifier)
    notes: tuple[str, ...] = ()
    searches = not (sampler_names or classifier_names)
    if searches:
        classifier_names, notes = affordable(CLASSIFIERS, data, "classifiers")
        if args.knowledge:  # none of the default candidates could use it
            classifier_names.append("bayes-net")
    samplers, learners = options.methods_of(
        args, data, sampler_names, classifier_names or ["logistic"]
    )
    fits = args.folds * args.repeats + 1

    if searches or len(samplers) > 1 or len(learners) > 1:
        check_calibrable(data)
        notes += long_runs([*samplers, *learners], data, fits * INNER_FITS * (1 + len(samplers)))
        threshold = rule.name if args.threshold else None
        settings: dict[str, Any] = {"threshold": threshold, "value": rule.value}
        return partial(fit_best, samplers=samplers, classifiers=learners, **settings), notes

    (learner,) = learners.values()
    for sampler in samplers.values():
        learner = with_sampler(sampler, learner)
    if balances(learner):  # that inflates risks, so they are repaired
        check_calibrable(data)
        learner, fits = with_calibration(learner), fits * INNER_FITS
    if rule.name != "prevalence":
        fits *= INNER_FITS
    notes += long_runs([*samplers, *learners], data, fits)
    return with_threshold(learner, rule.name, rule.value), notes


def _fit_notes(model: Model, scores: Scores) -> tuple[str, ...]:
    notes = [*scores.notes, *model_notes(model)]
    if scores.auc >= GIVES_AWAY:
        notes.append("the score is near-perfect, which suggests a leak; compare names the columns")
    if holds_rows(model):
        notes.append(HOLDS_ROWS)
    return tuple(notes)


def _report(args: Namespace, model: Model, scores: Scores, notes: tuple[str, ...]) -> str:
    from ..report.page import training_html

    title = f"A model of {model.schema.target} from {Path(args.data).name}"
    rerun = [f"Command: {args.command_line}", f"Seed: {args.seed}"]
    return training_html(model, scores, title=title, notes=notes, rerun=rerun)
