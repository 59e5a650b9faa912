"""Does balancing help each classifier, and does anything beat the best unbalanced model?

Each balanced cell is tested, on the same folds, against the better of its classifier's two
unbalanced cells, and against the best unbalanced cell of all. Holm's correction covers each of the
two families. A gain counts only if the cell also beats chance on AUC: without that, metrics of
counts reward a model for guessing more evenly on pure noise.
"""

import math
from collections.abc import Sequence

from ..records import record
from .grid import Result
from .statistics import Estimate, holm

LEVEL = 0.05
FEWEST_POSITIVES = 10


@record
class Difference:
    """A balanced cell less an unbalanced one, in the tested metric."""

    result: Result
    baseline: Result
    estimate: Estimate
    p_value: float  # after Holm's correction
    finding: str  # "better", "worse" or "not distinguishable"


@record
class Verdict:
    """The tests, and what they say in plain words."""

    best_unbalanced: Result | None
    within: tuple[Difference, ...]  # against the same classifier without balancing
    against_best: tuple[Difference, ...]
    lines: tuple[str, ...]

    @property
    def claims_gain(self) -> bool:
        return any(d.finding == "better" for d in self.within + self.against_best)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def judge(results: Sequence[Result], metric: str, positives: int, remarks: list[str]) -> Verdict:
    """Test and describe. `positives` counts the rarest class; `remarks` are added at the end."""
    fitted = [r for r in results if r.scores]
    plain, balanced = ([r for r in fitted if r.is_balanced == side] for side in (False, True))
    own = {
        r.classifier: _best([p for p in plain if p.classifier == r.classifier], metric)
        for r in plain
    }
    best = _best(plain, metric) if plain else None
    over_chance = [_estimate(r, "auc") - 0.5 for r in balanced]
    skilled = {
        r
        for r, e, p in zip(balanced, over_chance, holm([e.p_value for e in over_chance]))
        if e.value > 0 and p < LEVEL
    }
    enough = positives >= FEWEST_POSITIVES

    def tested(pairs: list[tuple[Result, Result]]) -> tuple[Difference, ...]:
        gaps = [_estimate(a, metric) - _estimate(b, metric) for a, b in pairs]
        found = []
        for (a, b), gap, p in zip(pairs, gaps, holm([gap.p_value for gap in gaps])):
            rises = gap.value * direction(metric) > 0
            clear = enough and p < LEVEL and (a in skilled or not rises)
            finding = ("better" if rises else "worse") if clear else "not distinguishable"
            found.append(Difference(a, b, gap, float(p), finding))
        return tuple(found)

    within = tested([(r, own[r.classifier]) for r in balanced if r.classifier in own])
    overall = tested([(r, best) for r in balanced if best])
    if not enough:
        lines = [
            f"No method is distinguishable: with {positives} rows in the rarest class there are "
            f"too few positives to tell (at least {FEWEST_POSITIVES} are needed)."
        ]
    elif not within or best is None:
        lines = ["No balancing method was tested against an unbalanced model."]
    elif math.isnan(_estimate(best, metric).value):
        lines = [f"No method is distinguishable, because {title(metric)} is undefined here."]
    else:
        lines = _describe(within, overall, best, metric)
    return Verdict(best, within, overall, (*lines, *remarks))


def direction(metric: str) -> int:
    """+1 if higher is better, else -1."""
    return -1 if metric == "brier" else 1


def title(metric: str) -> str:
    """A metric as prose spells it."""
    special = {"auc": "AUC", "mcc": "MCC", "f1": "F1", "brier": "Brier score", "g_mean": "g-mean"}
    return special.get(metric, metric.replace("_", " "))


def _estimate(result: Result, metric: str) -> Estimate:
    assert result.scores is not None
    return result.scores.estimate(metric)


def _best(results: list[Result], metric: str) -> Result:
    values = [_estimate(r, metric).value * direction(metric) for r in results]
    return max(zip(results, values), key=lambda pair: (not math.isnan(pair[1]), pair[1]))[0]


def _describe(
    within: tuple[Difference, ...], overall: tuple[Difference, ...], best: Result, metric: str
) -> list[str]:
    name, lines = title(metric), []
    if all(d.finding == "not distinguishable" for d in within):
        lines.append(f"On {name}, no method is distinguishable from not balancing.")
    else:
        lines.append(f"Does balancing help each classifier, on {name}?")
        for classifier in dict.fromkeys(d.result.classifier for d in within):
            own = [d for d in within if d.result.classifier == classifier]
            gains, losses = _listed(own, "better"), _listed(own, "worse")
            answer = (
                f"yes, {gains}" if gains else "no" if losses else "no method is distinguishable"
            )
            lines.append(f"  {classifier}: {answer}{f'; worse with {losses}' * bool(losses)}.")
    rival = f"the best unbalanced model, {best.name} ({name} {_estimate(best, metric).value:.3f})"
    if winners := [d for d in overall if d.finding == "better"]:
        top = max(winners, key=lambda d: abs(d.estimate.value))
        low, high = top.estimate.interval
        lines.append(
            f"{top.result.name} beats {rival}, by {top.estimate.value:+.3f} (95% interval "
            f"{low:+.3f} to {high:+.3f}){f'; so do {len(winners) - 1} more' * (len(winners) > 1)}."
        )
    else:
        lines.append(f"Nothing is shown to beat {rival}.")
    return lines


def _listed(differences: list[Difference], finding: str) -> str:
    chosen = sorted(
        (d for d in differences if d.finding == finding), key=lambda d: -abs(d.estimate.value)
    )
    shown = ", ".join(f"{d.result.method} ({d.estimate.value:+.3f})" for d in chosen[:3])
    return shown + f" and {len(chosen) - 3} more" * (len(chosen) > 3)
