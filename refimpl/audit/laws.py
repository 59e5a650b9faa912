"""`check_sampler` and `check_learner`: try the laws on many tables, and shrink what fails."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from ..errors import check_choice, check_count
from ..randomness import Rng, generator
from ..records import record
from .examples import Table, random_table, separated_table, shrink
from .learner_laws import LEARNER_LAWS
from .sampler_laws import SAMPLER_LAWS, SMOTE_LAWS
from .trials import Broken, Inapplicable, Refused, Trial, takes_arrays

Law = Callable[[Trial], None]
ACCEPTS = "it accepts some table"


@record
class Counterexample:
    """The smallest table that was found to break a law."""

    law: str
    problem: str
    table: Table  # the arguments of `dataset`
    seed: int

    def __str__(self) -> str:
        shown = {
            key: value for key, value in self.table.items() if key != "categorical" or value.any()
        }
        lines = [f"{key} = {np.asarray(value).tolist()}" for key, value in shown.items()]
        return "\n    ".join([f"FAILED: {self.law}", self.problem, *lines, f"seed = {self.seed}"])


@record
class LawReport:
    """True if no law was broken."""

    passed: tuple[str, ...]
    counterexamples: tuple[Counterexample, ...]
    untried: tuple[str, ...]  # laws that did not apply to this method on any table
    notes: tuple[str, ...]

    @property
    def failed(self) -> tuple[str, ...]:
        return tuple(example.law for example in self.counterexamples)

    def __bool__(self) -> bool:
        return not self.counterexamples

    def __str__(self) -> str:
        passed = [f"ok: {law}" for law in self.passed]
        untried = [f"not tried: {law}" for law in self.untried]
        return "\n".join([*map(str, self.counterexamples), *passed, *untried, *self.notes])


def check_sampler(
    sampler: Any,
    *,
    expect: str | None = None,
    skip: Collection[str] = (),
    tables: int = 30,
    rng: Rng = 0,
) -> LawReport:
    """Hold anyone's sampler to the laws, on small random tables.

    Args:
        sampler: `f(data, *, rng)` giving a Resampled or a Dataset; `f(x, y)` giving `(x, y)`,
            perhaps with an `rng`, `seed` or `random_state`; or an object with `fit_resample`.
        expect: "smote" adds the law that new rows lie between near neighbours of their class.
        skip: Laws to leave out, as `failed` words them.
        tables: How many tables to try.
        rng: The seed of the tables.

    Returns:
        A report that is true if all laws hold. It names those that `failed`, and has the
        smallest failing table for each in `counterexamples`.

    >>> bool(ri.check_sampler(ri.smote))
    True
    >>> def unseeded(x, y):
    ...     rows = np.random.default_rng().permutation(len(y))
    ...     return x[rows], y[rows]
    >>> ri.check_sampler(unseeded).failed[0]
    'the same seed gives the same rows'
    """
    check_choice("expect", expect, (None, "smote"))
    laws = SAMPLER_LAWS | SMOTE_LAWS if expect else SAMPLER_LAWS
    return _check(sampler, laws, skip, tables, rng)


def check_learner(
    learner: Any, *, skip: Collection[str] = (), tables: int = 30, rng: Rng = 0
) -> LawReport:
    """Hold anyone's learner to the laws, on small random tables.

    Args:
        learner: `f(data, *, rng)` giving a Model; `f(x, y)` giving a function from rows to
            rows x classes, perhaps with a `sample_weight` and an `rng`, `seed` or
            `random_state`; or an object with `fit` and `predict_proba`.
        skip: Laws to leave out, as `failed` words them.
        tables: How many tables to try.
        rng: The seed of the tables.

    Returns:
        A report that is true if all laws hold. It names those that `failed`, and has the
        smallest failing table for each in `counterexamples`.

    >>> def prior(x, y):
    ...     shares = np.unique(y, return_counts=True)[1] / len(y)
    ...     return lambda rows: np.tile(shares, (len(rows), 1))
    >>> ri.check_learner(prior).failed
    ('it learns classes that lie apart',)
    """
    return _check(learner, LEARNER_LAWS, skip, tables, rng)


def _check(
    method: Any, laws: Mapping[str, Law], skip: Collection[str], count: int, rng: Rng
) -> LawReport:
    check_count("tables", count)
    skip = [skip] if isinstance(skip, str) else skip
    for name in skip:
        check_choice("a law in skip", name, laws)
    draw, plain = generator(rng), takes_arrays(method)
    tables = [separated_table(0), *(random_table(draw, plain=plain) for _ in range(count - 1))]
    chosen = [name for name in laws if name not in skip]
    held: set[str] = set()
    broken: dict[str, Counterexample] = {}
    refusals: list[Counterexample] = []
    first = next(iter(laws))  # the others take for granted that the result is well formed
    for table in tables:
        trial = Trial(method, table, int(draw.integers(1000)))
        for name in dict.fromkeys([first, *chosen]):
            outcome = _outcome(laws[name], trial)
            if outcome is None:
                held.add(name)
            elif isinstance(outcome, Broken) and name not in broken:
                broken[name] = _smallest(name, laws[name], laws[first], trial, outcome)
            if name == first and outcome is not None:
                if isinstance(outcome, Refused):
                    refusals.append(Counterexample(ACCEPTS, str(outcome), table, trial.seed))
                break
    notes = []
    if len(refusals) == count:
        broken[ACCEPTS] = refusals[-1]
    elif refusals:
        notes.append(f"it refused {len(refusals)} of {count} tables: {refusals[0].problem}")
    return LawReport(
        passed=tuple(name for name in chosen if name in held and name not in broken),
        counterexamples=tuple(broken[name] for name in (ACCEPTS, *laws) if name in broken),
        untried=tuple(name for name in chosen if name not in held and name not in broken),
        notes=tuple(notes),
    )


def _outcome(law: Law, trial: Trial) -> Broken | Inapplicable | None:
    """None if the law holds. A crash of the method breaks the law that was being tried."""
    try:
        law(trial)
    except (Broken, Inapplicable) as outcome:
        return outcome
    except Exception as error:
        return Broken(f"it raised {type(error).__name__}: {error}")
    return None


def _smallest(name: str, law: Law, first: Law, trial: Trial, found: Broken) -> Counterexample:
    problems = [found]

    def fails(table: Table) -> bool:
        smaller = Trial(trial.method, table, trial.seed)
        if law is not first and _outcome(first, smaller) is not None:
            return False  # that is another fault
        if isinstance(outcome := _outcome(law, smaller), Broken):
            problems.append(outcome)
        return isinstance(outcome, Broken)

    table = shrink(trial.table, fails)
    return Counterexample(name, str(problems[-1]), table, trial.seed)
