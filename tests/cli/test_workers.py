import os
import threading
import time
from concurrent.futures import wait
from functools import partial

import pytest

import refimpl as ri
from refimpl.cli import pool as pools
from refimpl.cli.workers import cores, workers
from refimpl.evaluation.jobs import run_all

from ..support import refuses

pytestmark = pytest.mark.skipif(cores() < 2, reason="one core gets no workers")


def elsewhere(pool, work, *arguments, **settings):
    """Only `result` takes jobs on, so a job that is waited for first runs in a worker."""
    job = pool.submit(work, *arguments, **settings)
    wait([job])
    return job.result()


@pytest.mark.parametrize("jobs", [2, None])
def test_jobs_run_elsewhere_with_one_blas_thread_and_their_errors_come_back(jobs, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with workers(jobs) as pool:
        assert elsewhere(pool, os.getpid) != os.getpid()
        assert elsewhere(pool, os.getenv, key="OPENBLAS_NUM_THREADS") == "1"
        assert elsewhere(pool, os.getsid, 0) != os.getsid(0)  # out of Ctrl-C's reach
        with refuses("no rows|shape"):
            elsewhere(pool, ri.dataset, [], [])
        assert elsewhere(pool, print, "this must not garble the pipe") is None
        assert list(pool.map(abs, range(-9, 0))) == list(range(9, 0, -1))


def test_by_default_brief_work_starts_no_process(monkeypatch):
    monkeypatch.setattr(pools, "PATIENCE", 600)
    with workers(None) as pool:
        assert run_all([os.getpid] * 3, pool, None) == [os.getpid()] * 3
    assert pool.processes == []


def test_by_default_large_jobs_get_fewer_workers(monkeypatch):
    monkeypatch.setattr(pools, "PATIENCE", 600)
    counts = []
    for size in (0, 10**7, 10**8):
        pool = pools.Pool(64, {}, sparing=True)
        assert pool.submit(len, bytes(size)).result() == size
        pool.stop()
        counts.append(len(pool.feeders))
    assert 64 > counts[0] > counts[1] > counts[2] == 1


def test_an_interrupt_ends_every_process_and_thread_whatever_they_are_doing():
    before = set(threading.enumerate())
    for work in (partial(bytes, 10**8), partial(len, bytes(10**8)), partial(time.sleep, 600)):
        with pytest.raises(KeyboardInterrupt), workers(2) as pool:
            jobs = [pool.submit(work) for _ in range(5)]
            while not (jobs[0].running() or jobs[0].done()):
                time.sleep(0.001)
            raise KeyboardInterrupt
        assert set(threading.enumerate()) <= before
        assert [process.returncode for process in pool.processes] == [-9]


def test_a_killed_worker_is_an_error_and_not_a_hang():
    with pytest.raises(MemoryError, match="worker was killed"), workers(2) as pool:
        elsewhere(pool, os._exit, 9)
