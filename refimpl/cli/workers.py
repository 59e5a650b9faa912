"""How many processes a command uses."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import check_count

if TYPE_CHECKING:
    from concurrent.futures import Executor

ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def limit_threads() -> None:
    """One BLAS thread here too, so that sums round alike whichever process runs a job."""
    if "numpy" not in sys.modules:  # it reads these as it loads
        os.environ.update(ONE_THREAD)


def cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def workers(jobs: int | None) -> Iterator[Executor | None]:
    """`jobs` processes, this one included, or by default as many as repay starting them."""
    if jobs is not None:
        check_count("--jobs", jobs)
    if (size := min(jobs or cores(), cores())) == 1:
        yield None
        return
    from .pool import Pool  # its imports would slow every command

    pool = Pool(size, ONE_THREAD, sparing=jobs is None)
    try:
        yield pool
    finally:
        pool.stop()
