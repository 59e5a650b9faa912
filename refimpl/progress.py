"""A counter of finished jobs on standard error, with the time that is left."""

import sys
import time

LONG = 30  # seconds of work left that are worth a line in a log


class Counter:
    """Call it with `(done, total)`. It rewrites one line, or in a log adds one now and then."""

    def __init__(self, *, rewrite: bool = True) -> None:
        self.rewrite = rewrite
        self.started = self.said = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 1:
            self.started = self.said = now
        line = f"fitting: {done} of {total}"
        left = (now - self.started) / max(done - 1, 1) * (total - done)
        if now - self.started >= 1:
            line += f", about {duration(left)} left"
        if self.rewrite:
            shown = line if done < total else ""
            print(f"\r{shown:60}\r", end="", file=sys.stderr, flush=True)
        elif left >= LONG and now - self.said >= max(LONG / 3, left / 10):
            self.said = now
            print(line, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    """A rough length of time, in the largest unit that it holds at least twice."""
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
