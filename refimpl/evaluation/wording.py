"""The verdict in plain words: each classifier, the best model, the risks, and what to use."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .grid import Result
from .scores import Scores, class_of_interest
from .verdict import FEWEST_POSITIVES, Difference, Finding, Verdict

INFLATED = 1.2  # a mean risk this many times the observed rate is too high to quote


def worded(verdict: Verdict, remarks: Sequence[str] = (), leak: str = "") -> Verdict:
    """The verdict with its lines. Any `remarks`, and a sign of a `leak`, come before the advice."""
    advice = _advice(verdict)
    if leak:
        remarks, advice = [*remarks, leak], f"once that leak is ruled out, {advice}"
    lines = (*_findings(verdict), *_risks(verdict), *remarks, f"What to use: {advice}")
    return replace(verdict, lines=lines)


def _findings(verdict: Verdict) -> Iterator[str]:
    metric, best = verdict.metric, verdict.best_unbalanced
    if round(verdict.positives) < FEWEST_POSITIVES:
        yield (
            f"Undecided: the rarest class is worth {verdict.positives:.0f} independent rows, which "
            f"is too few positives to tell (at least {FEWEST_POSITIVES} are needed)."
        )
        return
    if verdict.within:
        yield f"Does balancing improve {metric} by {verdict.margin:g} or more?"
        for finding in verdict.classifiers:
            name = finding.classifier
            if any(_scores(d.baseline).balanced for d in finding.differences):
                name += " (on top of its own balancing)"
            yield f"  {name}: {finding.finding}; {_grounds(finding, verdict)}."
    elif not verdict.against_best:
        yield "No balancing method was tested against an unbalanced model."
    if (
        best
        and verdict.against_best
        and not math.isnan(value := _scores(best).estimate(metric).value)
    ):
        rival = f"the best unbalanced model, {best.name} ({metric} {value:.3f})"
        if winners := _ranked(verdict.against_best, "better"):
            others = f" So do {len(winners) - 1} more." if len(winners) > 1 else ""
            yield f"{winners[0].result.name} beats {rival}, by {_change(winners[0])}.{others}"
        else:
            yield f"Nothing is shown to beat {rival}."


def _grounds(finding: Finding, verdict: Verdict) -> str:
    if not finding.differences:
        return "no balancing method could be tested against it"
    if gains := _ranked(finding.differences, "better"):
        text = f"{gains[0].result.method} changes it by {_change(gains[0])}"
        if gains[1:]:
            text += f"; also better with {_methods(gains[1:])}"
    elif math.isnan(finding.largest_gain):
        text = f"{verdict.metric} or its error is undefined here"
    elif finding.largest_gain <= 0:
        text = "no method gains anything"
    else:
        bound = math.ceil(finding.largest_gain * 1000) / 1000  # rounded up, so that it still holds
        if finding.finding == "undecided":
            text = f"a method may gain up to {bound:.3f}"
        else:
            text = f"no method gains more than {bound:.3f}"
    if losses := _ranked(finding.differences, "worse"):
        text += f"; worse with {_methods(losses)}"
    return text


def _risks(verdict: Verdict) -> Iterator[str]:
    """What resampling does to the predicted risk of the class of interest."""
    pairs = [d for d in verdict.within if not _scores(d.baseline).balanced]
    if not (pairs := pairs or list(verdict.against_best)):
        return
    data = _scores(pairs[0].result).splits.scored
    c = class_of_interest(data)
    observed = data.counts[c] / len(data)

    def mean_risks(cells: list[Result]) -> list[float]:
        return [float(_scores(cell).probabilities[..., c].mean()) for cell in cells]

    before = mean_risks([d.baseline for d in pairs])
    after = mean_risks([d.result for d in pairs])
    inflates = any(a > INFLATED * max(b, observed) for a, b in zip(after, before))
    worst = max(pairs, key=lambda d: _scores(d.result).brier - _scores(d.baseline).brier)
    old, new = _scores(worst.baseline).brier, _scores(worst.result).brier
    if new > old:
        brier = f"At worst the Brier score goes from {old:.3f} to {new:.3f} ({worst.result.name})."
    else:
        brier = "No Brier score gets worse."
    opening = "Balancing inflates risks" if inflates else "Risks"
    yield (
        f"{opening}: {observed:.1%} of rows are of class {data.classes[c]!r}, and its mean "
        f"predicted risk is {_span(before)} without balancing and {_span(after)} with it."
    )
    yield f"  {brier}"


def _advice(verdict: Verdict) -> str:
    best = verdict.best_unbalanced
    if round(verdict.positives) < FEWEST_POSITIVES:
        return "more positives, before trusting any of these models."
    if not verdict.beats_chance:
        return "none of these models, since none is shown to beat chance."
    if best is None:
        return "add a classifier that does not balance, to have something to compare with."
    if winners := _ranked(verdict.against_best, "better"):
        return f"{winners[0].result.name}, with its risks recalibrated."
    if best.sampler == "threshold":
        return f"{best.classifier} without balancing, with its threshold at the prevalence."
    return f"{best.classifier} without balancing. To find more positives, lower its threshold."


def _scores(result: Result) -> Scores:
    assert result.scores is not None  # only fitted cells are tested
    return result.scores


def _ranked(differences: Sequence[Difference], finding: str) -> list[Difference]:
    """Those with one finding, the largest first."""
    return sorted((d for d in differences if d.finding == finding), key=lambda d: -abs(d.gain))


def _change(difference: Difference) -> str:
    low, high = difference.estimate.interval
    return f"{difference.estimate.value:+.3f} (95% interval {low:+.3f} to {high:+.3f})"


def _methods(differences: Sequence[Difference]) -> str:
    shown = ", ".join(d.result.method for d in differences[:3])
    return shown if len(differences) <= 3 else f"{shown} and {len(differences) - 3} more"


def _span(shares: Sequence[float]) -> str:
    low, high = f"{min(shares):.1%}", f"{max(shares):.1%}"
    return low if low == high else f"{low} to {high}"
