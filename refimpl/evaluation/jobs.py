"""Running independent jobs, here or in any executor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
Progress = Callable[[int, int], None]


def run_all(
    jobs: Sequence[Callable[[], T]], executor: Executor | None, progress: Progress | None
) -> list[T]:
    """The jobs' results in order. If one raises, or is interrupted, the rest are cancelled."""
    futures = [executor.submit(job) for job in jobs] if executor else []
    results = []
    try:
        for finish in [future.result for future in futures] or jobs:
            results.append(finish())
            if progress:
                progress(len(results), len(jobs))
    finally:
        for future in futures[len(results) :]:
            future.cancel()
    return results
