"""An accelerator: many decimal numerals to floats at once, each exactly as `float` reads it.

A numeral is `digits / 10**decimals`. Its characters are loaded eight at a time as one 64-bit word,
first character in the lowest byte, so that one array operation treats eight of every numeral.
"""

import numpy as np

from ..records import Array

MARGIN = 24  # the longest numeral; the bytes must have as many before the first
ZEROS, POINT = int.from_bytes(b"0" * 8), ord(".") ^ ord("0")
LAST_BYTES = np.array([2**64 - 2 ** (64 - 8 * n) for n in range(9)], dtype=np.uint64)
TENS = np.array([float(10**n) for n in range(23)])  # the powers that a float holds exactly
FIVES = np.array([5**n for n in range(23)], dtype=np.uint64)


def numerals(raw: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The value of each `raw[start:end]`, and whether it is too odd to be read here."""
    first = raw.take(starts)
    negative = first == ord("-")
    length = ends - starts - (negative | (first == ord("+")))
    scaled, power = _exponents(raw, ends, length)
    if len(scaled):
        ends = ends.copy()
        ends[scaled] -= 4
        length[scaled] -= 4
    digits, decimals, odd = _digits(raw, ends, length)
    decimals[scaled] -= power
    odd |= decimals.view(np.uint16) >= len(TENS)  # or below 0
    # Both are exact up to 2**53, so the one rounding is that of the division.
    values = digits / TENS.take(decimals, mode="clip")
    if digits.max() > 2**53:
        long = np.flatnonzero((digits > 2**53) & ~odd)
        values[long], odd[long] = _rounded(
            values.take(long), digits.take(long), decimals.take(long)
        )
    values *= 1 - 2 * negative.view(np.int8)
    return values, odd


def _exponents(raw: Array, ends: Array, length: Array) -> tuple[Array, Array]:
    """Which numerals end as 1.5e-07 does, and their powers of ten."""
    scaled = np.flatnonzero((raw.take(ends - 4) | 32 == ord("e")) & (length > 4))
    last = ends.take(scaled)
    sign = ord(",") - raw.take(last - 3).astype(np.int16)  # a comma lies between + and -
    tens, ones = (raw.take(last - back) - ord("0") for back in (2, 1))
    plain = (np.abs(sign) == 1) & (tens <= 9) & (ones <= 9)
    return scaled.compress(plain), (sign * (10 * tens + ones)).compress(plain)


def _digits(raw: Array, ends: Array, length: Array) -> tuple[Array, Array, Array]:
    """The digits as one whole number, how many of them are decimals, and which numerals are odd."""
    span = min(max(8, -(-int(length.max()) // 8) * 8), MARGIN)
    windows = np.ndarray(len(raw) - span + 1, f"V{span}", raw, strides=(1,))
    words = windows[ends - span].view(np.uint64).reshape(len(ends), -1).T
    odd, digits = length > MARGIN, np.zeros(len(ends), dtype=np.uint64)
    points, just_passed, decimals = np.zeros((3, len(ends)), dtype=np.uint8)
    for later, word in zip(range(span - 8, -1, -8), words):
        word = (word ^ ZEROS) & LAST_BYTES.take(length - later, mode="clip")
        point = (word.view(np.uint8) == POINT).view(np.uint64)
        odd |= (word.view(np.uint8) > 9).view(np.uint64) != point
        # The decimals close the point's gap. That leaves a 0, whose place the next word takes.
        fraction = -point
        word ^= (word ^ word >> 8) & fraction
        if later + 8 < span:
            odd |= digits >= 2**64 // 10**8
            digits *= 10**8 - 9 * 10**7 * just_passed.astype(np.uint64)
        digits += _eight_digits(word)
        decimals += np.bitwise_count(fraction) // 8 + 8 * points - just_passed
        just_passed = np.bitwise_count(point)
        points += just_passed
    return digits, decimals.astype(np.int16), odd | (points > 1) | (length <= points)


def _eight_digits(word: Array) -> Array:
    """Join neighbouring digits, then pairs, then fours: each product adds one half to the other."""
    for kind, bits, base in ((np.uint16, 8, 10), (np.uint32, 16, 100), (np.uint64, 32, 10_000)):
        halves: Array = word.view(kind)
        halves *= kind((base << bits) + 1)
        halves >>= bits
    return word


def _rounded(near: Array, digits: Array, decimals: Array) -> tuple[Array, Array]:
    """Correct quotients that are a last place off, by their remainders; and which are in doubt."""
    bits, fives = near.view(np.int64), FIVES.take(decimals)
    fraction, shift = bits & 2**52 - 1, 1075 - (bits >> 52) - decimals
    # Both terms overflow, but their small difference does not.
    remainder = (digits << shift.view(np.uint64)) - (fraction + 2**52).view(np.uint64) * fives
    places = np.rint(remainder.view(np.int64) / fives).astype(np.int64)
    return (bits + places).view(float), (shift < 0) | (fraction < 3) | (fraction > 2**52 - 3)
