import multiprocessing
import os
import threading
import time
from functools import partial

import pytest

import refimpl as ri
from refimpl.cli.workers import workers
from refimpl.evaluation.jobs import run_all

from ..support import refuses


def test_jobs_run_elsewhere_with_one_blas_thread_and_their_errors_come_back():
    with workers(2) as pool:
        assert pool.submit(os.getpid).result() != os.getpid()
        assert pool.submit(os.getenv, key="OPENBLAS_NUM_THREADS").result() == "1"
        with refuses("no rows|shape"):
            pool.submit(ri.dataset, [], []).result()
        assert list(pool.map(abs, range(-9, 0))) == list(range(9, 0, -1))


def test_an_interrupt_ends_every_process_and_thread_whatever_they_are_doing():
    def interrupt(done, total):
        raise KeyboardInterrupt

    before = set(threading.enumerate()), set(multiprocessing.active_children())
    answer, question = partial(bytes, 10**7), partial(len, bytes(10**7))  # these overfill a pipe
    with pytest.raises(KeyboardInterrupt), workers(2) as pool:
        run_all([answer, question] * 20 + [partial(time.sleep, 600)] * 4, pool, interrupt)
    assert set(threading.enumerate()) <= before[0]
    assert set(multiprocessing.active_children()) <= before[1]


def test_a_killed_worker_is_an_error_and_not_a_hang():
    with pytest.raises(MemoryError, match="worker was killed"), workers(2) as pool:
        run_all([partial(os._exit, 9), int], pool, None)
