"""What a method will cost on a table, so that defaults fit it and long runs are announced.

Most methods take time in proportion to the cells. Those listed here grow faster. Their estimates
are rough seconds on one ordinary core, and come from the table's shape alone, so that a choice
made by them is the same on every machine.
"""

from collections.abc import Callable, Iterable, Mapping

from ..data.dataset import Dataset
from ..progress import duration
from ..records import record

LEAST_ALLOWANCE = 1.0  # seconds that a default method may take for one fit, however small the table
ALLOWANCE_PER_CELL = 1e-6
LONG_RUN = 60.0  # seconds of one method in all that are worth a warning


@record
class Shape:
    """The sizes that costs depend on."""

    rows: int  # after oversampling, which is the worst case
    real: int
    rare: int  # rows outside the largest class
    columns: int


def _search(queries: float, points: float, columns: int) -> float:
    """Nearest neighbours. In a few columns, most pairs are never measured."""
    measured = min(points, 300 * 1.6 ** min(columns, 30))
    return queries * measured * (1e-9 + 4e-11 * columns)


def _svm(shape: Shape) -> float:
    """In the quadratic kernel's own features while those are few; otherwise row against row."""
    if shape.columns <= 23:
        return 3e-8 * shape.rows * shape.columns**2
    return shape.rows**2 * (5e-9 + 1e-10 * shape.columns)


SECONDS: Mapping[str, Callable[[Shape], float]] = {
    "knn": lambda s: _search(s.real / 10, s.rows, s.columns),
    "svm": _svm,
    "svm-smote": _svm,
    "smoterand-asc": lambda s: _search(s.rare, s.real, s.columns),
    "smoterand-desc": lambda s: _search(s.rare, s.real, s.columns),
}


def seconds(name: str, data: Dataset) -> float:
    """About how long one fit of a named method takes; 0 if it is in proportion to the table."""
    estimate = SECONDS.get(name.partition(":")[0])
    largest = int(data.counts.max())
    shape = Shape(largest * len(data.classes), len(data), len(data) - largest, len(data.names))
    return estimate(shape) if estimate else 0.0


def affordable(
    defaults: Iterable[str], data: Dataset, kind: str
) -> tuple[list[str], tuple[str, ...]]:
    """The default methods that suit this table, and a note on any others.

    `kind` is what the note calls them: "samplers" or "classifiers".
    """
    allowance = max(LEAST_ALLOWANCE, ALLOWANCE_PER_CELL * data.encoded.size)
    costs = {name: seconds(name, data) for name in defaults}
    kept = [name for name, cost in costs.items() if cost <= allowance]
    slow = [f"{name} (about {duration(costs[name])} a fit)" for name in costs if name not in kept]
    if not slow:
        return kept, ()
    left_out = f"left out as too slow for this table: {', '.join(slow)}"
    return kept, (f"{left_out}; to run one, name it among the {kind}",)


def long_runs(names: Iterable[str], data: Dataset, fits: int) -> tuple[str, ...]:
    """A note for each method that will take long to fit `fits` times."""
    totals = {name: seconds(name, data) * fits for name in names}
    return tuple(
        f"{name} may take about {duration(total)} of one core's time on this table"
        for name, total in totals.items()
        if total >= LONG_RUN
    )
