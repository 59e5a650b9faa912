"""Worker processes that can be stopped at once.

Killing the workers of a `ProcessPoolExecutor` races with its own threads, which may then hang or
print a traceback. Here each worker has its own pipe, and a job's thread just finds that closed.
"""

import multiprocessing
import pickle
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from traceback import format_exc
from typing import Any


class Pool(ThreadPoolExecutor):
    """Threads that pass each job to an idle process."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.idle: SimpleQueue[Connection] = SimpleQueue()
        self.processes = []
        spawn = multiprocessing.get_context("spawn")
        for _ in range(size):
            ours, theirs = multiprocessing.Pipe()
            self.processes.append(spawn.Process(target=_serve, args=(theirs,), daemon=True))
            self.processes[-1].start()
            theirs.close()
            self.idle.put(ours)

    def submit(self, job: Callable[..., Any], /, *args: Any, **settings: Any) -> Future[Any]:
        return super().submit(self._run, partial(job, *args, **settings))

    def stop(self) -> None:
        """Drop the waiting jobs and end the running ones."""
        self.shutdown(wait=False, cancel_futures=True)
        for process in self.processes:
            process.kill()
            process.join()
        self.shutdown()

    def _run(self, job: Callable[[], Any]) -> Any:
        message, pipe = pickle.dumps(job), self.idle.get()
        try:
            pipe.send_bytes(message)
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise MemoryError("a worker was killed, perhaps for lack of memory") from None
        finally:
            self.idle.put(pipe)
        if error is not None:
            raise error
        return result


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            message = pipe.recv_bytes()
            try:
                pipe.send((pickle.loads(message)(), None))
            except Exception as error:
                error.add_note(format_exc())
                pipe.send((None, error))
