"""The methods paragraphs of the reports, in words that can go into a paper."""

from collections.abc import Iterable, Iterator

from ..classifiers.adjusted import Adjusted
from ..classifiers.indicators import Indicated
from ..classifiers.kinds import CLASSIFIERS
from ..classifiers.model import Model, inner, nested, threshold, was_balanced
from ..classifiers.selected import Selected
from ..evaluation.comparison import Comparison
from ..evaluation.methods import citation, sampler_spec
from ..evaluation.scores import Scores
from ..evaluation.validation import Validation
from ..version import __version__
from .summary import protocol

SOFTWARE = f"The analysis used refimpl {__version__}."


def of_comparison(comparison: Comparison) -> str:
    """What was compared, and how it was tested."""
    splits, results, verdict = comparison.splits, comparison.results, comparison.verdict
    if splits.test is None:
        test = "the corrected resampled t-test (Nadeau and Bengio 2003)"
        if verdict.metric.takes == "counts":
            test += " on jackknife pseudo-values of the pooled counts"
    elif comparison.metric == "auc" and len(splits.data.classes) == 2:
        test = "the paired test of DeLong, DeLong and Clarke-Pearson (1988)"
    else:
        test = "a paired jackknife over parts of the test set"
    classifiers = _cited(r.classifier for r in results)
    samplers = _cited(r.sampler for r in results if r.is_balanced)
    return (
        f"Classifiers ({classifiers}) were fitted without resampling, with the decision threshold "
        "moved to the prevalence (van den Goorbergh et al. 2022), and after each balancing method "
        f"({samplers}). Performance was estimated by {protocol(splits)}, with the same rows for "
        "all methods. Resampling, scaling, imputation and discretisation used training rows only. "
        f"Differences in {verdict.metric} were tested by {test}, with standard errors widened for "
        "the number of positives, and Holm's (1979) correction at the 5% level. A gain was "
        f"accepted only if it reached {verdict.margin:g} and came from a model whose AUC exceeded "
        "chance; it was ruled out if every method's one-sided 95% bound lay below that margin. "
        "Calibration is given as the Brier score, intercept and slope, and clinical use as net "
        f"benefit (Vickers and Elkin 2006). {SOFTWARE}"
    )


def of_training(model: Model, scores: Scores) -> str:
    """What the model is, and how its performance was estimated."""
    return (
        f"{' '.join(_model_sentences(model))} Performance was estimated by "
        f"{protocol(scores.splits)}, in which every step above was redone on the training rows of "
        "each fold. Intervals use the variance of Nadeau and Bengio (2003), on the logit scale. "
        "This is internal validation: it cannot show whether the risks hold elsewhere. "
        f"{SOFTWARE}"
    )


def of_validation(result: Validation) -> str:
    """What the model is, and how it was validated."""
    overall, clustered = result.overall, ""
    if overall.patients < overall.rows:
        clustered = (
            f" All intervals treat the {overall.patients:,} patients, not their rows, as "
            "independent (for AUC, Obuchowski 1997)."
        )
    return (
        f"{' '.join(_model_sentences(result.model))} It was applied unchanged to {overall.rows:,} "
        "rows; a level unseen in training counted as missing. The interval for AUC is that of "
        "DeLong, DeLong and Clarke-Pearson (1988) on the logit scale, those for proportions are "
        "Wilson's (1927), and the others use sandwich variances. The calibration intercept and "
        "slope are from logistic regressions on the predicted log odds (Cox 1958), and net benefit "
        f"follows Vickers and Elkin (2006).{clustered} {SOFTWARE}"
    )


def method_names(model: Model) -> tuple[str, str | None]:
    """The names of a model's classifier and sampler. A sampler that has no name gives None."""
    if isinstance(model, Selected):
        return model.classifier, model.sampler
    parts = list(nested(model))
    draws = [part.draw for part in parts if isinstance(part, Adjusted) and part.draw]
    sampler = draws[0].sampler if draws else None if was_balanced(model) else "none"
    return _classifier_name(_core(model)), sampler_spec(sampler) if callable(sampler) else sampler


def _model_sentences(model: Model) -> Iterator[str]:
    """The classifier, its preparation and penalty, and what was done around it."""
    parts, (classifier, sampler) = list(nested(model)), method_names(model)
    ensembles = [part for part in parts if len(inner(part)) > 1]
    if isinstance(model, Selected):
        yield f"The classifier, {_cited([classifier])}, was chosen by inner cross-validation."
    elif ensembles:
        sources = "; ".join(dict.fromkeys(getattr(part, "citation", "") for part in ensembles))
        yield f"The classifier is an ensemble [{sources}] of fits of {_cited([classifier])}."
    else:
        yield f"The classifier is {_cited([classifier])}."
    yield from _preparation(_core(model))
    if any(isinstance(part, Indicated) for part in parts):
        yield "Columns with missing values also got an indicator of being missing."

    if sampler and sampler != "none":
        yield f"Its training rows were balanced by {_cited([sampler])}."
    else:
        yield "It balances the classes itself." if was_balanced(model) else "No balancing was used."
    adjustments = [part for part in parts if isinstance(part, Adjusted)]
    if any(part.platt is not None for part in adjustments):
        yield "Its risks were recalibrated on out-of-fold predictions (Platt 1999)."
    elif any(part.factors is not None for part in adjustments):
        yield "Its risks were corrected to the real prevalence by Bayes' rule."
    if model.schema.positive_index is not None:
        yield f"It calls a row positive above a risk of {threshold(model):.3g}."


def _core(model: Model) -> Model:
    return next(part for part in nested(model) if not inner(part))


def _classifier_name(core: Model) -> str:
    kind = type(core).__name__
    return next((n for n, k in CLASSIFIERS.items() if k.record.endswith(f":{kind}")), kind)


def _preparation(core: Model) -> Iterator[str]:
    if hasattr(core, "design"):
        yield (
            "Numbers were standardised and levels coded as indicators; a missing value was imputed "
            "with the training mean of its column or indicators."
        )
    elif _classifier_name(core) in CLASSIFIERS:
        yield "It takes missing values as they are, without imputation."
    if (ridge := getattr(core, "ridge", None)) is not None:
        yield f"It has a ridge (L2) penalty of strength {ridge:g}."
    elif (cost := getattr(core, "c", None)) is not None:
        yield f"The penalty on margin violations is C = {cost:g}."


def _cited(names: Iterable[str]) -> str:
    sources = {name: citation(name) for name in names}
    cited = (f"{name} [{source}]" if source else name for name, source in sources.items())
    return ", ".join(cited) or "none"
