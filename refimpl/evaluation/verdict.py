"""Does balancing help each classifier, and does anything beat the best unbalanced model?

Each balanced cell is tested, on the same folds, against the better of its classifier's two
unbalanced cells, and against the best unbalanced cell of all. Holm's correction covers each of the
two families. A gain counts only if it reaches the margin and the cell also beats chance on AUC:
without that, metrics of counts reward a model for guessing more evenly on pure noise.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..metrics.catalogue import Metric
from ..records import record
from .grid import Result
from .scores import Scores
from .statistics import Estimate, holm

LEVEL = 0.05
MARGIN = 0.01
FEWEST_POSITIVES = 10


@record
class Difference:
    """A balanced cell less an unbalanced one, in the tested metric."""

    result: Result
    baseline: Result
    estimate: Estimate
    gain: float  # the estimate, signed so that more is better
    p_value: float  # after Holm's correction
    finding: str  # "better", "slightly better", "worse" or "not distinguishable"

    @property
    def largest_gain(self) -> float:
        """The one-sided 95% upper bound on the gain."""
        return self.gain + self.estimate.margin_of_error(tails=2 * LEVEL)


@record
class Finding:
    """What balancing does for one classifier."""

    classifier: str
    finding: str  # "helps", "no useful gain" or "undecided"
    largest_gain: float  # that any of the methods can have; NaN if there is no telling
    differences: tuple[Difference, ...]


@record
class Verdict:
    """The tests, and in `lines` what they say in plain words."""

    metric: Metric
    margin: float
    positives: float  # how many independent rows the rarest class is worth
    best_unbalanced: Result | None
    beats_chance: bool  # whether any cell is shown to
    classifiers: tuple[Finding, ...]
    within: tuple[Difference, ...]  # against the same classifier without balancing
    against_best: tuple[Difference, ...]
    lines: tuple[str, ...] = ()

    @property
    def claims_gain(self) -> bool:
        return any(d.finding == "better" for d in self.within + self.against_best)

    def __str__(self) -> str:
        return "\n".join(self.lines)


def judge(results: Sequence[Result], metric: Metric, margin: float) -> Verdict:
    """Test every balanced cell that could be fitted. `wording.py` adds the lines."""
    fitted = {result: result.scores for result in results if result.scores}
    positives = next(iter(fitted.values())).positives
    enough = round(positives) >= FEWEST_POSITIVES
    skilled = _better_than_chance(fitted)

    def best_of(cells: list[Result]) -> Result | None:
        values = [metric.direction * fitted[cell].estimate(metric).value for cell in cells]
        return cells[int(np.argmax(np.nan_to_num(values, nan=-np.inf)))] if cells else None

    def family(candidates: list[tuple[Result, Result | None]]) -> tuple[Difference, ...]:
        pairs = [(cell, baseline) for cell, baseline in candidates if baseline]
        gaps = [fitted[cell].difference(fitted[baseline], metric) for cell, baseline in pairs]
        found = []
        for (cell, baseline), gap, p in zip(pairs, gaps, holm([gap.p_value for gap in gaps])):
            gain = metric.direction * gap.value
            if not enough or p >= LEVEL or (gain > 0 and cell not in skilled):
                finding = "not distinguishable"
            elif gain < 0:
                finding = "worse"
            else:
                finding = "better" if gain >= margin else "slightly better"
            found.append(Difference(cell, baseline, gap, gain, float(p), finding))
        return tuple(found)

    resampled = [cell for cell in fitted if cell.is_balanced]
    plain = [cell for cell in fitted if not cell.is_balanced]
    names = dict.fromkeys(result.classifier for result in results)
    own = {name: best_of([cell for cell in plain if cell.classifier == name]) for name in names}
    within = family([(cell, own[cell.classifier]) for cell in resampled])

    # A classifier that balances inside, such as a balanced forest, is a challenger too.
    unbalanced = [cell for cell in plain if not fitted[cell].balanced]
    best = best_of(unbalanced)
    against_best = family([(cell, best) for cell in fitted if cell not in unbalanced])

    findings = tuple(_finding(name, within, margin, enough) for name in names)
    return Verdict(metric, margin, positives, best, bool(skilled), findings, within, against_best)


def _better_than_chance(fitted: dict[Result, Scores]) -> set[Result]:
    excess = [scores.difference(0.5, "auc") for scores in fitted.values()]
    p_values = holm([e.p_value for e in excess])
    return {cell for cell, e, p in zip(fitted, excess, p_values) if e.value > 0 and p < LEVEL}


def _finding(name: str, within: Sequence[Difference], margin: float, enough: bool) -> Finding:
    own = tuple(d for d in within if d.result.classifier == name)
    # To be wrong, the largest bound must fall below the gain of the one method that is truly best.
    # That is one test, not several, so it needs no correction.
    largest = float(np.max([d.largest_gain for d in own])) if own and enough else math.nan
    if any(d.finding == "better" for d in own):
        return Finding(name, "helps", largest, own)
    return Finding(name, "no useful gain" if largest < margin else "undecided", largest, own)
