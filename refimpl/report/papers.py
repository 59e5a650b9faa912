"""The papers' figures beside ours."""

from ..evaluation.grid import Result
from ..papers.model_driven import Line
from ..papers.published import RELIABILITY, RELIABILITY_METHODS
from ..papers.reliability import PROTOCOLS, Rerun, claims
from ..text import aligned, number

TOO_CLOSE = 0.002  # in AUC; one pair of rows changing places can move it this much


def reliability_text(run: Rerun, source: str) -> str:
    """One of Tables 1 to 4, and which of its claims hold on `source`."""
    rows = [["method", "ratio", "paper AUC", "our AUC", "SD", "paper acc", "our acc", "SD"]]
    for (method, ratio), figures in run.cells.items():
        published = RELIABILITY[run.table, run.name][ratio][RELIABILITY_METHODS.index(method)]
        rows.append([method, f"{ratio:.0%}"])
        for theirs, ours in zip(published or (), figures.T):
            spread = ours.std(ddof=1) if len(ours) > 1 else None
            rows[-1] += map(number, (theirs, ours.mean(), spread))
    runs = [figures[:, 0] for figures in run.cells.values()]
    noise = max(TOO_CLOSE, *(aucs.std() for aucs in runs))
    lines = [
        f"Table {run.table}: {PROTOCOLS[run.table][0]} on {source}, {len(runs[0])} run(s)",
        aligned(rows),
        f"Leave-one-out classifies {run.recognised:.0%} of minority rows correctly.",
    ]
    for claim, margins in claims(run):
        margin = margins.mean()
        lines.append(f'Claim "{claim}": {_finding(margin, noise)} ({margin:+.3f}).')
    return "\n".join(lines)


def _finding(margin: float, noise: float) -> str:
    if abs(margin) <= noise:
        return "too close to call"
    return "holds on this table" if margin > 0 else "does not hold on this table"


def model_driven_text(lines: list[Line], heading: str) -> str:
    """One of Tables 3 to 6, with that data set's column of Table 2."""
    rows = [["classifier", "sampler"]]
    for protocol in ("paper", "matching", "leak-free"):
        rows[0] += [f"{protocol} TP", "TN", "g-mean"]
    for line in lines:
        figures = (*line.published, *_rates(line.matching), *_rates(line.leak_free))
        rows.append([line.matching.classifier, line.matching.sampler, *map(number, figures)])
    return f"{heading}\n{aligned(rows, left=2)}"


def _rates(result: Result) -> list[float | None]:
    return [getattr(result.scores, name, None) for name in ("sensitivity", "specificity", "g_mean")]
