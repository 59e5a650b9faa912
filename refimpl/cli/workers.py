"""The processes behind --jobs."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import check_count

if TYPE_CHECKING:
    from concurrent.futures import Executor

THREAD_LIMITS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@contextmanager
def workers(jobs: int) -> Iterator[Executor | None]:
    """A pool with one BLAS thread per process, or None for one job. Leaving it stops them."""
    check_count("--jobs", jobs)
    if jobs == 1:
        yield None
        return
    from .pool import Pool  # its imports would slow every command

    with _as_workers_should_start():
        pool = Pool(min(jobs, os.cpu_count() or 1))
    try:
        yield pool
    finally:
        pool.stop()


@contextmanager
def _as_workers_should_start() -> Iterator[None]:
    """New processes inherit these: one thread each, and deafness to Ctrl-C, which is ours."""
    before = dict(os.environ)
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        os.environ.clear()
        os.environ.update(before)
