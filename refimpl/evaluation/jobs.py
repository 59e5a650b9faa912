"""Running independent jobs, here or in any executor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ..errors import InputError, SettingError
from ..progress import Counter
from ..records import record

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
Progress: TypeAlias = Callable[[int, int], None] | bool
"""Called with `(done, total)` as jobs finish. True shows a counter on standard error."""


def run_all(
    jobs: Sequence[Callable[[], T]], executor: Executor | None, progress: Progress | None
) -> list[T]:
    """The jobs' results in order. If one raises, or is interrupted, the rest are cancelled."""
    report = Counter() if progress is True else progress
    futures = [executor.submit(job) for job in jobs] if executor else []
    results = []
    try:
        for finish in [future.result for future in futures] or jobs:
            results.append(finish())
            if callable(report):
                report(len(results), len(jobs))
    finally:
        for future in futures[len(results) :]:
            future.cancel()
    return results


@record
class Failure:
    """Why a piece of work gave no result, where the rest can go on without it."""

    reason: str


def attempt(work: Callable[[], T]) -> T | Failure:
    """The result, or why there is none. A bad setting would fail everywhere, so it is raised."""
    try:
        return work()
    except SettingError:
        raise
    except InputError as error:
        return Failure(str(error))
    except Exception as error:  # a user's own method may raise anything
        return Failure(f"{type(error).__name__}: {error}")
