"""Results on standard output; notes and progress on standard error."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

from ..progress import Counter
from .flags import as_flags

_counter = Counter()


def printable(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(text: str) -> None:
    """A result."""
    _print(text, sys.stdout)


def note(notes: Iterable[str]) -> None:
    """Each note once."""
    for text in dict.fromkeys(notes):
        _print(f"note: {as_flags(text)}", sys.stderr)


def progress(done: int, total: int) -> None:
    """A counter on a terminal; elsewhere, a line now and then if the work is long."""
    _counter.rewrite = sys.stderr.isatty()
    try:
        _counter(done, total)
    except BrokenPipeError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere, or Python would fail on it again on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print(text: str, stream: TextIO) -> None:
    try:
        print(printable(text), file=stream, flush=True)
    except BrokenPipeError:  # the reader has seen enough, but files may still have to be written
        discard(stream)
