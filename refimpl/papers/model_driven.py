"""The experiments of Yin and Leong: Tables 2 to 6, with balancing to 1:1 and ten folds.

The paper does not give its settings. Those that match its figures learn the bins from all rows
before the folds are cut, which leaks test labels; that is an inference from the fit. The leak is
reachable only from here, and is always shown beside a leak-free run with our default settings.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..bayesnet.knowledge import knowledge
from ..data.dataset import Dataset
from ..data.discretise import fit_edges
from ..evaluation.grid import Result, run_grid
from ..evaluation.jobs import Progress
from ..evaluation.methods import LEARNERS, SAMPLERS
from ..evaluation.splits import make_splits
from ..randomness import Rng
from ..records import record
from ..settings import bind
from .published import AFTER_MDS, MODEL_DRIVEN

if TYPE_CHECKING:
    from concurrent.futures import Executor

CLASSIFIERS = ("bayes-net", "c45", "svm")
# Which of the paper's columns each stands beside; its "RS" covers both random samplers.
COLUMN = {"none": 0, "random-oversample": 1, "random-undersample": 1, "smote": 2, "mds": 3}


@record
class Line:
    """One classifier and sampler: the paper's figures, and ours under both protocols."""

    published: tuple[float | None, ...]  # TP rate, TN rate, g-mean
    matching: Result
    leak_free: Result


def rerun(
    role: str,
    data: Dataset,
    *,
    repeats: int = 3,
    folds: int = 10,
    classifiers: tuple[str, ...] = CLASSIFIERS,
    executor: Executor | None = None,
    progress: Progress | None = None,
    rng: Rng,
) -> list[Line]:
    """Run `data` in the role of "asia", "pima", "mammography" or "asthma"."""
    splits = make_splits(data, folds, repeats, rng)
    edges = {name: e.tolist() for name, e in zip(data.names, fit_edges(data)) if e is not None}

    def grid(**settings: Any) -> list[Result]:
        samplers = {name: bind(SAMPLERS[name], **settings) for name in COLUMN if name != "none"}
        learners = {name: bind(LEARNERS[name], **settings) for name in classifiers}
        results = run_grid(splits, samplers, [1.0], learners, executor, progress)
        return [result for result in results if result.sampler in COLUMN]

    pairs = zip(grid(knowledge=knowledge(edges=edges), max_parents=1), grid())
    return [Line(_published(role, leaky), leaky, honest) for leaky, honest in pairs]


def _published(role: str, cell: Result) -> tuple[float | None, ...]:
    if cell.classifier == "bayes-net":
        return MODEL_DRIVEN[role][COLUMN[cell.sampler]]
    return None, None, AFTER_MDS[cell.classifier][role] if cell.sampler == "mds" else None
