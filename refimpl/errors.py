"""The one error that bad input raises, and the checks that settings share."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real


class InputError(ValueError):
    """Bad data or a bad setting. The message names the column, row or setting."""


class SettingError(InputError):
    """A setting that no data could make right, so a comparison stops instead of going on."""


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SettingError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_number(name: str, value: object, *, most: float = math.inf, zero: bool = False) -> None:
    """Refuse anything but a finite number above 0 (or from 0, with `zero`) and up to `most`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and number <= most and (number >= 0 if zero else number > 0)):
        span = "of at least 0" if zero else "above 0"
        span += f" and at most {most:g}" if most < math.inf else ""
        raise SettingError(f"{name} must be a number {span}, not {value!r}")


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Refuse anything but one of `choices`."""
    choices = list(choices)
    if value not in choices:
        raise SettingError(f"{name} must be one of {listing(choices, 40)}, not {value!r}")


def listing(items: Sequence[object], most: int = 8) -> str:
    """The first few items, quoted, for a message."""
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
