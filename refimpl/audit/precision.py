"""How far written numbers may lie from the numbers that they stand for."""

import numpy as np

from ..records import Array

SINGLE = 3e-7  # a tool may have computed in single precision
SAMPLE = 2000


def tolerance(values: Array) -> Array:
    """Half a unit in the last digit: of the decimals of its column, or the digits of the table."""
    known = np.nan_to_num(values)
    sample = known[:: max(1, len(known) // SAMPLE)]
    places = np.array([_fewest(column, 1.0, range(16)) for column in sample.T])
    digits = _fewest(sample, _leading(sample), range(3, 16))
    last = np.maximum(10.0**-places * (places < 16), _leading(known) * 10.0**-digits * (known != 0))
    return np.asarray(last * 0.5000001 + SINGLE * np.abs(known))


def is_long(values: Array) -> Array:
    """Which values need more than 10 digits, as computed ones do and measured ones do not."""
    known = np.nan_to_num(values)
    return ~_is_multiple(known / _leading(known) * 1e9)


def _leading(values: Array) -> Array:
    """The power of ten of each value's first digit."""
    return np.asarray(10.0 ** np.floor(np.log10(np.maximum(np.abs(values), 1e-290))))


def _fewest(values: Array, unit: Array | float, options: range) -> int:
    """The fewest places after `unit` that write all the values."""
    return next((p for p in options if _is_multiple(values / unit * 10.0**p).all()), options.stop)


def _is_multiple(scaled: Array) -> Array:
    return np.asarray(np.abs(scaled - np.rint(scaled)) <= 1e-15 * np.abs(scaled))
