"""Notes and progress, on standard error."""

import re
import sys
from collections.abc import Iterable


def printable(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(text: str) -> None:
    """A result, on standard output."""
    print(printable(text), flush=True)


def note(notes: Iterable[str]) -> None:
    """Each note once."""
    for text in dict.fromkeys(notes):
        print(f"note: {printable(text)}", file=sys.stderr)


def progress(done: int, total: int) -> None:
    """A counter on a terminal, wiped at the end."""
    if sys.stderr.isatty():
        line = f"fitting: {done} of {total}"
        print(
            "\r" + (line if done < total else " " * len(line) + "\r"),
            end="",
            file=sys.stderr,
            flush=True,
        )
