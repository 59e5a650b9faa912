"""Worker processes that share the jobs with this one, and can be stopped at once.

Jobs wait in one queue. Whoever asks for a result takes jobs from it meanwhile, so nothing waits
for a worker to start. Each worker has a thread here that feeds it through a pipe; once the worker
is killed, that thread just finds the pipe closed. (Killing the workers of a `ProcessPoolExecutor`
races with its own threads, which may then hang or print a traceback.)
"""

import os
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen
from threading import Event, Lock, Thread
from traceback import format_exc
from typing import Any

PATIENCE = 0.1  # seconds of work after which a sparing pool starts its workers
MEMORY = 2**30  # bytes within which a sparing pool tries to keep, with at least one worker
IDLE_BYTES, COPIES = 100 * 2**20, 10  # a process takes about IDLE_BYTES + COPIES * its job's size


class Job(Future[Any]):
    """A piece of work, and its result to come."""

    def __init__(self, work: Callable[[], Any], pool: "Pool") -> None:
        super().__init__()
        self.work, self.pool = work, pool

    def result(self, timeout: float | None = None) -> Any:
        with suppress(Empty):
            while not self.done() and (job := self.pool.waiting.get_nowait()):
                job.run(lambda work: work())
        return super().result(timeout)

    def run(self, call: Callable[[Callable[[], Any]], Any]) -> None:
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(call(self.work))
            except Exception as error:
                self.set_exception(error)


class Pool(Executor):
    """Up to `size` processes, this one included. A `sparing` pool starts only what pays."""

    def __init__(self, size: int, environment: dict[str, str], *, sparing: bool) -> None:
        self.size, self.sparing = size, sparing
        self.environment = os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self.waiting: SimpleQueue[Job | None] = SimpleQueue()
        self.feeders: list[Thread] = []
        self.processes: list[Popen[bytes]] = []
        self.stopped, self.starting = Event(), Lock()

    def submit(self, work: Callable[..., Any], /, *args: Any, **settings: Any) -> Job:
        job = Job(partial(work, *args, **settings), self)
        self.waiting.put(job)
        if not self.feeders:
            for _ in range(self._workers_for(job)):
                self.feeders.append(Thread(target=self._feed, daemon=True))
                self.feeders[-1].start()
        return job

    def stop(self) -> None:
        """Drop the waiting jobs and end the running ones."""
        with self.starting:
            self.stopped.set()
        for process in self.processes:
            process.kill()
        for _ in self.feeders:
            self.waiting.put(None)
        for feeder in filter(Thread.is_alive, self.feeders):
            feeder.join()

    def _workers_for(self, job: Job) -> int:
        if not self.sparing:
            return self.size - 1
        each = IDLE_BYTES + COPIES * len(pickle.dumps(job.work))
        return max(1, min(self.size, MEMORY // each) - 1)

    def _feed(self) -> None:
        self.stopped.wait(PATIENCE if self.sparing else 0)
        with self.starting:
            if self.stopped.is_set():
                return
            # In a session of its own, a worker never sees Ctrl-C, which is for this process.
            command = [sys.executable, "-P", "-m", __name__]
            process = Popen(
                command, stdin=PIPE, stdout=PIPE, env=self.environment, start_new_session=True
            )
            self.processes.append(process)
        with suppress(OSError, MemoryError), process:
            _ask(process, int)  # take no job until the worker is ready for it
            while (job := self.waiting.get()) and not self.stopped.is_set():
                job.run(partial(_ask, process))


def _ask(process: Popen[bytes], work: Callable[[], Any]) -> Any:
    """The result of `work` in a worker."""
    assert process.stdin and process.stdout
    try:
        # Wrapped, so that a bad job cannot garble the pipe. Protocol 5 spares a copy of each array.
        pickle.dump(pickle.dumps(work, protocol=5), process.stdin)
        process.stdin.flush()
        result, error = pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        raise MemoryError("a worker was killed, perhaps for lack of memory") from None
    if error is not None:
        raise error
    return result


def _serve() -> None:
    """A worker's life: answer each job, until the pipe closes."""
    import numpy  # noqa: F401  the slowest part of getting ready

    questions, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, OSError):
        while True:
            work = pickle.load(questions)
            try:
                work = pickle.loads(work)  # under the same name, so that its bytes are freed
                answer = pickle.dumps((work(), None))
            except Exception as error:
                error.add_note(format_exc())
                answer = pickle.dumps((None, error))
            answers.write(answer)
            answers.flush()


if __name__ == "__main__":
    _serve()
